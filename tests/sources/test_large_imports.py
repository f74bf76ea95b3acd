"""Whatever readcrawl exported comes back, however large it is."""

import io
import json
import os
import tempfile
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readcrawl.formats import library_files
from readcrawl.model import Article, UsageError
from readcrawl.sources import limits
from readcrawl.sources.imports import native_stream
from readcrawl.sources.imports.recognition import read_collection, read_listed
from readcrawl.sources.json_reader import JsonReader
from tests.sources.test_imports import collection, read, zipped

FEED = "https://example.org/feed"


def record(number, text="Café 朝市 🐌", **more):
    article = Article(content=f"<p>{number} {text}</p>", text_content=f"{number} {text}")
    return {
        "url": f"https://example.org/{number}",
        "title": f"Title {number}",
        "savedTitle": f"Title {number}",
        "earlierTitles": [],
        "savedAt": "2023-11-14T22:13:20+00:00",
        "tags": ["a"],
        "archived": False,
        "favorite": False,
        "progress": 0.5,
        "note": " One\r\n\ntwo 🐌 ",
        "highlights": [],
        "article": article.to_dict(),
        **more,
    }


def exported(kind, records):
    file = io.BytesIO()
    if kind == "json":
        library_files.write_json(file, records, [FEED])
    else:
        library_files.write_csv(file, records)
    return file.getvalue()


def piped(data):
    def write(descriptor):
        with open(descriptor, "wb") as file:
            file.write(data)

    reading, writing = os.pipe()
    with ThreadPoolExecutor() as threads, open(reading, "rb") as pipe:
        threads.submit(write, writing)
        return read_collection(pipe, "pipe")


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(native_stream, "_PIECE_BYTES", 7)
    for name in ("MAX_FILE_BYTES", "MAX_UNPACKED_BYTES"):
        monkeypatch.setattr(limits, name, 5000)
    for name in ("MAX_BOOKMARKS", "MAX_LINES", "MAX_JSON_VALUES"):
        monkeypatch.setattr(limits, name, 100)


WAYS = {
    "file": collection,
    "pipe": piped,
    "zip": lambda data: collection(zipped({"export": data}, zipfile.ZIP_STORED)),
    "piped zip": lambda data: piped(zipped({"export.csv": data}, zipfile.ZIP_STORED)),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", ["json", "csv"])
def test_no_limit_refuses_an_export(kind, way, low_limits):
    found = WAYS[way](exported(kind, map(record, range(200))))
    assert [(one.url, one.title, one.note) for one in found.bookmarks] == [
        (f"https://example.org/{n}", f"Title {n}", " One\r\n\ntwo 🐌 ") for n in range(200)
    ]
    if kind == "json":
        texts = [one.versions()[0].article.text_content for one in reversed(found.bookmarks)]
        assert texts == [f"{n} Café 朝市 🐌" for n in reversed(range(200))]
        assert found.feeds == (FEED,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_export_that_an_editor_saved_again(encoding, low_limits):
    data = exported("json", map(record, range(20)))
    reordered = dict(reversed(json.loads(data).items()))
    text = json.dumps(reordered, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert read(text.encode(encoding)) == read(data)


def test_a_small_export_in_a_code_fence_or_a_legacy_encoding():
    data = exported("json", [record(1, "Café crème", note=None)])
    assert read(b"```json\n" + data + b"```\n") == read(data)
    assert read(data.decode().encode("cp1252")) == read(data)


def test_the_articles_are_not_held_in_memory():
    data = exported("json", (record(n, "word " * 10_000) for n in range(400)))
    tracemalloc.start()
    try:
        found = collection(data)
        assert all(len(one.versions()[0].article.content) > 50_000 for one in found.bookmarks)
        assert tracemalloc.get_traced_memory()[1] < 10 << 20 < len(data) / 3
    finally:
        tracemalloc.stop()


def test_json_that_is_cut_anywhere_imports_nothing(low_limits):
    data = exported("json", [record(1), record(2)]).rstrip()
    for length in range(2, len(data)):
        line = data.count(b"\n", 0, length) + 1
        with pytest.raises(UsageError, match=f"broken or cut short at line {line},"):
            collection(data[:length])


def test_damage_in_a_large_export_is_located(low_limits):
    data = exported("json", map(record, range(50)))
    with pytest.raises(UsageError, match=r"broken or cut short at line 32, column 35$"):
        collection(data.replace(b'/30", "title"', b'/30", title', 1))
    with pytest.raises(UsageError, match=r"broken or cut short at line 53, column 1$"):
        collection(data + data)


@pytest.mark.parametrize("end", [b"two", b"/2,Title"])
def test_a_csv_that_is_cut_imports_nothing(end):
    data = exported("csv", [record(1), record(2)])
    with pytest.raises(UsageError, match="its CSV is broken or cut short at line 5"):
        collection(data[: data.rindex(end) + len(end)])


@pytest.mark.parametrize("newline", [b"\n", b"\r"])
def test_a_csv_with_other_line_ends(newline):
    data = exported("csv", [record(1, note="One"), record(2, note=None)])
    assert read(data.replace(b"\r\n", newline)) == read(data)


def test_a_csv_cell_of_any_length():
    data = exported("csv", [record(1, note="NOTE")])
    assert read(data.replace(b"NOTE", b"n" * 17_000_000))[0].note == "n" * 17_000_000


def test_highlights_before_the_cut_in_a_csv_cell_are_kept():
    cell = '[{""quote"": ""One""}, {""quote"": ""Tw… [truncated: all 40,000 characters are in'
    header = "url,savedAt,progress,highlights\n"
    (found,) = read(f'{header}https://example.org/,,,"{cell} a JSON export]"\n')
    assert [quote.text for quote in found.quotes] == ["One"]
    assert found.warning == "the CSV has only the start of its highlights; a JSON export has all"


def test_a_small_file_cannot_hold_endless_saves(low_limits):
    data = json.dumps({"format": "readcrawl", "version": 1, "saves": [{}] * 1000})
    with pytest.raises(UsageError, match="more than 180 bookmarks"):
        collection(data)


def test_a_temporary_folder_that_cannot_be_written_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(UsageError, match="set TMPDIR"):
        collection(exported("json", [record(1, "word " * 300_000)]))


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats(allow_nan=False)
    | st.integers(-(2**70), 2**70)
    | st.text(),
    lambda one: st.lists(one) | st.dictionaries(st.text(), one),
    max_leaves=10,
)


@given(st.lists(VALUES), st.integers(1, 40), st.booleans())
def test_json_reads_the_same_wherever_its_pieces_end(items, size, escaped):
    text = json.dumps(items, ensure_ascii=escaped, indent=1)
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    assert list(JsonReader(pieces).items()) == items


@pytest.mark.parametrize(("form", "encoding"), [("```\n{}```", "utf-8"), ("{}", "cp1252")])
def test_an_export_that_is_read_whole_keeps_its_entries_and_trash(form, encoding):
    saves, entries, trash = ([record(n, "Café crème", note=None)] for n in range(3))
    library_files.write_json(file := io.BytesIO(), saves, entries=entries, trash=trash)
    found = read(form.format(file.getvalue().decode()).encode(encoding))
    assert [one.url for one in found] == [f"https://example.org/{n}" for n in range(3)]


def test_a_crawl_of_the_csv_gets_addresses_without_the_guard_against_formulas():
    url = "https://example.org/a;-b"
    listed = read_listed(io.BytesIO(exported("csv", [record(1, url=url)])), "list.csv")
    assert [address for _, address, _ in listed] == [url]
