"""A page as the arrays that the scorer reads. Nothing here looks at scripts or at the host."""

import re
from collections.abc import Sequence
from itertools import accumulate, chain, compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection import tokens
from readcrawl.extraction.selection.measures import Indexes, Lookup, Measures, numbers
from readcrawl.extraction.selection.network import Inputs

# Raise this with any change to a page's features, and train the model again.
VERSION = 3

_MOST_NAMES = 80
_PROBE = 30
_WINDOW = 6
_NOT_LETTERS = re.compile(r"[\W_]+")


def features_of(
    outline: Outline, metadata: Metadata, url: str | None, lookup: Lookup
) -> tuple[Indexes, Inputs | None]:
    """The indexes of the blocks that are rows, and the inputs, which a page without text lacks."""
    is_row = [block.kind is not Kind.MEDIA for block in outline.blocks]
    blocks, has_text = list(compress(outline.blocks, is_row)), np.array(is_row)
    block_of_row = has_text.nonzero()[0]
    if not blocks:
        return block_of_row, None
    tree = _Tree(outline, [0, *accumulate(is_row)], blocks)
    tree.group_names[0] += tokens.page_tokens(metadata.kind, metadata.canonical_url or url)
    parents, starts, ends, depths = shape = np.array(tree.shape).T
    group_of_row, look_of_row = np.array(tree.group_of_row), np.array(tree.look_of_row)
    # These count the pictures, buttons and fields in each gap between two rows.
    gaps = np.array(
        [
            np.bincount(block_of_row.searchsorted(places), minlength=len(blocks) + 1)
            for places in ((~has_text).nonzero()[0], outline.buttons, outline.fields)
        ]
    )
    measures = Measures(blocks, metadata, lookup)
    row = measures.row
    row_columns = [
        # Training hides the first column at times, since many of its pages have no scripts.
        _in_declared_body(measures.texts, metadata.body),
        _repeats_description(measures.texts, metadata.description),
        *measures.row_columns(),
        *measures.look_columns(look_of_row),
        *measures.headline_columns(shape, tree.group_names),
        *np.log1p(gaps[:, :-1]),
        *np.log1p(gaps[:, 1:]),
        np.log1p(depths)[group_of_row],
        starts[group_of_row] == row,
        ends[group_of_row] == row + 1,
    ]
    name_ids, name_sizes = _bags(tree.row_names, lookup)
    group_name_ids, group_name_sizes = _bags(tree.group_names, lookup)
    return block_of_row, Inputs(
        rows=np.array(row_columns, dtype=np.float32).T,
        name_ids=name_ids,
        name_sizes=name_sizes,
        word_ids=measures.word_ids,
        word_sizes=measures.word_sizes,
        lengths=measures.length.astype(np.float32)[:, None],
        groups=np.array(measures.group_columns(shape, group_of_row), dtype=np.float32).T,
        group_name_ids=group_name_ids,
        group_name_sizes=group_name_sizes,
        look=look_of_row,
        group=group_of_row,
        parent=parents,
        page=np.zeros_like(parents),
        first_groups=np.zeros(1, dtype=np.int64),
        start=starts,
        end=ends,
        row=row,
        previous=np.maximum(row - 1, 0),
        following=np.minimum(row + 1, len(row) - 1),
        window_start=np.maximum(row - _WINDOW, 0),
        window_end=np.minimum(row + 1 + _WINDOW, len(row)),
    )


def _in_declared_body(texts: list[str], body: str) -> NDArray[Any]:
    """1 for a text that the page's JSON-LD articleBody holds, -1 for one that it lacks."""
    found = np.zeros(len(texts))
    if letters := _letters(body):
        for row, text in enumerate(texts[:2000]):
            if len(text) > _PROBE:
                ends = _letters(text[:60])[:_PROBE], _letters(text[-60:])[-_PROBE:]
                found[row] = (ends[0] in letters) + (ends[1] in letters) - 1
    return found


def _repeats_description(texts: list[str], description: str | None) -> NDArray[Any]:
    """A standfirst often repeats the page's description."""
    opening = (description or "")[:_PROBE]
    if len(opening) < _PROBE:
        return np.zeros(len(texts))
    return np.array([opening in text for text in texts])


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


class _Tree:
    """The groups of a page. The class names of a box with one row go to that row."""

    def __init__(self, outline: Outline, row_at: list[int], blocks: list[Block]) -> None:
        row_names = [tokens.inline_tokens(block.names) if block.names else () for block in blocks]
        group_names: list[tuple[str, ...]] = [()]
        # Each group has its parent, its first row, its end row and its depth.
        shape = [(0, 0, len(blocks), 0)]
        # Each box has its group and its own tokens.
        places: dict[Box | None, tuple[int, tuple[str, ...]]] = {None: (0, ())}
        for box in reversed(outline.boxes):
            start, end = row_at[box.start], row_at[box.end]
            if start == end:
                continue
            names = tokens.box_tokens(box.tag, box.names, box.label)
            group = places[box.parent][0]
            if end - start == 1:
                row_names[start] = (row_names[start] + names)[-_MOST_NAMES:]
            elif start == shape[group][1] and end == shape[group][2]:
                group_names[group] = (group_names[group] + names)[-_MOST_NAMES:]
            else:
                shape.append((group, start, end, shape[group][3] + 1))
                group_names.append(names)
                group = len(shape) - 1
            places[box] = group, names
        self.row_names, self.group_names, self.shape = row_names, group_names, shape
        own = [places[block.box] for block in blocks]
        self.group_of_row = [group for group, _ in own]
        looks: dict[tuple[object, ...], int] = {}
        self.look_of_row = [
            looks.setdefault((names, places[block.box.parent][1], shape[group][3]), len(looks))
            for block, (group, names) in zip(blocks, own, strict=True)
        ]


def _bags(bags: Sequence[Sequence[str]], lookup: Lookup) -> tuple[Indexes, Indexes]:
    ids = numbers(map(lookup, chain.from_iterable(bags), repeat(0)))
    owners, is_known = np.arange(len(bags)).repeat(list(map(len, bags))), ids > 0
    return ids[is_known], np.bincount(owners[is_known], minlength=len(bags))
