"""The learned block scorer, run with NumPy from its data file."""

import threading
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np
from threadpoolctl import ThreadpoolController

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection.features import features_of
from readcrawl.extraction.selection.network import Array, Inputs, logits_by_round

MODEL_FILE = "model.npz"

# The matrices are too small to gain from threads, and idle BLAS threads keep other cores busy.
_BLAS = ThreadpoolController().select(user_api="blas")
# The thread limit applies to the whole process, so only one thread at a time may change it.
_BLAS_LOCK = threading.Lock()


class _NumPy:
    def join(self, parts: list[Array]) -> Array:
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def take(self, values: Array, indexes: Array) -> Array:
        return values.take(indexes, axis=0)

    def running_sum(self, values: Array) -> Array:
        # Differences of these sums lose their digits on a very long page.
        exact = np.float32 if len(values) < 4000 else np.float64
        sums = np.zeros((len(values) + 1, values.shape[1]), dtype=exact)
        np.cumsum(values, axis=0, out=sums[1:], dtype=exact)
        return sums

    def add_into(self, values: Array, indexes: Array, size: int) -> Array:
        width = values.shape[1]
        cells = (indexes[:, None] * width + np.arange(width)).ravel()
        sums = np.bincount(cells, values.ravel(), size * width)
        return sums.reshape(size, width).astype(values.dtype)

    def embed(self, table: Array, ids: Array, sizes: Array) -> Array:
        sums = np.zeros((len(sizes), table.shape[1]), dtype=np.float32)
        filled = np.flatnonzero(sizes)
        if len(filled):
            starts = (np.cumsum(sizes) - sizes)[filled]
            sums[filled] = np.add.reduceat(table.take(ids, axis=0), starts, axis=0)
        return sums / np.sqrt(sizes + 1, dtype=np.float32)[:, None]

    def activate(self, values: Array) -> Array:
        # On a long page the running sums are doubles, which would double every later layer.
        return np.maximum(values, 0, out=values).astype(np.float32, copy=False)

    def sigmoid(self, values: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(0.5 * values)


class Scorer:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        vocabulary = arrays["vocabulary"].tobytes().decode().split("\n")
        self._numbers = {token: number for number, token in enumerate(vocabulary, 1)}
        self._weights = {
            name: arrays[name].astype(np.float32) for name in arrays if name != "vocabulary"
        }

    def score(self, outline: Outline, metadata: Metadata) -> list[float]:
        """For each block, the chance that it is part of the article."""
        scores = np.zeros(len(outline.blocks))
        if features := features_of(outline, metadata, self._numbers.get):
            with _BLAS_LOCK, _BLAS.limit(limits=1):
                logits = logits_by_round(self._weights, Inputs.of(features), _NumPy())[-1]
            scores[features.block_of_row] = _NumPy().sigmoid(logits[:, 0])
        return [*scores.tolist()]


@cache
def shipped_scorer() -> Scorer:
    # Through importlib, because in an egg the file has no path.
    data = files("readcrawl.extraction.selection").joinpath(MODEL_FILE).read_bytes()
    return Scorer(dict(np.load(BytesIO(data), allow_pickle=False)))
