"""Columns in lines that are drawn across them: those of prose, and those of a tight table."""

from collections import Counter
from functools import partial
from itertools import groupby, pairwise
from statistics import median

from readcrawl.extraction.pdf.layout import Span

# This gap is in ems.
CELL_GAP = 1.3
_SPACE = 0.2
_GUTTER = 0.8
_NARROWEST = 9
_FEWEST_ROWS = 4
_MOST_GUTTERS = 6

_Row = list[Span]


def mark_cells(rows: list[_Row]) -> None:
    """A full cell leaves only a space before the next, which starts where its column does."""
    for ordered in (rows, rows[::-1]):
        for known, row in pairwise(ordered):
            size = row[0].style.size
            if abs(row[0].baseline - known[0].baseline) > 3 * size:
                continue
            edges = {
                round(span.left, 1)
                for last, span in pairwise(known)
                if span.opens_cell or span.left - last.right > CELL_GAP * size
            }
            for last, span in pairwise(row) if edges else ():
                is_word = span.left - last.right > _SPACE * size
                if is_word and round(span.left, 1) in edges and not span.style.font.is_fixed:
                    span.opens_cell = True


def by_column(rows: list[_Row]) -> list[_Row]:
    """Puts columns of prose one after the other."""
    starts = Counter(
        round(span.left) for row in rows for last, span in pairwise(row) if _is_apart(last, span)
    )
    edges = [edge for edge, count in starts.most_common(_MOST_GUTTERS) if count >= _FEWEST_ROWS]
    for edge in sorted(edges):
        parted: list[_Row] = []
        for is_crossed, group in groupby(rows, partial(_crosses, edge=edge)):
            together = list(group)
            parted += together if is_crossed else _parted(together, edge)
        rows = parted
    return rows


def _is_apart(last: Span, span: Span) -> bool:
    return span.left - last.right > _GUTTER * span.style.size


def _crosses(row: _Row, edge: float) -> bool:
    return any(span.left < edge - 2 and span.right > edge - 4 for span in row)


def _parted(rows: list[_Row], edge: float) -> list[_Row]:
    halves = [
        (
            [span for span in row if span.left < edge - 2],
            [span for span in row if span.left >= edge - 2],
        )
        for row in rows
    ]
    shared = [index for index, (left, right) in enumerate(halves) if left and right]
    if len(shared) < _FEWEST_ROWS:
        return rows
    start, end = shared[0], shared[-1] + 1
    # Either column may be the longer one.
    while end < len(rows) and _is_close(rows[end - 1], rows[end]):
        end += 1
    while start and _is_close(rows[start - 1], rows[start]):
        start -= 1
    left, right = ([half[side] for half in halves[start:end] if half[side]] for side in (0, 1))
    if not (_is_prose(left) and _is_prose(right)):
        return rows
    return rows[:start] + left + right + rows[end:]


def _is_close(above: _Row, below: _Row) -> bool:
    return 0 < below[0].baseline - above[0].baseline < 3 * below[0].style.size


def _is_prose(rows: list[_Row]) -> bool:
    """Prose fills a wide column and carries sentences over lines, as cells seldom do."""
    widths = []
    for row in rows:
        end = next((last for last, span in pairwise(row) if _is_apart(last, span)), row[-1])
        widths.append((end.right - row[0].left) / row[0].style.size)
    openings = [row[0].text[:1] for row in rows]
    goes_on = sum(first.isalpha() and not first.isupper() for first in openings)
    return (
        median(widths) > max(_NARROWEST, 0.8 * sorted(widths)[len(widths) * 9 // 10])
        and goes_on > 0.4 * len(rows)
        and sum(row[0].style.font.is_fixed for row in rows) < len(rows) / 2
    )
