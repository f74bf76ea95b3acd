"""The built wheel works from any folder, with nothing of the checkout in reach."""

import asyncio
import csv
import gzip
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from types import SimpleNamespace
from zipfile import ZipFile

import duckdb
import httpx
import openpyxl
import pytest
from filelock import FileLock
from jupyter_client.manager import run_kernel
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect

from readcrawl.cli.extras import requirements_of
from readcrawl.model import UsageError
from tests.archives import HOME, capture
from tests.browsing import PASSWORD
from tests.feeds import rss
from tests.manual import PAGES, examples, kept_running, run_lines, without_delay
from tests.postgres import free_port
from tests.running import ROOT, Workspace, json_lines, processes_of, wait_until
from tests.site import SENTENCES, Reply, article

RUN_WITH_AWAIT = """
import ast, asyncio, sys
for example in sys.argv[1:]:
    if waiting := eval(compile(example, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)):
        asyncio.run(waiting)
"""
SPIDER_WITHOUT_PAGES = """
import scrapy
class Plain(scrapy.Spider):
    name = "plain"
    async def start(self):
        yield {"a": 1}
"""
PRINTED = [
    "The cable ferry 155",
    "http_error HTTP 404 Not Found",
    "https://example.org/story ok The cable ferry",
    "https://example.org/gone http_error HTTP 404 Not Found",
    "https://example.org/drafts/1 robots forbidden by robots.txt",
    "ok 1",
    "See the timetable.",
    "blocked",
    "Hello A very short story, with [a link](https://example.org/more).",
]


@pytest.fixture(scope="module")
def installed(tmp_path_factory, worker_id):
    """The folder that the README's lines install the wheel into, once for all workers.

    Its dependencies are those of the tests, so that nothing is downloaded.
    """
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "wheel"
    clone, target = folder / "clone", folder / "installed"
    with FileLock(folder / "lock"):
        if not target.exists():
            shutil.copytree(ROOT / "readcrawl", clone / "readcrawl", dirs_exist_ok=True)
            for name in ("pyproject.toml", "README.md", "LICENSE", "setup.py"):
                shutil.copy(ROOT / name, clone)
            workspace = Workspace(clone)
            workspace.env |= {
                "HOME": str(folder),
                "PATH": os.pathsep.join([f"{sys.prefix}/bin", workspace.env["PATH"]]),
                "PYTHONPATH": sysconfig.get_path("purelib"),
                "PIP_TARGET": str(target),
                "PIP_NO_INDEX": "1",
                "PIP_NO_DEPS": "1",
                # pip reads this variable inverted: 0 builds with the installed setuptools.
                "PIP_NO_BUILD_ISOLATION": "0",
            }
            run_lines(workspace, examples("README.md", "sh")[1])
            shutil.rmtree(clone)
    return target


@pytest.fixture
def user(workspace, installed, site):
    """A workspace with the wheel's package and command. `site` stands in for example.org."""
    site.add("/story", article(extra='<p>See <a href="/times">the timetable</a>.</p>'))
    site.add("/robots.txt", Reply("User-agent: *\nDisallow: /drafts/"))
    workspace.env |= {"PYTHONPATH": str(installed), "PIP_NO_INDEX": "1"}
    # An MCP client passes on none of these, and without them a test could leave the machine.
    variables = {k: v for k, v in workspace.env.items() if k.startswith(("READCRAWL", "PYTHON"))}
    variables["READCRAWL_ALLOW_HOSTS"] = site.host
    script = installed / "bin/readcrawl"
    words = ["env", *map("=".join, variables.items()), sys.executable, script]
    on_a_free_port = '[ "$1" != serve ] || set -- "$@" --port 0'
    add_command(workspace, "readcrawl", words, before=on_a_free_port)
    add_command(workspace, "scrapy", [sys.executable, "-m", "scrapy"])
    workspace.env["PATH"] = os.pathsep.join([str(workspace.folder), workspace.env["PATH"]])
    return workspace


def add_command(workspace, name, words, before=""):
    command = workspace.folder / name
    command.write_text(f'#!/bin/sh\n{before}\nexec {shlex.join(map(str, words))} "$@"\n')
    command.chmod(0o755)


def run_python(user, code):
    return run_lines(user, code, shell=(sys.executable, "-c"))


def missing_lines(output, site, expected):
    return set(expected) - set(output.replace(site.origin, "https://example.org").splitlines())


def test_the_readme_installs_a_wheel_that_needs_no_checkout(user, installed):
    (wheel,) = installed.glob("readcrawl-*.dist-info/WHEEL")
    assert "Tag: py3-none-any" in wheel.read_text()
    assert run_python(user, "import readcrawl as r; print(r.__file__)").startswith(str(installed))
    run_lines(user, "scrapy check")


