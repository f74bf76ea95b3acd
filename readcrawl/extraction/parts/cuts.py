"""The places at which content may be cut, from the best kind to the worst."""

import re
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


def block_cuts(markup: Markup) -> list[Cut]:
    """The cuts between blocks, and the two ends. Each has some content before it."""
    cuts = [Cut(0, 0, False)]
    depth = inside_whole = 0
    # A run of start tags is cut before its first, so that no empty list or item is left.
    opening: tuple[int, int] | None = None
    is_lead_in = has_content = False
    for token in markup.tokens:
        if token.tag in _BLOCKS and not token.is_end and not inside_whole:
            offset, at_depth = opening = opening or (token.start, depth)
            if has_content:
                cuts.append(Cut(offset, at_depth, is_lead_in))
            has_content = False
        step = -1 if token.is_end else 1
        depth += step * (token.tag in _HOLDERS)
        inside_whole += step * (token.tag in ("pre", "table"))
        if token.is_end and token.tag in _BLOCKS:
            opening, is_lead_in = None, is_lead_in or token.tag in _LEAD_INS
        elif token.is_content:
            opening, has_content, is_lead_in = None, True, token.html.rstrip().endswith(":")
    return [*cuts, Cut(len(markup.content), 0, False)]


def inner_cuts(markup: Markup, start: int, end: int, size: int) -> list[list[int]]:
    """Cuts inside a block, best first: rows, lines or sentences; cells; words; links; any."""
    kinds: list[list[int]] = [[], [], [], [], []]
    has_content, end = False, min(end, markup.reach(start, size))
    for token in markup.between(start, end):
        if token.tag:
            if has_content and not token.is_end:
                for kind in _kinds_before(token):
                    kinds[kind].append(token.start)
            has_content |= token.is_content
            continue
        begin = max(start - token.start, 0)
        # An entity spells one character with up to six.
        stop = begin + 6 * size + 6
        around = _tags_around(token)
        line = _LINE_END if "pre" in around else _SENTENCE_END
        for kind, pattern in ((int("table" in around), line), (2, _WORD_END), (4, _CHARACTER)):
            found = pattern.finditer(token.html, begin, stop)
            kinds[max(kind, 3 * ("a" in around))] += (token.start + one.end() for one in found)
        has_content |= not token.html[begin:stop].isspace()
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
