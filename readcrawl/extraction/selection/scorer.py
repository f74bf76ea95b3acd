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
from readcrawl.extraction.selection.network import Arithmetic, Array, logits_of
from readcrawl.model import PAGE_TYPES

MODEL_FILE = "model.npz"

# The matrices are too small to gain from threads, and idle BLAS threads keep other cores busy.
_BLAS = ThreadpoolController().select(user_api="blas")
# The thread limit applies to the whole process, so only one thread at a time may change it.
_BLAS_LOCK = threading.Lock()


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
        rows, inputs = features_of(outline, metadata, url, self._numbers.get)
        if inputs is None:
            return Scores([*scores.tolist()], PAGE_TYPES[-1])
        with _BLAS_LOCK, _BLAS.limit(limits=1):
            logits, types = logits_of(self._weights, inputs, Arithmetic())
        scores[rows] = Arithmetic().sigmoid(logits[-1][:, 0])
        return Scores([*scores.tolist()], PAGE_TYPES[int(types[0].argmax())])


@cache
def shipped_scorer() -> Scorer:
    # In an egg the file has no path, so importlib reads it.
    data = files("readcrawl.extraction.selection").joinpath(MODEL_FILE).read_bytes()
    return Scorer(dict(np.load(BytesIO(data), allow_pickle=False)))
