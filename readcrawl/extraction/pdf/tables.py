"""Tables that only their white space shows, and tables that go on over a page's end."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from readcrawl.extraction.pdf.layout import Cell, Line, Stack, Table, grouped, same_size

# An entry in a table of contents ends in dots and a page number.
LEADER = re.compile(r" … +\w{1,5}$")

_MOST_COLUMNS = 40
_LONGEST_CELL = 10
# In ems.
_WRAPPED = 1.5
_NEXT_ROW = 3.5
# A bullet or a section's number is set apart from its text too.
_LABEL = re.compile(r"\W|[\[(]?(?:\d{1,3}(?:\.\d+)*|[a-h][.)]|[ivx]{1,4}[.)])[.)\]]?")


@dataclass(slots=True)
class _Row:
    lines: list[Line]
    # Each stack may be one cell.
    stacks: list[Stack]


def with_tables(lines: list[Line]) -> Iterator[Line]:
    """Cuts the lines that belong to a table into its cells, and leaves the rest."""
    for line, below in pairwise(lines):
        _part_term(line, below)
    for rows in grouped(_rows(lines), _are_rows):
        if len(rows) > 1:
            yield from _table(rows).lines
        elif _is_definition(rows[0]):
            yield from (line for stack in rows[0].stacks for line in stack.lines)
        else:
            yield from rows[0].lines


def _part_term(line: Line, below: Line) -> None:
    """A long term leaves little space before its text, but the next line starts under that."""
    if below.left - line.left > 3 * line.size > 2 * (below.baseline - line.baseline) > 0:
        for last, span in pairwise(line.spans):
            is_apart = span.left - last.right > line.size / 2
            span.opens_cell |= is_apart and abs(span.left - below.left) < 0.3


def _rows(lines: list[Line]) -> list[_Row]:
    rows: list[_Row] = []
    for line in lines:
        cells = line.cells()
        parts = [Line(cell, line.page, line.turn) for cell in cells] if cells[1:] else [line]
        parts = [part for part in parts if part.text] or [line]
        if rows and _take(rows[-1], parts):
            rows[-1].lines.append(line)
        else:
            rows.append(_Row([line], list(map(Stack, parts))))
    return rows


def _take(row: _Row, parts: list[Line]) -> bool:
    """Adds a line to the row if it wraps the row's cells, or opens those to their right."""
    first, stacks = parts[0], row.stacks
    if first.turn != row.lines[0].turn or len(stacks) + len(parts) > 2 * _MOST_COLUMNS:
        return False
    top, bottom = row.lines[0].baseline, row.lines[-1].baseline
    if first.left > stacks[-1].right and len(stacks[-1].lines) <= _LONGEST_CELL:
        is_beside = top - 3 * first.size < first.baseline < bottom + first.size / 2
        if is_beside and same_size(first.size, row.lines[0].size):
            stacks += map(Stack, parts)
            return True
        return False
    above = [_stack_above(stacks, part) for part in parts[:1] + parts[-1:]]
    if len(parts) > 1 or not above[0]:
        # A file that draws cell by cell goes from a cell's last line on to the next cell.
        is_level = first.baseline - top < first.size and len(stacks) > 1
        if not (is_level and above[0] is stacks[-1]):
            return False
    elif above[0] is stacks[0] and len(stacks) > 1 and not first.text[0].islower():
        return False
    assert above[0]
    above[0].add(first)
    stacks += map(Stack, parts[1:])
    return True


def _stack_above(stacks: list[Stack], line: Line) -> Stack | None:
    under = [one for one in stacks if one.left < line.right and line.left < one.right]
    if len(under) != 1:
        return None
    last = under[0].lines[-1]
    is_next = 0 < line.baseline - last.baseline < _WRAPPED * line.size
    return under[0] if is_next and line.left > under[0].left - 2 * line.size else None


def _may_be_row(row: _Row) -> bool:
    stacks = row.stacks
    if LEADER.search(row.lines[-1].text):
        return False
    return len(stacks) > 2 or (len(stacks) == 2 and not _LABEL.fullmatch(stacks[0].lines[0].text))


def _is_definition(row: _Row) -> bool:
    """Whether the row is a term with a paragraph beside it."""
    return (
        len(row.stacks) == 2
        and _may_be_row(row)
        and len(row.stacks[0].lines) == 1 < len(row.stacks[1].lines)
    )


def _are_rows(above: _Row, below: _Row) -> bool:
    if not (_may_be_row(above) and _may_be_row(below)):
        return False
    upper, lower, first = above.stacks, below.stacks, below.lines[0]
    step = first.baseline - max(line.baseline for line in above.lines)
    if above.lines[0].turn != first.turn or not 0 < step < _NEXT_ROW * first.size:
        return False
    if any(len(stack.lines) > _LONGEST_CELL for stack in upper + lower):
        return False
    aligned = sum(
        any(
            abs(one.left - other.left) < 2
            or abs(one.right - other.right) < 2
            or abs(one.left + one.right - other.left - other.right) < 4
            for other in upper[:_MOST_COLUMNS]
        )
        for one in lower[:_MOST_COLUMNS]
    )
    # The wide spaces of justified text line up only at the margins.
    is_spaced = len(upper) != len(lower) or (
        len(above.lines) == 1 and len(above.lines[0].text) > 30 * len(upper)
    )
    if abs(upper[-1].right - lower[-1].right) < 1:
        return aligned >= 2 + is_spaced and not (_is_stretched(upper) or _is_stretched(lower))
    return aligned >= 2


def _is_stretched(stacks: list[Stack]) -> bool:
    """The words of a justified line are all equally far apart."""
    gaps = [round(one.left - last.right) for last, one in pairwise(stacks)]
    words = sum(stack.lines[0].text[0].islower() for stack in stacks)
    return words > max(len(stacks) / 2, 3) and gaps.count(mode(gaps)) > 0.6 * len(gaps)


def _table(rows: list[_Row]) -> Table:
    # The fullest row sets the columns, and each cell goes to the nearest.
    columns = max((row.stacks for row in rows), key=len)[:_MOST_COLUMNS]
    table = Table([[Cell([]) for _ in columns] for _ in rows])
    for row, cells in zip(rows, table.rows, strict=True):
        column = 0
        for stack in row.stacks:
            overlaps = [min(stack.right, it.right) - max(stack.left, it.left) for it in columns]
            column = max(column, overlaps.index(max(overlaps)))
            cells[column].lines += stack.lines
    for line in table.lines:
        line.table = table
    return table


def append_rest(table: Table, rest: Table) -> list[Line] | None:
    """Adds the next page's rows if they have the same columns, and returns their lines.

    A repeated header is left out.
    """
    if _width(table) != _width(rest):
        return None
    rows = rest.rows
    for head in table.rows[:3]:
        if rows and _texts(head) == _texts(rows[0]):
            rows = rows[1:]
    if rows is rest.rows and rest.has_header:
        return None
    added = Table(rows).lines
    # A row that the page's end cut goes on in the middle of a sentence.
    is_cut = rows and len(rows[0]) == len(table.rows[-1]) and not rows[0][0].lines
    if is_cut and all(text[0].islower() for text in _texts(rows[0]) if text):
        for cell, more in zip(table.rows[-1], rows[0], strict=True):
            cell.lines += more.lines
        rows = rows[1:]
    table.rows += rows
    return added


def _width(table: Table) -> int:
    return sum(cell.columns for cell in table.rows[0])


def _texts(row: list[Cell]) -> list[str]:
    return [" ".join(line.text for line in cell.lines) for cell in row]
