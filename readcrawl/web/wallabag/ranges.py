"""Between a highlight's words and wallabag's ranges: XPaths and UTF-16 offsets in served HTML."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, islice
from typing import Any

import turbohtml
from turbohtml import Element, Text

from readcrawl.extraction.output.markdown.tree import BLOCKS
from readcrawl.library.anchoring.placement import Anchor
from readcrawl.library.anchoring.sentences import SOLID_RUN, occurrences, solid

_STEP = re.compile(r"/([a-z0-9]{1,20})(?:\[([0-9]{1,9})\])?")
_CONTEXT = 48


class ServedText:
    """Offsets here count the text without its white space, as a highlight's do."""

    def __init__(self, content: str) -> None:
        self._root = turbohtml.parse_fragment(content, positions=False)
        self._nodes = _text_nodes(self._root)
        texts = [solid(node.data) for node in self._nodes]
        self._solid, self._starts = "".join(texts), [0, *accumulate(map(len, texts))]

    def ranges_of(self, highlight: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Empty unless its very words are found here, at one place."""
        quote, at = solid(highlight["quote"]), highlight["offset"]
        if at is None or highlight["changed"]:
            return []
        before, after = solid(highlight["prefix"]), solid(highlight["suffix"])
        is_there = at >= len(before) and self._solid.startswith(
            before + quote + after, at - len(before)
        )
        if not is_there and (at := self._sole_place(before, quote, after)) is None:
            return []
        start, start_offset = self._point(at, is_end=False)
        end, end_offset = self._point(at + len(quote) - 1, is_end=True)
        return [{"start": start, "startOffset": start_offset, "end": end, "endOffset": end_offset}]

    def anchor_for(self, quote: str, ranges: object) -> tuple[Anchor, int | None]:
        """With its offset. A range counts only if it holds the quote: the text may have changed."""
        first = ranges[0] if isinstance(ranges, list) and ranges else None
        at, words = self._offset(first) if isinstance(first, dict) else None, solid(quote)
        if at is None or not self._solid.startswith(words, at) or self._only(words) is not None:
            return Anchor(quote), None
        # The stored text spells formulas in its own way, so the offset alone might mislead.
        end = at + len(words)
        before, after = self._solid[max(at - _CONTEXT, 0) : at], self._solid[end : end + _CONTEXT]
        return Anchor(quote, before, after), at

    def _sole_place(self, before: str, quote: str, after: str) -> int | None:
        for left, right in ((before, after), (before, ""), ("", after), ("", "")):
            if (at := self._only(left + quote + right)) is not None:
                return at + len(left)
        return None

    def _only(self, words: str) -> int | None:
        found = list(islice(occurrences(self._solid, words), 2))
        return found[0] if len(found) == 1 else None

    def _point(self, offset: int, *, is_end: bool) -> tuple[str, int]:
        """Just before that character, or just after it."""
        index = bisect_right(self._starts, offset) - 1
        node, left = self._nodes[index], offset - self._starts[index]
        for run in SOLID_RUN.finditer(node.data):
            if left < len(run[0]):
                break
            left -= len(run[0])
        assert isinstance(node.parent, Element)
        block = node.parent.closest(f"{BLOCKS}, td, th, caption") or self._root
        siblings = _text_nodes(block)
        earlier = "".join(one.data for one in siblings[: siblings.index(node)])
        return self._path(block), _units(earlier + node.data[: run.start() + left + is_end])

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
        if not (re.fullmatch("[0-9]{1,9}", units) and (nodes := _text_nodes(element))):
            return None
        text = "".join(node.data for node in nodes).encode("utf-16-le", errors="replace")
        before = text[: 2 * int(units)].decode("utf-16-le", errors="ignore")
        return self._starts[self._nodes.index(nodes[0])] + len(solid(before))


def _text_nodes(element: Element) -> list[Text]:
    return [node for node in element.descendants if isinstance(node, Text)]


def _children(parent: Element, tag: str) -> list[Element]:
    return [one for one in parent.children if isinstance(one, Element) and one.tag == tag]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", errors="replace")) // 2
