"""Sanitized content, of which any stretch can be written as Markdown on its own.

The HTML is cut and not the Markdown, so that every stretch is escaped anew. Half of a code span
would otherwise be read as live markup.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from html import unescape

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.parts.spans import carried
from readcrawl.extraction.parts.tokens import Open, Token, attribute, tokens_of

_LISTS = ("ul", "ol", "dl")
_ITEMS = ("li", "dt", "dd")
# After a cut, the rest of these elements stands on its own, without a new bullet or indent.
_NOT_REOPENED = (*_ITEMS, "figure", "details")


class Markup:
    def __init__(self, content: str, *, links: bool = True, images: bool = True) -> None:
        self.content, self._lean = content, {"links": links, "images": images}
        self._always_written = ("tr", "math", *["img"] * images)
        self.tokens = list(tokens_of(content))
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

    def least_for(self, token: Token) -> int:
        """The fewest characters of Markdown that a tag gives."""
        return 3 if token.tag in self._always_written and not token.is_end else 0

    def has_more_letters(self, start: int, end: int, count: int) -> bool:
        """Stops reading early, and so may miss letters that follow much white space."""
        for token in self.between(start, end):
            if (count := count - self.least_for(token)) < 0:
                return True
            if not token.tag:
                begin = max(start - token.start, 0)
                html = token.html[begin : min(begin + 8 * count + 8, end - token.start)]
                if (count := count - len("".join(unescape(html).split()))) < 0:
                    return True
        return False

    def markdown(self, start: int, end: int, *, with_header: bool = True) -> str:
        """The parser closes what is still open at the end."""
        if start >= end:
            return ""
        html = self._reopened(start, with_header) + self._stretch(start, end, with_header)
        return to_markdown(html, is_whole=end - start == len(self.content), **self._lean)

    def _stretch(self, start: int, end: int, with_text: bool) -> str:
        """A first row gets the cells that span into it, or its own would change their columns."""
        parts: list[str] = []
        for offset, tag, cell in self._carried.get(start, ()):
            if offset < end:
                inner = self.content[cell.start + len(cell.start_tag) : cell.end - len("</td>")]
                parts += self.content[start:offset], tag, inner * with_text, f"</{cell.tag}>"
                start = offset
        return "".join(parts) + self.content[start:end]

    @cached_property
    def _carried(self) -> dict[int, list[tuple[int, str, Open]]]:
        tables: dict[Open | None, dict[Open, list[Open]]] = {}
        for token in self.tokens if " rowspan=" in self.content else ():
            if token.tag in ("td", "th") and not token.is_end and token.element and token.within:
                row = token.within
                tables.setdefault(row.parent, {}).setdefault(row, []).append(token.element)
        return {at: one for rows in tables.values() for at, one in carried(rows.items()).items()}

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
