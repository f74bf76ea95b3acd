"""The scorer's arithmetic, written once: NumPy runs it, and training differentiates it.

Each round passes what is known about the rows up to their groups, then down again, and along to
neighbours and look-alikes, and ends with a score. The next round sees those scores, so it knows
where the article is thought to be.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

ROUNDS = 3
_MOST_ROWS_TO_JOIN = 4000

# A NumPy array or a PyTorch tensor.
Array = Any


class Arithmetic:
    """The operations in NumPy. Training has the same ones in PyTorch."""

    def join(self, parts: list[Array]) -> Array:
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def take(self, values: Array, indexes: Array) -> Array:
        return values.take(indexes, axis=0)

    def running_sum(self, values: Array) -> Array:
        """Sums down the rows, starting with a row of zeros."""
        # Differences of these sums lose their digits on a very long page.
        exact = np.float32 if len(values) < 4000 else np.float64
        sums = np.zeros((len(values) + 1, values.shape[1]), dtype=exact)
        values.cumsum(axis=0, out=sums[1:], dtype=exact)
        return sums

    def add_into(self, values: Array, indexes: Array, size: int) -> Array:
        width = values.shape[1]
        cells = (indexes[:, None] * width + np.arange(width)).ravel()
        sums = np.bincount(cells, values.ravel(), size * width)
        return sums.reshape(size, width).astype(values.dtype)

    def embed(self, table: Array, ids: Array, sizes: Array) -> Array:
        """The sum of each bag's rows of the table, scaled down by the bag's size."""
        sums = np.zeros((len(sizes), table.shape[1]), dtype=np.float32)
        (filled,) = sizes.nonzero()
        if len(filled):
            # This pays for each column of each bag, and a complex number is two columns in one.
            pairs = table.view(np.complex64).take(ids, axis=0)
            starts = (sizes.cumsum() - sizes)[filled]
            sums[filled] = np.add.reduceat(pairs, starts, axis=0).view(np.float32)
        return sums / np.sqrt(sizes + 1, dtype=np.float32)[:, None]

    def activate(self, values: Array) -> Array:
        # On a long page the running sums are doubles, which would double every later layer.
        return np.maximum(values, 0, out=values).astype(np.float32, copy=False)

    def sigmoid(self, values: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(0.5 * values)


@dataclass(slots=True)
class Inputs:
    """A page's features, with every neighbourhood spelled out so that training can join pages.

    Rows are the blocks that have text. A group is a box with two or more rows, and boxes with the
    same rows are one group. Group 0 is the page. Tokens come in bags, one for each row or group:
    the sizes say how many of the ids belong to each, in order.
    """

    rows: Array
    name_ids: Array
    name_sizes: Array
    word_ids: Array
    word_sizes: Array
    lengths: Array
    groups: Array
    group_name_ids: Array
    group_name_sizes: Array
    # Rows look alike if they and the boxes around them have the same tags and names.
    look: Array
    group: Array
    parent: Array
    page: Array
    # The group that is the whole of each page.
    first_groups: Array
    start: Array
    end: Array
    row: Array
    previous: Array
    following: Array
    window_start: Array
    window_end: Array


def logits_of(weights: Mapping[str, Array], x: Inputs, do: Arithmetic) -> tuple[list[Array], Array]:
    """Returns the rows' logits after each round, and the logits of each page's type."""

    def layer(name: str, *parts: Array) -> Array:
        weight, total = weights[f"{name}.weight"], weights[f"{name}.bias"]
        if len(parts[0]) <= _MOST_ROWS_TO_JOIN:
            return do.join(list(parts)) @ weight + total
        # This multiplies part by part, since a book's joined rows take hundreds of megabytes.
        for part in parts:
            total, weight = total + part @ weight[: part.shape[1]], weight[part.shape[1] :]
        return total

    def scaled(name: str) -> Array:
        return (getattr(x, name) - weights[f"{name}.mean"]) / weights[f"{name}.spread"]

    rows = do.activate(
        layer("rows", scaled("rows"))
        + do.embed(weights["row_tokens"], x.name_ids, x.name_sizes)
        + do.embed(weights["row_tokens"], x.word_ids, x.word_sizes)
    )
    groups = do.activate(
        layer("groups", scaled("groups"))
        + do.embed(weights["group_tokens"], x.group_name_ids, x.group_name_sizes)
    )
    around = _Neighbourhoods(x, do)
    logits = [layer("score0", rows, do.take(groups, x.group))]
    for number in range(1, ROUNDS + 1):
        row_shares, group_shares = around.shares(do.sigmoid(logits[-1]))
        said = do.activate(layer(f"say{number}", rows, row_shares))
        within, before, after, alike = around.means(said)
        from_above = do.take(groups, x.parent)
        groups = groups + do.activate(
            layer(f"up{number}", groups, within, from_above, group_shares)
        )
        passed = do.activate(layer(f"pass{number}", groups))
        beside = (do.take(said, x.previous), do.take(said, x.following), before, after, alike)
        above = (do.take(groups, x.group), around.sum_of_ancestors(passed))
        rows = rows + do.activate(layer(f"down{number}", rows, row_shares, *beside, *above))
        logits.append(layer(f"score{number}", rows))
    pages = x.first_groups
    return logits, layer("type", do.take(groups, pages), around.mean_of_article(rows, logits[-1]))


class _Neighbourhoods:
    def __init__(self, x: Inputs, do: Arithmetic) -> None:
        self._x, self._do = x, do
        self._weight = x.lengths**0.5 * 0.1
        self._looks = int(x.look.max()) + 1
        self._weight_of = self._sums(self._weight)
        self._text = self._in_groups(do.running_sum(x.lengths * 0.01))

    def means(self, values: Array) -> list[Array]:
        """The means over each group, and over the rows before, after and like each row."""
        sums = self._sums(values * self._weight)
        return [one / (weight + 0.1) for one, weight in zip(sums, self._weight_of, strict=True)]

    def shares(self, chances: Array) -> tuple[Array, Array]:
        """Where the text that is thought to be the article lies, for rows and for groups."""
        x, do = self._x, self._do
        running = do.running_sum(chances * x.lengths * 0.01)
        inside = self._in_groups(running)
        whole, zero = do.take(inside, x.page) + 0.5, do.take(running, do.take(x.start, x.page))
        earlier = (do.take(running, x.start) - zero) / whole
        groups = do.join(
            [inside / whole, inside / (self._text + 0.01), earlier, whole / (whole + 15)]
        )
        before_row = (running[:-1] - do.take(zero, x.group)) / do.take(whole, x.group)
        return do.join([chances, before_row, do.take(groups, x.group)]), groups

    def mean_of_article(self, rows: Array, logits: Array) -> Array:
        x, do = self._x, self._do
        weight = do.sigmoid(logits) * self._weight
        total, whole = (self._in_groups(do.running_sum(one)) for one in (rows * weight, weight))
        return do.take(total, x.first_groups) / (do.take(whole, x.first_groups) + 0.1)

    def sum_of_ancestors(self, values: Array) -> Array:
        x, do, size = self._x, self._do, len(self._x.row) + 1
        steps = do.add_into(values, x.start, size) - do.add_into(values, x.end, size)
        return do.running_sum(steps)[1:-1] * 0.3

    def _in_groups(self, running: Array) -> Array:
        return self._do.take(running, self._x.end) - self._do.take(running, self._x.start)

    def _sums(self, values: Array) -> list[Array]:
        x, do = self._x, self._do
        running = do.running_sum(values)
        return [
            self._in_groups(running),
            running[:-1] - do.take(running, x.window_start),
            do.take(running, x.window_end) - running[1:],
            do.take(do.add_into(values, x.look, self._looks), x.look),
        ]
