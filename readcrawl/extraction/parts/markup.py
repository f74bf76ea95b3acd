"""Sanitized content, of which any stretch can be written as Markdown on its own.

The HTML is cut and not the Markdown, so that every stretch is escaped anew. Half of a code span
would otherwise be read as live markup.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape

from readcrawl.extraction.output.markdown import to_markdown

# A formula or a player is one token, since half of it means nothing.
_TOKEN = re.compile(
    r"""<(math|video|audio)\b.*?</\1>|<(/?)([a-z0-9]+)(?:[^>"]++|"[^"]*+")*+>|[^<]++""", re.S
)
_EMPTY_TAGS = ("br", "hr", "img", "source", "math", "video", "audio")
_LISTS = ("ul", "ol", "dl")
_ITEMS = ("li", "dt", "dd")
# The rest of one of these stands on its own, without a new bullet or indent.
_NOT_REOPENED = (*_ITEMS, "figure", "details")


@dataclass(slots=True, eq=False)
class Open:
    """An element, for the tokens inside it."""

    tag: str
    start_tag: str
    parent: "Open | None"
    # How many elements of its own kind come before it in its parent.
    number: int
    start: int
    end: int = 0
    children: int = 0
    # A table's row of column names.
    header: "Open | None" = None

    def outwards(self) -> Iterator["Open"]:
        element: Open | None = self
        while element:
            yield element
            element = element.parent


@dataclass(frozen=True, slots=True)
class Token:
    start: int
    html: str
    # Empty for text.
    tag: str
    is_end: bool
    # The innermost element that is open before it, and the one that it opens or closes.
    within: Open | None
    element: Open | None

    @property
    def text(self) -> str:
        """What a reader gets of it without any markup."""
        if not self.tag:
            return unescape(self.html)
        if self.tag in _EMPTY_TAGS:
            words = attribute(self.html, "alt") or unescape(re.sub("<[^>]*>", "", self.html))
            return f" {words} "
        return ""


def attribute(start_tag: str, name: str) -> str | None:
    found = f' {name}="' in start_tag and re.match(
        rf'<\w+(?: [\w-]+="[^"]*")*? {name}="([^"]*)"', start_tag
    )
    return unescape(found[1]) if found else None


class Markup:
    def __init__(self, content: str, *, links: bool = True, images: bool = True) -> None:
        self.content, self._lean = content, {"links": links, "images": images}
        self.tokens = list(_tokens(content))
        self._starts = [token.start for token in self.tokens]

    def index_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def between(self, start: int, end: int) -> Iterator[Token]:
        """The tokens that a stretch touches."""
        for index in range(self.index_at(start), len(self.tokens)):
            if self.tokens[index].start >= end:
                return
            yield self.tokens[index]

    def text(self, start: int, end: int) -> str:
        return "".join(
            token.text or " " * (token.tag in ("p", "td", "th", "pre", *_ITEMS))
            if token.tag
            else unescape(token.html[max(start - token.start, 0) : end - token.start])
            for token in self.between(start, end)
        )

    def markdown(self, start: int, end: int, *, with_header: bool = True) -> str:
        """The parser closes what is still open at the end."""
        if start >= end:
            return ""
        html = self._reopened(start, with_header) + self.content[start:end]
        return to_markdown(html, **self._lean)

    def _reopened(self, start: int, with_header: bool) -> str:
        token, tags = self.tokens[self.index_at(start)], []
        opening = token.element if token.start == start and not token.is_end else None
        for element in token.within.outwards() if token.within else ():
            tag = element.start_tag
            if element.tag in _NOT_REOPENED or (element.tag in _LISTS and not opening):
                tag = ""
            elif element.tag == "ol" and opening:
                tag = _counted_on(tag, opening.number)
            elif element.tag in ("td", "th"):
                # Empty cells keep the rest of a row under its columns' names.
                tag = "<td></td>" * element.number + tag
            elif element.tag == "tr" and opening:
                tag += "<td></td>" * opening.number
            elif (header := element.header) and with_header and header.end <= start:
                tag += f"<thead>{self.content[header.start : header.end]}</thead>"
            tags.append(tag)
            opening = None
        return "".join(reversed(tags))


def _counted_on(start_tag: str, before: int) -> str:
    first = attribute(start_tag, "start") or ""
    return f'<ol start="{(int(first) if first.isdecimal() and len(first) < 9 else 1) + before}">'


def _tokens(content: str) -> Iterator[Token]:
    within: Open | None = None
    for found in _TOKEN.finditer(content):
        tag, element = found[1] or found[3] or "", None
        if found[2] and within:
            within.end, element = found.end(), within
        elif tag and tag not in _EMPTY_TAGS:
            element = Open(tag, found[0], within, within.children if within else 0, found.start())
            if within:
                within.children += 1
            _note_header(element)
        yield Token(found.start(), found[0], tag, bool(found[2]), within, element)
        if element:
            within = element.parent if found[2] else element


def _note_header(element: Open) -> None:
    """Markdown makes a table's first row its header, whatever its cells are."""
    if element.tag == "tr":
        table = next((one for one in element.outwards() if one.tag == "table"), None)
        if table and not table.header:
            table.header = element
