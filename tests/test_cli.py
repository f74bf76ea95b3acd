import json
import subprocess
import sys

import pytest

from readcrawl.cli import main
from tests.running import json_lines
from tests.site import Reply, article

pytestmark = pytest.mark.new_interpreters


def test_crawl_sums_up_and_says_where_the_files_are(workspace, site):
    (workspace.folder / "list.txt").write_text(f"{site.add('/a', article())}\n{site.origin}/gone")
    done = workspace.readcrawl("crawl", "list.txt", "-O", "out.json", "-O", "notes/")
    assert done.returncode == 0
    lines = [" ".join(line.split()) for line in done.stderr.splitlines()]
    assert lines[1:3] == ["1 ok", "1 http_error"]
    assert "Articles: out.json" in lines
    assert lines[-1] == f"Report: {next((workspace.folder / 'output').iterdir())}"
    assert len(list((workspace.folder / "notes").glob("*.md"))) == 1
    done = workspace.readcrawl("crawl", "list.txt", "--strict", "--report", "new/report.jsonl")
    assert done.returncode == 1
    assert json_lines(workspace.folder / "new/report.jsonl")[0]["outcome"] == "ok"


def test_crawl_fails_when_nothing_came_of_it(workspace, site):
    assert workspace.readcrawl("crawl", f"{site.origin}/gone").returncode == 1
    done = workspace.readcrawl("crawl", "missing.txt")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "end it in .json" in workspace.readcrawl("crawl", site.origin, "-O", "a.xls").stderr


def test_read_an_address(workspace, site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /")
    url = site.add("/a", article())
    assert workspace.readcrawl("read", url).stdout.startswith("# The cable ferry\n\nThis is about")
    found = json.loads(workspace.readcrawl("read", url, "-f", "json", "--refresh", "never").stdout)
    assert (found["url"], found["cache"]) == (url, "hit")
    done = workspace.readcrawl("read", f"{site.origin}/gone")
    assert (done.returncode, done.stdout, done.stderr) == (
        1,
        "",
        "http_error: HTTP 404 Not Found\n",
    )


def test_read_a_file(workspace):
    page = article(extra='<p>There is also <a href="map">a map</a> of the crossing.</p>')
    (workspace.folder / "page.html").write_text(page)
    done = workspace.readcrawl("read", "page.html", "--url", "https://example.org/a/")
    assert "[a map](https://example.org/a/map)" in done.stdout
    assert workspace.readcrawl("read", "-", "-f", "html", input=page).stdout.startswith("<h1>The")
    assert "No such file" in workspace.readcrawl("read", "missing.html").stderr


def test_fetch_gives_any_body_through_the_cache(workspace, site):
    body = bytes(range(256)) + article().encode()
    url = site.add("/a.bin", Reply(body, headers={"Content-Type": "image/png"}))
    for _ in range(2):
        assert workspace.readcrawl("fetch", url, "--refresh", "never", text=False).stdout == body
    assert len(site.log) == 1
    assert "unsupported_type" in workspace.readcrawl("read", url, "--refresh", "never").stderr


def test_extracting_loads_no_crawler(workspace):
    code = "import readcrawl, sys; readcrawl.extract('<p>a'); print('scrapy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], env=workspace.env) == b"False\n"


def test_the_summary_names_the_file_that_a_placeholder_stood_for(workspace, site):
    done = workspace.readcrawl("crawl", site.add("/a", article()), "-O", "out-%(time)s.jsonl")
    (written,) = workspace.folder.glob("out-*")
    assert f"Articles: {written.name}\n" in done.stderr


def test_the_help_groups_every_command(workspace):
    groups = workspace.readcrawl("--help").stdout.split("\n\n")[3:]
    assert [group.partition(":")[0] for group in groups[:2]] == ["Crawl a list", "Build a corpus"]
    listed = [line.split()[0] for group in groups for line in group.splitlines()[1:]]
    assert sorted(listed) == sorted(main.commands)
    assert "..." not in "".join(groups)
