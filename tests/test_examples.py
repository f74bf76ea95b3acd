"""Every example in the manual has a test. Those that need the wheel are in test_install.py."""

import gzip
import json
import os
import shlex
import subprocess
import sys
import time
from dataclasses import replace
from datetime import datetime
from unittest.mock import patch

from cronsim import CronSim

from readcrawl.schedule.state import Record
from tests import pdfs, stories
from tests.archives import capture
from tests.feeds import rss, sitemap
from tests.manual import PAGES, blocks, examples, kept_running, run_lines, without_delay
from tests.running import ROOT, json_lines
from tests.site import article, redirect

# Each page's examples in order, by their languages, and the test that runs them.
TESTED = [
    ("README.md", "sh json", "test_the_readmes_commands_give_its_result"),
    ("README.md", "sh", "test_the_readme_installs_a_wheel_that_needs_no_checkout"),
    ("api.md", "sh json", "test_the_manuals_batch_gives_the_manuals_line"),
    ("archives.md", "python", "test_the_manuals_pipeline_runs_as_written"),
    ("articles.md", "python", "test_the_manuals_lines_for_pandas"),
    ("articles.md", "sql", "test_the_manuals_lines_for_duckdb"),
    ("corpus.md", "sh sh python python sh", "test_the_guide_to_a_corpus"),
    ("crawl-a-list.md", "text sh sh json sh toml sh", "test_the_guide_to_crawling_a_list"),
    ("crawling.md", "sh json", "test_both_commands_crawl_a_list_and_report_as_shown"),
    ("feed-a-program.md", "python sh python sh json", "test_the_guide_to_feeding_a_program"),
    ("feeds.md", "sh", "test_the_example_of_feeds"),
    ("following.md", "sh sh", "test_the_examples_of_following"),
    ("mcp.md", "json", "test_the_guide_to_feeding_a_program"),
    ("mcp.md", "python", "test_the_python_examples_run_in_a_notebook"),
    ("operations.md", "toml sh text ini ini", "test_the_schedule_runs_by_systemd_and_by_cron"),
    ("operations.md", "sh sh sh", "test_the_examples_of_scrapyd_run_and_no_job_holds_a_secret"),
    ("operations.md", "python python sh", "test_the_example_of_another_project_runs"),
    ("python.md", "python " * 8, "test_the_python_examples_run_in_a_script"),
    ("reader.md", "nginx", "test_login_and_the_offline_app"),
    ("reading-list.md", "sh sh sh", "test_the_guide_to_a_reading_list"),
    ("safety.md", "sh", "test_the_example_of_allowed_hosts"),
    ("saved-pages.md", "sh", "test_the_example_of_saved_pages"),
    ("site-rules.md", "toml sh sh text sh", "test_the_examples_of_rules_for_sites_run"),
    ("site-rules.md", "sh", "test_only_the_named_user_reads_what_the_secrets_open"),
]
# Words from each example that cannot run here, and the reason. Nor can `make test`, in the README.
NOT_RUN = {
    "--on slurm": "It needs Slurm and an AWS account. benchmarks/clusters.py runs a real Slurm.",
    "python -m benchmarks": "They take hours, and corpora that are not in the repository.",
}


def test_every_example_has_a_test_or_a_reason():
    found = [(page, *block) for page in PAGES for block in blocks(page)]
    to_run = [(page, kind) for page, kind, text in found if not any(w in text for w in NOT_RUN)]
    assert to_run == [(page, kind) for page, kinds, _ in TESTED for kind in kinds.split()]
    assert [words for words in NOT_RUN if not any(words in text for *_, text in found)] == []
    tests = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))
    assert [name for *_, name in TESTED if f"def {name}(" not in tests] == []


def run_forked(workspace, script):
    """Faster than a shell. A line may set variables, and may end by sending output to a file."""
    for line in script.splitlines():
        line, _, file = line.partition(" > ")
        words = shlex.split(line, comments=True)
        with patch.dict(workspace.env):
            while "=" in words[0]:
                workspace.env.update([words.pop(0).split("=", 1)])
            assert words[0] in ("readcrawl", "scrapy")
            done = workspace.run(*words)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        if file:
            (workspace.folder / file).write_text(done.stdout)


def exported(path):
    return sorted(one["url"] for one in json_lines(path))


def add_story(site, path):
    return site.add(path, stories.html(stories.story(path), f"The story of {path}"))


def add_index(site, path, *paths):
    site.add(path, "".join(f'<h2><a href="{one}">The story of {one}</a></h2>' for one in paths))
    return [add_story(site, one) for one in paths]


def write_opml(workspace, site, *urls):
    feed = site.add("/feed.xml", rss(*urls))
    opml = f'<opml version="2.0"><body><outline type="rss" xmlUrl="{feed}"/></body></opml>'
    (workspace.folder / "feeds.opml").write_text(opml)


