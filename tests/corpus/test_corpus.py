"""`readcrawl corpus` on local files."""

import gzip
import json
import os
import sys

import pyarrow.parquet as pq
import pytest
import yaml

from readcrawl import extract
from readcrawl.formats.parquet import schema
from tests import stories
from tests.archives import HOME, capture, record
from tests.manual import examples, run_lines
from tests.running import descendants, json_lines, wait_until
from tests.site import article

GERMAN = "<title>Die Fähre</title><p>" + 6 * (
    "Die alte Fähre bringt seit hundert Jahren Menschen und Tiere über den Fluss, auch im Winter. "
)
# A record that is no capture, and fills a task.
FILLER = record("metadata", None, bytes(4 << 20).replace(b"\0", b"x"))


def story(seed, path=None):
    return capture(path or f"/{seed}", stories.html(stories.story(seed), f"Story {seed}").encode())


def rows(folder):
    return [
        row for file in sorted(folder.glob("*.parquet")) for row in pq.read_table(file).to_pylist()
    ]


@pytest.fixture
def archives(workspace):
    """Two tasks. The second has a copy of a story of the first."""
    folder = workspace.folder / "crawls"
    folder.mkdir()
    whole = capture("/ferry", article().encode())
    gone = record("response", f"{HOME}/gone", b"HTTP/1.1 404 Not Found\r\n\r\n")
    first = [whole, gone, whole, story(1), capture("/short", b"<p>Hi</p>"), FILLER]
    second = [capture("/de", GERMAN.encode()), story(1, "/copy"), story(2), story(3)[:-900]]
    (folder / "a.warc").write_bytes(b"".join(first))
    (folder / "b.warc.gz").write_bytes(b"".join(map(gzip.compress, second)))
    (folder / "page.html").write_text(stories.html(stories.story(4)))
    (folder / "notes.txt").write_text("Fetched in May")
    return folder


def build(workspace, *options, status=0, inputs=("crawls",)):
    done = workspace.readcrawl("corpus", *inputs, "-O", "out", *options)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return done.stderr


def test_rows_and_verdicts_are_those_of_a_crawl(workspace, archives):
    summary, out = build(workspace, "--near-copies"), workspace.folder / "out"
    workspace.readcrawl("crawl", "crawls", "-O", "crawled.parquet", "--report", "report.jsonl")
    articles = rows(out / "articles")
    assert articles == pq.read_table(workspace.folder / "crawled.parquet").to_pylist()
    assert [one["duplicateOf"] for one in articles] == [None] * 3 + [f"{HOME}/1"] + [None] * 2
    assert [pq.read_schema(file) for file in (out / "articles").iterdir()] == [schema()] * 2

    def verdicts(report):
        keys = ("file", "input", "outcome", "url", "detail")
        return sorted([row.get(key) or "" for key in keys] for row in report)

    report = rows(out / "report")
    assert verdicts(report) == verdicts(json_lines(workspace.folder / "report.jsonl"))
    assert [row["outcome"] for row in report[:6]] == (
        "ok http_error duplicate ok too_short source".split()
    )
    assert "Damaged:  1 of the files" in summary
    card = (out / "README.md").read_text()
    header = yaml.safe_load(card.split("---\n")[1])
    assert [len(list(out.glob(one["data_files"]))) for one in header["configs"]] == [2, 2]
    assert {"en", "de"} <= set(header["language"])
    assert "| ok | 6 |" in card
    assert "1 near copies" in card


def test_a_second_run_mends_and_marks_but_repeats_nothing(workspace, archives):
    out, fields = workspace.folder / "out", ("--fields", "url,textContent")
    build(workspace, *fields)
    before, report = rows(out / "articles"), (out / "report/00001.parquet").stat()
    os.truncate(out / "articles/00000.parquet", 1000)
    with (out / "README.md").open("a") as card:
        card.write("Our licence")
    # The shell sorts these in another way than the folder's reader.
    names = [f"crawls/{one.name}" for one in sorted(archives.iterdir(), reverse=True)]
    build(workspace, *fields, "--near-copies", "--workers", "1", inputs=[*names, "out"])
    after = rows(out / "articles")
    assert [one.pop("duplicateOf") for one in after].count(f"{HOME}/1") == 1
    assert after == before
    assert (out / "report/00001.parquet").stat().st_mtime_ns == report.st_mtime_ns
    assert (out / "README.md").read_text().count("Our licence") == 1


