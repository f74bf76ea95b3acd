"""The numbers that describe each row and each group: lengths, links, letters and places."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from readcrawl.extraction.blocks.outline import Block, Kind
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection import tokens

Indexes = NDArray[np.int64]
# From a token to its number, or to the given default where the model does not know it.
Lookup = Callable[[str, int], int]

_CLASSES = (
    "0123456789",
    " \n",
    ",，、،;",
    ".。।",
    "?!？！؟",
    ":：",
    "\"“”„«»'’「」",
    "|•·/›>–—…",
    "$€£¥%",
    "(){}[]=_<",
)
_LOWER, _UPPER, _OTHER_SCRIPT, _DENSE = range(len(_CLASSES), len(_CLASSES) + 4)
_CLASS_COUNT = _DENSE + 1
_STOP = 3
_LAST_CLASSES = np.array([0, _STOP, 4, 5, 6, 7, _LOWER])[:, None]
_FIRST_CLASSES = np.array([0, _LOWER, _UPPER])[:, None]
_KINDS = np.array([Kind.CODE, Kind.TABLE, Kind.MENU])[:, None]
_RANKS = {f"h{rank}": 7 - rank for rank in range(1, 7)}
_PROSE_LENGTH = 80
# The characters of a longer text are counted in this much of it.
_SAMPLE = 400


class Measures:
    def __init__(self, blocks: list[Block], metadata: Metadata, lookup: Lookup) -> None:
        self.texts = texts = [block.text[:_SAMPLE] for block in blocks]
        self.row = np.arange(len(blocks))
        characters = numbers([len(block.text) for block in blocks])
        link_length = numbers([block.link_length for block in blocks])
        self.links = numbers([block.links for block in blocks])
        self.kind = numbers([block.kind for block in blocks])
        self.rank = numbers([_RANKS.get(block.box.tag, 0) for block in blocks])
        # A summary or a pull quote opens like the paragraph that it is cut from.
        openings: dict[str, int] = {}
        self.first_seen = numbers(
            [openings.setdefault(text[:50], row) for row, text in enumerate(texts)]
        )
        self.shares, self.first = _character_shares(texts)
        self.last = _classes_of("".join([block.text[-1] for block in blocks]))
        self.length = characters * (1 + 2 * self.shares[_DENSE])
        self.link_share = np.minimum(link_length / characters, 1)
        self.plain = self.length * (1 - self.link_share)
        self.prose = self.plain * np.minimum(np.maximum(self.plain / _PROSE_LENGTH - 0.5, 0), 1)
        self._read_words(metadata, lookup)
        is_h1 = self.rank == _RANKS["h1"]
        self.headline = int((self.title_match + 0.5 * is_h1 - 0.3 * self.link_share).argmax())
        # A heading as high as the headline, further down, may open another story.
        self.is_rival = (self.rank >= (self.rank[self.headline] or 6)) & (self.row > self.headline)

    def _read_words(self, metadata: Metadata, lookup: Lookup) -> None:
        words = tokens.opening_words(self.texts)
        title = tokens.words(metadata.title)
        sources = dict.fromkeys(tokens.words(metadata.description), 1)
        sources |= {word: 2 + sources.get(word, 0) for word in title} | {tokens.BREAK: 4}
        source = numbers(map(sources.get, words, repeat(0)))
        ids = numbers(map(lookup, words, repeat(0)))
        owners, count = (source == 4).cumsum(), len(self.row)
        neither, described, titled, both, _ = (
            np.bincount(owners * 5 + source, minlength=count * 5).reshape(count, 5).T
        )
        in_title, total = np.minimum(titled + both, len(title)), neither + described + titled + both
        self.title_match = 2 * in_title / (total + len(title) + 0.5)
        self.in_title = in_title / (total + 1)
        self.in_description = (described + both) / (total + 2)
        is_known = (ids > 0) & (source < 4)
        self.word_ids = ids[is_known]
        self.word_sizes = np.bincount(owners[is_known], minlength=count)

    def row_columns(self) -> list[NDArray[Any]]:
        prose_before, all_prose = self.prose.cumsum() - self.prose, self.prose.sum() + 1
        from_headline = self.row - self.headline
        first_seen, script = self.first_seen, self.shares[_OTHER_SCRIPT] + self.shares[_DENSE]
        return [
            # A notice from the site may be in another script than the story.
            np.abs(script - script[self.headline]),
            np.log(self.length),
            np.log1p(self.plain),
            np.minimum(self.length, 300),
            self.link_share,
            self.link_share > 0.95,
            np.log1p(self.links),
            *np.sqrt(self.shares),
            np.log1p(self.shares[_STOP] * self.length),
            *(self.last == _LAST_CLASSES),
            *(self.first == _FIRST_CLASSES),
            *(self.kind == _KINDS),
            np.log(np.bincount(first_seen)[first_seen]),
            first_seen < self.row,
            self.length * np.bincount(first_seen)[first_seen]
            < np.bincount(first_seen, self.length)[first_seen] - 1,
            self.title_match,
            self.in_title,
            self.in_description,
            np.sign(from_headline),
            np.log1p(np.abs(from_headline)),
            np.minimum(self.is_rival.cumsum(), 2),
            np.log1p(np.abs(prose_before - prose_before[self.headline])),
            prose_before / all_prose,
            np.sqrt(self.prose / all_prose),
            (self.row + 0.5) / len(self.row),
        ]

    def look_columns(self, look: Indexes) -> list[NDArray[Any]]:
        count, prose = np.bincount(look), np.bincount(look, self.prose)
        return [np.log(count)[look], (prose / (prose.max() + 1))[look]]

    def headline_columns(self, shape: Indexes, names: list[tuple[str, ...]]) -> list[NDArray[Any]]:
        """A row may lie beyond a box that already holds the headline and a story."""
        _, starts, ends, _ = shape
        around = ((starts <= self.headline) & (self.headline < ends)).nonzero()[0][::-1]
        prose = np.append(self.prose.cumsum() - self.prose[: self.headline].sum(), 0)
        # For each row: the outermost box around the headline that ends before it, or else -1.
        passed = ends[around].searchsorted(self.row, "right") - 1
        closer = prose[np.append(ends[around], 0)[passed] - 1]
        # A second story stands in a box like the first's, under a heading of its own.
        own = {names[group] for group in around.tolist() if names[group] != ("<div",)}
        in_twin = np.zeros(len(self.row))
        is_headed = (self.rank[starts] > 0) | (self.rank[np.minimum(starts + 1, ends - 1)] > 0)
        for group in ((starts > self.headline) & is_headed).nonzero()[0].tolist():
            if names[group] in own:
                in_twin[starts[group] : ends[group]] = 1
        return [np.log1p(closer / 100), closer / (self.prose.sum() + 1), in_twin]

    def group_columns(self, shape: Indexes, group_of_row: Indexes) -> list[NDArray[Any]]:
        parents, starts, ends, depth = shape
        sums = np.zeros((5, len(self.row) + 1))
        is_teaser = (self.rank > 0) * self.link_share
        sums[:, 1:] = self.length, self.plain, self.prose, self.is_rival, is_teaser
        sums = sums.cumsum(1)
        length, plain, prose, rivals, teasers = sums[:, ends] - sums[:, starts]
        direct = np.bincount(group_of_row, self.prose, len(starts))
        return [
            np.log(ends - starts),
            np.log(length),
            np.log(length / (ends - starts)),
            plain / length,
            prose / length,
            length / length[0],
            prose / (prose[0] + 1),
            prose / (prose[parents] + 1),
            direct / (direct.max() + 1),
            direct / (prose + 1),
            np.minimum(rivals, 2),
            np.log1p(teasers),
            self.rank[starts] > 0,
            self.link_share[starts],
            (starts <= self.headline) & (self.headline < ends),
            starts > self.headline,
            np.log1p(np.abs(starts - self.headline)),
            sums[2, starts] / (prose[0] + 1),
            np.log1p(depth),
            np.log1p(np.bincount(parents, minlength=len(starts)))[parents],
            starts == starts[parents],
            ends == ends[parents],
        ]


@cache
def _class_table() -> NDArray[np.uint8]:
    table = np.full(0x10000, _LOWER, dtype=np.uint8)
    table[0x370:0x1E00] = _OTHER_SCRIPT
    table[[code for code in range(0x530) if chr(code).isupper()]] = _UPPER
    table[0x3040:0xD7B0] = _DENSE
    for number, characters in enumerate(_CLASSES):
        table[list(map(ord, characters))] = number
    return table


def _classes_of(text: str) -> NDArray[np.uint8]:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), dtype=np.uint32)
    return _class_table().take(codes, mode="clip")


def _character_shares(texts: list[str]) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """For each class, its share of each text. And the class of each text's first character."""
    sizes, classes = numbers(map(len, texts)), _classes_of("".join(texts))
    cells = np.arange(0, len(texts) * _CLASS_COUNT, _CLASS_COUNT).repeat(sizes)
    cells += classes
    counts = np.bincount(cells, minlength=len(texts) * _CLASS_COUNT).reshape(len(texts), -1)
    return counts.T / sizes, classes[sizes.cumsum() - sizes]


def numbers(values: Iterable[object]) -> Indexes:
    return np.fromiter(values, dtype=np.int64)
