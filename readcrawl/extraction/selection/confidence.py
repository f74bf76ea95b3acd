"""How likely the kept text is whole and clean, from the scorer's own doubts."""

import math

import numpy as np

from readcrawl.extraction.blocks.outline import Block

# Fitted out of fold by `python -m benchmarks.training.calibration`, for the terms of `doubts`.
_WEIGHTS = (-0.35, -0.46)
_BIAS = -2.81
_NEGLIGIBLE = 0.002


def confidence_of(blocks: list[Block], scores: list[float], kept: list[bool]) -> float:
    logit = _BIAS + float(np.dot(_WEIGHTS, doubts(blocks, scores, kept)))
    return round(1 / (1 + math.exp(-logit)), 2)


def doubts(blocks: list[Block], scores: list[float], kept: list[bool]) -> list[float]:
    """The logarithms of the expected shares of lost text and of junk."""
    lengths = np.array([len(block.text) for block in blocks], dtype=np.float64)
    chances, is_kept = np.array(scores), np.array(kept, dtype=bool)
    lost, junk = lengths * chances @ ~is_kept, lengths * (1 - chances) @ is_kept
    return [math.log(one / (lengths @ is_kept + 1) + _NEGLIGIBLE) for one in (lost, junk)]
