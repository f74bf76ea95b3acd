"""Real scrapyd daemons on loopback, each with a folder of its own, running the deployed egg."""

import io
import json
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from sqlalchemy import make_url

from readcrawl.crawl.cluster.node import Node
from readcrawl.store import pages
from readcrawl.store.database import Database
from tests.feeds import rss
from tests.libraries import Library
from tests.postgres import free_port
from tests.running import ROOT, json_lines, wait_until
from tests.site import article, paragraphs, shell

BIN = Path(sys.executable).parent


class Daemon:
    def __init__(self, workspace, name, has_password=True):
        self.folder, port = workspace.folder / name, free_port()
        self.folder.mkdir()
        self.url = f"http://127.0.0.1:{port}"
        conf = (ROOT / "scrapyd.conf").read_text().replace("6800", str(port))
        if has_password:
            conf = re.sub("(username|password) =", r"\1 = \1", conf)
        (self.folder / "scrapyd.conf").write_text(conf)
        own = {
            k: v
            for k, v in workspace.env.items()
            if k not in ("PYTHONPATH", "SCRAPY_SETTINGS_MODULE")
        }
        with (self.folder / "log").open("w") as log:
            environment = own | {"READCRAWL_HOME": str(self.folder / "home")}
            self.process = subprocess.Popen(
                [BIN / "scrapyd"], cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        self.api = httpx.Client(
            base_url=self.url, auth=("username", "password"), trust_env=False, timeout=60
        )

    def deploy(self):
        source = self.folder.parent / f"{self.folder.name}-source"
        shutil.copytree(ROOT / "readcrawl", source / "readcrawl")
        for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, source)
        target = (ROOT / "scrapy.cfg").read_text().replace("http://127.0.0.1:6800", self.url)
        (source / "scrapy.cfg").write_text(f"{target}username = username\npassword = password\n")
        wait_until(lambda: "Scrapyd 1" in (self.folder / "log").read_text())
        done = subprocess.run(
            [BIN / "scrapyd-deploy"],
            cwd=source,
            capture_output=True,
            text=True,
            env={"no_proxy": "*"},
        )
        assert '"status": "ok"' in done.stdout, done.stdout + done.stderr

    def run(self, **arguments):
        form = {
            "project": "readcrawl",
            "spider": "article",
            "setting": "DOWNLOAD_DELAY=0",
            **arguments,
        }
        job = self.api.post("/schedule.json", data=form).json()["jobid"]
        wait_until(
            lambda: self.api.get(f"/status.json?job={job}").json()["currstate"] == "finished", 120
        )
        return job

    def kill(self):
        """Like a machine that loses power: the daemon and its jobs."""
        with suppress(psutil.Error):
            daemon = psutil.Process(self.process.pid)
            for process in [daemon, *daemon.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.kill()
        self.process.wait()


@pytest.fixture
def start_nodes(workspace):
    daemons = []
    workspace.env["READCRAWL_NODE_LOGIN"] = "username:password"

    def start(count):
        daemons.extend(Daemon(workspace, f"node{number}") for number in range(count))
        with ThreadPoolExecutor() as threads:
            list(threads.map(Daemon.deploy, daemons))
        return daemons

    yield start
    for daemon in daemons:
        daemon.kill()


def dispatch(workspace, nodes, *arguments):
    options = ["--report", "report", "-s", "DOWNLOAD_DELAY=0", "-s", "READCRAWL_NODE_TIMEOUT=2"]
    return workspace.readcrawl(
        "dispatch", *arguments, *options, *(f"--node={node.url}" for node in nodes)
    )


def test_a_job_runs_from_the_egg_and_a_failed_one_is_told_apart(
    workspace, start_nodes, site, new_postgres_database
):
    url = workspace.env["READCRAWL_DATABASE_URL"] = new_postgres_database()
    workspace.readcrawl("user", "add", "ida", input="")
    (node,) = start_nodes(1)
    urls = f"{site.add('/plain', article())} {site.add('/scripted', shell('fill()'))}"
    job = node.run(urls=urls, save_to="ida")
    items = [
        json.loads(line)
        for line in node.api.get(f"/items/readcrawl/article/{job}.jl").text.splitlines()
    ]
    assert sorted(one["rendered"] for one in items) == [False, True]
    assert node.api.get(f"/logs/readcrawl/article/{job}.report.jsonl").text.count('"ok"') == 2
    with closing(Database(make_url(url))) as database:
        assert len(Library(database).ids(1, status="ready")) == 2
    site.log.clear()
    node.run(urls=urls, refresh="never")
    assert not site.log
    failed = node.run(urls="missing.txt")
    listed = workspace.readcrawl("jobs", "--node", node.url)
    assert listed.returncode == 1
    assert f"{job}\tarticle\tfinished\t2 ok" in listed.stdout
    assert f"{failed}\tarticle\tfailed\tcannot read missing.txt" in listed.stdout

    # The egg's code ran, and not this checkout's: only the egg's model is missing here.
    egg = next(node.folder.glob("eggs/readcrawl/*.egg"))
    with (
        zipfile.ZipFile(io.BytesIO(egg.read_bytes())) as whole,
        zipfile.ZipFile(egg, "w") as damaged,
    ):
        for name in whole.namelist():
            damaged.writestr(name, b"" if name.endswith(".npz") else whole.read(name))
    job = node.run(urls=f"{site.origin}/plain")
    assert "extraction failed" in node.api.get(f"/logs/readcrawl/article/{job}.report.jsonl").text

    locked = dispatch(workspace, [node], site.origin.replace("//", "//ida:s3cret@"))
    assert "1 blocked" in locked.stderr and "s3cret" not in (node.folder / "log").read_text()

    workspace.env["READCRAWL_NODE_LOGIN"] = "username:wrong"
    assert "refuses the login" in dispatch(workspace, [node], site.origin).stderr


def test_a_web_page_cannot_drive_a_daemon_without_a_password(workspace):
    node = Daemon(workspace, "open", has_password=False)
    try:
        wait_until(lambda: "Scrapyd 1" in (node.folder / "log").read_text())

        def status(**headers):
            return node.api.get("/listprojects.json", headers=headers).status_code

        assert status() == status(Origin=node.url) == status(Host="localhost:6800") == 200
        assert status(Origin="https://pages.example") == status(Origin="null") == 403
        assert status(Host="rebound.example:6800") == 403
    finally:
        node.kill()


def test_hosts_return_to_their_node_and_a_dead_nodes_part_moves(
    workspace, start_nodes, new_site, new_postgres_database
):
    workspace.env["READCRAWL_ALLOW_HOSTS"] = "127.0.0.0/24"
    url = workspace.env["READCRAWL_DATABASE_URL"] = new_postgres_database()
    nodes = start_nodes(2)
    hosts = [f"127.0.0.{number}" for number in range(2, 60)]
    owner = {host: max(nodes, key=lambda node: Node(node.url).affinity(host)) for host in hosts}
    sites = [new_site(next(host for host in hosts if owner[host] is node)) for node in nodes]
    urls = [
        site.add(f"/{number}", article(f"{site.host} {number}"))
        for site in sites
        for number in range(6)
    ]
    entry = sites[1].add("/entry", article("entry"))
    lines = [
        *urls,
        urls[0],
        "nonsense",
        sites[0].add("/feed", rss(entry)),
        f"{sites[1].origin}/gone",
    ]
    (workspace.folder / "list.txt").write_text("\n".join(lines))
    expected = ["ok"] * 12 + ["duplicate", "invalid_url", "ok", "source", "http_error"]

    def check(done):
        assert done.returncode == 0, done.stderr
        assert sorted(row["outcome"] for row in json_lines(workspace.folder / "report")) == sorted(
            expected
        )
        articles = json_lines(workspace.folder / "out.jsonl")
        assert sorted(one["url"] for one in articles) == sorted([*urls, entry])
        return articles

    fields = "--fields=url,markdown,duplicateOf"
    first = check(dispatch(workspace, nodes, "list.txt", "-O", "out.jsonl", fields))
    assert all(one["markdown"] for one in first)
    # The pages differ in a word or two, whichever node fetched them.
    assert [one["duplicateOf"] for one in first] == [None] + [first[0]["url"]] * 12
    again = check(
        dispatch(workspace, nodes[::-1], "list.txt", "-O", "out.jsonl", "--refresh", "never")
    )
    assert {one["cache"] for one in again} == {"hit"}
    for node, site in zip(nodes, sites, strict=True):
        cached = workspace.readcrawl(
            "cache", "list", "--cache-dir", node.folder / "home/cache"
        ).stdout
        assert set(re.findall(r"127\.0\.0\.\d+", cached)) == {site.host}

    with closing(Database(make_url(url))) as database:
        library = Library(database)
        ida = library.user()
        saved = [library.ready(ida, one, paragraphs()[:400]) for one in (urls[0], urls[-1])]
        with database.writing() as db:
            pages.make_all_due(db, 0)
        assert "2 ok" in dispatch(workspace, nodes, "--due").stderr
        assert all(
            "127.0.0." in library.saves.get(ida, one)["article"]["textContent"] for one in saved
        )

    killed = threading.Event()

    def kill_midway(asked):
        if not killed.is_set():
            killed.set()
            nodes[1].kill()
        return article("late")

    sites[1].add("/4", kill_midway)
    done = dispatch(workspace, nodes, "list.txt", "-O", "out.jsonl")
    check(done)
    assert "are tried again" in done.stderr
