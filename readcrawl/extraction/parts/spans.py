"""The cells that reach down into a table's later rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from readcrawl.extraction.parts.tokens import Open

_ROWS = re.compile(r' rowspan="([0-9]{1,4})"')
_COLUMNS = re.compile(r' colspan="([0-9]{1,4})"')


def carried(rows: Iterable[tuple[Open, list[Open]]]) -> dict[int, list[tuple[int, str, Open]]]:
    """By a row's start: where each cell from above belongs in it, and the start tag it needs."""
    found = defaultdict(list)
    above: dict[int, tuple[Open, int]] = {}
    for row, cells in rows:
        below = {}
        for column, offset, cell, left in _laid_out(row, cells, above):
            if cell.start < row.start:
                tag = _ROWS.sub(f' rowspan="{left}"', cell.start_tag)
                found[row.start].append((offset, tag, cell))
            if left > 1:
                below[column] = cell, left - 1
        above = below
    return found


def _laid_out(
    row: Open, cells: list[Open], above: dict[int, tuple[Open, int]]
) -> Iterator[tuple[int, int, Open, int]]:
    column = 0
    for cell in (*cells, None):
        offset = cell.start if cell else row.end - len("</tr>")
        while column in above:
            yield column, offset, *above[column]
            column += _span(_COLUMNS, above[column][0])
        if cell:
            yield column, offset, cell, _span(_ROWS, cell)
            column += _span(_COLUMNS, cell)


def _span(pattern: re.Pattern[str], cell: Open) -> int:
    found = pattern.search(cell.start_tag)
    return max(int(found[1]), 1) if found else 1
