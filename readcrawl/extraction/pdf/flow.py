"""Paragraphs joined again where a column, a page or a figure cut them."""

import re

from readcrawl.extraction.pdf.layout import Kind, Passage, Style, same_size
from readcrawl.extraction.pdf.passages import ends_sentence
from readcrawl.extraction.pdf.tables import LEADER, append_rest

# A page or two of figures and tables may lie between the parts.
_MOST_PAGES = 3
_PROSE_LENGTH = 25
_SMALL_PRINT = 0.85
_REFERENCE = re.compile(r"[\[(]\d+[\])] [a-z]")


def joined(passages: list[Passage], body: Style) -> list[Passage]:
    """A caption or a footnote that interrupted a paragraph comes after the joined paragraph."""
    indents = _indents_paragraphs(passages, body)
    result: list[Passage] = []
    # For each style, the last paragraph in it.
    unfinished: dict[tuple[str, int], Passage] = {}
    for passage in passages:
        style = passage.style
        key = style.font.name, round(style.size)
        earlier = unfinished.get(key)
        is_body = style.font == body.font and same_size(style.size, body.size)
        if result and not is_body and (not earlier or len(passage.lines) == 1):
            earlier = result[-1] if same_size(result[-1].style.size, style.size) else None
        if earlier and _continues(earlier, passage, indents, is_adjacent=earlier is result[-1]):
            earlier.lines += passage.lines
            earlier.is_full = passage.is_full
            continue
        if result and _joins_tables(result[-1], passage):
            continue
        if result and _is_rest_of(result[-1], passage):
            result[-1].lines += passage.lines
            continue
        if result and _follows_in_the_text(result[-1], passage, body):
            unfinished = {key: one for key, one in unfinished.items() if one is not result[-1]}
        result.append(passage)
        is_listing = passage.kind is Kind.CODE and style.size > _SMALL_PRINT * body.size
        if passage.kind is Kind.HEADING or is_listing:
            unfinished.clear()
        elif passage.kind in (Kind.PARAGRAPH, Kind.ITEM) and _is_prose(passage):
            unfinished[key] = passage
    return result


def _follows_in_the_text(earlier: Passage, passage: Passage, body: Style) -> bool:
    """A short line or a formula is part of the flow, and stops a join. Notes and captions float."""
    last, first = earlier.lines[-1], passage.lines[0]
    return (
        passage.kind in (Kind.PARAGRAPH, Kind.ITEM)
        and same_size(passage.style.size, earlier.style.size)
        and first.page == last.page
        and 0 < first.baseline - last.baseline < 3 * body.size
    )


def _joins_tables(earlier: Passage, passage: Passage) -> bool:
    last, first = earlier.lines[-1], passage.lines[0]
    table = earlier.lines[0].table
    if not table or not first.table or first.page != last.page + 1:
        return False
    added = append_rest(table, first.table)
    earlier.lines += added or []
    return added is not None


def _is_rest_of(earlier: Passage, passage: Passage) -> bool:
    """Whether the passage continues a listing or a heading."""
    above, line = earlier.lines[-1], passage.lines[0]
    return earlier.kind is passage.kind is Kind.CODE or (
        earlier.kind is passage.kind is Kind.HEADING
        and (above.page, above.size) == (line.page, line.size)
        and above.style.font.is_bold == line.style.font.is_bold
        and 0 < line.baseline - above.baseline < 1.3 * line.size
        and len(earlier.text) > _PROSE_LENGTH
        and not line.text[0].isdigit()
    )


def _is_prose(passage: Passage) -> bool:
    return len(passage.lines[0].text) > _PROSE_LENGTH or ends_sentence(passage.lines[-1])


def _indents_paragraphs(passages: list[Passage], body: Style) -> bool:
    long = [one for one in passages if one.style == body and len(one.lines) > 2]
    return sum(one.is_indented for one in long) > len(long) / 4


def _continues(earlier: Passage, passage: Passage, indents: bool, *, is_adjacent: bool) -> bool:
    last, first = earlier.lines[-1], passage.lines[0]
    # A page may also open with the "[8]" of a sentence.
    may_be_prose = passage.kind is Kind.PARAGRAPH or (
        earlier.kind is Kind.PARAGRAPH
        and passage.style == earlier.style
        and _REFERENCE.match(first.text)
        and last.text[-1].isalpha()
    )
    if not may_be_prose or earlier.kind in (Kind.HEADING, Kind.CODE, Kind.TABLE):
        return False
    if LEADER.search(last.text):
        return False
    if first.page - last.page > _MOST_PAGES or last.turn != first.turn:
        return False
    if len(last.text) < _PROSE_LENGTH and len(earlier.lines) == 1:
        return False
    is_closed = ends_sentence(last)
    has_moved = first.page != last.page or first.baseline < last.baseline
    if first.text[0].islower() and not is_closed:
        # A tall formula within a paragraph widens the gap between two lines.
        return earlier.is_full or (has_moved and len(earlier.lines) > 1)
    if not earlier.is_full or passage.is_indented or not _is_prose(passage):
        return False
    if not has_moved and (is_adjacent or is_closed):
        return False
    width, own_width = last.right - last.left, first.right - first.left
    # A line or two, as on a title page, do not show how wide their column is.
    if len(earlier.lines) < 3 and len(passage.lines) > 1 and abs(own_width - width) > 0.15 * width:
        return False
    opens_with_label = first.spans[0].style.font.is_bold and not passage.style.font.is_bold
    return not opens_with_label and (not is_closed or (indents and len(passage.lines) > 1))
