"""Sanitized content, of which any stretch can be written as Markdown on its own.

The HTML is cut and not the Markdown, so that every stretch is escaped anew. Half of a code span
would otherwise be read as live markup.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from html import unescape

import turbohtml

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.markdown.tables import fill_gaps
from readcrawl.extraction.parts.tokens import Token, attribute, tokens_of

_LISTS = ("ul", "ol", "dl")
_ITEMS = ("li", "dt", "dd")
# After a cut, the rest of these elements stands on its own, without a new bullet or indent.
_NOT_REOPENED = (*_ITEMS, "figure", "details")
_LETTERS = re.compile(r"(?:\s*+(?:&#?\w+;|\S)){1,20}|\s+")


class Markup:
    def __init__(self, content: str, *, links: bool = True, images: bool = True) -> None:
        self.content = _with_grids(content) if " rowspan=" in content else content
        self._lean = {"links": links, "images": images}
        self.tokens = list(tokens_of(self.content))
        self._starts = [token.start for token in self.tokens]
        # The Markdown before each of these offsets has at least so many characters.
        self._offsets, self._counts = [0], [0]
        for offset, count in self._letters(("tr", "math", *["img"] * images)):
            self._offsets.append(offset)
            self._counts.append(self._counts[-1] + count)

    def _letters(self, always_written: tuple[str, ...]) -> Iterator[tuple[int, int]]:
        for token in self.tokens:
            if not token.tag:
                for found in _LETTERS.finditer(token.html):
                    yield token.start + found.end(), len("".join(unescape(found[0]).split()))
            elif token.tag in always_written and not token.is_end:
                yield token.start + len(token.html), 3

    def reach(self, start: int, size: int) -> int:
        """A stretch that goes past this offset is surely too long, and need not be written."""
        first = min(bisect_left(self._offsets, start), len(self._offsets) - 1)
        last = bisect_right(self._counts, self._counts[first] + size)
        return self._offsets[last] if last < len(self._offsets) else len(self.content)

    def _index_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def between(self, start: int, end: int) -> Iterator[Token]:
        """The tokens that a stretch touches."""
        for index in range(self._index_at(start), len(self.tokens)):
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
        return to_markdown(html, is_whole=end - start == len(self.content), **self._lean)

    def _reopened(self, start: int, with_header: bool) -> str:
        token, tags = self.tokens[self._index_at(start)], []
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


def _with_grids(content: str) -> str:
    """Fills in the cells that reach down from above, so that a table may be cut at any row."""
    root = turbohtml.parse_fragment(content, positions=False)
    for table in root.select("table:has([rowspan]):not(table *)"):
        fill_gaps(table)
    return root.inner_html


def _counted_on(start_tag: str, before: int) -> str:
    first = attribute(start_tag, "start") or ""
    return f'<ol start="{(int(first) if first.isdecimal() and len(first) < 9 else 1) + before}">'
