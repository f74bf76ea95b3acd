"""What stands in the margins: running heads, footers, stamps, and page and line numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from readcrawl.extraction.pdf.layout import Line, Page, Span, Style, grouped, letters_of

_EDGE_ROWS = 3
_SAME_PLACE = 3
_MOST_NUMBERS = 20
_FEWEST_LINE_NUMBERS = 8
_PROSE_LENGTH = 45
_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d+)?\W*", re.I)


def remove_running_heads(pages: list[Page], body: Style) -> None:
    for page in pages:
        page.lines = _without_line_numbers(page.lines)
    alike: defaultdict[object, list[Line]] = defaultdict(list)
    edges = [list(_edges(page)) for page in pages]
    for page, rows in zip(pages, edges, strict=True):
        for line in (line for side in rows for row in side for line in row):
            for key in _keys(line):
                alike[key].append(line)
        for line in page.lines:
            if line.turn and len(line.text) > 15:
                alike[line.turn, letters_of(line.text)].append(line)
    repeated = _repeated(alike.values(), len(pages), body)
    for page, rows in zip(pages, edges, strict=True):
        dropped = {line for line in repeated.intersection(page.lines) if line.turn}
        for side in rows:
            dropped.update(_outermost(side, repeated, body))
        # A table's header is repeated too. A running head that is a table goes as a whole.
        kept = {line.table for line in page.lines if line.table and line not in dropped}
        page.lines = [line for line in page.lines if line not in dropped or line.table in kept]


def _edges(page: Page) -> Iterator[list[list[Line]]]:
    """The top rows and the bottom rows, each from the edge inwards."""
    rows: list[list[Line]] = []
    for line in sorted((one for one in page.lines if not one.turn), key=lambda one: one.baseline):
        if rows and line.baseline - rows[-1][0].baseline < line.size / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    yield rows[: _EDGE_ROWS + 1]
    yield rows[: -_EDGE_ROWS - 2 : -1]


def _keys(line: Line) -> Iterator[object]:
    """Footnotes may differ only in their numbers too, but those do not keep step with the pages."""
    if line.spans[0].script:
        return
    letters = letters_of(line.text)
    numbers = list(map(int, _NUMBER.findall(line.text)))
    yield letters, round(line.size), *numbers
    for index, number in enumerate(numbers if len(numbers) < _MOST_NUMBERS else ()):
        yield letters, index, *numbers[:index], number - line.page, *numbers[index + 1 :]
    # A chapter's name changes, but not the count of pages beside it.
    words = line.text.split()
    for word in {words[0], words[-1]}:
        if _NUMBER.fullmatch(word):
            yield int(word) - line.page


def _by_height(lines: Iterable[Line]) -> list[list[Line]]:
    ordered = sorted(lines, key=lambda one: one.baseline)
    return grouped(ordered, lambda above, line: line.baseline - above.baseline < _SAME_PLACE)


def _repeated(groups: Iterable[list[Line]], page_count: int, body: Style) -> set[Line]:
    """Slides repeat a title or a point too, but few pages have such a line at that height."""
    fewest = 2 if page_count < 7 else 3
    found: set[Line] = set()
    for lines in groups:
        for place in _by_height(lines) if len(lines) >= fewest else ():
            is_large = place[0].size > 1.15 * body.size
            if _pages_with(place) >= (max(3, 0.6 * page_count) if is_large else fewest):
                found.update(place)
    places = (place for place in _by_height(found) if _pages_with(place) >= page_count / 4)
    return {line for place in places for line in place}


def _pages_with(lines: list[Line]) -> int:
    return len({line.page for line in lines})


def _outermost(rows: list[list[Line]], repeated: set[Line], body: Style) -> list[Line]:
    """Repeated rows count only if a gap parts them from the text, unlike a table's header."""
    dropped: list[Line] = []
    waiting: list[Line] = []
    for index, row in enumerate(rows[:_EDGE_ROWS]):
        found = [line for line in row if line in repeated]
        inner = rows[index + 1][0] if index + 1 < len(rows) else None
        gap = abs(inner.baseline - row[0].baseline) if inner else 1000
        if not found and (waiting or not index) and gap > 2 * body.size:
            found = [
                one
                for one in row
                if one.size < 1.15 * body.size and _PAGE_NUMBER.fullmatch(one.text)
            ]
        if not found:
            break
        waiting += found
        has_cells = any(len(line.cells()) > 1 for line in row)
        if gap > (1.6 if has_cells else 1.3) * min(row[0].size, body.size):
            # What shares a row with a page number is part of the footer.
            is_numbered = any(_PAGE_NUMBER.fullmatch(line.text) for line in found)
            is_small = all(line.size < 1.05 * body.size and len(line.text) < 80 for line in row)
            dropped += waiting + (row if is_numbered and is_small and gap > 2 * body.size else [])
            waiting = []
    return dropped


def _without_line_numbers(lines: list[Line]) -> list[Line]:
    numbers = _line_numbers(lines)
    if not numbers:
        return lines
    dropped = set(map(id, numbers))
    kept = []
    for line in lines:
        if line.table:
            kept.append(line)
        elif spans := [span for span in line.spans if id(span) not in dropped]:
            spans[0].opens_cell = False
            kept.append(Line(spans, line.page, line.turn))
    return kept


def _line_numbers(lines: list[Line]) -> list[Span]:
    """Line numbers count up by one, left of prose. A table's or a list's numbers do not."""
    cells = [cell for line in lines if not (line.turn or line.table) for cell in line.cells()]
    texts = [(cell, "".join(span.text for span in cell).strip()) for cell in cells]
    words = [(cell, text) for cell, text in texts if not text.isdecimal()]
    if not words or len(texts) - len(words) < _FEWEST_LINE_NUMBERS:
        return []
    margin = median(cell[0].left for cell, _ in words)
    numbers = sorted(
        (
            cell[0]
            for cell, text in texts
            if text.isdecimal() and len(cell) == 1 and len(text) < 6 and cell[0].right < margin
        ),
        key=lambda span: span.baseline,
    )
    steps = sum(int(below.text) - int(above.text) == 1 for above, below in pairwise(numbers))
    is_prose = median(len(text) for _, text in words) > _PROSE_LENGTH
    return numbers if is_prose and steps >= max(_FEWEST_LINE_NUMBERS, 0.7 * len(words)) else []
