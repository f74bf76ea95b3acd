"""From the blocks' scores to a choice of blocks, with readability-lxml as second opinion."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np

from readcrawl.extraction.blocks.outline import Box, Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection.scorer import Scorer, shipped_scorer
from readcrawl.model import weighted_length

_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.1, 0.7
# In a story, a lost paragraph costs more than a stray line.
_FOR_A_PARAGRAPH, _FOR_A_PARAGRAPH_AT_HOME = 0.3, 0.05
_FOR_A_PARAGRAPH_IN_STYLE, _ENOUGH_FOR_A_STYLE = 0.015, 3
_PARAGRAPH = 120
_STEEPNESS = 12
_SURE, _NEARLY_SURE = 0.98, 0.95
_SHORT = 250
# The scorer is unsure when it expects its own choice to score less than this.
_UNSURE = 0.5
_WEIGHT_OF_SECOND_OPINION = 0.3
# readability-lxml takes seconds beyond this.
_MOST_BLOCKS_FOR_A_SECOND_OPINION = 3000


@dataclass(frozen=True, slots=True)
class Choice:
    chosen: list[bool]
    # None when readability-lxml chose alone.
    scores: list[float] | None
    asked_readability: bool
    page_type: str | None = None


def choose(outline: Outline, metadata: Metadata, extractor: str, scorer: Scorer | None) -> Choice:
    if extractor == "readability" or not outline.blocks:
        return Choice(_second_opinion(outline), None, asked_readability=True)
    scored = (scorer or shipped_scorer()).score(outline, metadata)
    scores = scored.blocks
    texts = [block.text for block in outline.blocks]
    lengths = np.fromiter(map(len, texts), dtype=np.float64)
    chosen, confidence = _above_threshold(np.array(scores), lengths)
    is_short = (
        lengths @ chosen < _SHORT and weighted_length("".join(compress(texts, chosen))) < _SHORT
    )
    ask = (is_short or confidence < _UNSURE) and len(texts) <= _MOST_BLOCKS_FOR_A_SECOND_OPINION
    if ask:
        votes = _WEIGHT_OF_SECOND_OPINION * np.array(_second_opinion(outline))
        chosen, _ = _above_threshold(
            np.array(scores) * (1 - _WEIGHT_OF_SECOND_OPINION) + votes, lengths
        )
    if scored.page_type == "article":
        _restore_paragraphs(outline, scores, chosen)
    if metadata.kind == "article":
        _drop_stragglers(outline, scores, chosen)
    return Choice(chosen, scores, ask, scored.page_type)


def _restore_paragraphs(outline: Outline, scores: list[float], chosen: list[bool]) -> None:
    """A paragraph needs less of a score, and least in the box of the surest ones."""
    paragraphs = [
        (index, block)
        for index, block in enumerate(outline.blocks)
        if len(block.text) - block.link_length > _PARAGRAPH
    ]
    homes = {block.box.parent for index, block in paragraphs if scores[index] > _SURE}
    styles = Counter(
        _style(block.box) for index, block in paragraphs if scores[index] > _NEARLY_SURE
    )
    for index, block in paragraphs:
        # A story may go on in a second box like its first, after an advert.
        if (style := _style(block.box)) and styles[style] >= _ENOUGH_FOR_A_STYLE:
            chosen[index] |= scores[index] > _FOR_A_PARAGRAPH_IN_STYLE
        is_at_home = block.box.tag == "p" and block.box.parent in homes
        least = _FOR_A_PARAGRAPH_AT_HOME if is_at_home else _FOR_A_PARAGRAPH
        chosen[index] |= scores[index] > least


def _style(box: Box) -> tuple[str, ...]:
    """The names of a paragraph and the first ones of its box. Empty where they say nothing."""
    if box.tag != "p" or box.parent is None:
        return ()
    own, outer = box.names.strip(), box.parent.names.split()[:2]
    return (own, *outer) if own or outer else ()


def _drop_stragglers(outline: Outline, scores: list[float], chosen: list[bool]) -> None:
    """After the box that holds the surest paragraphs, only blocks with very high scores stay."""
    core = [
        at for at, score in enumerate(scores) if score > _SURE and len(outline.blocks[at].text) > 80
    ]
    if len(core) < 3:
        return
    body = next(box for box in outline.boxes if box.start <= core[0] and core[-1] < box.end)
    for index in range(body.end, len(scores)):
        chosen[index] &= scores[index] > _NEARLY_SURE


def _second_opinion(outline: Outline) -> list[bool]:
    # Few pages need it, and it is slow to import.
    from readcrawl.extraction.selection.readability import select_with_readability

    return select_with_readability(outline)


def _above_threshold(chances: np.ndarray, lengths: np.ndarray) -> tuple[list[bool], float]:
    """The blocks to keep, and the expected F1 score of that choice.

    The threshold falls with the expected F1: when the scorer is unsure, it keeps more.
    """
    expected = chances * lengths
    likely = chances >= chances.max() / 2
    confidence = float(2 * expected @ likely / (lengths @ likely + expected.sum() + 1))
    threshold = (
        _LOWEST_THRESHOLD + (_HIGHEST_THRESHOLD - _LOWEST_THRESHOLD) * confidence**_STEEPNESS
    )
    return (chances >= min(threshold, max(0.7 * chances.max(), 0.04))).tolist(), confidence
