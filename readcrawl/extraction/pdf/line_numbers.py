"""The numbers in the margin of a manuscript or a bill."""

from itertools import pairwise
from statistics import median

from readcrawl.extraction.pdf.layout import Line, Span

_FEWEST = 8
_PROSE_LENGTH = 45


def without_line_numbers(lines: list[Line]) -> list[Line]:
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
    if not words or len(texts) - len(words) < _FEWEST:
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
    return numbers if is_prose and steps >= max(_FEWEST, 0.7 * len(words)) else []
