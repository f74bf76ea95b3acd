"""The elements of a large XML file, one at a time."""

from collections.abc import Collection, Iterator
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from readcrawl.model import UsageError

_PIECE_BYTES = 1 << 20
_MOST_DEPTH = 100
# The most elements inside one that is kept whole, such as a row.
_MOST_ELEMENTS = 200_000
# Older versions of expat read an unfinished tag again for every piece.
_LONGEST_TAG_BYTES = 8 << 20


def elements(
    file: IO[bytes], whole: Collection[str], bare: Collection[str] = ()
) -> Iterator[Element]:
    """The `whole` ones with their content, and the `bare` ones without. Names lose their prefix."""
    collector = _Collector(whole, bare)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_entities
    parser.StartElementHandler = collector.start
    parser.EndElementHandler = collector.end
    parser.CharacterDataHandler = collector.text
    while True:
        piece = file.read(_PIECE_BYTES)
        parser.Parse(piece, not piece)
        yield from collector.finished
        collector.finished.clear()
        if not piece:
            return
        if file.tell() - parser.CurrentByteIndex > _LONGEST_TAG_BYTES:
            raise ValueError("a tag is too long")


def _refuse_entities(*_declaration: object) -> None:
    raise ValueError("no workbook has a document type")


class _Collector:
    def __init__(self, whole: Collection[str], bare: Collection[str]) -> None:
        self.finished: list[Element] = []
        self._whole, self._bare = whole, bare
        self._tree: TreeBuilder | None = None
        self._depth = self._tree_depth = self._tree_size = 0

    def start(self, name: str, written: dict[str, str]) -> None:
        self._depth += 1
        self._tree_size += 1
        if self._depth > _MOST_DEPTH:
            raise ValueError("it is nested too deeply")
        tag = name.rpartition(":")[2]
        attributes = {key.rpartition(":")[2]: value for key, value in written.items()}
        if self._tree is None and tag in self._whole:
            self._tree, self._tree_depth, self._tree_size = TreeBuilder(), self._depth, 0
        if self._tree is not None:
            if self._tree_size > _MOST_ELEMENTS:
                raise UsageError("one of its rows is too large")
            self._tree.start(tag, attributes)
        elif tag in self._bare:
            self.finished.append(Element(tag, attributes))

    def end(self, name: str) -> None:
        if self._tree is not None:
            element = self._tree.end(name.rpartition(":")[2])
            if self._depth == self._tree_depth:
                self.finished.append(element)
                self._tree = None
        self._depth -= 1

    def text(self, text: str) -> None:
        if self._tree is not None:
            self._tree.data(text)
