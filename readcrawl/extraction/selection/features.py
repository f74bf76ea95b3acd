"""A page as the arrays that the scorer reads. Nothing here looks at scripts or at the host."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection import tokens

# Raise it with any change to what a page's features are, and train the model again.
VERSION = 2

Floats = NDArray[np.float32]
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
    "|•·/›>–—",
    "$€£¥%",
    "(){}[]=_<",
)
_LOWER, _UPPER, _DENSE = len(_CLASSES), len(_CLASSES) + 1, len(_CLASSES) + 2
_CLASS_COUNT = _DENSE + 1
_STOP = 3
_MOST_NAMES = 80
_PROSE_LENGTH = 80
_LONGEST_MENU_ENTRY = 40
# Of a run of menu entries, this many at each end get a row.
_ROWS_AT_AN_END = 2
_PROBE = 30
_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Bags:
    """Some tokens for each row: `sizes` says how many of `ids` belong to each, in order."""

    ids: Indexes
    sizes: Indexes


@dataclass(slots=True)
class Features:
    """Rows are the blocks that have text, less the middle of each long run of short links.

    A group is a box with two or more rows.
    Boxes with the same rows are one group. The class names of a box with one row go to that row.
    Group 0 is the page.
    """

    block_of_row: Indexes
    # The blocks in the middle of those runs.
    skipped: Indexes
    rows: Floats
    row_names: Bags
    row_words: Bags
    lengths: Floats
    group_of_row: Indexes
    # Rows that look alike, by their own names and those of the boxes around them.
    look_of_row: Indexes
    groups: Floats
    group_names: Bags
    parents: Indexes
    starts: Indexes
    ends: Indexes


def features_of(outline: Outline, metadata: Metadata, lookup: Lookup) -> Features | None:
    """None for a page without text."""
    has_text = np.array([block.kind is not Kind.MEDIA for block in outline.blocks], dtype=bool)
    if not has_text.any():
        return None
    skipped = _inside_menus(outline.blocks, np.flatnonzero(has_text))
    is_row = has_text.copy()
    is_row[skipped] = False
    block_of_row = np.flatnonzero(is_row)
    blocks = [outline.blocks[index] for index in block_of_row.tolist()]
    tree = _Tree(outline, [0, *np.cumsum(is_row).tolist()], blocks)
    tree.group_names[0] += tokens.page_tokens(metadata.kind, metadata.canonical_url)
    words = [tokens.opening_words(block.text) for block in blocks]
    measures = _Measures(blocks, words, metadata)
    shape = np.array(tree.shape, dtype=np.int64).T
    group_of_row, look_of_row = np.array(tree.group_of_row), np.array(tree.look_of_row)
    # How many pictures, buttons, fields and skipped links stand in each gap between two rows.
    gaps = [
        np.log1p(np.bincount(np.searchsorted(block_of_row, places), minlength=len(blocks) + 1))
        for places in (np.flatnonzero(~has_text), outline.buttons, outline.fields, skipped)
    ]
    return Features(
        block_of_row=block_of_row,
        skipped=skipped,
        rows=_columns(
            # First, because training hides this one at times: many of its pages have no scripts.
            _in_declared_body(blocks, metadata.body),
            _repeats_description(blocks, metadata.description),
            *measures.row_columns(),
            *measures.look_columns(look_of_row),
            *(side for gap in gaps for side in (gap[:-1], gap[1:])),
            np.log1p(shape[3][group_of_row]),
            shape[1][group_of_row] == np.arange(len(blocks)),
            shape[2][group_of_row] == np.arange(len(blocks)) + 1,
        ),
        row_names=_bags(tree.row_names, lookup),
        row_words=_bags(words, lookup),
        lengths=measures.length.astype(np.float32),
        group_of_row=group_of_row,
        look_of_row=look_of_row,
        groups=_columns(*measures.group_columns(shape, group_of_row)),
        group_names=_bags(tree.group_names, lookup),
        parents=shape[0],
        starts=shape[1],
        ends=shape[2],
    )


def _inside_menus(blocks: list[Block], with_text: Indexes) -> Indexes:
    """Most blocks of a page are such links, and scoring each would take most of the time."""
    is_entry = np.array(
        [
            block.link_length * 1.2 >= len(block.text) <= _LONGEST_MENU_ENTRY
            for block in map(blocks.__getitem__, with_text.tolist())
        ]
    )
    width = 2 * _ROWS_AT_AN_END + 1
    around = np.convolve(is_entry, np.ones(width))[_ROWS_AT_AN_END:-_ROWS_AT_AN_END]
    return with_text[np.flatnonzero(around == width)]


def _in_declared_body(blocks: list[Block], body: str) -> NDArray[Any]:
    """1 for a block that the page's JSON-LD articleBody holds, -1 for one that it lacks."""
    found = np.zeros(len(blocks))
    if letters := _letters(body):
        for row, block in enumerate(blocks):
            if len(block.text) > _PROBE and row < 2000:
                ends = _letters(block.text[:60])[:_PROBE], _letters(block.text[-60:])[-_PROBE:]
                found[row] = (ends[0] in letters) + (ends[1] in letters) - 1
    return found