def test_the_readmes_commands_give_its_result(user, site):
    commands, result, _ = examples("README.md")
    sample, own_list, serving, testing = commands.splitlines()
    assert testing == "make test"
    # The wheel's command takes the place of the environment that make would set up.
    set_up = ["BIN=.", "--old-file=.venv/.installed", "--old-file=.venv/.installed-server"]
    add_command(user, "make", [shutil.which("make"), "-f", ROOT / "Makefile", *set_up])
    for name in ("MAKEFLAGS", "URLS", "OUT"):
        user.env.pop(name, None)
    export = user.folder / "output/articles.json"

    run_lines(user, sample)
    articles = json.loads(export.read_text())
    assert sorted(one["rendered"] for one in articles) == [False, False, True]
    shown = {name: value.rstrip("…") for name, value in json.loads(result).items()}
    (found,) = (one for one in articles if one["title"] == shown["title"])
    assert {name: found[name][: len(value)] for name, value in shown.items()} == shown

    (user.folder / "list.txt").write_text(f"{site.origin}/story")
    run_lines(user, own_list)
    assert [one["title"] for one in json.loads(export.read_text())] == ["The cable ferry"]
    with kept_running(user, serving, "first account at"):
        pass
    wait_until(lambda: not processes_of(user.folder))


def test_the_guide_to_crawling_a_list(user, site):
    without_delay(user, site)
    urls, crawling, grep, row, formats, jobs, scheduling = examples("crawl-a-list.md", site=site)
    site.add("/feed.xml", rss(site.add("/otters", article("otters", title="Otters"))))
    (user.folder / "list.txt").write_text(urls)
    (user.folder / "jobs.toml").write_text(jobs)
    assert row in run_lines(user, crawling + grep + formats)
    assert len(json_lines(user.folder / "articles.jsonl")) == 2
    assert len(list(user.folder.glob("notes/*.md"))) == 2
    assert "Otters" in (user.folder / "articles.csv").read_text()
    assert len(site.asked("/story")) == 1

    *trying, running = scheduling.splitlines()
    assert run_lines(user, "\n".join(trying)).startswith("morning: ok")
    with kept_running(user, running, "morning: scheduled"):
        assert [len(json_lines(path)) for path in user.folder.glob("exports/*")] == [2]


def test_the_guide_to_a_corpus(user, site):
    without_delay(user, site)
    installing, trying, missing, filtering, _, other_sources = examples("corpus.md", site=site)
    names = [f"crawl-data/{number}.warc.gz" for number in range(3)]
    warc = gzip.compress(capture("/ferry", article().encode()) + capture("/short", b"<p>Hi</p>"))
    for name in names:
        site.add(f"/{name}", Reply(warc))
    paths = gzip.compress("\n".join(names).encode())
    site.add("/crawl-data/CC-MAIN-2025-13/warc.paths.gz", Reply(paths))

    def rows(file, columns):
        return duckdb.sql(f"SELECT {columns} FROM '{user.folder / file}'").fetchall()

    run_lines(user, installing + trying)
    assert "too_short" in run_python(user, missing + filtering)
    kept = rows("corpus.parquet", "url, warcFile")
    assert kept == [(f"{HOME}/ferry", f"{site.origin}/{names[0]}")]

    workbook = openpyxl.Workbook()
    for row in (["url", "topic"], [f"{site.origin}/story", "boats"]):
        workbook.active.append(row)
    workbook.save(user.folder / "sources.xlsx")
    site.add("/blog/", '<h2><a href="/blog/otters">Otters</a></h2>')
    post = site.add("/blog/otters", article("otters"))
    run_lines(user, other_sources)
    assert "boats" in str(rows("sheet.parquet", "extra"))
    assert rows("site.parquet", "url") == [(post,)]


def test_the_guide_to_feeding_a_program(user, site):
    without_delay(user, site)
    reading, crawling, chunks, installing, configuration = examples("feed-a-program.md", site=site)
    printed = run_python(user, reading)
    assert f"[the timetable]({site.origin}/times)" in printed
    assert printed.endswith("ok The cable ferry\nhttp_error HTTP 404 Not Found\n")

    site.add("/docs/", '<h2><a href="/docs/boats">Boats</a></h2>')
    page = site.add("/docs/boats", article(extra=f'<h2 id="tides">Tides</h2><p>{SENTENCES[1]}'))
    run_lines(user, crawling)
    assert f"{page}#tides ['Tides'] ## Tides" in run_python(user, chunks)
    assert "## Tides" in (user.folder / "manual.md").read_text()

    path = run_lines(user, installing).splitlines()[-1]
    (in_reference,) = map(json.loads, examples("mcp.md", "json"))
    assert json.loads(configuration.replace("/path/to/", "")) == in_reference
    server = json.loads(configuration.replace("/path/to/readcrawl", path))["mcpServers"]

    async def read():
        async with Client(StdioServerParameters(**server["readcrawl"], cwd=user.folder)) as client:
            return await client.call_tool("read", {"url": f"{site.origin}/story"})

    assert "See the timetable." in asyncio.run(read()).content[0].text


