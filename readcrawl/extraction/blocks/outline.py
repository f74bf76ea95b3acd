"""A page as blocks of text inside nested boxes: what selection chooses from."""

from dataclasses import dataclass, field
from enum import IntEnum

from turbohtml import Element, Text

from readcrawl.extraction.blocks.withholding import Withholding

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Class and id strings become keys of caches that outlive the page, so they are cut to this.
LONGEST_NAMES = 1000


class Kind(IntEnum):
    TEXT = 0
    CODE = 1
    TABLE = 2
    # Images and players with no text beside them.
    MEDIA = 3
    # A list or bar of nothing but links. Most of a page's elements are in these, and few are kept.
    MENU = 4


# Inline content as a flat list: text, an element (a start tag, or all of an <img> or the like),
# or None for the end tag of the element that was opened last.
Piece = str | Element | None


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds the blocks from `start` up to `end`."""

    element: Element
    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    # Its class, role and itemprop, and its id unless that is made from its text.
    names: str = ""
    # Its data-testid or data-component.
    label: str = ""


@dataclass(slots=True, eq=False)
class Block:
    """A run of inline content, a listing, a data table or a menu: kept or dropped as a whole."""

    box: Box
    kind: Kind
    text: str
    # An element stands for all its content, which is listed on demand as few blocks are kept.
    _pieces: list[Piece] | Element
    link_length: int = 0
    links: int = 0
    # The tags and classes of its inline elements.
    names: str = ""

    @property
    def whole(self) -> Element | None:
        """The element that makes up the whole block, unless its pieces have been listed."""
        return None if isinstance(self._pieces, list) else self._pieces

    @property
    def pieces(self) -> list[Piece]:
        if not isinstance(self._pieces, list):
            self._pieces = _flattened(self._pieces, [])
        return self._pieces

    @pieces.setter
    def pieces(self, pieces: list[Piece]) -> None:
        self._pieces = pieces


def _flattened(parent: Element, pieces: list[Piece]) -> list[Piece]:
    for node in parent:
        if type(node) is Text:
            pieces.append(node.data)
        elif type(node) is Element:
            pieces.append(node)
            _flattened(node, pieces).append(None)
    return pieces


@dataclass(slots=True)
class Outline:
    blocks: list[Block] = field(default_factory=list)
    # Inner boxes come before the boxes around them. Empty ones are left out.
    boxes: list[Box] = field(default_factory=list)
    # For each button and for each form field, the index of the block that follows.
    buttons: list[int] = field(default_factory=list)
    fields: list[int] = field(default_factory=list)
    # Ids of empty elements, by the index of the block that follows.
    anchors: dict[int, list[str]] = field(default_factory=dict)
    # What the page hides behind a paywall.
    withholding: Withholding | None = None
    # On a thread, selection adds who wrote each post, by the index of the post's first block.
    post_authors: dict[int, str] = field(default_factory=dict)
