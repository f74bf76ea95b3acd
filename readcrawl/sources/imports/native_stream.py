"""Reads readcrawl's own exports one save at a time, so that they may be of any size."""

import codecs
import csv
import io
import json
import pickle
import re
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO

from readcrawl.model import UsageError
from readcrawl.sources import limits, values
from readcrawl.sources.imports import columns, native
from readcrawl.sources.imports.bookmark import Bookmark, Collection, Version
from readcrawl.sources.json_reader import JsonReader
from readcrawl.sources.lists.rows import ListRow, allow_long_cells

HEAD_BYTES = 256

_PIECE_BYTES = 1 << 18
_IN_MEMORY_BYTES = 1 << 20
# No save in readcrawl's own exports is shorter.
_SHORTEST_SAVE_BYTES = 50
# The lists of an export that hold saves.
_LISTS = ("saves", "entries", "trash")
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
# The CSV as readcrawl writes it. One that was saved in another form is read as any table is.
_CSV_HEADER = re.compile(
    rb"\xef\xbb\xbfurl,title,savedAt,tags,archived,favorite,progress,note,highlights[\w,]*\r?\n"
)


def may_be_export(head: bytes) -> bool:
    """Of JSON only the whole file tells, since an editor may have moved `format` to its end."""
    text = head.decode(json.detect_encoding(head), "ignore")
    return bool(_CSV_HEADER.match(head) or _JSON_OBJECT.match(text))


def read(file: IO[bytes], size: int) -> Collection | columns.Table | None:
    """None for any other file, and for JSON that is not in Unicode.

    `size` is of the file that the user gave, which may be a ZIP around this one.
    """
    head = file.read(HEAD_BYTES)
    file.seek(0)
    # The limit grows with the file, so that a real export fits.
    most_saves = limits.MAX_BOOKMARKS + size // _SHORTEST_SAVE_BYTES
    if _CSV_HEADER.match(head):
        return columns.NATIVE, limits.limited(_csv_rows(file), most_saves)
    if may_be_export(head):
        pieces = iter(partial(file.read, _PIECE_BYTES), b"")
        with suppress(UnicodeDecodeError):
            decoder = codecs.getincrementaldecoder(json.detect_encoding(head))()
            return read_json(map(decoder.decode, pieces), most_saves)
    return None


def read_json(pieces: Iterable[str], most_saves: int | None = None) -> Collection | None:
    """None for an object that is not readcrawl's export."""
    reader = JsonReader(pieces)
    export: dict[str, object] = {}
    bookmarks: list[Bookmark] = []
    for key in reader.keys():  # noqa: SIM118
        if key in _LISTS and reader.peek() == "[":
            bookmarks = limits.limited(chain(bookmarks, _bookmarks(reader.items())), most_saves)
        elif key in ("format", "version", "feeds", "subscriptions"):
            export[key] = reader.value()
        else:
            reader.value()
    reader.finish()
    return native.collection(export, bookmarks) if native.is_export(export) else None


def _bookmarks(saves: Iterable[object]) -> Iterator[Bookmark]:
    spool = _Spool()
    for number, save in enumerate(saves, 1):
        if isinstance(save, dict):
            versions = native.versions_of(save)
            has_text = any(one.article for one in versions)
            yield native.from_save(number, save, spool.keep(versions) if has_text else None)


def _csv_rows(file: IO[bytes]) -> Iterator[ListRow]:
    allow_long_cells()
    lines = codecs.iterdecode(iter(partial(file.readline, limits.MAX_FILE_BYTES), b""), "utf-8-sig")
    reader, line = csv.reader(map(values.text, lines), strict=True), 1
    try:
        names = next(reader)
        line = reader.line_num + 1
        for cells in reader:
            if any(map(str.strip, cells)):
                if len(cells) != len(names):
                    raise csv.Error(f"it has {len(cells)} cells, not {len(names)}")
                yield ListRow(line, values.address(cells[0]), dict(zip(names, cells, strict=True)))
            line = reader.line_num + 1
    except (csv.Error, UnicodeDecodeError) as error:
        raise UsageError(f"its CSV is broken or cut short at line {line}: {error}") from error


class _Spool:
    """A temporary file in which an export's articles wait until they are imported."""

    def __init__(self) -> None:
        # Bookmarks load from the file later, so it closes only when the last of them is freed.
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def keep(self, versions: list[Version]) -> Callable[[], list[Version]]:
        """Writes the versions to the spool, and returns a function that loads them again."""
        try:
            offset = self._file.seek(0, io.SEEK_END)
            pickle.dump(versions, self._file)
            self._file.flush()
        except OSError as error:
            raise UsageError(
                f"its articles do not fit in the temporary folder ({error.strerror});"
                " set TMPDIR to a folder with more room"
            ) from error
        return partial(self._load, offset)

    def _load(self, offset: int) -> list[Version]:
        self._file.seek(offset)
        versions: list[Version] = pickle.load(self._file)
        return versions
