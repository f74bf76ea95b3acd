"""Exports as a researcher uses them: chosen fields, a list's own columns, and real loaders."""

import gzip
import io
import json
import os
import re
import resource
import signal
import sys
from datetime import UTC, datetime

import duckdb
import feedparser
import pandas as pd
import pyarrow.parquet as pq
import pytest

from readcrawl.bodies import zstd
from readcrawl.cli.scrapy_options import scrapy_settings
from readcrawl.crawl.exports import exporters, packed_rows
from readcrawl.crawl.exports.destinations import check_destinations
from readcrawl.crawl.exports.files import AppendedRows, Destination
from readcrawl.crawl.exports.locks import Locks
from readcrawl.crawl.exports.storage import join
from readcrawl.formats import parquet, spreadsheet
from readcrawl.formats.markdown import file_name
from readcrawl.model import FIELDS, Article, UsageError
from tests.crawl.test_export_endings import QUICK, held_crawl
from tests.crawl.test_exports import csv_rows
from tests.running import ROOT, json_lines
from tests.site import article

NAMES = ("articles.jsonl", "articles.jsonl.gz", "articles.csv", "articles.parquet")
# As pages give them, and as instants.
TIMES = {
    None: None,
    "2026-01-31": datetime(2026, 1, 31, tzinfo=UTC),
    "2026-01-31T10:30:00": datetime(2026, 1, 31, 10, 30, tzinfo=UTC),
    "2026-01-31T10:30:00+02:00": datetime(2026, 1, 31, 8, 30, tzinfo=UTC),
}


def item(text="Text", **fields):
    return Article(content=f"<p>{text}</p>", text_content=text, **fields).to_dict()


def export(exporter, items):
    exporter.start_exporting()
    for one in items:
        exporter.export_item(one)
    exporter.finish_exporting()


