"""A sheet while it is read: only the cells that hold something, within a workbook's limits."""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import NamedTuple

from readcrawl.model import UsageError
from readcrawl.sources import limits
from readcrawl.sources.lists.grid import GridRow
from readcrawl.sources.workbooks.formulas import Formula, evaluate

_MOST_COLUMNS = 1 << 14
# A row, a link or a formula takes about as much memory as this many cells.
CELLS_PER_PART = 10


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

    def check(self, cells: int, characters: int = 0) -> None:
        """Refuses work that would pass a limit, before it is done."""
        if cells > self._cells:
            raise UsageError(f"it has more than {limits.MAX_WORKBOOK_CELLS:,} cells; split it")
        if characters > self._characters:
            raise UsageError(f"it has more than {limits.MAX_FILE_BYTES >> 20} MB of text; split it")

    def take(self, cells: int, characters: int = 0) -> None:
        self.check(cells, characters)
        self._cells -= cells
        self._characters -= characters

    def take_part(self) -> None:
        self.take(CELLS_PER_PART)


class Sheet:
    def __init__(self, name: str, allowance: Allowance) -> None:
        self.name = name
        self._allowance = allowance
        self._rows: dict[int, GridRow] = {}
        # What a formula gets from a cell, where that is not the cell's text. None is unknown.
        self._values: dict[tuple[int, int], str | None] = {}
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

    def set_value(self, line: int, column: int, value: str | None) -> None:
        """A formula joins 340 where the cell shows 00340."""
        if value != self._text(line, column):
            self._values[line, column] = value

    def add_formula(self, line: int, column: int, formula: Formula) -> None:
        """A formula is worked out only if it makes a link or was saved without its result."""
        if not (saved := self._text(line, column)):
            self._values[line, column] = None
        if not saved or formula.is_link:
            self._allowance.take(CELLS_PER_PART, len(formula.text))
            self._formulas.append((line, column, formula))

    def add_link(self, area: Area, link: str) -> None:
        self._allowance.take_part()
        self._links.append((area, link))

    def merge(self, area: Area) -> None:
        self._allowance.take_part()
        self._merged.append(area)

    def finish(self) -> list[GridRow]:
        """The rows that hold anything. A merged cell is repeated down, but not across."""
        for line, column, formula in sorted(self._formulas):
            self._work_out(line, column, formula)
        rows = [self._rows[line] for line in sorted(self._rows)]
        linked = [(area, link, _span(rows, area)) for area, link in self._links]
        merged = [(one, _span(rows, one)) for one in self._merged if self._text(one.top, one.left)]
        self._allowance.take(sum(len(span) * max(1, a.right - a.left + 1) for a, _, span in linked))
        self._allowance.check(
            sum(len(span) for _, span in merged),
            sum(len(span) * len(self._text(area.top, area.left)) for area, span in merged),
        )
        for area, link, span in linked:
            for row in rows[span.start : span.stop]:
                for column, text in enumerate(row.cells[area.left : area.right + 1], area.left):
                    if text and column not in row.links:
                        self.put(row.line, column, text, link)
        for area, span in merged:
            top = self._rows[area.top]
            for row in rows[span.start : span.stop]:
                self.put(row.line, area.left, top.cells[area.left], top.links.get(area.left, ""))
        for row in rows:
            row.cells[:] = map(str.strip, row.cells)
        return [row for row in rows if any(row.cells) or row.links]

    def _work_out(self, line: int, column: int, formula: Formula) -> None:
        link, text = evaluate(formula, self._value)
        written = f"={formula.text}"
        if text is None:
            text = self._text(line, column) or written
        else:
            self._values.pop((line, column), None)
        # An unknown link stays as its formula, so that its row is reported.
        self.put(line, column, text, link or (written if text and formula.is_link else ""))

    def _text(self, line: int, column: int) -> str:
        row = self._rows.get(line)
        return row.cells[column] if row and 0 <= column < len(row.cells) else ""

    def _value(self, line: int, column: int) -> str | None:
        return self._values.get((line, column), self._text(line, column))


def _span(rows: list[GridRow], area: Area) -> range:
    """The positions of the rows that lie within the area."""
    line = attrgetter("line")
    return range(bisect_left(rows, area.top, key=line), bisect_right(rows, area.bottom, key=line))
