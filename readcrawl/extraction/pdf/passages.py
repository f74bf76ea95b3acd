"""Lines cut into passages: paragraphs, list items, captions, listings and tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from readcrawl.extraction.pdf.layout import Kind, Line, Page, Passage, Style, grouped, same_size
from readcrawl.extraction.pdf.listings import is_code
from readcrawl.extraction.pdf.tables import LEADER, with_tables

_SURE_BULLETS = "•◦▪▫■□●○‣⁃∙►▶▸➢➤✓✔❖◆◇"
BULLET = re.compile(rf"[{_SURE_BULLETS}]\s*|[-–—*·]\s+")
NUMBER = re.compile(r"(?:(\d{1,3})[.)]|\(\d{1,2}\)|\[\d{1,3}\]|\(?(?:[a-h]|[ivx]{1,4})\))\s+")
SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)\]」]*$")
CAPTION = re.compile(
    r"(?i:(?:supplementary )?(?:(?P<figure>fig(?:ure|ura|\.)?|abb(?:ildung|\.)|scheme|chart|diagram"
    r"|рис(?:унок|\.)|[图圖図])|tab(?:le|elle|leau|la|ella|\.)|exhibit|listing|box|таблица|表))"
    r" ?[A-Z]?[\dIVX]+(?:[.-]\d+)*(?:[.:|](?!\d)| +[^a-z( ]|$)"
)

# In ems.
_INDENT = 0.6
_USUAL_LEADING = 1.25
_MOST_LEADING = 2.6


class Cutter:
    def __init__(self, pages: list[Page], body: Style) -> None:
        self._body = body
        steps: defaultdict[int, Counter[float]] = defaultdict(Counter)
        for page in pages:
            for above, below in pairwise(page.lines):
                step = (below.baseline - above.baseline) / above.size
                is_wrapped = len(above.text) > 30 and not SENTENCE_END.search(above.text)
                if is_wrapped and same_size(above.size, below.size) and 0.9 < step < _MOST_LEADING:
                    steps[round(above.size)][round(step * 20) / 20] += 1
        self._leading = {
            size: counts.most_common(1)[0][0]
            for size, counts in steps.items()
            if counts.most_common(1)[0][1] > 2
        }

    def passages(self, page: Page) -> Iterator[Passage]:
        code = self._lines_of_code(page.lines)
        for (is_listing, known), group in groupby(page.lines, lambda it: (it in code, it.table)):
            lines = list(group)
            if is_listing or known:
                yield Passage(lines, Kind.CODE if is_listing else Kind.TABLE)
                continue
            for table, same in groupby(with_tables(lines), lambda line: line.table):
                if table:
                    yield Passage(list(same), Kind.TABLE)
                    continue
                for stack in grouped(same, self._is_stacked):
                    yield from _paragraphs(stack, _margin(stack, page))

    def _lines_of_code(self, lines: list[Line]) -> set[Line]:
        body, code = self._body, set()
        for index, line in enumerate(lines):
            above = lines[index - 1]
            # An address or a name may fill the last line of a paragraph.
            is_wrapped = (
                index
                and above not in code
                and self._is_next(above, line)
                and line.left < above.left + line.size
                and not SENTENCE_END.search(above.text)
            )
            is_text = is_wrapped or line.table or body.font.is_fixed
            if not is_text and line.size < 1.15 * body.size and is_code(line):
                code.add(line)
        # A line within a listing may be in another font, such as a remark on what is left out.
        for above, line, below in zip(lines, lines[1:], lines[2:], strict=False):
            if above in code and below in code and not line.table and len(line.cells()) == 1:
                is_tight = self._is_next(above, line) and self._is_next(line, below)
                if is_tight and line.left > min(above.left, below.left) - 1:
                    code.add(line)
        return code

    def _is_stacked(self, above: Line, line: Line) -> bool:
        return self._is_next(above, line) and not _changes_font(above, line, self._body)

    def _is_next(self, above: Line, line: Line) -> bool:
        """Whether the lines have one size, and follow each other closely in one column."""
        size = max(above.size, line.size)
        leading = self._leading.get(round(size), _USUAL_LEADING + 0.1)
        # Code or a formula, in a size of its own, may be most of a line.
        shares_size = same_size(above.size, line.size) or any(
            same_size(span.style.size, other.size) and not span.script and len(span.text) > 3
            for one, other in ((above, line), (line, above))
            for span in one.spans
        )
        return (
            shares_size
            and above.turn == line.turn
            and 0.3 < (line.baseline - above.baseline) / size < max(leading, 1.15) + 0.22
            and line.left < above.right + size
            and above.left < line.right + 4 * size
        )


def _changes_font(above: Line, line: Line, body: Style) -> bool:
    """Whether one of the two lines is a heading that is set close to its text."""
    upper, lower = above.style.font, line.style.font
    if upper == lower or upper.is_fixed or lower.is_fixed or line.text[0].islower():
        return False
    if upper.is_bold and lower.is_bold:
        return False
    if above.is_uniform and upper != body.font and line.spans[0].style.font != upper:
        return upper.is_bold or above.right < line.right - 3 * line.size
    is_closed = SENTENCE_END.search(above.text) or above.right < line.right
    return bool(is_closed) and line.is_uniform and lower.is_bold and not upper.is_bold


def _margin(stack: list[Line], page: Page) -> float:
    """Where the column ends on the right. A few short lines do not show that themselves."""
    own = max(line.right for line in stack)
    if len(stack) > 3:
        edges = sorted(line.right for line in stack)
        # An address that cannot be broken sticks out.
        return edges[-2] if edges[-2] - edges[-3] < 1 else own
    first = stack[0]
    neighbours = [
        line.right
        for line in page.lines[:300]
        if abs(line.left - first.left) < 2 * first.size and line.size == first.size
    ]
    return max(own, sorted(neighbours)[len(neighbours) * 2 // 3]) if neighbours else own


def _paragraphs(stack: list[Line], margin: float) -> Iterator[Passage]:
    start = 0
    is_justified = sum(abs(margin - line.right) < 1.5 for line in stack) > max(len(stack) / 2, 2)
    for index in range(1, len(stack) + 1):
        if index < len(stack) and not _opens(stack, start, index, margin, is_justified):
            continue
        lines = stack[start:index]
        first, last = lines[0], lines[-1]
        others = lines[1:2] or stack[max(start - 1, 0) : index + 1]
        yield Passage(
            lines,
            _kind(first),
            is_indented=first.left - min(line.left for line in others) > _INDENT * first.size,
            is_full=margin - last.right < (0.5 if is_justified else 5) * last.size,
        )
        start = index


def _kind(first: Line) -> Kind:
    if CAPTION.match(first.text):
        return Kind.CAPTION
    return Kind.ITEM if BULLET.match(first.text) or NUMBER.match(first.text) else Kind.PARAGRAPH


def _opens(stack: list[Line], start: int, index: int, margin: float, is_justified: bool) -> bool:
    """Whether the line at `index` opens a paragraph, after the one that began at `start`."""
    first, above, line = stack[start], stack[index - 1], stack[index]
    em = line.size
    is_closed = ends_sentence(above)
    word = line.text.split()[0] if line.text[0] < "\u2e80" else line.text[:2]
    room = margin - above.right
    would_fit = room > (line.right - line.left) * (len(word) + 1) / len(line.text) + 1.5 * em
    shift = (line.left - above.left) / em
    in_item = _kind(first) is Kind.ITEM
    if LEADER.search(above.text) or (is_closed and line.spans[0].script == "sup"):
        return True
    if marker := BULLET.match(line.text) or NUMBER.match(line.text):
        is_sibling = (
            in_item and line.left < first.left + em and (shift < -_INDENT or index - start == 1)
        )
        if is_sibling or would_fit or marker[0][0] in _SURE_BULLETS or above.text.endswith(":"):
            return True
    if above.text.endswith(("-", "\xad")):
        return False
    if abs(above.left + above.right - line.left - line.right) < min(abs(shift) / 2, 1) * em - 0.5:
        # The lines are centred.
        return is_closed and would_fit
    if is_closed and (would_fit or (is_justified and room > em)):
        return not line.text[0].islower() or would_fit
    if shift > _INDENT:
        # After a first line, an indent hangs, unless the next line returns to the margin.
        returns = any(below.left < line.left - 1 for below in stack[index + 1 : index + 2])
        return would_fit or (is_closed and not in_item and (index - start > 1 or returns))
    if shift < -_INDENT and index - start > 1:
        # Back from a hanging indent, unless the text flows around a picture.
        return shift > -5 and (is_closed or abs(line.left - first.left) < em / 2)
    return would_fit and room > (margin - above.left) / 4 and not line.text[0].islower()


def ends_sentence(line: Line) -> bool:
    """A note's number may follow the full stop."""
    text = "".join(span.text for span in line.spans if span.script != "sup").rstrip()
    return bool(SENTENCE_END.search(text[-8:]))