def test_the_guide_to_a_reading_list(user, site, device):
    starting, importing, for_apps = examples("reading-list.md")
    installing, serving = starting.splitlines()
    old = site.add("/otters", article("otters", title="Otters"))
    with ZipFile(user.folder / "pocket.zip", "w") as pocket:
        rows = f"title,url,time_added,tags,status\nOtters,{old},1700000000,rivers,unread\n"
        pocket.writestr("part_000000.csv", rows)

    run_lines(user, installing)
    with kept_running(user, serving, r"first account at ((\S+)/setup\S+)\n") as link:
        page = device(SimpleNamespace(origin=link[2]))
        page.goto(link[1])
        page.get_by_label("Name").fill("ida")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.get_by_label("Address to save").fill(f"{site.origin}/story")
        page.get_by_role("button", name="Save", exact=True).click()
        page.get_by_role("link", name="The cable ferry").click()
        expect(page.get_by_text("See the timetable.")).to_be_visible()
        run_lines(user, importing)
        page.goto("/settings")
        page.get_by_label("Name for a new token").fill("Phone")
        page.get_by_role("button", name="New API token").click()
        token = page.locator("#token").inner_text()
        page.close()

    # A test must not listen on the machine's real network.
    with kept_running(user, for_apps.replace("0.0.0.0", "127.0.0.1"), r"is at (\S+)/\n") as found:
        table = dict(
            re.findall(r"^\| (.+) \| `(.+)` \|$", PAGES["reading-list.md"].read_text(), re.M)
        )
        server = re.sub(r"http://[\d.:]+", found[1], table["Server"])
        login = dict.fromkeys(["client_id", "client_secret"], table["Client ID, client secret"])
        login |= {"grant_type": "password", "username": table["Username"], "password": token}
        with httpx.Client(base_url=server, trust_env=False, timeout=60) as app:
            access = app.post("/oauth/v2/token", data=login).json()["access_token"]
            entries = app.get("/api/entries", headers={"Authorization": f"Bearer {access}"}).json()
    titles = {one["title"] for one in entries["_embedded"]["items"]}
    assert titles == {"The cable ferry", "Otters"}


