"""The visible text around the headline, where people look for a byline and a date."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element, Node, Text

from readcrawl.extraction.metadata.plain import INLINE_TAGS, UNREAD_TAGS, collapse

_MAX_NODES_AFTER = 700
_MAX_LINES_AFTER = 40
_MAX_NODES_BEFORE = 80
_MAX_LINES_BEFORE = 4
_PROSE_LENGTH = 160
_MAX_PROSE_LINES = 3
_MAX_LINE_LENGTH = 400
_MAX_DEPTH = 40
_SKIPPED_TAGS = UNREAD_TAGS | {"nav", "figcaption", "blockquote", "pre"}
_ASIDE_TAGS = frozenset(("nav", "figcaption", "blockquote", "dialog", "template", "noscript"))
_ASIDE_NAME = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|teaser|testimonial|reviews?\b|reviewer|caption"
    r"|recent|popular|trending|latest|(next|prev|previous|more|similar|other)[-_]?(post|article|stor)"
    r"|last-?post|cookie|ticker|site-?footer"
)


@dataclass(frozen=True, slots=True)
class Line:
    """A run of text between block boundaries. Each piece comes from one text node."""

    pieces: tuple[str, ...]
    element: Element
    text: str

    @property
    def is_prose(self) -> bool:
        return len(self.text) > _PROSE_LENGTH


class Surroundings:
    def __init__(self, document: Document, headline: Element | None) -> None:
        self.document = document
        self.headline = headline
        # A wrapper called "has-sidebar" or "comments-open" holds the article too.
        self._aside: dict[Node, bool] = dict.fromkeys(headline.ancestors if headline else (), False)

    @cached_property
    def after(self) -> list[Line]:
        """The lines from the headline to a little way into the text."""
        start = self.headline or self.document.select_one("article, main")
        start = start or self.document.select_one("body")
        if start is None:
            return []
        nodes = start.following if self.headline else start.descendants
        lines: list[Line] = []
        prose = 0
        for line in islice(_lines(islice(nodes, _MAX_NODES_AFTER)), _MAX_LINES_AFTER):
            lines.append(line)
            prose += line.is_prose
            if prose == _MAX_PROSE_LINES:
                break
        return lines

    @cached_property
    def before(self) -> list[Line]:
        """The few lines above the headline, nearest first."""
        if self.headline is None:
            return []
        nodes = list(islice(self.headline.preceding, _MAX_NODES_BEFORE))
        return list(_lines(reversed(nodes)))[: -_MAX_LINES_BEFORE - 1 : -1]

    def is_aside(self, element: Element) -> bool:
        """Whether the element is in a comment, a teaser or other furniture."""
        path: list[Node] = []
        node: Node | None = element
        verdict = False
        while isinstance(node, Element) and node.tag not in ("body", "main"):
            if node in self._aside:
                verdict = self._aside[node]
                break
            path.append(node)
            if verdict := _is_furniture(node):
                break
            node = node.parent
        self._aside.update(dict.fromkeys(path, verdict))
        return verdict


def names_of(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"[:300].lower()


def _is_furniture(element: Element) -> bool:
    return element.tag in _ASIDE_TAGS or _ASIDE_NAME.search(names_of(element)) is not None


def _lines(nodes: Iterator[Node]) -> Iterator[Line]:
    pieces: list[str] = []
    first: Element | None = None
    block: Node | None = None
    for node in nodes:
        if isinstance(node, Text):
            parent, data = node.parent, node.data[:_MAX_LINE_LENGTH]
            if data.isspace() or not isinstance(parent, Element):
                continue
            holder = _block_of(parent)
            if holder.tag in _SKIPPED_TAGS:
                continue
            if first and holder != block:
                yield Line(tuple(pieces), first, " ".join(pieces))
                pieces, first = [], None
            if piece := collapse(data):
                pieces.append(piece)
                first, block = first or parent, holder
        elif isinstance(node, Element) and node.tag == "br":
            block = None
    if first:
        yield Line(tuple(pieces), first, " ".join(pieces))


def _block_of(element: Element) -> Element:
    for _ in range(_MAX_DEPTH):
        parent = element.parent
        if element.tag not in INLINE_TAGS or not isinstance(parent, Element):
            break
        element = parent
    return element
