"""Recognizes a file by its content and hands it to the reader of its format."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, BinaryIO

from readcrawl.file_types import binary_format, is_zip
from readcrawl.model import UsageError
from readcrawl.sources import limits, values
from readcrawl.sources.decoding import to_text
from readcrawl.sources.imports import (
    columns,
    html_bookmarks,
    json_exports,
    native,
    native_stream,
    zip_exports,
)
from readcrawl.sources.imports.archive import Archive, errors_about
from readcrawl.sources.imports.bookmark import Bookmark, Collection
from readcrawl.sources.imports.columns import Table
from readcrawl.sources.imports.products import PLAIN
from readcrawl.sources.json_reader import parse_json
from readcrawl.sources.lists.rows import ListRow, column_name
from readcrawl.sources.lists.table import rows_in_list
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
            yield from _with_other_columns(found)
        elif found.bookmarks:
            yield from ((one.line, one.url, _title_and_tags(one)) for one in found.bookmarks)
        else:
            yield from ((line, feed, None) for line, feed in enumerate(found.feeds, 1))


def _with_other_columns(table: Table) -> Iterator[_Listed]:
    (product, rows), carried = table, 0
    for row in rows:
        address, extra = row.address, row.padded()
        if product is columns.NATIVE:
            # The cells of readcrawl's export are escaped, and only the library needs most.
            save = native.from_row(Bookmark(row.line, address), row.by_name())
            address, extra = save.url, _title_and_tags(save)
        elif product.html:
            extra = {name: extra[name] for name in extra if column_name(name) != product.html}
        if (carried := carried + len(extra)) > limits.MAX_EXTRA_VALUES:
            raise UsageError(
                f"its other columns have more than {limits.MAX_EXTRA_VALUES:,} cells;"
                " split it, or delete columns"
            )
        yield row.line, address, extra or None


def _title_and_tags(bookmark: Bookmark) -> dict[str, str]:
    return {"title": bookmark.title or "", "tags": ", ".join(bookmark.tags)}


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(values.text(f"cannot read {name}: {error}")) from error


def _recognize(file: IO[bytes], name: str, *, with_dates: bool) -> Collection | Table:
    if not file.seekable():
        with _copied(file) as copy:
            return _recognize(copy, name, with_dates=with_dates)
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(native_stream.HEAD_BYTES)
    file.seek(0)
    if head.startswith(_COMPOUND_FILE):
        raise UsageError(
            "it is not a text file, but an Office file with a password or in an old format"
            " such as XLS; save it as XLSX or CSV, without a password"
        )
    if is_zip(head):
        return _from_archive(Archive(file), size, with_dates)
    if own := native_stream.read(file, size):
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
    with tempfile.SpooledTemporaryFile(_PIECE_BYTES) as copy:
        copy.write(head)
        if native_stream.may_be_export(head) or is_zip(head):
            shutil.copyfileobj(pipe, copy)
        else:
            copy.write(pipe.read(limits.MAX_FILE_BYTES))
        yield copy


def _from_archive(archive: Archive, size: int, with_dates: bool) -> Collection | Table:
    if "[Content_Types].xml" in archive or "mimetype" in archive:
        return columns.from_workbook(archive)
    paths = archive.paths()
    if len(paths) == 1:
        with errors_about(paths[0]), archive.opened(paths[0]) as file:
            if own := native_stream.read(file, size):
                return own
    if collection := zip_exports.read(archive, with_dates=with_dates):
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


def _from_text(text: str, name: str) -> Collection | Table:
    start = preamble.end() if (preamble := _PREAMBLE.match(text)) else 0
    if _JSON.match(text, start):
        # Blank lines replace the preamble, so that errors give the right line number.
        lines = "\n" * text.count("\n", 0, start)
        return _from_json(lines + text[start:])
    if _JSON_STRINGS.match(text, start):
        urls = map(values.address, values.items(parse_json(text[start:])))
        return PLAIN, (ListRow(number, url, {}) for number, url in enumerate(urls, 1))
    if _MARKUP.match(text, start):
        if source := html_bookmarks.source_of(text):
            return html_bookmarks.read(text, source)
        if "<opml" in text[:_HEAD_CHARACTERS].lower():
            return html_bookmarks.read_opml(text)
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
    return PLAIN, rows_in_list(text, name)


def _from_json(text: str) -> Collection | Table:
    document = parse_json(text)
    is_own = isinstance(document, dict) and native.is_export(document)
    if collection := native_stream.read_json([text]) if is_own else json_exports.read(document):
        return collection
    if rows := json_exports.list_rows(values.items(document)):
        return PLAIN, rows
    raise UsageError(
        "it is JSON, but not an export that readcrawl knows, nor a list of objects with a 'url'"
    )


def _is_web_address(text: str) -> bool:
    try:
        normalize(text)
    except InvalidUrl:
        return False
    return True