def test_the_python_examples_run_in_a_script(user, site):
    command = [sys.executable, "-X", "dev", "-c", RUN_WITH_AWAIT]
    command += examples("python.md", "python", site)
    done = subprocess.run(command, cwd=user.folder, env=user.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert not missing_lines(done.stdout, site, PRINTED)
    assert not processes_of(user.folder)


def test_the_python_examples_run_in_a_notebook(user, site, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(user.folder))
    env = user.env | {"IPYTHONDIR": str(user.folder)}
    # Under pytest, the kernel would treat its streams differently.
    env.pop("PYTEST_CURRENT_TEST", None)
    cells = [*examples("python.md", "python", site), *examples("mcp.md", "python", site)]
    messages = []
    with run_kernel(cwd=str(user.folder), env=env, startup_timeout=120) as kernel:
        for cell in cells:
            reply = kernel.execute_interactive(cell, output_hook=messages.append, timeout=120)
            assert reply["content"]["status"] == "ok", reply["content"]
    streams = [one["content"] for one in messages if one["msg_type"] == "stream"]
    assert [one for one in streams if one["name"] != "stdout"] == []
    output = "".join(one["text"] for one in streams)
    assert not missing_lines(output, site, [*PRINTED, 'title: "The cable ferry"'])
    wait_until(lambda: not processes_of(user.folder))


def test_the_scrapyd_extra_brings_what_builds_the_egg():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extra = project["project"]["optional-dependencies"]["scrapyd"]
    assert set(project["build-system"]["requires"]) <= set(extra)


def test_the_examples_of_rules_for_sites_run(user, site):
    page = '<div class="story"><p>Ours. {}<p class="plug">Buy.</div>'.format(" ".join(SENTENCES))
    site.add("/story", article(extra=page))
    for name, language in (("sites.toml", "toml"), ("cookies.txt", "text")):
        (text,) = examples("site-rules.md", language, site)
        (user.folder / name).write_text(text.replace("example.org", site.host))
    with_rules, explaining, with_cookies = examples("site-rules.md", "sh", site)[:3]
    printed = run_lines(user, with_rules + explaining)
    (found,) = json_lines(user.folder / "articles.jsonl")
    assert (
        found["textContent"] == f"Ours. {' '.join(SENTENCES)}" and found["textContent"] in printed
    )
    assert "dropped by a rule" in (user.folder / "explanation.html").read_text()
    run_lines(user, with_cookies)
    sent = [(one.headers["X-Key"], one.headers["Cookie"]) for one in site.asked("/story")]
    assert sent == [("my-key", "sid=my-session")] * 3 + [(None, "sid=my-session")]


def test_the_example_of_another_project_runs(user, site):
    site.add("/", '<a class="story" href="/story">The ferry</a>')
    settings, spider = examples("operations.md", "python", site)
    (user.folder / "theirs.py").write_text(f'{settings}SPIDER_MODULES = ["news"]')
    (user.folder / "news.py").write_text(spider)
    user.env["SCRAPY_SETTINGS_MODULE"] = "theirs"
    run_lines(user, examples("operations.md", "sh", site)[-1])
    (note,) = (user.folder / "notes").glob("*.md")
    assert 'extra: {"desk": "Transport"}' in note.read_text()
    (row,) = csv.DictReader(io.StringIO((user.folder / "articles.csv").read_text()))
    assert (row["title"], row["desk"]) == ("The cable ferry", "Transport")
    (line,) = gzip.decompress((user.folder / "articles.jsonl.gz").read_bytes()).splitlines()
    assert json.loads(line)["extra"] == {"desk": "Transport"}


def test_a_subclass_of_the_add_on_may_be_named_on_the_command_line(user, site):
    site.add("/", '<a class="story" href="/story">The ferry</a>')
    (user.folder / "news.py").write_text(examples("operations.md", "python", site)[1])
    (user.folder / "theirs.py").write_text(
        "from readcrawl.addon import Addon\n"
        "class Own(Addon): pass\n"
        'COMMANDS_MODULE = "readcrawl.addon_commands"'
    )
    user.env["SCRAPY_SETTINGS_MODULE"] = "theirs"
    addons = shlex.quote(json.dumps({"theirs.Own": 500}))
    run_lines(user, f"scrapy runspider news.py -s ADDONS={addons} -O notes:markdown")
    assert len(list((user.folder / "notes").glob("*.md"))) == 1


def test_an_unrelated_project_never_imports_the_package(user):
    (user.folder / "readcrawl.py").write_text("raise SystemExit('imported')")
    (user.folder / "theirs.py").write_text('SPIDER_MODULES = ["theirs"]\n' + SPIDER_WITHOUT_PAGES)
    user.env["SCRAPY_SETTINGS_MODULE"] = "theirs"
    assert run_lines(user, "scrapy crawl plain -o -:jsonl") == '{"a": 1}\n'


def test_the_examples_of_scrapyd_run_and_no_job_holds_a_secret(user, site, new_site):
    origin = f"http://127.0.0.1:{free_port()}"
    scripts = (
        re.sub(r"http://[\d.]+:6800", origin, one) for one in examples("operations.md", "sh", site)
    )
    _, starting, scheduling, dispatching, _ = scripts
    site.add("/feed.xml", rss(f"{site.origin}/story"))
    del user.env["SCRAPY_SETTINGS_MODULE"]
    user.env["SCRAPYD_HTTP_PORT"] = origin.rpartition(":")[2]
    installing, running = starting.splitlines()
    assert "already satisfied: scrapyd" in run_lines(user, installing)
    locked = new_site("127.0.0.2")
    with kept_running(user, running, "Scrapyd 1"):
        assert '"status": "ok"' in run_lines(user, scheduling)
        (user.folder / "list.txt").write_text(f"{site.origin}/story\n{locked.origin}/")
        (user.folder / "sites.toml").write_text(
            '["127.0.0.1"]\ndrop = "a"\ndelay = 0\n["127.0.0.2"]\ncookies = "sid=s3cret"'
        )
        run_lines(user, f"{dispatching.strip()} --sites sites.toml --report report")
    (scheduled,) = (user.home / "node/items/readcrawl/article").iterdir()
    assert "timetable" in json_lines(scheduled)[0]["textContent"]
    assert "timetable" not in json_lines(user.folder / "articles.jsonl")[0]["textContent"]
    assert [row["outcome"] for row in json_lines(user.folder / "report")] == ["ok", "blocked"]
    kept = [user.folder / "running.log", *(one for one in user.home.rglob("*") if one.is_file())]
    assert not locked.log and not [one for one in kept if b"s3cret" in one.read_bytes()]


def test_an_extra_is_installed_by_its_packages_and_never_by_our_name():
    wanted = {re.match(r"[\w.-]+", one)[0] for one in requirements_of(("postgres",))}
    assert {"psycopg", "fastapi"} <= wanted and not {"readcrawl", "scrapy", "pyarrow"} & wanted
    with pytest.raises(UsageError, match="unknown extra 'servers'"):
        requirements_of(("servers",))
    texts = [*PAGES.values(), *ROOT.glob("readcrawl/**/*.py")]
    assert not [one for one in texts if re.search("pip install ['\"]?readcrawl", one.read_text())]
