"""CSV that Excel opens as it was meant."""

import codecs
import csv
import hashlib
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from readcrawl.formats.atomic_file import replacing
from readcrawl.model import FIELDS
from readcrawl.sources.imports.formula_guard import guard

# Excel's limit, in UTF-16 code units.
MAX_CELL = 32_767

COLUMNS = tuple(name for name in FIELDS if name != "extra")
# New fields go at the end, so every release's header starts with the first one's.
_FEWEST_COLUMNS = COLUMNS.index("markdown") + 1
_SUFFIXES = {"content": "html", "markdown": "md"}


def header(columns: Sequence[str] = COLUMNS) -> bytes:
    # Without the mark, Excel reads the file in the system's legacy encoding.
    return codecs.BOM_UTF8 + line(columns)


def columns_in(first: bytes) -> tuple[str, ...] | None:
    """The columns of a header that this release or an earlier one wrote."""
    names = tuple(first.removeprefix(codecs.BOM_UTF8).strip().decode("latin-1").split(","))
    return names if names == COLUMNS[: max(len(names), _FEWEST_COLUMNS)] else None


def is_header(first: bytes) -> bool:
    return columns_in(first) is not None


def row(
    article: Mapping[str, Any], overflow: Path | None, columns: Sequence[str] = COLUMNS
) -> bytes:
    """A value too long for a cell is cut, marked, and written whole into `overflow`."""
    return line(cell(name, article.get(name), overflow) for name in columns)


def cell(name: str, value: object, overflow: Path | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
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