def _repeats_description(blocks: list[Block], description: str | None) -> NDArray[Any]:
    """A standfirst often does."""
    opening = (description or "")[:_PROBE]
    return np.array([len(opening) == _PROBE and opening in block.text[:120] for block in blocks])


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


class _Tree:
    def __init__(self, outline: Outline, row_at: list[int], blocks: list[Block]) -> None:
        self.row_names: list[tuple[str, ...]] = [
            tokens.inline_tokens(block.names) if block.names else () for block in blocks
        ]
        self.group_names: list[tuple[str, ...]] = [()]
        # For each group: its parent, first row, end row and depth.
        self.shape = [(0, 0, len(blocks), 0)]
        group_of: dict[Box | None, int] = {None: 0}
        own: dict[Box | None, tuple[str, ...]] = {None: ()}
        for box in reversed(outline.boxes):
            start, end = row_at[box.start], row_at[box.end]
            if start == end:
                continue
            names = own[box] = tokens.box_tokens(box.tag, box.names + box.label)
            group = group_of[box.parent]
            _, outer_start, outer_end, depth = self.shape[group]
            if end - start == 1:
                self.row_names[start] = (self.row_names[start] + names)[-_MOST_NAMES:]
            elif start == outer_start and end == outer_end:
                self.group_names[group] = (self.group_names[group] + names)[-_MOST_NAMES:]
            else:
                self.shape.append((group, start, end, depth + 1))
                self.group_names.append(names)
                group = len(self.shape) - 1
            group_of[box] = group
        self.group_of_row = [group_of[block.box] for block in blocks]
        looks: dict[tuple[object, ...], int] = {}
        self.look_of_row = [
            looks.setdefault(
                (own[block.box], own[block.box.parent], self.shape[group][3]), len(looks)
            )
            for block, group in zip(blocks, self.group_of_row, strict=True)
        ]


