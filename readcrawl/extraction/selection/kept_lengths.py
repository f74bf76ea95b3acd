"""How many characters of any box are kept, in constant time."""

from itertools import accumulate

from readcrawl.extraction.blocks.outline import Block, Box


class KeptLengths:
    def __init__(self, blocks: list[Block], kept: list[bool]) -> None:
        lengths = [len(block.text) for block in blocks]
        self.first, self.last = kept.index(True), len(kept) - 1 - kept[::-1].index(True)
        self._all = [0, *accumulate(lengths)]
        self._kept = [0, *accumulate(map(int.__mul__, lengths, kept))]

    def total(self, box: Box) -> int:
        return self._all[box.end] - self._all[box.start]

    def kept(self, box: Box) -> int:
        return self._kept[box.end] - self._kept[box.start]

    def nearest_kept(self, box: Box) -> Box:
        """The innermost box from here up that holds kept text."""
        while box.parent and not self.kept(box):
            box = box.parent
        return box