def gzipped_rows(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def check(feeds, *pairs):
    settings = scrapy_settings(pairs, verbose=False)
    settings.set("FEEDS", feeds)
    check_destinations(settings, [], Locks())


def test_every_format_has_the_lists_columns_and_the_marks(workspace, site):
    folder = workspace.folder
    urls = [site.add("/a", article()), site.add("/b", article(extra="<p>From our wire.</p>"))]
    (folder / "list.csv").write_text(f"url,Title,=id\n{urls[0]},Mine,007\n{urls[1]},Other,=8\n")
    exports = (f"-O{name}" for name in (*NAMES, "texts:text", "notes:markdown"))
    done = workspace.scrapy_crawl("-aurls=list.csv", *QUICK, *exports, "-sITEM_PIPELINES={}")
    assert done.returncode == 0, done.stderr
    first, second = rows = json_lines(folder / "articles.jsonl")
    assert [row["duplicateOf"] for row in rows] == [None, first["inputUrl"]]
    assert gzipped_rows(folder / "articles.jsonl.gz") == rows

    table = pq.read_table(folder / "articles.parquet")
    assert table.column_names == list(FIELDS)
    for found, row in zip(table.to_pylist(), rows, strict=True):
        assert json.loads(found.pop("extra")) == row["extra"]
        assert found.pop("fetchedAt") == datetime.fromisoformat(row["fetchedAt"])
        assert found == {name: row.get(name) for name in found}

    cells = [list(row.items())[-10:-8] for row in csv_rows(folder / "articles.csv")]
    assert sorted(cells) == [
        [("extra.Title", "Mine"), ("'=id", "007")],
        [("extra.Title", "Other"), ("'=id", "'=8")],
    ]
    text = (folder / "texts" / file_name(second["url"], ".txt")).read_text()
    assert text == second["textContent"] + "\n"
    note = (folder / "notes" / file_name(urls[0])).read_text()
    assert 'textLang: "en"\n' in note and 'extra: {"Title": "Mine", "=id": "007"}\n' in note


def test_chosen_fields_in_every_format(workspace, site):
    folder, url = workspace.folder, site.add("/a", article())
    fields = ["url", "feed", "markdown", "wordCount"]
    exports = (f"-O{name}" for name in (*NAMES, "a.json", "a.atom", "notes/"))
    options = (f"--fields={','.join(fields)}", "-sFEED_EXPORT_FIELDS=title")
    done = workspace.readcrawl("crawl", url, *QUICK, *exports, *options)
    assert done.returncode == 0, done.stderr
    for (row,) in (
        json_lines(folder / "articles.jsonl"),
        json.loads((folder / "a.json").read_text()),
        gzipped_rows(folder / "articles.jsonl.gz"),
        csv_rows(folder / "articles.csv"),
        pq.read_table(folder / "articles.parquet").to_pylist(),
    ):
        assert list(row) == fields
        assert row["markdown"].startswith("This is about ferry.")
    (entry,) = feedparser.parse((folder / "a.atom").read_bytes()).entries
    assert (entry.link, "content" in entry) == (url, False)
    note = (folder / "notes" / file_name(url)).read_text()
    assert re.match(rf'---\nurl: "{url}"\nwordCount: \d+\n---\n\nThis is about ferry', note)


@pytest.fixture(scope="module")
def data_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data_set")
    early = [item(url="https://a.example/")] * 450
    late = {"partial": "paywall", "feed": "f", "confidence": 0.5, "extra": {"id": "007"}}
    items = early + [item('a "b",\nc', url="u", published_time=time, **late) for time in TIMES]
    kinds = (exporters.JsonLinesItemExporter, exporters.GzipLinesExporter)
    kinds += (lambda file: exporters.CsvExporter(file, ["id"]), exporters.ParquetExporter)
    for name, kind in zip(NAMES, kinds, strict=True):
        with Destination(folder / name, folder / name) as file:
            export(kind(file), items)
    return folder


def manual_lines(loader):
    text = (ROOT / "docs/articles.md").read_text()
    return re.search(rf"### {loader}\n.*?```\w+\n(.*?)```", text, re.S)[1].splitlines()


def test_the_manuals_lines_for_pandas(data_set, monkeypatch):
    monkeypatch.chdir(data_set)
    *loads, dates = (line for line in manual_lines("pandas") if line.startswith("df"))
    assert len(loads) == len(NAMES)
    for line in loads:
        names = {"pd": pd}
        exec(f"{line}\n{dates}", names)
        times = [None if pd.isna(one) else one for one in names["df"].publishedTime]
        assert (len(times), times[-4:]) == (454, list(TIMES.values())), line


def test_the_manuals_lines_for_duckdb(data_set, monkeypatch):
    monkeypatch.chdir(data_set)
    lines = manual_lines("DuckDB")
    queries = [line.rstrip(";") for line in lines if line.startswith("FROM")]
    assert len(queries) == len(NAMES)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute("SET TimeZone = 'Asia/Tokyo'")
        db.execute(lines[0])
        for query in queries:
            found = db.sql(f"SELECT epoch(publishedTime), partial FROM ({query})").fetchall()
            assert found[450:] == [(one and one.timestamp(), "paywall") for one in TIMES.values()]


def test_parquet_is_written_in_row_groups_with_one_schema(monkeypatch):
    monkeypatch.setattr(parquet, "_GROUP_CHARACTERS", 200)
    full, empty = io.BytesIO(), io.BytesIO()
    export(exporters.ParquetExporter(full), [item(published_time="0001-01-01T00:00+05:00")] * 20)
    export(exporters.ParquetExporter(empty), [])
    assert pq.ParquetFile(full).num_row_groups > 3
    assert pq.read_table(full)["publishedTime"].to_pylist() == [None] * 20
    assert pq.read_schema(full) == pq.read_schema(empty) == parquet.schema()


def test_a_killed_crawl_keeps_each_ok_and_a_stopped_one_has_whole_files(workspace, site):
    folder, first = workspace.folder, f"{site.origin}/first"
    (folder / "a.parquet").write_text("earlier")
    exports = ("-Oa.parquet", "-oa.jsonl.gz")
    with held_crawl(workspace, site, *exports) as process:
        process.kill()
    assert [row["url"] for row in json_lines(folder / "a.parquet.part")] == [first]
    assert [row["url"] for row in gzipped_rows(folder / "a.jsonl.gz")] == [first]

    (folder / "r").unlink()
    with held_crawl(workspace, site, *exports, "--verbose") as process:
        process.send_signal(signal.SIGINT)
        next(line for line in process.stderr if "Closing spider" in line)
        process.send_signal(signal.SIGINT)
        process.stderr.read()
    (aside,) = folder.glob("a.parquet.*")
    assert pq.read_table(aside)["url"].to_pylist() == [first]
    assert (folder / "a.parquet").read_text() == "earlier"
    assert len(gzipped_rows(folder / "a.jsonl.gz")) == 2


def test_a_disk_that_fills_while_parquet_is_made_takes_ok_back(workspace, site):
    (workspace.folder / "a.parquet").write_text("earlier")
    # The row fits as JSON, and Parquet's footer does not.
    done = workspace.readcrawl(
        *("crawl", site.add("/a", article()), *QUICK, "--report=r", "-Oa.parquet"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert [row["outcome"] for row in json_lines(workspace.folder / "r")] == ["interrupted"]
    assert [path.read_text() for path in workspace.folder.glob("*parquet*")] == ["earlier"]


@pytest.mark.parametrize(("kind", "library"), [("gz", gzip), ("zst", zstd)])
def test_a_packed_row_that_a_kill_cut_anywhere_spoils_no_other(tmp_path, kind, library):
    path, new, row = tmp_path / "a", tmp_path / "new", packed_rows.member(b'{"a": 1}\n', kind)
    new.write_bytes(row)
    empty = packed_rows.member(b"", kind)
    # The last was packed by another program, and lacks its line break.
    for earlier in (row, empty + row, library.compress(b'{"a": 1}')):
        for torn in (one[:cut] for one in (row, empty) for cut in range(len(one))):
            path.write_bytes(earlier + torn)
            join(path, new, kind, joined := io.BytesIO())
            with AppendedRows(path, kind) as file:
                file.write(row)
                file.flush()
            assert library.decompress(path.read_bytes()) == b'{"a": 1}\n' * 2
            assert joined.getvalue() == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "earlier", "pair", "cause"),
    [
        ("a.parquet", b"PAR1", None, "replace it with -O"),
        ("a.jsonl.gz", b'{"a": 1}\n', None, "not gzip"),
        ("a.jsonl.gz", packed_rows.member(b"{}\n" * 9, "gz")[:-3], None, "cut off"),
        ("a.jsonl.zst", gzip.compress(b"{}\n"), None, "not Zstandard"),
        ("a.jsonl.zst", zstd.compress(b"{}\n" * 9)[:-3], None, "cut off"),
        ("a.csv.zst", b"", None, "only JSON Lines"),
        ("a.csv.gz", b"", None, "only JSON Lines"),
        ("a.csv", b"url,title\r\n", None, "not all of readcrawl's fields"),
        ("a.csv", b"url,title\r\n", "READCRAWL_FIELDS=url", "not the chosen fields"),
        ("a.csv", spreadsheet.header(), "READCRAWL_FIELDS=url,extra", "not the chosen fields"),
        ("a.csv", b"", 'FEED_EXPORT_FIELDS={"url": "Address"}', "cannot rename"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_cannot_be_exported_is_refused_first(tmp_path, name, earlier, pair, cause):
    (tmp_path / name).write_bytes(earlier)
    with pytest.raises(UsageError, match=cause):
        check({str(tmp_path / name): {}}, *filter(None, [pair]))
    assert (tmp_path / name).read_bytes() == earlier


def test_without_pyarrow_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, parquet.__name__)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UsageError, match=re.escape("run: readcrawl install parquet")):
        check({str(tmp_path / "a.parquet"): {}})


@pytest.mark.parametrize("fields", [None, ["extra", "url"]])
def test_appending_keeps_the_files_own_columns(tmp_path, caplog, fields):
    path, odd = tmp_path / "a.csv", 'Größe,\n"cm"'
    for extra in ({odd: "1", "url": "2", "extra.url": "3"}, {"new": "4", "url": "5", odd: "6"}):
        check({str(path): {"fields": fields}})
        with AppendedRows(path, "csv") as file:
            exporter = exporters.CsvExporter(file, list(extra), fields_to_export=fields)
            export(exporter, [item(url="u", extra=extra)])
            file.flush()
    names = ("url", odd, "extra.url", "extra.extra.url")
    assert ["".join(map(row.get, names)) for row in csv_rows(path)] == ["u123", "u65"]
    assert "has none for ['new']" in caplog.text


@pytest.mark.parametrize(
    ("own", "cells", "expected"),
    [
        (["ocr"], ["by hand"], ["mine"]),
        (["OCR"], ["true"], ["mine"]),
        (["ocr", "id"], ["true", "1"], ["mine", ""]),
        (["id", "ocr"], ["1", "false"], ["", "false"]),
        (["warcId", "ocr"], ["1", "false"], ["mine", "false"]),
        (["ocr", "warcFile", "warcOffset", "warcId"], ["true", "", "", ""], ["false", "", "", ""]),
    ],
)
def test_a_lists_column_that_is_older_than_a_field_stays_the_lists(tmp_path, own, cells, expected):
    path, released = tmp_path / "a.csv", spreadsheet.COLUMNS[: spreadsheet.COLUMNS.index("ocr")]
    path.write_bytes(
        spreadsheet.header([*released, *own]) + spreadsheet.line([""] * len(released) + cells)
    )
    extra = {"ocr": "mine", "OCR": "mine", "warcId": "mine"}
    with AppendedRows(path, "csv") as file:
        export(exporters.CsvExporter(file, list(extra)), [item(extra=extra)])
        file.flush()
    assert [csv_rows(path)[-1][name] for name in own] == expected


def test_versions_of_an_address_and_pages_without_one_each_get_a_file_and_an_entry(tmp_path):
    items = [item(text, url="https://a.example/") for text in "AB"]
    items += [item(text, input_url=f"saved/{text} 1.html") for text in "CD"]
    with Destination(os.devnull, tmp_path) as file:
        export(exporters.TextFolderExporter(file), items)
    assert sorted(path.read_text().strip() for path in tmp_path.iterdir()) == list("ABCD")
    export(exporters.AtomExporter(feed := io.BytesIO()), items)
    assert len(feedparser.parse(feed.getvalue()).entries) == 4
