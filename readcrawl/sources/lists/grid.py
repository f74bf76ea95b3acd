"""The addresses in a table whose cells are known, such as a workbook's sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from readcrawl.sources.lists.ambiguity import check_address
from readcrawl.sources.lists.headings import Headings, address_heading, several_address_columns
from readcrawl.sources.lists.prose import (
    addresses_in_line,
    is_address,
    mentions_address,
    without_invisible,
)
from readcrawl.sources.lists.rows import ListRow, Row

# How far down a header is looked for.
_HEAD_ROWS = 200
_WEB_LINK = re.compile(r"https?://|www\.", re.I)
# An address that ends in an ellipsis was shortened for show, and is not whole.
_WHOLE_ADDRESS = re.compile(r"https?://\S+(?<!…)(?<!\.\.\.)", re.I)


class GridRow(NamedTuple):
    line: int
    cells: list[str]
    # What is behind a cell's text, by column: a link, or a formula for one that is unknown.
    links: dict[int, str]

    def target(self, column: int) -> str:
        """The cell's link or text. A link outlives an edit, so a written address comes first."""
        text = without_invisible(self.cells[column]) if column < len(self.cells) else ""
        link = self.links.get(column, "")
        if _WHOLE_ADDRESS.fullmatch(text):
            return text
        if link.startswith("="):
            return link
        return link.replace(" ", "%20") if _WEB_LINK.match(link) else text

    def address_columns(self) -> list[int]:
        filled = (at for at, cell in enumerate(self.cells) if cell or at in self.links)
        return [at for at in filled if is_address(self.target(at)) or self._has_formula(at)]

    def _has_formula(self, column: int) -> bool:
        return self.links.get(column, "").startswith("=")


class Grid:
    def __init__(self, rows: list[GridRow]) -> None:
        self._rows = rows
        found = [row.address_columns() for row in rows]
        counts = Counter(column for columns in found for column in columns)
        # `_column` is None if there is no one column of addresses. Then any cell may hold one.
        header, self._column = _named_column(rows, counts) or _only_column(rows, found, counts)
        self._header_line, self.header = header or (0, [])
        self._headings = Headings(self.header, self._column)

    def has_addresses(self) -> bool:
        return next(self.rows(), None) is not None

    def rows(self, sheet: str | None = None) -> Iterator[ListRow]:
        """`sheet` becomes one more column."""
        for row in self._rows:
            if row.line == self._header_line or row.cells == self.header:
                continue
            is_labelled = row.line > self._header_line
            if self._column is not None and is_labelled:
                columns = [self._column]
                missing = f"no address in column {self._column + 1}"
                addresses = _addresses(row, self._column) or [missing]
            else:
                columns = row.address_columns()
                mentions = (at for at, cell in enumerate(row.cells) if mentions_address(cell))
                chosen = sorted({*columns, *mentions})
                addresses = [address for at in chosen for address in _addresses(row, at)]
            # Above the header, the headings do not apply.
            cells = self._other_cells(row, columns, sheet) if is_labelled else {}
            headings = self._headings.others if is_labelled else ()
            yield from (ListRow(row.line, address, cells, headings) for address in addresses)

    def _other_cells(self, row: GridRow, fetched: list[int], sheet: str | None) -> dict[str, str]:
        # The text in front of a link, often a title, is a value too.
        plain = {at for at in fetched if at < len(row.cells) and _is_as_written(row, at)}
        extra = self._headings.label(row.cells, plain)
        for column in sorted(row.links.keys() - fetched):
            if not _is_as_written(row, column):
                name = self._headings.added(f"{self._headings.name(column)} (link)")
                extra[name] = row.target(column)
        return extra if sheet is None else {self._headings.added("sheet"): sheet, **extra}


def _is_as_written(row: GridRow, column: int) -> bool:
    return row.target(column) == without_invisible(row.cells[column])


def _addresses(row: GridRow, column: int) -> list[str]:
    target = row.target(column)
    # An address inside a formula that could not be worked out is only a part of the real one.
    lines = [] if target.startswith("=") else target.splitlines()
    found = [address for line in lines for address in addresses_in_line(line)]
    for address in found:
        check_address(row.line, address)
    return found or ([target] if target else [])


def _named_column(rows: list[GridRow], counts: Counter[int]) -> tuple[Row, int] | None:
    """A title may hold an address, but the table has not begun until two rows in a row do."""
    above: list[Row] = []
    was_data = False
    for row in rows[:_HEAD_ROWS]:
        is_data = bool(row.address_columns())
        if is_data and (was_data or address_heading(above, counts)):
            break
        if not (was_data := is_data):
            above.append((row.line, row.cells))
    return address_heading(above, counts)


def _only_column(
    rows: list[GridRow], found: list[list[int]], counts: Counter[int]
) -> tuple[Row | None, int | None]:
    first = sum(1 for _ in takewhile(lambda columns: not columns, found))
    # A column with a stray address or two does not count beside one that is full of them.
    most = max(counts.values(), default=0)
    columns = sorted(column for column, count in counts.items() if count * 2 > most)
    # Titles above the header fill fewer cells than it does.
    top = max(rows[: min(first, _HEAD_ROWS)], key=_filled, default=None)
    if top is None or not columns or _filled(top) < min(2, _filled(rows[first])):
        return None, columns[0] if len(counts) == 1 else None
    if len(columns) > 1:
        raise several_address_columns((top.line, top.cells), columns)
    return (top.line, top.cells), columns[0]


def _filled(row: GridRow) -> int:
    return sum(map(bool, row.cells))
