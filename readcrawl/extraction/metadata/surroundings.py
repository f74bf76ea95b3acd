"""The part of a page around its headline, where people look for a byline and a date."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from turbohtml import Document, Element, Node

from readcrawl.extraction.metadata.lines import Line, read_lines
from readcrawl.extraction.metadata.text import class_and_id, short_text

_MAX_NODES_AFTER, _MAX_LINES_AFTER = 250, 12
_MAX_NODES_BEFORE, _MAX_LINES_BEFORE = 40, 4
_MAX_PROSE_LINES = 2
_MAX_MARKED = 20
_TEASER_DEPTH = 4
_ASIDE_TAGS = frozenset(("nav", "figcaption", "blockquote", "dialog", "template", "noscript"))
_ASIDE_NAME = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|teaser|testimonial|review(?:s?\b|er)|caption|recent"
    r"|popular|trending|latest|(?:next|prev|previous|more|similar|other)[-_]?(?:post|article|stor)"
    r"|last-?post|cookie|ticker|(?:site-?|^| )footer(?: |$)"
)
# Blog engines list a post's tags and categories among its classes.
_TOPIC_CLASS = re.compile(r"\b(?:tag|category|has|with|no)-\S+")


class Surroundings:
    def __init__(self, document: Document, headline: Element | None) -> None:
        self._document, self._headline = document, headline
        ancestors = headline.ancestors if headline else ()
        self._distances: dict[Node, int] = {node: i for i, node in enumerate(ancestors)}
        # A wrapper called "sidebar-layout" or "comments-open" holds the article too.
        self._aside: dict[Node, bool] = dict.fromkeys(self._distances, False)

    def lines(self) -> Iterator[tuple[list[Line], int]]:
        """Each short line, as a list of lines and its index in it. The likeliest come first."""
        yield from _short_lines(self._below)
        yield from _short_lines(self._above)

    def select(self, *selectors: str) -> Iterator[Element]:
        """The matches that belong to the article, those nearest the headline first."""
        # One query for each selector is faster than a list, as only then are tag names indexed.
        found = (self._document.select(selector)[:_MAX_MARKED] for selector in selectors)
        for element in sorted(dict.fromkeys(chain.from_iterable(found)), key=self._distance):
            wraps_article = element in self._distances or element.tag in ("html", "body")
            if not wraps_article and not self.is_aside(element):
                yield element

    def is_aside(self, element: Element) -> bool:
        """Whether the element is in a comment, a teaser for another page or other boilerplate."""
        return self._in_boilerplate(element) or self._in_teaser(element)

    @cached_property
    def _below(self) -> list[Line]:
        """The lines from the headline to the start of the text."""
        if self._headline:
            nodes = self._headline.following
        elif article := self._document.select_one("article, main"):
            nodes = article.descendants
        else:
            return []
        lines, prose = [], 0
        for line in islice(read_lines(islice(nodes, _MAX_NODES_AFTER)), _MAX_LINES_AFTER):
            lines.append(line)
            if (prose := prose + line.is_prose) == _MAX_PROSE_LINES:
                break
        return lines

    @cached_property
    def _above(self) -> list[Line]:
        nodes = list(islice(self._headline.preceding, _MAX_NODES_BEFORE)) if self._headline else []
        return list(read_lines(reversed(nodes)))[-_MAX_LINES_BEFORE:]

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
        """A teaser is a box, away from the headline, whose own heading links elsewhere."""
        for box in islice(element.ancestors, _TEASER_DEPTH):
            if box in self._distances or not isinstance(box, Element) or box.tag == "body":
                break
            if heading := box.select_one("h1, h2, h3, h4, h5"):
                link = heading.select_one("a[href]") or heading.closest("a[href]")
                leads_away = link is not None and "#" not in (link.attr("href") or "")
                return leads_away and len(short_text(heading, 300).split()) > 3
        return False


def _is_boilerplate(element: Element) -> bool:
    if element.tag in _ASIDE_TAGS or (element.tag == "footer" and not element.closest("article")):
        return True
    names = class_and_id(element)
    return bool(_ASIDE_NAME.search(names) and _ASIDE_NAME.search(_TOPIC_CLASS.sub("", names)))


def _short_lines(run: list[Line]) -> Iterator[tuple[list[Line], int]]:
    return ((run, index) for index, line in enumerate(run) if not line.is_prose)
