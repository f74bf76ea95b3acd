"""The part of a page around its headline, where people look for a byline and a date."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element, Node, Text

from readcrawl.extraction.metadata.lines import Line, read_lines
from readcrawl.extraction.metadata.text import class_and_id, short_text

_MAX_NODES_AFTER = 700
_MAX_LINES_AFTER = 40
_MAX_PROSE_LINES = 3
_CLOSE_LINES = 8
_MAX_NODES_BEFORE = 60
_MAX_LINES_BEFORE = 4
_MAX_MARKED = 20
_MAX_NODES_SEARCHED = 4000
_TEASER_DEPTH = 4
_TEASER_ELEMENTS = 50
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")
_ASIDE_TAGS = frozenset(("nav", "figcaption", "blockquote", "dialog", "template", "noscript"))
_ASIDE_NAME = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|teaser|testimonial|review(?:s?\b|er)|caption|recent"
    r"|popular|trending|latest|(?:next|prev|previous|more|similar|other)[-_]?(?:post|article|stor)"
    r"|last-?post|cookie|ticker|site-?footer"
)
# Blog engines list a post's tags and categories among its classes.
_TOPIC_CLASS = re.compile(r"\b(?:tag|category|has|with|no)-\S+")


class Surroundings:
    def __init__(self, document: Document, headline: Element | None) -> None:
        self.document = document
        self.headline = headline
        ancestors = list(headline.ancestors) if headline else []
        self._distances: dict[Node, int] = {node: i for i, node in enumerate(ancestors)}
        # A wrapper called "sidebar-layout" or "comments-open" holds the article too.
        self._aside: dict[Node, bool] = dict.fromkeys(ancestors, False)
        self._remaining = _lines_after(document, headline)

    @cached_property
    def below(self) -> list[Line]:
        """The lines just under the headline."""
        return list(islice(self._remaining, _CLOSE_LINES))

    @cached_property
    def further(self) -> list[Line]:
        """The lines of `below` and those after them, a little way into the text."""
        return self.below + list(self._remaining)

    @cached_property
    def above(self) -> list[Line]:
        if self.headline is None:
            return []
        nodes = list(islice(self.headline.preceding, _MAX_NODES_BEFORE))
        return list(read_lines(reversed(nodes)))[-_MAX_LINES_BEFORE:]

    def lines(self, *, close_only: bool = False) -> Iterator[tuple[list[Line], int]]:
        """Each short line, as a list of lines and its index in it. The likeliest come first."""
        yield from _short_lines(self.below, 0)
        yield from _short_lines(self.above, 0)
        if not close_only:
            yield from _short_lines(self.further, _CLOSE_LINES)

    def select(self, *selectors: str) -> Iterator[Element]:
        """The matches that belong to the article, those nearest the headline first."""
        # One query for each selector is faster than a list, as only then are tag names indexed.
        matches = (self.document.select(selector)[:_MAX_MARKED] for selector in selectors)
        found = dict.fromkeys(element for elements in matches for element in elements)
        for element in sorted(found, key=self._distance):
            wraps_article = element in self._distances or element.tag in ("html", "body")
            if not wraps_article and not self.is_aside(element):
                yield element

    def opening_with(self, words: str) -> Iterator[Element]:
        """The article's elements that have a text node that starts with `words`."""
        root = self.headline and self.headline.closest("main, body")
        if root is None or words not in root.text:
            return
        for node in islice(root.descendants, _MAX_NODES_SEARCHED):
            opens = type(node) is Text and node.data.lstrip().startswith(words)
            if opens and isinstance(holder := node.parent, Element) and not self.is_aside(holder):
                yield holder

    def is_aside(self, element: Element) -> bool:
        """Whether the element is in a comment, a teaser for another page or other boilerplate."""
        return self._in_boilerplate(element) or self._in_teaser(element)

    def _distance(self, element: Element) -> int:
        distances = self._distances
        return next((distances[node] for node in element.ancestors if node in distances), 0)

    def _in_boilerplate(self, element: Element) -> bool:
        path: list[Node] = []
        node: Node | None = element
        verdict = False
        while isinstance(node, Element) and node.tag not in ("body", "main"):
            if node in self._aside:
                verdict = self._aside[node]
                break
            path.append(node)
            if verdict := _is_boilerplate(node):
                break
            node = node.parent
        self._aside.update(dict.fromkeys(path, verdict))
        return verdict

    def _in_teaser(self, element: Element) -> bool:
        """A teaser is a small box, away from the headline, whose own heading links elsewhere."""
        for box in islice(element.ancestors, _TEASER_DEPTH):
            if box in self._distances or not isinstance(box, Element) or box.tag == "body":
                break
            inside = list(islice(box.iter_elements(), _TEASER_ELEMENTS))
            if len(inside) == _TEASER_ELEMENTS:
                break
            if heading := next((it for it in inside if it.tag in _HEADINGS), None):
                link = heading.select_one("a[href]") or heading.closest("a[href]")
                leads_away = link is not None and "#" not in (link.attr("href") or "")
                return leads_away and len(short_text(heading, 300).split()) > 3
        return False


def _lines_after(document: Document, headline: Element | None) -> Iterator[Line]:
    """Not a method: a suspended generator with `self` would keep the page in a reference cycle."""
    if headline:
        nodes = headline.following
    elif start := document.select_one("article, main") or document.select_one("body"):
        nodes = start.descendants
    else:
        return
    prose = 0
    for line in islice(read_lines(islice(nodes, _MAX_NODES_AFTER)), _MAX_LINES_AFTER):
        yield line
        prose += line.is_prose
        if prose == _MAX_PROSE_LINES:
            return


def _is_boilerplate(element: Element) -> bool:
    if element.tag in _ASIDE_TAGS:
        return True
    names = class_and_id(element)
    return bool(_ASIDE_NAME.search(names) and _ASIDE_NAME.search(_TOPIC_CLASS.sub("", names)))


def _short_lines(run: list[Line], start: int) -> Iterator[tuple[list[Line], int]]:
    return ((run, index) for index in range(start, len(run)) if not run[index].is_prose)
