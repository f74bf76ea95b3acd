"""Between a highlight's words and wallabag's ranges: XPaths and UTF-16 offsets in served HTML."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, groupby, islice
from typing import Any

import turbohtml
from turbohtml import Element, Text

from readcrawl.extraction.output.markdown.tree import BLOCKS
from readcrawl.library.anchoring import placement
from readcrawl.library.anchoring.placement import Anchor
from readcrawl.library.anchoring.sentences import occurrences, solid

_STEP = re.compile(r"/([a-z0-9]{1,20})(?:\[([0-9]{1,9})\])?")


class ServedText:
    """An app sees the HTML's text, and highlights are made in the stored text.

    The two differ in white space, which no offset here counts, and in how they spell a formula.
    """

    def __init__(self, content: str, stored: str) -> None:
        self._root = turbohtml.parse_fragment(content, positions=False)
        self._nodes = _text_nodes(self._root)
        self._positions = [0, *accumulate(len(node.data) for node in self._nodes)]
        self._served, self._stored = "".join(node.data for node in self._nodes), stored
        self._in_served, self._in_stored = placement.Text(self._served), placement.Text(stored)
        served, spelled, self._is_formula = [], [], []
        for formula, nodes in groupby(self._nodes, _formula_around):
            served.append(solid("".join(node.data for node in nodes)))
            spelled.append(served[-1] if formula is None else solid(formula.attr("alttext") or ""))
            self._is_formula.append(formula is not None)
        self._solid = "".join(served)
        self._served_starts = [0, *accumulate(map(len, served))]
        self._stored_starts = [0, *accumulate(map(len, spelled))]
        self._agrees = "".join(spelled) == solid(stored)

    def shown(self, highlight: Mapping[str, Any]) -> dict[str, Any]:
        """Its quote and its ranges, which are empty unless its very words are here."""
        quote, at = highlight["quote"], highlight["offset"]
        if at is None or highlight["changed"] or not self._agrees:
            return {"quote": quote, "ranges": []}
        first, last = self._moved(at, len(solid(quote)), self._stored_starts, self._served_starts)
        start, end = self._in_served.position(first), self._in_served.position(last) + 1
        if solid(self._served[start:end]) != solid(quote):
            quote = self._served[start:end]
        return {"quote": quote, "ranges": [self._point("start", start) | self._point("end", end)]}

    def holds(self, quote: str, ranges: object) -> bool:
        return self._held_at(solid(quote), ranges) is not None

    def _held_at(self, words: str, ranges: object) -> int | None:
        given = ranges[0] if isinstance(ranges, list) and ranges else None
        at = self._offset(given) if isinstance(given, dict) else None
        return at if at is not None and self._solid.startswith(words, at) else None

    def anchor_for(self, quote: str, ranges: object) -> tuple[Anchor, int | None]:
        """With its offset. A range counts only if it holds the quote: the text may have changed."""
        if (at := self._held_at(words := solid(quote), ranges)) is None:
            found = list(islice(occurrences(self._solid, words), 2))
            at = found[0] if len(found) == 1 else None
        if at is None or not (words and self._agrees):
            return Anchor(quote), None
        first, last = self._moved(at, len(words), self._served_starts, self._stored_starts)
        start, end = self._in_stored.position(first), self._in_stored.position(last) + 1
        return Anchor(self._stored[start:end]), first

    def _moved(self, at: int, length: int, old: list[int], new: list[int]) -> tuple[int, int]:
        """Its first and last characters in the other spelling. A formula is taken whole."""

        def moved(offset: int, is_last: bool) -> int:
            piece = bisect_right(old, offset) - 1
            if self._is_formula[piece]:
                return new[piece + is_last] - is_last
            return new[piece] + offset - old[piece]

        return moved(at, False), moved(at + length - 1, True)

    def _point(self, name: str, position: int) -> dict[str, Any]:
        """An end belongs to the block of the character before it."""
        parent = self._nodes[bisect_right(self._positions, position - (name == "end")) - 1].parent
        assert isinstance(parent, Element)
        block = parent.closest(f"{BLOCKS}, td, th, caption") or self._root
        before = self._served[self._start_of(block) : position]
        return {name: self._path(block), f"{name}Offset": len(_utf16(before)) // 2}

    def _path(self, element: Element) -> str:
        steps = []
        while element != self._root and isinstance(element.parent, Element):
            alike = _children(element.parent, element.tag)
            steps.append(f"/{element.tag}[{alike.index(element) + 1}]")
            element = element.parent
        return "".join(reversed(steps))

    def _offset(self, given: dict[str, Any]) -> int | None:
        element, units = self._root, str(given.get("startOffset"))
        for tag, number in _STEP.findall(str(given.get("start")).lower()):
            if not (found := _children(element, tag)[int(number or 1) - 1 :]):
                return None
            element = found[0]
        if not (re.fullmatch("[0-9]{1,9}", units) and _text_nodes(element)):
            return None
        start = self._start_of(element)
        before = _utf16(self._served[start:])[: 2 * int(units)].decode("utf-16-le", errors="ignore")
        return self._in_served.offset(start + len(before))

    def _start_of(self, element: Element) -> int:
        return self._positions[self._nodes.index(_text_nodes(element)[0])]


def _formula_around(node: Text) -> Element | None:
    return node.parent.closest("math[alttext]") if isinstance(node.parent, Element) else None


def _text_nodes(element: Element) -> list[Text]:
    return [node for node in element.descendants if isinstance(node, Text)]


def _children(parent: Element, tag: str) -> list[Element]:
    return [one for one in parent.children if isinstance(one, Element) and one.tag == tag]


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", errors="replace")
