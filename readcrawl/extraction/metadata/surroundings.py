"""The part of a page around its headline, where people look for a byline and a date."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, takewhile, tee

from turbohtml import Document, Element, Node

from readcrawl.extraction.metadata.lines import Line, read_lines
from readcrawl.extraction.metadata.text import class_and_id, short_text

_MAX_NODES_AFTER, _MAX_LINES_AFTER = 250, 12
_MAX_NODES_BEFORE, _MAX_LINES_BEFORE = 40, 4
_PROSE_LENGTH = 160
_MAX_PROSE_LINES = 2
_MAX_MARKED = 20
_MAX_DEPTH = 30
_TEASER_DEPTH = 4
# What stands in code is an example, and never the page's own date or author.
_ASIDE_TAGS = {*"nav figcaption blockquote dialog template noscript code kbd samp tt var".split()}
_ASIDE_NAME = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|teaser|testimonial|review(?:s?\b|er)|caption|recent"
    r"|popular|trending|latest|(?:next|prev|previous|more|similar|other)[-_]?(?:post|article|stor)"
    r"|last-?post|cookie|ticker"
)
_FOOTER_NAME = re.compile(r"(?:site-?|^| )footer(?: |$)")
# Blog engines list a post's tags and categories among its classes.
_TOPIC_CLASS = re.compile(r"\b(?:tag|category|has|with|no)-\S+")


class Surroundings:
    def __init__(self, document: Document, headline: Element | None) -> None:
        self._document, self._headline = document, headline
        ancestors = headline.ancestors if headline else ()
        self._distances: dict[Node, int] = {node: i for i, node in enumerate(ancestors)}
        self._is_boilerplate = cache(_is_boilerplate)
        self._lines = _lines_around(document, headline)

    def lines(self) -> Iterator[Line]:
        """The short lines, likeliest first. Each is read once, and only if somebody asks for it."""
        self._lines, lines = tee(self._lines)
        return lines

    def select(self, *selectors: str) -> Iterator[Element]:
        """The matches that belong to the article, those nearest the headline first."""
        # One query for each selector is faster than a list, as only then are tag names indexed.
        # A selector without a tag name reads every element, so it is kept to <main>.
        main = (self._headline and self._headline.closest("main")) or self._document
        found = ((main if it[0] == "[" else self._document).select(it) for it in selectors)
        elements = dict.fromkeys(one for matches in found for one in matches[:_MAX_MARKED])
        for element in sorted(elements, key=self._distance):
            if self._is_apart(element) and not self.is_aside(element):
                yield element

    def is_aside(self, element: Element) -> bool:
        """Whether the element is in a comment, a teaser for another page or other boilerplate."""
        around = takewhile(self._is_apart, islice(chain([element], element.ancestors), _MAX_DEPTH))
        boxes = [box for box in around if isinstance(box, Element)]
        return any(map(self._is_boilerplate, boxes)) or _is_teaser(boxes[1 : 1 + _TEASER_DEPTH])

    def _is_apart(self, node: Node) -> bool:
        """A wrapper called "sidebar-layout" or "comments-open" holds the article too."""
        is_page = isinstance(node, Element) and node.tag in ("html", "body", "main")
        return not is_page and node not in self._distances

    def _distance(self, element: Element) -> int:
        distances = self._distances
        return next((distances[node] for node in element.ancestors if node in distances), 0)


def _lines_around(document: Document, headline: Element | None) -> Iterator[Line]:
    """The lines from the headline to the start of the text, then the lines above it."""
    article = None if headline else document.select_one("article, main")
    after = headline.following if headline else article.descendants if article else ()
    prose = 0
    for line in islice(read_lines(after, _MAX_NODES_AFTER), _MAX_LINES_AFTER):
        if len(line.text) <= _PROSE_LENGTH:
            yield line
        elif (prose := prose + 1) == _MAX_PROSE_LINES:
            break
    before = list(islice(headline.preceding, _MAX_NODES_BEFORE)) if headline else []
    above = list(read_lines(reversed(before), _MAX_NODES_BEFORE))[-_MAX_LINES_BEFORE:]
    yield from (line for line in above if len(line.text) <= _PROSE_LENGTH)


def _is_boilerplate(box: Element) -> bool:
    names = _TOPIC_CLASS.sub("", class_and_id(box))
    if box.tag in _ASIDE_TAGS or _ASIDE_NAME.search(names):
        return True
    is_footer = _FOOTER_NAME.search(names) or (box.tag == "footer" and not box.closest("article"))
    # A footer that declares a date of publication is the story's, and not the site's.
    return bool(is_footer) and not box.select_one("[itemprop~=datePublished]")


def _is_teaser(boxes: list[Element]) -> bool:
    """Whether the nearest heading in these boxes is a title that links elsewhere."""
    for box in boxes:
        if heading := box.select_one("h1, h2, h3, h4, h5"):
            link = heading.select_one("a[href]") or heading.closest("a[href]")
            leads_away = link is not None and "#" not in (link.attr("href") or "")
            return leads_away and len(short_text(heading, 300).split()) > 3
    return False
