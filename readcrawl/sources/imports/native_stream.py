"""Reads readcrawl's own exports one save at a time, so that they may be of any size."""

import codecs
import csv
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from readcrawl.model import UsageError
from readcrawl.sources import limits, values
from readcrawl.sources.imports import native
from readcrawl.sources.imports.bookmark import Bookmark, Collection
from readcrawl.sources.json_reader import JsonReader
from readcrawl.sources.lists.rows import allow_long_cells, column_name
from readcrawl.sources.lists.table import ListRow

HEAD_BYTES = 256

_PIECE_BYTES = 1 << 18
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_CSV_HEADER = re.compile(
    rb"\xef\xbb\xbfurl,title,savedAt,tags,archived,favorite,progress,note,highlights[\w,]*\r?\n"
)


def may_be_json(head: bytes) -> bool:
    """Only the whole file tells, since an editor may have moved `format` to its end."""
    return bool(_JSON_OBJECT.match(head.decode(json.detect_encoding(head), "ignore")))


def is_csv(head: bytes) -> bool:
    """Whether this is readcrawl's CSV, unchanged. One saved in another form is a plain table."""
    return bool(_CSV_HEADER.match(head))


def read_json(file: IO[bytes], head: bytes, most_saves: int) -> Collection | None:
    """Reads readcrawl's JSON export. None for other JSON, or for a file not in Unicode."""
    decoder = codecs.getincrementaldecoder(json.detect_encoding(head))()
    reader = JsonReader(map(decoder.decode, iter(partial(file.read, _PIECE_BYTES), b"")))
    export: dict[str, object] = {}
    bookmarks: list[Bookmark] = []
    try:
        for key in reader.keys():  # noqa: SIM118
            if key in native.LISTS and reader.peek() == "[":
                more = native.bookmarks(reader.items())
                bookmarks = limits.limited(chain(bookmarks, more), most_saves)
            elif key in ("format", "version", "feeds", "subscriptions"):
                export[key] = reader.value()
            else:
                reader.value()
        reader.finish()
    except UnicodeDecodeError:
        return None
    return native.collection(export, bookmarks) if native.is_export(export) else None


def csv_rows(file: IO[bytes]) -> Iterator[ListRow]:
    allow_long_cells()
    lines = codecs.iterdecode(iter(partial(file.readline, limits.MAX_FILE_BYTES), b""), "utf-8-sig")
    reader, line = csv.reader(map(values.text, lines), strict=True), 1
    try:
        names = [column_name(cell) for cell in next(reader)]
        line = reader.line_num + 1
        for cells in reader:
            if any(map(str.strip, cells)):
                if len(cells) != len(names):
                    raise csv.Error(f"it has {len(cells)} cells, not {len(names)}")
                yield ListRow(line, values.address(cells[0]), dict(zip(names, cells, strict=True)))
            line = reader.line_num + 1
    except (csv.Error, UnicodeDecodeError) as error:
        raise UsageError(f"its CSV is broken or cut short at line {line}: {error}") from error
