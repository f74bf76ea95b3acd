"""Runs the real commands in a folder of their own."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

from tests.forking import ForkServers

ROOT = Path(__file__).parent.parent


def _environment():
    inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    return inherited | {
        "SCRAPY_SETTINGS_MODULE": "readcrawl.settings",
        "PYTHONPATH": str(ROOT),
        "READCRAWL_ALLOW_HOSTS": "",
        # Downloads and the browser's proxy then refuse every host that a test did not name.
        "READCRAWL_ALLOW_PUBLIC": "0",
        # Or Scrapy's own cookie middleware would download the list of public suffixes.
        "TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": "",
    }


_FORK_SERVERS = ForkServers(_environment())


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def descendants(process, name):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] if name in " ".join(child.cmdline()) else []
    return found


def processes_of(folder):
    """Those that were started in `folder` and their heirs, orphaned or not."""
    return [one for one in psutil.process_iter(["cwd"]) if one.info["cwd"] == str(folder)]


def pocket_zip(folder):
    return Path(shutil.make_archive(folder / "pocket", "zip", ROOT / "tests/samples/pocket"))


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


@dataclass
class Crawled:
    status: int
    log: str
    articles: list
    rows: list

    @property
    def outcomes(self):
        return [row["outcome"] for row in self.rows]

    def row(self, url):
        (row,) = (row for row in self.rows if row["input"] == url)
        return row

    def article(self, url):
        (article,) = (article for article in self.articles if article["inputUrl"] == url)
        return article


@dataclass
class Running:
    process: subprocess.Popen
    folder: Path

    def finish(self):
        try:
            self.process.wait(150)
        finally:
            self.process.kill()
        return Crawled(
            self.process.returncode,
            (self.folder / "log").read_text(),
            json_lines(self.folder / "articles.jsonl"),
            json_lines(self.folder / "report.jsonl"),
        )


class Workspace:
    """Unless it `forks`, each command is a new interpreter, with a user's imports and memory."""

    def __init__(self, folder, forks=False):
        self.folder = folder
        self.home = folder / "home"
        self._runs = count(1)
        self._forks = forks
        self.env = _environment() | {"READCRAWL_HOME": str(self.home)}

    def spawn(self, arguments, log, **variables):
        """Starts `python -m`, with its errors written to the file `log`."""
        arguments, env = list(map(str, arguments)), self.env | variables
        with log.open("w") as file:
            if self._forks and _FORK_SERVERS.can_run(env):
                return _FORK_SERVERS.start(arguments, self.folder, env, stderr=file.fileno())
            command = [sys.executable, "-m", *arguments]
            return subprocess.Popen(command, cwd=self.folder, env=env, stderr=file)

    def run(self, module, *arguments, **options):
        if self._forks and not options and _FORK_SERVERS.can_run(self.env):
            return _FORK_SERVERS.run([module, *map(str, arguments)], self.folder, self.env, 150)
        command = [sys.executable, "-m", module, *map(str, arguments)]
        options = {"text": True, **options}
        return subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, timeout=150, **options
        )

    def readcrawl(self, *arguments, **options):
        return self.run("readcrawl", *arguments, **options)

    def scrapy_crawl(self, *arguments):
        return self.run("scrapy", "crawl", "article", "-s", "DOWNLOAD_DELAY=0", *arguments)

    def start(self, urls, *, settings=None, **arguments):
        """Without the browser and the delay between requests, unless they are asked for."""
        folder = self.folder / f"run-{next(self._runs)}"
        folder.mkdir()
        (folder / "urls.txt").write_text("\n".join(urls))
        given = {"urls": folder / "urls.txt", "report": folder / "report.jsonl", "render": "never"}
        command = ["scrapy", "crawl", "article", "-O", folder / "articles.jsonl"]
        for flag, values in (
            ("-a", given | arguments),
            ("-s", {"DOWNLOAD_DELAY": 0} | (settings or {})),
        ):
            command += (
                f"{flag}{name}={value}" for name, value in values.items() if value is not None
            )
        return Running(self.spawn(command, folder / "log"), folder)

    def crawl(self, urls, **options):
        crawled = self.start(urls, **options).finish()
        assert crawled.status == 0, crawled.log
        assert "Traceback" not in crawled.log, crawled.log
        return crawled
