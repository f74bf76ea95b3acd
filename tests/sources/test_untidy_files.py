"""Saved pages and archives as scripts, pipes and interrupted copies leave them."""

import gzip
import io
import os
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from readcrawl.model import UsageError
from readcrawl.sources import read_inputs
from readcrawl.sources.imports.recognition import read_collection
from readcrawl.sources.local.kinds import HEAD_BYTES, Kind, kind_of
from readcrawl.sources.local.pipe import Pipe
from readcrawl.sources.local.reading import Reading
from tests.archives import HOME, capture, chunked, record
from tests.sources.test_saved_files import records_of, results

PAGE = b"<!doctype html><html><head></head><body><p>The mill turns.</p></body></html>"
WARC = capture("/a", PAGE) + capture("/b", PAGE)


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("crawl.warc", data)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        WARC[40:],
        capture("/a", PAGE)[20:],
        b"\xef\xbb\xbf" + WARC,
        zipped(WARC),
    ],
    ids=["no start", "one record", "byte order mark", "zip"],
)
def test_an_archive_is_never_a_list(tmp_path, data):
    (tmp_path / "part").write_bytes(data)
    with pytest.raises(UsageError, match="web archive"):
        read_inputs(str(tmp_path / "part"))
    for imported in data, WARC:
        with pytest.raises(UsageError, match="web archive"):
            read_collection(io.BytesIO(imported), "part")


@pytest.mark.parametrize(
    "text",
    [
        "# Netscape HTTP Cookie File\n.example.org\tTRUE\t/\tFALSE\t0\tsid\thunter2\n",
        "#HttpOnly_example.org FALSE /a TRUE 2000000000 sid hunter2",
        '["example.org"]\nkeep = ["p"]\ncookies = "sid=hunter2"',
        '["example.org"]\r\n  headers.X-Key = "hunter2"',
        '["example.org".cookies]\nsid = "hunter2"',
    ],
)
def test_a_file_of_secrets_is_never_a_list(tmp_path, text):
    (tmp_path / "list.txt").write_text(f"{HOME}/cookies\tTRUE\t/\tFALSE\t0\n")
    (tmp_path / "mine.txt").write_text(text)
    assert len(read_inputs(str(tmp_path / "list.txt"))) == 1
    with pytest.raises(UsageError, match=r"mine\.txt: it holds cookies or headers") as refusal:
        read_inputs(str(tmp_path / "*.txt"))
    assert "hunter2" not in str(refusal.value)


def test_addresses_picked_from_an_archive_are_a_list(tmp_path):
    (tmp_path / "list").write_text(f"WARC-Target-URI: {HOME}/a\nWARC-Target-URI: {HOME}/b\n")
    assert [one.text for one in read_inputs(str(tmp_path / "list"))] == [f"{HOME}/a", f"{HOME}/b"]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (b"<title>The mill</title><p>It turns.", Kind.HTML),
        (b"Notice: no index\n" + PAGE, Kind.HTML),
        (b"<br />\n<b>Warning</b>: no file<br />" + PAGE, Kind.HTML),
        (b'url,html\nhttps://a.test/,"\n' + PAGE, None),
        (b"Subject: mills\nContent-Type: text/html\n\n" + PAGE, None),
        (b"# On the <html> tag\nhttps://a.test/", None),
    ],
)
def test_a_page_needs_no_ending(head, expected):
    assert kind_of("index.php?id=3", head) is expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_a_page_that_was_saved_as_utf8_is_read_so(tmp_path, encoding):
    page = '<meta charset="windows-1251"><link rel=canonical href="https://a.test/ж">'
    (found,) = records_of(tmp_path / "a.html", page.encode(encoding))
    assert found.url == "https://a.test/%D0%B6"
    assert ("utf-8" in found.content_type) == (encoding == "utf-8")


@pytest.mark.parametrize(
    ("page", "is_whole"),
    [
        (PAGE[:50], False),
        (b"<html><head><meta", False),
        (PAGE[:50] + b"\0" * 99, False),
        (PAGE + b"Served in 3 ms", True),
        (b"<!doctype html><title>The mill</title><p>It turns.", True),
    ],
)
def test_a_page_that_breaks_off_is_marked(tmp_path, page, is_whole):
    assert results(records_of(tmp_path / "a.html", page)) == [page if is_whole else "cut"]


def test_bodies_that_belie_their_headers(tmp_path):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 200 OK\r\n\r\n"
    data = [
        capture("/a", chunked(PAGE)),
        capture("/b", PAGE[:50], "Content-Encoding: identity", f"Content-Length: {len(PAGE)}"),
        capture("/c", b"Plain words", "Content-Encoding: gzip"),
        record("response", HOME + "/d", hints + PAGE),
    ]
    found = results(records_of(tmp_path / "a.warc", b"".join(data)))
    assert found == [PAGE, "cut", b"Plain words", PAGE, "source"]


def test_a_cut_record_does_not_swallow_the_next(tmp_path):
    cut, short = capture("/a", b"x" * 900)[:-500], capture("/b", PAGE)
    data = cut + short + capture("/c", b"y" * 900)[: 600 - len(short)] + b"\r\n\r\n" + short
    assert results(records_of(tmp_path / "a.warc", data)) == ["unreadable", PAGE] * 2 + [
        "unreadable"
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pipe_is_known_however_its_start_trickles_in(monkeypatch, pack):
    reader, writer = os.pipe()
    os.write(writer, pack(WARC))
    os.close(writer)
    one_byte = Pipe._next
    monkeypatch.setattr(Pipe, "_next", lambda pipe, _: one_byte(pipe, 1))
    (source,) = read_inputs(f"/dev/fd/{reader}")
    os.close(reader)
    assert results(Reading(source.saved, 1000).records()) == [PAGE, PAGE, "source"]


def test_the_wait_for_a_stalled_pipe_can_be_ended():
    reader, writer = os.pipe()
    data = capture("/a", b" " * 2 * HEAD_BYTES)[: HEAD_BYTES + 9]
    threading.Thread(target=os.write, args=(writer, data)).start()
    (source,) = read_inputs(f"/dev/fd/{reader}")
    reading = Reading(source.saved, 1 << 20)
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(list, reading.records())
        try:
            with pytest.raises(TimeoutError):
                waiting.result(0.1)
            source.saved.stop_reading()
            assert waiting.exception(30) or results(waiting.result()) == ["unreadable"]
        finally:
            os.close(writer)
            os.close(reader)


@pytest.mark.parametrize("name", ["example.org", "example.de/blog", "localhost:8000", "list.txt"])
def test_a_site_without_its_scheme_gets_a_hint(name):
    with pytest.raises(UsageError, match="No such file") as caught:
        read_inputs(name)
    assert ("https://" in str(caught.value)) == (name != "list.txt")