def test_what_would_change_the_rows_is_refused_by_name(workspace, archives):
    (workspace.folder / "sites.toml").write_text('["archived.test"]\ncookies = "sid=hush"')
    own = ("--lang", "DE", "--sites", "sites.toml")
    build(workspace, *own)
    out = workspace.folder / "out"
    assert [one["url"] for one in rows(out / "articles")] == [f"{HOME}/de"]
    assert rows(out / "report")[0]["detail"] == "its language is en"
    assert not [one for one in out.rglob("*") if one.is_file() and b"hush" in one.read_bytes()]
    assert "begun with --lang de" in build(workspace, *own[2:], status=2)
    assert "begun without --fields" in build(workspace, *own, "--fields", "url", status=2)
    assert "crawls/b.warc.gz, which" in build(workspace, *own, inputs=["crawls/a.warc"], status=2)
    (archives / "c.warc").write_bytes(story(5))
    assert "crawls/c.warc is new" in build(workspace, *own, status=2)
    (archives / "a.warc").write_bytes(story(5))
    assert "crawls/a.warc has changed" in build(workspace, *own, status=2)
    plan = out / ".readcrawl/plan.json"
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"version": "0.0.1"}))
    assert "begun by readcrawl 0.0.1" in build(workspace, *own, status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("crawls -O crawls", "holds other files"),
        ("crawls links -O out", "cannot read links/away.warc"),
        ("pages.txt -O out", "use `readcrawl crawl`"),
        ("crawls -O out --lang english", "unknown language 'english'"),
        ("crawls -O out --fields title --near-copies", "needs the fields url and textContent"),
    ],
)
def test_a_mistake_binds_no_folder(workspace, archives, arguments, message):
    (workspace.folder / "pages.txt").write_text("https://example.org/story")
    (workspace.folder / "links").mkdir()
    (workspace.folder / "links/away.warc").symlink_to("unmounted/away.warc")
    done = workspace.readcrawl("corpus", *arguments.split())
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not list(workspace.folder.rglob("plan.json"))


def test_a_page_that_hangs_costs_only_itself_and_a_second_command_is_refused(workspace):
    (workspace.folder / "a.warc").write_bytes(b"".join(map(story, range(2000))))
    command = "readcrawl corpus a.warc -O out --workers 1 --timeout 5".split()
    process = workspace.spawn(command, workspace.folder / "log")
    (worker,) = wait_until(lambda: descendants(process, "workers.worker"))
    note = workspace.folder / "out/.readcrawl/read/notes/00000.json"
    wait_until(lambda: json.loads(note.read_text())["share"])
    worker.suspend()
    assert "another `readcrawl corpus`" in build(workspace, inputs=["a.warc"], status=2)
    assert process.wait(120) == 0
    outcomes = [row["outcome"] for row in rows(workspace.folder / "out/report")]
    assert sorted(outcomes) == ["ok"] * 1999 + ["source", "timeout"]


def test_the_manuals_pipeline_runs_as_written(workspace):
    warc = gzip.compress(capture("/ferry", article().encode()) + capture("/short", b"<p>Hi</p>"))
    (workspace.folder / "crawls").mkdir()
    (workspace.folder / "crawls/a.warc.gz").write_bytes(warc)
    # Unlike the first page, this one has a `partial`.
    (workspace.folder / "crawls/b.warc.gz").write_bytes(capture("/cut", article().encode()[:-70]))
    run_lines(workspace, *examples("archives.md", "python"), shell=(sys.executable, "-c"))
    document, cut = rows(workspace.folder / "texts")
    assert document["text"] == extract(article()).text_content
    assert document["metadata"]["date"] == "2019-03-04T05:06:07Z"
    assert cut["metadata"]["partial"] == "cut_off"
    log = (workspace.folder / "logs/logs/task_00000.log").read_text()
    assert f"{HOME}/short: too_short" in log
