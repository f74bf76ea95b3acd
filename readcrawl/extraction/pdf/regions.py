"""A page's spans parted into tables and columns, and then gathered into lines."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import pypdfium2 as pdfium

from readcrawl.extraction.pdf.grids import read_rules, ruled_tables
from readcrawl.extraction.pdf.layout import Box, Cell, Line, Span, Table, around
from readcrawl.extraction.pdf.lines import lines_from
from readcrawl.extraction.pdf.tags import tagged_tables

_MOST_TABLES = 30
_MOST_BULLETS = 100
# A longer cell is a column of the page's layout.
_LONGEST_CELL = 30


def page_lines(page: pdfium.PdfPage, spans: list[Span], number: int, turn: int) -> list[Line]:
    """The lines are in the order of drawing, except that a table's go cell by cell."""
    drawn = [box.turned(turn) for box in read_rules(page)]
    tagged = [] if turn else tagged_tables(page)
    owners: dict[int, Table] = {}
    for table in [*tagged, *ruled_tables(drawn)][:_MOST_TABLES]:
        free = [span for span in spans if id(span) not in owners]
        owners |= dict.fromkeys(map(id, _fill(table, free, number, turn)), table)
    lines: list[Line] = []
    waiting: list[Span] = []
    placed: set[Table] = set()
    for span in spans:
        if not (owner := owners.get(id(span))):
            waiting.append(span)
        elif owner not in placed:
            placed.add(owner)
            lines += lines_from(waiting, number, turn) + owner.lines
            waiting = []
    lines += lines_from(waiting, number, turn)
    shapes = [box for box in drawn if box.area]
    return [_with_bullet(line, shapes) for line in lines] if len(shapes) < _MOST_BULLETS else lines


def _fill(table: Table, spans: list[Span], page: int, turn: int) -> list[Span]:
    """The spans that the table takes. It takes none if it is a chart, a form or a page's frame."""
    contents: defaultdict[Cell, list[Span]] = defaultdict(list)
    overflowing = 0
    last: tuple[Span, Cell] | None = None
    for span, cell in _placed(table, spans, turn):
        # A word that is too long for its cell runs on over the rule.
        if last and last[0].baseline == span.baseline and abs(span.left - last[0].right) < 0.3:
            cell = last[1]
        last = span, cell
        contents[cell].append(span)
        assert cell.box
        overflowing += span.turn == turn and span.right > cell.box.right + span.style.size
    taken = [span for own in contents.values() for span in own]
    if overflowing > len(taken) / 5:
        return []
    # Gathering changes the spans, which are needed as they were if this is no table.
    for cell, own in contents.items():
        cell.lines = lines_from([replace(span) for span in own], page, turn)
    if not _is_table(table):
        return []
    for line in table.lines:
        line.table = table
    return taken


def _placed(table: Table, spans: list[Span], turn: int) -> Iterator[tuple[Span, Cell]]:
    rows = [[(cell.box, cell) for cell in row if cell.box] for row in table.rows]
    bands = [(around([box for box, _ in row]), row) for row in rows if row]
    if not bands:
        return
    whole = around([band for band, _ in bands])
    for span in spans:
        x = span.left + min(span.right - span.left, span.style.size) / 2
        y = span.baseline - span.style.size / 4
        if span.turn != turn:
            x, y, _, _ = Box(x, y, x, y).turned(turn - span.turn)
        if whole.holds(x, y):
            near = (one for band, row in bands if band.top <= y <= band.bottom for one in row)
            if cell := next((cell for box, cell in near if box.holds(x, y)), None):
                yield span, cell


def _is_table(table: Table) -> bool:
    rows = [[len(cell.lines) for cell in row if cell.lines] for row in table.rows]
    wide = [row for row in rows if len(row) > 1]
    if not wide or max(max(row) for row in rows if row) > _LONGEST_CELL:
        return False
    # Some tables have rules only around their body, whose rows the white space must tell.
    longest = max(table.rows, key=lambda row: sum(len(cell.lines) for cell in row))
    counts = [len(cell.lines) for cell in longest if cell.lines]
    is_body = min(counts) > 2 and sum(counts) > len(table.lines) / 2
    if is_body and all(map(_is_unwrapped, longest[:2])):
        return False
    cells = sum(len(row) for row, filled in zip(table.rows, rows, strict=True) if filled)
    return len(wide) >= sum(map(bool, rows)) / 3 and sum(map(len, rows)) > cells / 4


def _is_unwrapped(cell: Cell) -> bool:
    """Whether most of its lines are single words, or end where the next word would have fitted."""
    width = cell.box.width if cell.box else 0
    breaks = 0
    for above, line in pairwise(cell.lines):
        word = (line.right - line.left) * len(line.text.split()[0]) / len(line.text)
        breaks += " " not in above.text or above.right - above.left + word + line.size < width
    return breaks >= (len(cell.lines) - 1) / 2


def _with_bullet(line: Line, shapes: list[Box]) -> Line:
    """Browsers draw a list's bullets as shapes."""
    for box in shapes if not line.table and not line.turn else ():
        rise = line.baseline - (box.top + box.bottom) / 2
        is_small = box.width < line.size / 2
        if is_small and 0.1 < rise / line.size < 0.6 and 0 < line.left - box.right < line.size:
            bullet = Span("• ", line.style, box.left, box.right, line.baseline)
            return Line([bullet, *line.spans], line.page, line.turn)
    return line
