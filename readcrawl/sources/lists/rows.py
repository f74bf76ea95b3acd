"""The rows of delimited text, and the row that every kind of list gives."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from readcrawl.model import UsageError
from readcrawl.sources import limits

DELIMITERS = "\t;,|"

# How many times over a file is searched for the ends of quotations that never close.
_MAX_PASSES = 20

Row = tuple[int, list[str]]


class ListRow(NamedTuple):
    line: int
    address: str
    # The row's other cells, by their headings as written.
    cells: dict[str, str]
    # The headings of the table's other columns. A short row has no cell for some of them.
    headings: Iterable[str] = ()

    def padded(self) -> dict[str, str]:
        return self.cells | {heading: "" for heading in self.headings if heading not in self.cells}

    def by_name(self) -> dict[str, str]:
        return {column_name(heading): cell for heading, cell in self.cells.items()}


def split_lines(text: str) -> list[str]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > limits.MAX_LINES:
        raise UsageError(f"it has more than {limits.MAX_LINES:,} lines; split it")
    return text.split("\n")


def allow_long_cells() -> None:
    """A cell can hold a whole article, or all of a page's highlights."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))


def read_rows(
    lines: list[str], delimiter: str, comment: re.Pattern[str] | None = None
) -> Iterator[Row]:
    """Rows with their first line's number. A broken quotation costs its own line only."""
    allow_long_cells()
    start, lines_left_to_search = 0, _MAX_PASSES * len(lines)
    while start < len(lines):
        line = lines[start]
        if not line.strip() or (comment and comment.match(line)):
            start += 1
            continue
        end = len(lines) if lines_left_to_search > 0 else start + 1
        rest = (lines[index] + "\n" for index in range(start, end))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, taken = next(reader), reader.line_num
        except csv.Error:
            lines_left_to_search -= reader.line_num
            cells, taken = _cells_of_line(line, delimiter), 1
        if any(cells := [cell.strip() for cell in cells]):
            yield start + 1, cells
        start += taken


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """A heading's key, which is the same for `Saved date`, `saved_date` and `savedDate`."""
    return re.sub(r"[\W_]+", "", heading.lower())


def _cells_of_line(line: str, delimiter: str) -> list[str]:
    if line.count('"') % 2 == 0:
        # The quotations close, but something such as a space follows one.
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip('" ') for cell in line.split(delimiter)]
