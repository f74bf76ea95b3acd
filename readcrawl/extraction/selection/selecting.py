"""Which of a page's blocks are the article. The model chooses, and structure is then made whole."""

from dataclasses import dataclass
from itertools import compress

from readcrawl.extraction.blocks.outline import Block, Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection.choice import by_readability, by_scores
from readcrawl.extraction.selection.extent import fill_gaps, settle_extent
from readcrawl.extraction.selection.media import mark_captions, restore_media
from readcrawl.extraction.selection.posts import open_posts
from readcrawl.extraction.selection.scorer import Scorer, shipped_scorer
from readcrawl.extraction.selection.structure import (
    complete_lists,
    join_introductions,
    restore_footnotes,
    title_blocks,
)


@dataclass(frozen=True, slots=True)
class Selection:
    kept: list[bool]
    # Scores are None unless the model chose, since it cannot vouch for another's choice.
    scores: list[float] | None
    # The model's guess, one of PAGE_TYPES.
    page_type: str | None
    # The choice before the passes, and the indexes of the blocks that hold the title.
    chosen: list[bool]
    titles: list[int]
    asked_readability: bool


def select(
    outline: Outline,
    metadata: Metadata,
    extractor: str,
    scorer: Scorer | None,
    ruled: list[bool] | None,
    url: str | None,
) -> Selection:
    """`ruled` is the choice of a site's own rule, which stands as it is."""
    if not outline.blocks:
        return Selection([], None, None, [], [], asked_readability=False)
    scores = (scorer or shipped_scorer()).score(outline, metadata, url)
    page_type = "forum" if metadata.is_discussion else scores.page_type
    if ruled:
        chosen, asked = ruled, False
    elif extractor == "readability":
        chosen, asked = by_readability(outline, scores), True
    else:
        chosen, asked = by_scores(outline, scores)
        if page_type == "article":
            settle_extent(outline, scores.blocks, chosen)
    if not ruled and all(map(_is_navigation, compress(outline.blocks, chosen))):
        # A shell that scripts fill in has nothing but its menus, and must not pass for a text.
        chosen = [False] * len(chosen)
    kept, titles = chosen.copy(), title_blocks(outline.blocks, chosen, metadata.title)
    _drop(titles, kept)
    if not ruled and any(kept):
        # benchmarks/ablation.py shows what each of these is worth.
        fill_gaps(outline, scores.blocks, kept)
        complete_lists(outline, kept)
        restore_footnotes(outline, kept)
        restore_media(outline, kept)
        join_introductions(outline, scores.blocks, kept, is_story=page_type == "article")
        _drop(titles, kept)
        if page_type == "forum":
            outline.post_authors = open_posts(outline, kept)
    mark_captions(outline, kept)
    if extractor == "readability":
        return Selection(kept, None, None, chosen, titles, asked)
    return Selection(kept, None if ruled else scores.blocks, page_type, chosen, titles, asked)


def _is_navigation(block: Block) -> bool:
    is_links = block.link_length * 4 >= len(block.text) * 3
    return is_links and block.box.element.closest("nav, header, footer") is not None


def _drop(indexes: list[int], kept: list[bool]) -> None:
    for index in indexes:
        kept[index] = False
