"""A sheet while it is read: only the cells that hold something, within a workbook's limits."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from readcrawl.model import UsageError
from readcrawl.sources import limits
from readcrawl.sources.lists.grid import GridRow
from readcrawl.sources.workbooks.formulas import Formula, evaluate

_MOST_COLUMNS = 1 << 14
# What a row, or another part that is kept, takes in memory beside a cell.
_CELLS_PER_PART = 10


class Area(NamedTuple):
    """Rows count from 1 and columns from 0. Both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int


class Allowance:
    """A few bytes can repeat a cell a billion times, so what they stand for is counted."""

    def __init__(self) -> None:
        self._cells, self._characters = limits.MAX_WORKBOOK_CELLS, limits.MAX_FILE_BYTES

    def take(self, cells: int, characters: int = 0) -> None:
        self._cells -= cells
        self._characters -= characters
        if self._cells < 0:
            raise UsageError(f"it has more than {limits.MAX_WORKBOOK_CELLS:,} cells; split it")
        if self._characters < 0:
            raise UsageError(f"it has more than {limits.MAX_FILE_BYTES >> 20} MB of text; split it")

    def take_part(self) -> None:
        self.take(_CELLS_PER_PART)


class Sheet:
    def __init__(self, name: str, allowance: Allowance) -> None:
        self.name = name
        self._allowance = allowance
        self._rows: dict[int, GridRow] = {}
        self._formulas: list[tuple[int, int, Formula]] = []
        self._links: list[tuple[Area, str]] = []
        self._merged: list[Area] = []

    def put(self, line: int, column: int, text: str, link: str = "") -> None:
        if not (text or link):
            return
        if not 0 <= column < _MOST_COLUMNS:
            raise UsageError(f"it has more than {_MOST_COLUMNS:,} columns")
        if (row := self._rows.get(line)) is None:
            self._allowance.take_part()
            row = self._rows[line] = GridRow(line, [], {})
        added = max(0, column + 1 - len(row.cells))
        self._allowance.take(added or 1, len(text) + len(link))
        row.cells.extend([""] * added)
        row.cells[column] = text
        if link:
            row.links[column] = link.strip()

    def add_formula(self, line: int, column: int, formula: Formula) -> None:
        """Only one that makes a link, or was saved without its result, needs working out."""
        if not self._text(line, column) or formula.is_link:
            self._allowance.take(_CELLS_PER_PART, len(formula.text))
            self._formulas.append((line, column, formula))

    def add_link(self, area: Area, link: str) -> None:
        self._allowance.take_part()
        self._links.append((area, link))

    def merge(self, area: Area) -> None:
        self._allowance.take_part()
        self._merged.append(area)

    def finish(self) -> list[GridRow]:
        """The rows that hold anything. A merged cell is repeated down, but not across."""
        for line, column, formula in self._formulas:
            self._work_out(line, column, formula)
        lines = sorted(self._rows)
        for area, link in self._links:
            for row in self._within(area, lines, area.right - area.left + 1):
                for column, text in enumerate(row.cells[area.left : area.right + 1], area.left):
                    if text and column not in row.links:
                        self.put(row.line, column, text, link)
        for area in self._merged:
            if text := self._text(area.top, area.left):
                link = self._rows[area.top].links.get(area.left, "")
                for row in self._within(area, lines, 1):
                    self.put(row.line, area.left, text, link)
        rows = [self._rows[line] for line in lines]
        for row in rows:
            row.cells[:] = map(str.strip, row.cells)
        return [row for row in rows if any(row.cells) or row.links]

    def _work_out(self, line: int, column: int, formula: Formula) -> None:
        link, text = evaluate(formula, self._text)
        written = f"={formula.text}"
        if text is None:
            text = self._text(line, column) or written
        # An unknown link stays as its formula, so that its row is reported.
        self.put(line, column, text, link or (written if text and formula.is_link else ""))

    def _text(self, line: int, column: int) -> str:
        row = self._rows.get(line)
        return row.cells[column] if row and 0 <= column < len(row.cells) else ""

    def _within(self, area: Area, lines: list[int], width: int) -> Iterator[GridRow]:
        inside = lines[bisect_left(lines, area.top) : bisect_right(lines, area.bottom)]
        self._allowance.take(len(inside) * max(1, width))
        return (self._rows[line] for line in inside)