class _Measures:
    def __init__(self, blocks: list[Block], words: list[list[str]], metadata: Metadata) -> None:
        texts = [block.text for block in blocks]
        title = tokens.words(metadata.title)
        description, author = tokens.words(metadata.description), tokens.words(metadata.byline)
        seen = dict(zip(texts[::-1], range(len(texts))[::-1], strict=True))
        self.first_seen = _numbers(map(seen.get, texts))
        self.repeats = np.bincount(self.first_seen)[self.first_seen]
        self.characters, self.words = _numbers(map(len, texts)), _numbers(map(len, words))
        link_length, self.links, self.kind = (
            _numbers(map(attrgetter(name), blocks)) for name in ("link_length", "links", "kind")
        )
        self.is_h1 = _numbers(block.box.tag == "h1" for block in blocks)
        self.in_title, self.in_description, in_byline = (
            _numbers(map(len, map(known.intersection, words))) if known else 0 * self.words
            for known in (title, description, author)
        )
        self.in_byline = in_byline / (len(author) or 1)
        self.row = np.arange(len(blocks))
        self.counts, self.first, self.last = _character_classes(texts, self.characters)
        self.length = self.characters + 2 * self.counts[:, _DENSE]
        self.link_share = np.minimum(link_length / self.characters, 1)
        self.plain = self.length * (1 - self.link_share)
        self.prose = self.plain * np.clip(self.plain / _PROSE_LENGTH - 0.5, 0, 1)
        self.title_match = 2 * self.in_title / (self.words + len(title) + 0.5)
        self.headline = int(np.argmax(self.title_match + 0.5 * self.is_h1 - 0.3 * self.link_share))

    def row_columns(self) -> list[NDArray[Any]]:
        prose_before = np.cumsum(self.prose) - self.prose
        from_headline = self.row - self.headline
        return [
            np.log(self.length),
            np.log1p(self.plain),
            np.minimum(self.length, 300),
            self.link_share,
            self.link_share > 0.95,
            np.log1p(self.links),
            *np.sqrt(self.counts.T / self.characters),
            np.log1p(self.counts[:, _STOP]),
            *(self.last == kind for kind in (0, _STOP, 4, 5, 6, _LOWER)),
            *(self.first == kind for kind in (0, _LOWER, _UPPER)),
            self.kind == Kind.CODE,
            self.kind == Kind.TABLE,
            np.log(self.repeats),
            self.first_seen < self.row,
            self.title_match,
            self.in_title / (self.words + 1),
            self.in_description / (self.words + 2),
            self.in_byline,
            np.sign(from_headline),
            np.log1p(np.abs(from_headline)),
            np.log1p(np.abs(prose_before - prose_before[self.headline])),
            prose_before / (self.prose.sum() + 1),
            np.sqrt(self.prose / (self.prose.sum() + 1)),
            (self.row + 0.5) / len(self.row),
        ]

    def look_columns(self, look: Indexes) -> list[NDArray[Any]]:
        count, prose = np.bincount(look), np.bincount(look, self.prose)
        return [np.log(count)[look], (prose / (prose.max() + 1))[look]]

    def group_columns(self, shape: Indexes, group_of_row: Indexes) -> list[NDArray[Any]]:
        parents, starts, ends, depth = shape
        sums = np.zeros((len(self.row) + 1, 4))
        np.cumsum(np.stack([self.length, self.plain, self.prose, self.is_h1], 1), 0, out=sums[1:])
        length, plain, prose, h1 = (sums[ends] - sums[starts]).T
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
            np.minimum(h1, 2),
            (starts <= self.headline) & (self.headline < ends),
            starts > self.headline,
            np.log1p(np.abs(starts - self.headline)),
            sums[starts, 2] / (prose[0] + 1),
            np.log1p(depth),
            np.log1p(np.bincount(parents, minlength=len(starts)))[parents],
            starts == starts[parents],
            ends == ends[parents],
        ]


@cache
def _class_table() -> NDArray[np.uint8]:
    table = np.full(0x10000, _LOWER, dtype=np.uint8)
    table[[code for code in range(0x530) if chr(code).isupper()]] = _UPPER
    table[0x3040:0xD7B0] = _DENSE
    for number, characters in enumerate(_CLASSES):
        table[list(map(ord, characters))] = number
    return table


def _character_classes(texts: list[str], sizes: Indexes) -> tuple[NDArray[Any], ...]:
    """For each text: how many characters of each class, and the class of its first and last."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), dtype=np.uint32)
    classes = _class_table().take(codes, mode="clip")
    del codes
    cells = np.repeat(np.arange(len(texts)) * _CLASS_COUNT, sizes)
    cells += classes
    counts = np.bincount(cells, minlength=len(texts) * _CLASS_COUNT).reshape(len(texts), -1)
    ends = np.cumsum(sizes)
    return counts, classes[ends - sizes], classes[ends - 1]


def _numbers(values: Iterable[object]) -> Indexes:
    return np.fromiter(values, dtype=np.int64)


def _columns(*columns: NDArray[Any]) -> Floats:
    return np.array(columns, dtype=np.float32).T


def _bags(bags: Sequence[Sequence[str]], lookup: Lookup) -> Bags:
    ids = np.fromiter(map(lookup, chain.from_iterable(bags), repeat(0)), dtype=np.int64)
    owners = np.repeat(np.arange(len(bags)), list(map(len, bags)))
    return Bags(ids[ids > 0], np.bincount(owners[ids > 0], minlength=len(bags)))
