"""Nodes in document order, grouped into the lines that a reader sees."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from turbohtml import Element, Node, Text

from readcrawl.extraction.metadata.text import INLINE_TAGS, NON_TEXT_TAGS, collapse

# What stands in these is an example, and never the page's own date or author.
CODE = "code, kbd, samp, tt, var"

_PROSE_LENGTH = 160
_MAX_PIECE_LENGTH = 400
_MAX_INLINE_DEPTH = 20
_SKIPPED_TAGS = NON_TEXT_TAGS | {
    "nav",
    "figcaption",
    "blockquote",
    "pre",
    "option",
    "title",
    "text",
}


@dataclass(slots=True)
class Line:
    """`pieces[i]` is the text of one text node, and `holders[i]` is that node's parent."""

    pieces: list[str]
    holders: list[Element]
    text: str

    @property
    def is_prose(self) -> bool:
        return len(self.text) > _PROSE_LENGTH

    def locate(self, offset: int) -> tuple[int, int]:
        """The piece in which an offset into `text` falls, and the offset within that piece."""
        for index, piece in enumerate(self.pieces):
            if offset < len(piece):
                return index, max(offset, 0)
            offset -= len(piece) + 1
        return len(self.pieces) - 1, len(self.pieces[-1])


def read_lines(nodes: Iterable[Node]) -> Iterator[Line]:
    pieces: list[str] = []
    holders: list[Element] = []
    block: Element | None = None
    for node in nodes:
        if type(node) is Text:
            data = node.data
            if data.isspace() or not isinstance(holder := node.parent, Element):
                continue
            own_block = _block_of(holder)
            if own_block.tag in _SKIPPED_TAGS:
                continue
            if pieces and own_block != block:
                yield Line(pieces, holders, " ".join(pieces))
                pieces, holders = [], []
            if piece := collapse(data.lstrip()[:_MAX_PIECE_LENGTH]):
                pieces.append(piece)
                holders.append(holder)
                block = own_block
        elif type(node) is Element and node.tag == "br":
            block = None
    if pieces:
        yield Line(pieces, holders, " ".join(pieces))


def _block_of(element: Element) -> Element:
    for _ in range(_MAX_INLINE_DEPTH):
        if element.tag not in INLINE_TAGS or not isinstance(parent := element.parent, Element):
            break
        element = parent
    return element
