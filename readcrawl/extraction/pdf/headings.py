"""Headings, known by the document's bookmarks and by how they stand out from the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from readcrawl.extraction.pdf.layout import (
    Bookmark,
    Kind,
    Line,
    Passage,
    Style,
    letters_of,
    same_size,
)
from readcrawl.extraction.pdf.passages import BULLET, ends_sentence

_SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? +(?=\w)")
_LABEL = re.compile(r"^(?:(?:chapter|appendix|part|section) \w{1,4}\b|[A-Z]\b|[IVX]+\.)", re.I)
_NOT_A_HEADING = re.compile(
    r"[=@©]|://| … |[,;]$|^\W*[a-z]+ [a-z]|^(?i:key ?words|received|accepted)\b.{10}"
)
_MAX_LENGTH = 200
_MAX_LINES = 3
_LARGER = 1.12
_DEEPEST = 5


def with_headings(
    passages: list[Passage], bookmarks: list[Bookmark], body: Style, beside_title: set[Passage]
) -> list[Passage]:
    passages = list(_with_bookmarked(passages, bookmarks))
    candidates = {one for one in passages if one not in beside_title and _may_be_heading(one)}
    # This goes backwards, as a heading is known by what follows it: text, or a lesser heading.
    following = None
    for passage in reversed(passages):
        if passage in candidates and _stands_out(passage, following, body):
            passage.kind = Kind.HEADING
        following = passage
    # A heading above a figure or a box is known by its likeness to the other headings.
    styles = Counter(passage.style for passage in passages if passage.kind is Kind.HEADING)
    for passage in candidates:
        is_alike = styles[passage.style] > 2 and passage.style.size > 1.04 * body.size
        if is_alike and not ends_sentence(passage.lines[-1]):
            passage.kind = Kind.HEADING
    _set_levels([one for one in passages if one.kind is Kind.HEADING], body)
    return passages


def _with_bookmarked(passages: list[Passage], bookmarks: list[Bookmark]) -> Iterator[Passage]:
    wanted: defaultdict[int | None, dict[str, int]] = defaultdict(dict)
    for bookmark in bookmarks:
        for title in (bookmark.title, _LABEL.sub("", bookmark.title)):
            wanted[bookmark.page][letters_of(title)] = bookmark.level
    last: list[Line] = []
    for passage in passages:
        titles = wanted[passage.page] or wanted[None]
        parts = _parts(passage, titles) if titles else None
        # A section may open with the word that its heading ends in.
        is_echo = parts and parts[1] and last and last[-1].text.endswith(parts[0][0].text)
        last = parts[0] if parts else []
        if parts is None or is_echo:
            yield passage
            continue
        heading, rest, level = parts
        yield Passage(heading, Kind.HEADING, level)
        if rest:
            yield Passage(rest, is_full=passage.is_full)


def _parts(passage: Passage, titles: dict[str, int]) -> tuple[list[Line], list[Line], int] | None:
    """A heading may be all of a passage, or be run in with its first line."""
    if passage.kind not in (Kind.PARAGRAPH, Kind.ITEM) or BULLET.match(passage.lines[0].text):
        return None
    text = ""
    for number, line in enumerate(passage.lines[:_MAX_LINES]):
        for index, span in enumerate(line.spans, 1):
            text += span.text
            rest, later = line.spans[index:], passage.lines[number + 1 :]
            while rest and not any(map(str.isalnum, rest[0].text)):
                rest = rest[1:]
            follower = rest[0] if rest else later[0].spans[0] if later else None
            if follower and follower.style == span.style:
                continue
            name = letters_of(text)
            name = name if name in titles else letters_of(_LABEL.sub("", text))
            if len(name) < 2 or name not in titles or (rest and rest[0].text[0].islower()):
                continue
            own = [replace(one) for one in line.spans[:index]]
            if rest:
                own[-1].text = own[-1].text.rstrip(" .:")
            head = [*passage.lines[:number], Line(own, line.page, line.turn)]
            tail = [Line(rest, line.page, line.turn)] if rest else []
            return head, tail + later, titles[name]
    return None


def _may_be_heading(passage: Passage) -> bool:
    if passage.kind not in (Kind.PARAGRAPH, Kind.ITEM) or len(passage.lines) > _MAX_LINES:
        return False
    text = passage.text
    letters = len(letters_of(text))
    return (
        len(text) <= _MAX_LENGTH
        and letters >= max(3 if text.isascii() else 2, len(text) * 0.4)
        and not passage.lines[0].turn
        and not BULLET.match(text)
        and not _NOT_A_HEADING.search(text)
        and len(passage.lines[0].cells()) <= 2
    )


def _stands_out(passage: Passage, following: Passage | None, body: Style) -> bool:
    if following is None:
        return False
    style, text, first = passage.style, passage.text, following.lines[0]
    is_sentence = ends_sentence(passage.lines[-1]) and text.endswith(".")
    is_numbered = bool(_SECTION_NUMBER.match(text))
    is_above = first.page != passage.page or first.baseline > passage.lines[-1].baseline
    is_text = len(following.text) > 50 or ends_sentence(following.lines[-1])
    own = passage.lines[-1]
    is_beside = first.right < own.left - 3 * own.size or first.left > own.right + 6 * own.size
    if is_beside and first.page == own.page and not same_size(following.style.size, body.size):
        return False
    if style.size >= _LARGER * body.size:
        is_lesser = following.style.size < style.size or following.style.font != style.font
        heads = is_text or following.kind is not Kind.PARAGRAPH or following.style == body
        return is_lesser and heads and not (is_sentence and len(text) > 60)
    if style.size < 0.85 * body.size or not is_above or first.text.lstrip("([")[:1].islower():
        return False
    # Bold text above a table is its header.
    heads = following.kind is Kind.HEADING or (
        following.kind in (Kind.PARAGRAPH, Kind.ITEM)
        and is_text
        and following.style.size > 0.85 * body.size
        and following.style != style
    )
    spans = [span for line in passage.lines for span in line.spans if letters_of(span.text)]
    is_distinct = all(
        span.script or span.style.font != body.font or not same_size(span.style.size, body.size)
        for span in spans
    ) and not (style.font.is_fixed or style.font == body.font)
    if is_numbered and passage.kind is not Kind.ITEM and text.count(".") and not is_sentence:
        return (
            (is_text or heads) and (is_distinct or len(passage.lines) == 1) and not passage.is_full
        )
    is_capitals = text.isupper() and len(passage.lines) == 1
    return (
        (is_distinct or is_capitals)
        and heads
        and (not is_sentence or (style.font.is_bold and len(text) < 80))
    )


def _set_levels(headings: list[Passage], body: Style) -> None:
    """Only the headings that a bookmark names have a level so far."""

    def prominence(style: Style) -> tuple[int, bool, bool]:
        return round(style.size), style.font.is_bold, not style.font.is_italic

    bookmarked: defaultdict[Style, Counter[int]] = defaultdict(Counter)
    for passage in (one for one in headings if one.level):
        bookmarked[passage.style][passage.level] += 1
    counts = Counter(prominence(passage.style) for passage in headings)
    # A style that is used once, as on a title page, is not a level of its own.
    ranks = [rank for rank, count in counts.items() if count > 1 or len(counts) < 3]
    for passage in (one for one in headings if not one.level):
        if levels := bookmarked[passage.style]:
            passage.level = levels.most_common(1)[0][0]
        elif (number := _SECTION_NUMBER.match(passage.text)) and (
            number[1] or passage.style.size >= _LARGER * body.size
        ):
            passage.level = 1 + number[1].count(".")
        else:
            own = prominence(passage.style)
            passage.level = min(1 + sum(rank > own for rank in ranks), _DEEPEST)
