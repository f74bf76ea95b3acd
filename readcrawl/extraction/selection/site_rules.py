"""The operator's selectors for what to keep and drop on a site's pages.

They are matched on the page as it was served, and applied to its blocks. So they uncover no hidden
text, and a pager or a paywall notice that is dropped still tells that the text is incomplete.
"""

from collections.abc import Iterable
from functools import cached_property

from turbohtml import Document, Element

from readcrawl.extraction.blocks.outline import Block, Kind, Outline, Piece
from readcrawl.extraction.blocks.walk import ATOMIC_TAGS
from readcrawl.extraction.elements.code import listing_text
from readcrawl.model import Selectors


class Matches:
    def __init__(self, document: Document, selectors: Selectors) -> None:
        self.keep = {one: document.select(one) for one in selectors.keep}
        self.drop = {one: document.select(one) for one in selectors.drop}
        # The blocks that `keep` chose. None leaves the choice to the model.
        self.kept: list[bool] | None = None

    @property
    def has_missed(self) -> bool:
        return bool(self.keep) and self.kept is None

    def choose(self, outline: Outline) -> bool:
        """Sets `kept` if `keep` finds any text among these blocks, and returns whether it did."""
        found = blocks_touching(outline, _all_of(self.keep))
        if any(outline.blocks[index].text for index in found):
            self.kept = [index in found for index in range(len(outline.blocks))]
        return self.kept is not None

    def dropped_blocks(self, outline: Outline) -> set[int]:
        return _in_boxes(outline, self._dropped)

    def drop_inside(self, blocks: Iterable[Block]) -> None:
        """Takes what is dropped out of the sentences, tables and listings that stay."""
        for block in blocks if self.drop else ():
            if block.kind not in (Kind.TABLE, Kind.CODE, Kind.MENU):
                block.pieces = _without(block.pieces, self._dropped)
                continue
            for element in self._dropped.intersection(block.box.element.select("*")):
                # A cell is only emptied, so that the cells after it stay in their columns.
                element.clear() if element.tag in ("td", "th") else element.extract()
            if block.kind is Kind.CODE:
                block.text = listing_text(block.box.element)

    @cached_property
    def _dropped(self) -> set[Element]:
        return _with_descendants(_all_of(self.drop))


def blocks_touching(outline: Outline, elements: Iterable[Element]) -> set[int]:
    """The indexes of the blocks that lie in one of the elements, or hold one."""
    inside = _with_descendants(elements)
    return _in_boxes(outline, inside) | {
        index
        for index, block in enumerate(outline.blocks)
        if inside and not inside.isdisjoint(block.pieces or block.box.element.select("*"))
    }


def _in_boxes(outline: Outline, elements: set[Element]) -> set[int]:
    """Goes by the page's own boxes, since a caption's block may have been given another box."""
    found: set[int] = set()
    for box in outline.boxes:
        if box.element in elements and not (box.parent and box.parent.element in elements):
            found.update(range(box.start, box.end))
    return found


def _all_of(matches: dict[str, list[Element]]) -> Iterable[Element]:
    return (element for found in matches.values() for element in found)


def _with_descendants(elements: Iterable[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        if element not in found:
            found.update((element, *element.select("*")))
    return found


def _without(pieces: list[Piece], dropped: set[Element]) -> list[Piece]:
    left: list[Piece] = []
    depth = 0
    for piece in pieces:
        if not depth and piece not in dropped:
            left.append(piece)
        elif piece is None:
            depth -= 1
        elif isinstance(piece, Element) and piece.tag not in ATOMIC_TAGS:
            depth += 1
    return left
