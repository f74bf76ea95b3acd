"""Recognizes a file by its content and hands it to the reader of its format."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, BinaryIO

from readcrawl.file_types import binary_format, is_zip
from readcrawl.model import UsageError
from readcrawl.sources import limits, values
from readcrawl.sources.decoding import to_text
from readcrawl.sources.feeds import opml
from readcrawl.sources.imports import (
    columns,
    html_bookmarks,
    json_exports,
    native,
    native_stream,
    omnivore,
    pocket,
    products,
    readeck,
)
from readcrawl.sources.imports.archive import Archive, errors_about
from readcrawl.sources.imports.bookmark import Bookmark, Collection
from readcrawl.sources.json_reader import parse_json
from readcrawl.sources.lists.table import ListRow
from readcrawl.sources.lists.text import rows_in_list
from readcrawl.urls import InvalidUrl, normalize

_SAVE_AS_TEXT = "save it as UTF-8 text or CSV"
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
# The container of Office's files before 2007, and of newer ones with a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_HEAD_CHARACTERS = 2000
_PIECE_BYTES = 1 << 20
# Code fences and comments precede an export that was pasted from a chat or annotated.
_PREAMBLE = re.compile(r"(\s*(```|//|#)[^\r\n]*[\r\n]){0,20}\s*")
# JSON with an object in it: Markdown's links start with a bracket too.
_JSON = re.compile(r"""\{\s*["}]|\[\s*(([\w.-]+|"[^"\n]*"|\[\])\s*,\s*){0,20}(\{|\[\s*[\[{])""")
_JSON_STRINGS = re.compile(r'\[\s*(?:"[^"\n]*"\s*,\s*)*+"[^"\n]*"\s*\]\s*\Z')
_MARKUP = re.compile(r"<([!?]|[a-z][a-z0-9]*[\s>])", re.I)
_DOCUMENT = re.compile(r"<(!doctype|\?xml|html|head|body|svg|rss|feed)[\s>]", re.I)
# The headers of a WARC or ARC record. Its addresses were fetched then, and must not be now.
_WEB_ARCHIVE = re.compile(
    r"WARC(?:/\d\.\d+\r?\n[\w-]+|-[\w-]{1,40}:.{0,4000}\nContent-(?:Length|Type)):"
)
_OLD_WEB_ARCHIVE = "filedesc://"
# A line of cookies.txt or of a sites file. As a list, its lines would be quoted in the report.
_SECRETS = re.compile(
    r"^[#\w.:-]{1,300}[ \t]+(?:true|false)[ \t]+/\S{0,2000}[ \t]+(?:true|false)[ \t]"
    r"|^ {0,9}(?:headers|cookies)(?:\.\S{1,99})? *= *[{\"']|^\[.{1,300}\.(?:headers|cookies)\]",
    re.I | re.M,
)
_SECRETS_WITHIN = 100_000

# A table stays as rows, because a crawl needs only their addresses and not whole bookmarks.
_Table = tuple[products.Product, Iterable[ListRow]]
_Listed = tuple[int, str, dict[str, str] | None]


def read_collection(file: BinaryIO, name: str) -> Collection:
    """`name` is for messages, and tells a CSV file without a header from lines of text."""
    with _reading(name):
        found = _recognize(file, name, with_dates=True)
        if not isinstance(found, Collection):
            product, rows = found
            # Rows that were read already have been counted.
            entries = rows if isinstance(rows, list) else limits.limited(rows)
            found = columns.to_collection(product, entries)
        addresses = chain((one.url for one in found.bookmarks), found.feeds)
        is_empty_library = found.source == "readcrawl" and not (found.bookmarks or found.feeds)
        if not (is_empty_library or any(map(_is_web_address, addresses))):
            raise UsageError("it holds no web addresses")
        return found


def read_listed(file: BinaryIO, name: str) -> Iterator[_Listed]:
    """Each input's line, address and other columns. Dates and the bookmark limit do not apply."""
    with _reading(name):
        found = _recognize(file, name, with_dates=False)
        if not isinstance(found, Collection):
            yield from _with_other_columns(*found)
        elif found.bookmarks:
            yield from ((one.line, one.url, _title_and_tags(one)) for one in found.bookmarks)
        else:
            yield from ((line, feed, None) for line, feed in enumerate(found.feeds, 1))


def _with_other_columns(product: products.Product, rows: Iterable[ListRow]) -> Iterator[_Listed]:
    carried = 0
    for row in rows:
        if product is columns.NATIVE:
            # The cells of readcrawl's export are escaped, and only the library needs most.
            extra = _title_and_tags(native.from_row(Bookmark(row.line, row.address), row.cells))
        else:
            extra = row.extra()
        if (carried := carried + len(extra)) > limits.MAX_EXTRA_VALUES:
            raise UsageError(
                f"its other columns have more than {limits.MAX_EXTRA_VALUES:,} cells;"
                " split it, or delete columns"
            )
        yield row.line, row.address, extra or None


def _title_and_tags(bookmark: Bookmark) -> dict[str, str]:
    return {"title": bookmark.title or "", "tags": ", ".join(bookmark.tags)}


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(values.text(f"cannot read {name}: {error}")) from error


def _recognize(file: IO[bytes], name: str, *, with_dates: bool) -> Collection | _Table:
    if not file.seekable():
        with _copied(file) as copy:
            return _recognize(copy, name, with_dates=with_dates)
    size = file.seek(0, io.SEEK_END)
    if _head(file).startswith(_COMPOUND_FILE):
        raise UsageError(
            "it is not a text file, but an Office file with a password or in an old format"
            " such as XLS; save it as XLSX or CSV, without a password"
        )
    if is_zip(_head(file)):
        return _from_archive(Archive(file), size, with_dates)
    if own := _native_export(file, size):
        return own
    if size > limits.MAX_FILE_BYTES:
        raise UsageError(
            f"it is larger than {limits.MAX_FILE_BYTES >> 20} MB, and not an export as readcrawl"
            " writes it; split it"
        )
    file.seek(0)
    return _from_text(_decoded(file.read()), name)


@contextmanager
def _copied(pipe: IO[bytes]) -> Iterator[IO[bytes]]:
    """A seekable copy. It stops past the size limit, except for a ZIP or readcrawl's own export."""
    head = pipe.read(native_stream.HEAD_BYTES)
    may_be_own = native_stream.may_be_json(head) or native_stream.is_csv(head)
    with tempfile.SpooledTemporaryFile(_PIECE_BYTES) as copy:
        copy.write(head)
        if may_be_own or is_zip(head):
            shutil.copyfileobj(pipe, copy)
        else:
            copy.write(pipe.read(limits.MAX_FILE_BYTES))
        yield copy


def _head(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(native_stream.HEAD_BYTES)
    file.seek(0)
    return head


def _native_export(file: IO[bytes], size: int) -> Collection | _Table | None:
    """`size` is of the file that the user gave, which may be a ZIP around this one."""
    head, most_saves = _head(file), limits.most_native_saves(size)
    if native_stream.is_csv(head):
        return columns.NATIVE, limits.limited(native_stream.csv_rows(file), most_saves)
    if native_stream.may_be_json(head):
        return native_stream.read_json(file, head, most_saves)
    return None


def _from_archive(archive: Archive, size: int, with_dates: bool) -> Collection | _Table:
    if "[Content_Types].xml" in archive or "mimetype" in archive:
        # Imported late, because every extraction worker loads this module.
        from readcrawl.sources.imports.tables import from_workbook

        return from_workbook(archive)
    paths = archive.paths()
    if len(paths) == 1:
        with errors_about(paths[0]), archive.opened(paths[0]) as file:
            if own := _native_export(file, size):
                return own
    if (
        collection := omnivore.read(archive)
        or readeck.read(archive)
        or pocket.read(archive, with_dates=with_dates)
    ):
        return collection
    if len(paths) != 1:
        raise UsageError(
            "it is a ZIP file, but not an export of Pocket, Omnivore or Readeck;"
            " unpack it and choose the file that lists the pages"
        )
    with errors_about(paths[0]):
        return _from_text(_decoded(archive.data(paths[0])), paths[0])


def _decoded(data: bytes) -> str:
    if name := binary_format(data):
        raise UsageError(f"it is in {name} format, not a text file; {_SAVE_AS_TEXT}")
    text = to_text(data)
    if len(_CONTROL.findall(text, 0, _HEAD_CHARACTERS)) > 8:
        raise UsageError(f"it is not a text file; {_SAVE_AS_TEXT}")
    return values.text(text)


def _from_text(text: str, name: str) -> Collection | _Table:
    start = preamble.end() if (preamble := _PREAMBLE.match(text)) else 0
    if _JSON.match(text, start):
        # Blank lines replace the preamble, so that errors give the right line number.
        lines = "\n" * text.count("\n", 0, start)
        return _from_json(parse_json(lines + text[start:]))
    if _JSON_STRINGS.match(text, start):
        urls = map(values.address, values.items(parse_json(text[start:])))
        return products.PLAIN, (ListRow(number, url, {}) for number, url in enumerate(urls, 1))
    if _MARKUP.match(text, start):
        if collection := html_bookmarks.read(text):
            return collection
        if "<opml" in text[:_HEAD_CHARACTERS].lower():
            names = opml.named_feeds(text)
            return Collection("OPML", [], tuple(names), feed_names=names)
        if _DOCUMENT.search(text, 0, _HEAD_CHARACTERS):
            raise UsageError("it is an HTML or XML page, not an export of bookmarks")
    if _SECRETS.search(text, 0, _SECRETS_WITHIN):
        raise UsageError(
            "it holds cookies or headers, and is not a list; give it with --cookies or --sites"
        )
    if export := columns.find_export(text):
        return export
    if text.startswith(_OLD_WEB_ARCHIVE) or _WEB_ARCHIVE.search(text):
        raise UsageError(
            "it is a web archive or a part of one, not a list;"
            " `readcrawl crawl` reads a whole WARC file, plain or gzipped"
        )
    return products.PLAIN, rows_in_list(text, name)


def _from_json(document: object) -> Collection | _Table:
    if isinstance(document, dict) and native.is_export(document):
        saves = native.bookmarks(values.items(document.get("saves")))
        return native.collection(document, limits.limited(saves))
    if collection := json_exports.read(document):
        return collection
    from readcrawl.sources.imports.tables import from_objects

    if rows := from_objects(values.items(document)):
        return products.PLAIN, rows
    raise UsageError(
        "it is JSON, but not an export that readcrawl knows, nor a list of objects with a 'url'"
    )


def _is_web_address(text: str) -> bool:
    try:
        normalize(text)
    except InvalidUrl:
        return False
    return True
