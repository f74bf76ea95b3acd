"""CSV that Excel opens as it was meant."""

import codecs
import csv
import hashlib
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from readcrawl.formats.atomic_file import replacing
from readcrawl.model import FIELDS, WARC_FIELDS
from readcrawl.sources.imports.formula_guard import guard

# Excel's limit, in UTF-16 code units.
MAX_CELL = 32_767

COLUMNS = tuple(name for name in FIELDS if name != "extra")
# New fields go at the end, so every release's header starts with the first release's.
_FEWEST_COLUMNS = COLUMNS.index("markdown") + 1
# These fields follow all of the list's columns, and an earlier release had fewer of them.
_LATE = COLUMNS[COLUMNS.index("ocr") :]
_ENDINGS = (_LATE, ("ocr", *WARC_FIELDS), ("ocr",))
_SUFFIXES = {"content": "html", "markdown": "md", "chunks": "json"}
# Case is ignored, as in databases. A heading with the prefix gets another, so none can clash.
_LIKE_A_FIELD = re.compile(rf"(?:extra\.)*(?:{'|'.join(FIELDS)})", re.I)
_LONGEST_HEADER = 1 << 20


def columns_for(fields: Iterable[str] | None, headings: Iterable[str]) -> tuple[str, ...]:
    """In place of `extra` there is a column for each of its headings."""
    extra = list(map(_column_of, headings))
    return tuple(one for name in fields or FIELDS for one in (extra if name == "extra" else [name]))


def _column_of(heading: str) -> str:
    return f"extra.{heading}" if _LIKE_A_FIELD.fullmatch(heading) else guard(heading)


def header(columns: Sequence[str] = COLUMNS) -> bytes:
    # Without the mark, Excel reads the file in the system's legacy encoding.
    return codecs.BOM_UTF8 + line(columns)


def read_header(file: IO[bytes]) -> tuple[str, ...]:
    """Leaves the file at its first row. Returns no columns unless it is a CSV in UTF-8."""
    lines = iter(lambda: file.readline(_LONGEST_HEADER), b"")
    try:
        return tuple(next(csv.reader(codecs.iterdecode(lines, "utf-8-sig"), strict=True), ()))
    except (csv.Error, UnicodeDecodeError):
        return ()


def sources_of(
    kept: Sequence[str], first_row: Sequence[str], chosen: Iterable[str] | None
) -> list[str]:
    """What fills each column of an earlier file, where a list's may be older than a field."""
    first = dict(zip(kept, first_row, strict=False))
    ending = next((one for one in _ENDINGS if tuple(kept[-len(one) :]) == one), ())
    fields = set(chosen or ending)
    if first.get("ocr", "false") not in ("true", "false"):
        fields.discard("ocr")
    alike = {name.lower() for name in _LATE}
    return [_column_of(one) if one.lower() in alike and one not in fields else one for one in kept]


def may_continue(columns: Sequence[str], fields: Sequence[str] | None) -> bool:
    """Whether a crawl with these fields wrote the columns, in any release and from any list."""
    if not fields:
        return tuple(columns[:_FEWEST_COLUMNS]) == COLUMNS[:_FEWEST_COLUMNS]
    # A list's column may be older than the field of that name.
    ours = FIELDS.keys() - (set(_LATE) - set(fields))
    own = [name for name in columns if name in ours or "extra" not in fields]
    return bool(columns) and own == [name for name in fields if name != "extra"]


def row(
    article: Mapping[str, Any], overflow: Path | None, columns: Sequence[str] = COLUMNS
) -> bytes:
    """A value too long for a cell is cut, marked, and written whole into `overflow`."""
    extra = extra_columns(article)
    return line(cell(name, extra.get(name, article.get(name)), overflow) for name in columns)


def extra_columns(article: Mapping[str, Any]) -> dict[str, Any]:
    return {_column_of(name): value for name, value in (article.get("extra") or {}).items()}


def cell(name: str, value: object, overflow: Path | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if name in ("tags", "chunks") and isinstance(value, list):
        value = json.dumps(value, ensure_ascii=False)
    text = "" if value is None else str(value)
    safe = guard(text)
    units = safe.encode("utf-16-le")
    if len(units) <= 2 * MAX_CELL:
        return safe
    where = _write_whole(name, text, overflow) if overflow else "a JSON export"
    mark = f"… [truncated: all {len(text):,} characters are in {where}]"
    room = 2 * MAX_CELL - len(mark.encode("utf-16-le"))
    return units[:room].decode("utf-16-le", errors="ignore") + mark


def _write_whole(name: str, text: str, folder: Path) -> str:
    data = text.encode()
    path = folder / f"{hashlib.sha256(data).hexdigest()[:16]}.{_SUFFIXES.get(name, 'txt')}"
    folder.mkdir(exist_ok=True)
    # An earlier export may refer to this very file.
    with replacing(path) as file:
        file.write(data)
    return f"{folder.name}/{path.name}"


def line(cells: Iterable[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().encode()
