"""Nodes in document order, grouped into the lines that a reader sees."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element, Node, Text

from readcrawl.extraction.metadata.text import INLINE_TAGS, NON_TEXT_TAGS, collapse

_MAX_PIECE_LENGTH = 250
_MAX_INLINE_DEPTH = 20
_SKIPPED_TAGS = {*NON_TEXT_TAGS, *"nav figcaption blockquote pre option title text".split()}


@dataclass(slots=True)
class Line:
    """`pieces[i]` is the text of one text node, and `holders[i]` is that node's parent."""

    pieces: list[str]
    holders: list[Element]
    text: str
    # The line before, which may be this one's label.
    before: str

    def locate(self, offset: int) -> tuple[int, int]:
        """The piece in which an offset into `text` falls, and the offset within that piece."""
        index = 0
        while offset > len(self.pieces[index]):
            offset, index = offset - len(self.pieces[index]) - 1, index + 1
        return index, offset


def read_lines(nodes: Iterable[Node], most_nodes: int) -> Iterator[Line]:
    line, block = Line([], [], "", ""), None
    for node in islice(nodes, most_nodes):
        if type(node) is not Text:
            if block and type(node) is Element and node.tag == "br":
                block = None
        elif (data := node.data.lstrip()) and isinstance(holder := node.parent, Element):
            own_block = block_of(holder)
            if own_block.tag in _SKIPPED_TAGS or not (piece := collapse(data[:_MAX_PIECE_LENGTH])):
                continue
            if line.text and own_block != block:
                yield line
                line = Line([], [], "", line.text)
            line.pieces.append(piece)
            line.holders.append(holder)
            line.text, block = f"{line.text} {piece}".lstrip(), own_block
    if line.text:
        yield line


def block_of(element: Element) -> Element:
    for _ in range(_MAX_INLINE_DEPTH):
        if element.tag not in INLINE_TAGS or not isinstance(parent := element.parent, Element):
            break
        element = parent
    return element
