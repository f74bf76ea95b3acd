"""The places at which content may be cut, from the best kind to the worst."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from readcrawl.extraction.blocks.outline import HEADINGS
from readcrawl.extraction.parts.markup import Markup
from readcrawl.extraction.parts.tokens import Token

_HOLDERS = frozenset("ul ol dl li dt dd blockquote figure figcaption details summary".split())
_BLOCKS = _HOLDERS | HEADINGS | {"p", "pre", "table", "hr"}
_LEAD_INS = HEADINGS | {"dt", "summary"}
_LINE_END = re.compile("\n")
_SENTENCE_END = re.compile(r"[.!?][\"”’)]?\s+|[。！？]")
_WORD_END = re.compile(r"\s+")
_CHARACTER = re.compile(r"&#?\w+;|[^&]")


@dataclass(frozen=True, slots=True)
class Cut:
    offset: int
    # How many lists and quotations the cut lies in.
    depth: int
    # The block before the cut introduces what follows.
    follows_lead_in: bool
    # The article's Markdown has at least this many characters before the cut.
    letters: int


def block_cuts(markup: Markup) -> list[Cut]:
    """The cuts between blocks, and the two ends. Each has some content before it."""
    cuts, letters = [Cut(0, 0, False, 0)], 0
    depth = inside_whole = 0
    # A run of start tags is cut before its first, so that no empty list or item is left.
    opening: tuple[int, int] | None = None
    is_lead_in = has_content = False
    for token in markup.tokens:
        if token.tag in _BLOCKS and not token.is_end and not inside_whole:
            offset, at_depth = opening = opening or (token.start, depth)
            if has_content:
                cuts.append(Cut(offset, at_depth, is_lead_in, letters))
            has_content = False
        step = -1 if token.is_end else 1
        letters += markup.least_for(token)
        depth += step * (token.tag in _HOLDERS)
        inside_whole += step * (token.tag in ("pre", "table"))
        if token.is_end and token.tag in _BLOCKS:
            opening, is_lead_in = None, is_lead_in or token.tag in _LEAD_INS
        elif _is_content(token):
            opening, has_content, is_lead_in = None, True, token.html.rstrip().endswith(":")
            letters += 0 if token.tag else len("".join(token.text.split()))
    return [*cuts, Cut(len(markup.content), 0, False, letters)]


def _is_content(token: Token) -> bool:
    return not token.element and not token.is_end and not token.html.isspace()


def cuts_after(cuts: list[Cut], start: int, end: int, size: int) -> list[Cut]:
    """The cuts up to `end` that may be within `size`, and always the first cut."""
    first = bisect_right(cuts, start, key=lambda cut: cut.offset)
    # Markdown leaves out a footnote's arrow and the like, so there is some slack.
    reach = cuts[first - (cuts[first - 1].offset == start)].letters + size + size // 4
    last = bisect_right(cuts, reach, first, key=lambda cut: cut.letters)
    return [cut for cut in cuts[first : max(last, first + 1)] if cut.offset <= end]


def inner_cuts(markup: Markup, start: int, end: int, size: int) -> list[list[int]]:
    """Cuts inside a block, best first: rows, lines or sentences; cells; words; links; any."""
    kinds: list[list[int]] = [[], [], [], [], []]
    left, has_content = size, False
    for token in markup.between(start, end):
        if (left := left - markup.least_for(token)) < 0:
            break
        if token.tag:
            if has_content and not token.is_end:
                for kind in _kinds_before(token):
                    kinds[kind].append(token.start)
            has_content |= _is_content(token)
            continue
        begin = max(start - token.start, 0)
        # An entity spells one character with up to six.
        stop = min(begin + 6 * left + 6, len(token.html))
        around = _tags_around(token)
        line = _LINE_END if "pre" in around else _SENTENCE_END
        for kind, pattern in ((int("table" in around), line), (2, _WORD_END), (4, _CHARACTER)):
            found = pattern.finditer(token.html, begin, stop)
            kinds[max(kind, 3 * ("a" in around))] += (token.start + one.end() for one in found)
        text = token.html[begin:stop]
        left -= len("".join(text.split())) - 5 * text.count("&")
        has_content |= not text.isspace()
    return [sorted(one for one in kind if one < end) for kind in kinds]


def _kinds_before(token: Token) -> Iterator[int]:
    around = _tags_around(token)
    tables = around.count("table")
    if token.tag == "tr" and tables == 1:
        # A header is not left without a row.
        if token.element and not _follows_header(token):
            yield 0
    elif token.tag in ("td", "th"):
        if token.element and token.element.number:
            yield 1
    elif token.tag in ("br", *_BLOCKS):
        yield int(tables > 0)
    elif token.tag in ("a", "img", "math") and "a" not in around:
        yield 2


def _follows_header(token: Token) -> bool:
    assert token.element
    header = next(one.header for one in token.element.outwards() if one.tag == "table")
    return header is not None and token.start - header.end <= len("</thead><tbody>")


def _tags_around(token: Token) -> list[str]:
    return [one.tag for one in token.within.outwards()] if token.within else []