def test_both_commands_crawl_a_list_and_report_as_shown(workspace, site):
    commands, row = examples("crawling.md", site=site)
    url, gone = add_story(site, "/story"), f"{site.origin}/gone"
    (workspace.folder / "list.txt").write_text(url + "\n" * 6 + gone)
    for line in commands.splitlines():
        run_forked(workspace, line)
        export = workspace.folder / "articles.json"
        assert [one["url"] for one in json.loads(export.read_text())] == [url]
        export.unlink()
    # The example's input has no scheme, which would mean https.
    shown = json.loads(row) | {"input": gone}
    assert json_lines(max(workspace.folder.glob("output/report-*")))[-1] == shown


def test_the_example_of_feeds(workspace, site):
    new, old = add_story(site, "/new"), add_story(site, "/old")
    write_opml(workspace, site, new, (old, "<pubDate>Mon, 04 Mar 2019 05:06:07 GMT</pubDate>"))
    run_forked(workspace, *examples("feeds.md", site=site))
    assert exported(workspace.folder / "news.jsonl") == [new]


def test_the_examples_of_following(workspace, site):
    without_delay(workspace, site)
    posts = add_index(site, "/blog/", "/blog/tides")
    kept, _ = add_index(site, "/docs/", "/docs/intro", "/docs/old/intro")
    (workspace.folder / "sites.csv").write_text(f"url\n{site.origin}/blog/\n")
    run_forked(workspace, "".join(examples("following.md", site=site)))
    assert exported(workspace.folder / "blog.jsonl") == posts
    assert exported(workspace.folder / "new.jsonl") == posts
    assert (workspace.folder / "pages.txt").read_text().split() == [f"{site.origin}/docs/", kept]


def test_the_example_of_allowed_hosts(workspace, site, new_site):
    private = add_story(new_site("127.0.0.2"), "/story")
    (workspace.folder / "list.txt").write_text(site.add("/link", redirect(private)))
    (line,) = examples("safety.md")
    run_forked(workspace, line.replace("10.0.0.0/8", "127.0.0.0/8"))
    assert exported(workspace.folder / "output/articles.jsonl") == [private]


def test_the_example_of_saved_pages(workspace):
    page = article().encode()
    mhtml = (
        b"Content-Type: multipart/related; boundary=B\n\n--B\nContent-Type: text/html\n\n%b\n--B--"
    )
    files = {
        "pages/a.html": page,
        "papers/2026/a.pdf": pdfs.report(),
        "story.mhtml": mhtml % article("otters").encode(),
        "crawl.warc.gz": gzip.compress(capture("/ferry", page)),
    }
    for name, content in files.items():
        (workspace.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.folder / name).write_bytes(content)
    run_forked(workspace, *examples("saved-pages.md"))
    assert len(json_lines(workspace.folder / "articles.jsonl")) == len(files)


def test_the_schedule_runs_by_systemd_and_by_cron(workspace, site, monkeypatch):
    without_delay(workspace, site)
    folder = workspace.folder
    jobs, commands, crontab, service, timer = (
        one.replace("/opt/readcrawl/.venv", sys.prefix).replace("/srv/news", str(folder))
        for one in examples("operations.md", site=site)[:5]
    )
    (folder / "jobs.toml").write_text(jobs)
    first, second = add_story(site, "/first"), add_story(site, "/second")
    write_opml(workspace, site, first)
    site.add("/sitemap.xml", sitemap("urlset", (first, "")))

    def run_unattended(*command):
        """Neither cron nor systemd gives a command the user's PATH or the job's folder."""
        env = workspace.env | {"PATH": "/usr/bin:/bin"}
        subprocess.run(command, cwd="/", env=env, check=True, timeout=150)
        return sorted(url for path in folder.glob("exports/*") for url in exported(path))

    units = {folder / unit.split()[1]: unit for unit in (service, timer)}
    for path, unit in units.items():
        path.write_text(unit)
    verify = ["systemd-analyze", "verify", "--man=no", *units]
    verified = subprocess.run(verify, capture_output=True, text=True)
    # A line that systemd cannot read is only a warning.
    assert verified.returncode == 0 and "news." not in verified.stderr, verified.stderr
    assert run_unattended(*shlex.split(service.partition("ExecStart=")[2])) == [first]
    assert first in (folder / "public/full-text.atom").read_text()

    running, status = commands.splitlines()
    workspace.env["PATH"] = os.pathsep.join([f"{sys.prefix}/bin", workspace.env["PATH"]])
    with kept_running(workspace, running, "morning: scheduled"):
        assert run_lines(workspace, status).startswith("morning: ok")

    *times, command = crontab.split(maxsplit=5)
    # To cron, a percent sign is the end of the command.
    assert next(CronSim(" ".join(times), datetime.now())) and "%" not in command
    monkeypatch.setenv("READCRAWL_HOME", str(workspace.home))
    record = Record(folder / "jobs.toml", "morning")
    record.write(replace(record.read(), covered_until=time.time() - 2 * 86400))
    write_opml(workspace, site, first, second)
    assert run_unattended("sh", "-c", command) == [first, second]
