"""From the blocks' scores, and readability-lxml's opinion, to a choice of blocks."""

from itertools import compress

import numpy as np

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.selection.scorer import Scores
from readcrawl.model import weighted_length

_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.03, 0.65
_STEEPNESS = 12
# A reader skips a stray line, and never learns of a lost paragraph or a manual's lost step.
_FOR_A_PARAGRAPH, _IN_A_MANUAL = 0.15, 0.15
# What readability-lxml chose needs these scores, as a paragraph and as a line.
_FOR_READABILITYS_CHOICE = (0.02, 0.3)
_PARAGRAPH = 120
_SHORT = 250
_WEIGHT_OF_SECOND_OPINION = 0.3
# readability-lxml takes seconds beyond this.
_MOST_BLOCKS_FOR_A_SECOND_OPINION = 3000


def by_scores(outline: Outline, scores: Scores) -> tuple[list[bool], bool]:
    """Returns the choice, and whether it was so short that readability-lxml had a vote."""
    blocks, chances = outline.blocks, np.array(scores.blocks)
    chosen = _above_threshold(outline, chances, scores.page_type)
    text = "".join([block.text[:_SHORT] for block in compress(blocks, chosen)])[:_SHORT]
    # readability-lxml looks for prose, which on a shop's page is the small print.
    is_shop = bool(text) and scores.page_type in ("product", "listing")
    is_short = weighted_length(text) < _SHORT and not is_shop
    if not is_short or len(blocks) > _MOST_BLOCKS_FOR_A_SECOND_OPINION:
        return chosen, False
    chances += _WEIGHT_OF_SECOND_OPINION * (np.array(_second_opinion(outline)) - chances)
    return _above_threshold(outline, chances, scores.page_type), True


def by_readability(outline: Outline, scores: Scores) -> list[bool]:
    """readability-lxml keeps promos and loses short lines, so the model settles what it is sure of.

    Where the two see the article in different places, readability-lxml's stands, unless it comes
    after a whole story of the model's: it is then the comments, a notice or the next story.
    """
    chosen, chances = np.array(_second_opinion(outline), dtype=bool), np.array(scores.blocks)
    lengths = np.array([weighted_length(block.text) for block in outline.blocks])
    is_sure = chances > _HIGHEST_THRESHOLD
    agrees = lengths * chances @ chosen >= lengths @ chosen / 4
    if agrees or (lengths * is_sure)[: (lengths * chosen).argmax()].sum() >= _SHORT:
        least = np.where(lengths > _PARAGRAPH, *_FOR_READABILITYS_CHOICE)
        chosen = is_sure | (chosen & (chances > least))
    return [*chosen.tolist()]


def _second_opinion(outline: Outline) -> list[bool]:
    # Few pages need it, and it is slow to import.
    from readcrawl.extraction.selection.readability import select_with_readability

    return select_with_readability(outline)


def _above_threshold(outline: Outline, chances: np.ndarray, page_type: str) -> list[bool]:
    """The threshold falls with the expected F1 score: when the model is unsure, more is kept."""
    lengths = np.array([len(block.text) for block in outline.blocks])
    best = chances.max()
    expected, likely = chances * lengths, chances >= best / 2
    sureness = float(2 * expected @ likely / (lengths @ likely + expected.sum() + 1))
    threshold = _LOWEST_THRESHOLD + (_HIGHEST_THRESHOLD - _LOWEST_THRESHOLD) * sureness**_STEEPNESS
    chosen = chances >= min(threshold, max(0.7 * best, 0.04))
    if page_type == "article":
        linked = np.array([block.link_length for block in outline.blocks])
        chosen |= (chances > _FOR_A_PARAGRAPH) & (lengths - linked > _PARAGRAPH)
    elif page_type == "documentation":
        chosen |= chances > _IN_A_MANUAL
    return [*chosen.tolist()]
