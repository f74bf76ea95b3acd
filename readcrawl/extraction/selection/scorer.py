"""The learned block scorer, run with NumPy from its data file."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np
from threadpoolctl import ThreadpoolController

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection.features import VERSION as FEATURES_VERSION
from readcrawl.extraction.selection.features import features_of
from readcrawl.extraction.selection.network import Array, Inputs, logits_of
from readcrawl.model import PAGE_TYPES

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
        values.cumsum(axis=0, out=sums[1:], dtype=exact)
        return sums

    def add_into(self, values: Array, indexes: Array, size: int) -> Array:
        width = values.shape[1]
        cells = (indexes[:, None] * width + np.arange(width)).ravel()
        sums = np.bincount(cells, values.ravel(), size * width)
        return sums.reshape(size, width).astype(values.dtype)

    def embed(self, table: Array, ids: Array, sizes: Array) -> Array:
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


@dataclass(frozen=True, slots=True)
class Scores:
    # For each block, the chance that it is part of the article.
    blocks: list[float]
    page_type: str


class Scorer:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        about = json.loads(arrays["about"].tobytes()) if "about" in arrays else {}
        if about.get("features") != FEATURES_VERSION:
            raise ValueError("the model was trained on other features than these; train it again")
        vocabulary = arrays["vocabulary"].tobytes().decode().split("\n")
        self._numbers = {token: number for number, token in enumerate(vocabulary, 1)}
        self._weights = {
            name: arrays[name].astype(np.float32)
            for name in arrays
            if name not in ("about", "vocabulary")
        }

    def score(self, outline: Outline, metadata: Metadata, url: str | None) -> Scores:
        scores = np.zeros(len(outline.blocks))
        features = features_of(outline, metadata, url, self._numbers.get)
        if features is None:
            return Scores([*scores.tolist()], PAGE_TYPES[-1])
        with _BLAS_LOCK, _BLAS.limit(limits=1):
            logits, types = logits_of(self._weights, Inputs.of(features), _NumPy())
        scores[features.block_of_row] = _NumPy().sigmoid(logits[-1][:, 0])
        return Scores([*scores.tolist()], PAGE_TYPES[int(types[0].argmax())])


@cache
def shipped_scorer() -> Scorer:
    # In an egg the file has no path, so importlib reads it.
    data = files("readcrawl.extraction.selection").joinpath(MODEL_FILE).read_bytes()
    return Scorer(dict(np.load(BytesIO(data), allow_pickle=False)))
