"""However a crawl ends, `ok` means a row in a file, and an earlier export is not lost."""

import io
import json
import re
import resource
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from scrapy.extensions.feedexport import BlockingFeedStorage

from readcrawl.crawl.exports.files import AppendedRows
from readcrawl.crawl.exports.torn_rows import whole_size
from readcrawl.formats import atom, spreadsheet
from tests.crawl.test_exports import csv_rows
from tests.running import json_lines, wait_until
from tests.site import Reply, article, paragraphs

QUICK = ("-sDOWNLOAD_DELAY=0", "-sHTTPCACHE_ENABLED=0", "-arender=never")
NAMES = ("a.json", "a.jsonl", "a.csv", "a.atom")


class Bucket(BlockingFeedStorage):
    def __init__(self, uri, *, feed_options=None):
        self._name = uri.rpartition("/")[2]

    def _store_in_thread(self, file):
        file.seek(0)
        Path(self._name).write_bytes(file.read())


def urls_in(path):
    if ".atom" in path.name:
        return [entry[0].text for entry in atom.entries_in(path.read_bytes())]
    if ".csv" in path.name:
        return [row["url"] for row in csv_rows(path)]
    rows = json_lines(path) if ".jsonl" in path.name else json.loads(path.read_text())
    return [row["url"] for row in rows]


@contextmanager
def held_crawl(workspace, site, *arguments):
    """A crawl that has exported /first, and waits for /held until the block ends."""
    release = threading.Event()
    urls = (
        site.add("/first", article()),
        site.add("/held", lambda _: release.wait(60) and article()),
    )
    command = [sys.executable, "-m", "readcrawl", "crawl", " ".join(urls), "--report=r", *QUICK]
    options = {"cwd": workspace.folder, "env": workspace.env, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, *arguments], text=True, **options) as process:
        try:
            wait_until(lambda: json_lines(workspace.folder / "r") and site.asked("/held"))
            yield process
        finally:
            release.set()
            process.wait(60)


def test_a_failed_or_stopped_crawl_leaves_the_earlier_exports(workspace, site):
    folder, old = workspace.folder, site.add("/old", article())
    exports = [f"-O{name}" for name in (*NAMES, "bucket://b/far.json")]
    exports.append(f"-sFEED_STORAGES={json.dumps({'bucket': f'{__name__}.Bucket'})}")
    assert workspace.scrapy_crawl(f"-aurls={old}", *QUICK, *exports).returncode == 0
    site.add("/old", Reply(status=403))
    done = workspace.scrapy_crawl(f"-aurls={old}", *QUICK, *exports)
    assert (done.returncode, "a.json is left as it was" in done.stderr) == (1, True)

    with held_crawl(workspace, site, *exports, "--only-new=n", "--verbose") as process:
        process.send_signal(signal.SIGINT)
        next(line for line in process.stderr if "Closing spider" in line)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, "Traceback" in said) == (130, False), said
    assert [row["outcome"] for row in json_lines(folder / "r")] == ["ok", "interrupted"]
    assert [urls_in(folder / name) for name in (*NAMES, "far.json")] == [[old]] * 5
    first, places = f"{site.origin}/first", re.findall("^Articles: (.*)", said, re.M)
    assert [urls_in(Path(place)) for place in places] == [[first]] * 5
    assert not [*folder.glob("*.part"), *folder.glob(".*")]

    assert workspace.readcrawl("crawl", first, *QUICK, *exports, "--only-new=n").returncode == 0
    assert urls_in(folder / "a.json") == [first]


def test_two_crawls_share_a_file_only_if_both_add_rows(workspace, site):
    second = ("crawl", site.add("/second", article()), *QUICK, "--only-new=n")
    with held_crawl(workspace, site, "-oa.csv", "-oa.json"):
        for clash in (["-Oa.csv"], ["-oa.csv", "--whole"], ["-oa.json"]):
            done = workspace.readcrawl(*second, *clash)
            assert (done.returncode, "another crawl is writing" in done.stderr) == (2, True)
        assert not site.asked("/second")
        assert workspace.readcrawl(*second, "-oa.csv").returncode == 0
    paths = [url.rpartition("/")[2] for url in urls_in(workspace.folder / "a.csv")]
    assert paths == ["first", "second", "held"]


def test_a_whole_append_loses_no_other_crawls_rows(workspace, site):
    second = ("crawl", site.add("/second", article()), *QUICK, "--only-new=n", "-oa.jsonl")
    (workspace.folder / "a.jsonl").write_text('{"url": "old"}\n{"url": "to')
    with held_crawl(workspace, site, "-oa.jsonl", "--whole"):
        assert workspace.readcrawl(*second).returncode == 2
    assert workspace.readcrawl(*second).returncode == 0
    paths = [url.rpartition("/")[2] for url in urls_in(workspace.folder / "a.jsonl")]
    assert paths == ["old", "first", "held", "second"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_after_a_full_disk_each_ok_has_one_row(workspace, site, name):
    urls = [site.add(f"/{n}", article(extra=paragraphs() * 8)) for n in range(6)]
    command = ("crawl", " ".join(urls), *QUICK, "--only-new=n", "--report=r", "-o", name)
    path = workspace.folder / name
    full = workspace.readcrawl(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
    )
    assert (full.returncode, "Traceback" in full.stderr) == (1, False), full.stderr
    ok = [row["url"] for row in json_lines(workspace.folder / "r") if row["outcome"] == "ok"]
    assert sorted(urls_in(path) if path.exists() else []) == ok
    assert workspace.readcrawl(*command).returncode == 0
    assert sorted(urls_in(path)) == urls


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_row_that_a_kill_cut_anywhere_spoils_no_other(tmp_path, kind):
    item, path = {"title": 'é "a",\r\n"', "url": "u"}, tmp_path / f"a.{kind}"
    row = spreadsheet.row(item, None) if kind == "csv" else f"{json.dumps(item)}\n".encode()
    head = spreadsheet.header() if kind == "csv" else b""
    for cut in range(len(row)):
        path.write_bytes(head + row + row[:cut])
        with AppendedRows(path, kind) as file:
            file.write(row)
            file.flush()
        assert urls_in(path) in (["u"] * 2, ["u"] * 3)


def test_a_csv_that_is_damaged_in_the_middle_is_not_cut_there():
    row = spreadsheet.row({"title": "a, b"}, None)
    with pytest.raises(ValueError, match="line 3 is damaged"):
        whole_size(io.BytesIO(spreadsheet.header() + b'"torn\n' + row * 2), "csv")
