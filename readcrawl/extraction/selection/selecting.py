"""Which of a page's blocks are the article."""

from dataclasses import dataclass

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection.boilerplate import is_thread
from readcrawl.extraction.selection.captions import mark_captions
from readcrawl.extraction.selection.choice import Choice, choose
from readcrawl.extraction.selection.header import header_blocks
from readcrawl.extraction.selection.inserts import restore_price
from readcrawl.extraction.selection.posts import open_posts
from readcrawl.extraction.selection.rivals import without_rivals
from readcrawl.extraction.selection.rules import apply_rules
from readcrawl.extraction.selection.scorer import Scorer
from readcrawl.extraction.selection.standfirst import restore_standfirst


@dataclass(frozen=True, slots=True)
class Selection:
    kept: list[bool]
    # None unless the model chose, since it cannot vouch for another's choice.
    scores: list[float] | None
    # The model's guess, one of PAGE_TYPES.
    page_type: str | None
    choice: Choice
    # The indexes of the blocks with the title, byline and date.
    header: set[int]


def select(
    outline: Outline,
    metadata: Metadata,
    extractor: str,
    scorer: Scorer | None,
    ruled: list[bool] | None,
    url: str | None,
) -> Selection:
    choice = choose(outline, metadata, extractor, scorer)
    if ruled:
        kept, header = _ruled_blocks(outline, ruled, metadata)
    else:
        kept, header = _kept_blocks(outline, choice, metadata, url)
    return Selection(kept, None if ruled else choice.scores, choice.page_type, choice, header)


def _kept_blocks(
    outline: Outline, choice: Choice, metadata: Metadata, url: str | None
) -> tuple[list[bool], set[int]]:
    """Whether each block is kept, and the indexes of those with the title, byline and date."""
    # The header goes first. Otherwise the rules would restore what lies between it and the text.
    in_thread = is_thread(outline, metadata.canonical_url or url)
    chosen = choice.chosen if in_thread else without_rivals(outline, choice.chosen, metadata.title)
    header = set(header_blocks(outline.blocks, chosen, metadata))
    body = [keep and index not in header for index, keep in enumerate(chosen)]
    kept = apply_rules(outline, body, is_thread=in_thread)
    kept = [keep and index not in header for index, keep in enumerate(kept)]
    if in_thread:
        outline.post_authors = open_posts(outline, kept)
    elif choice.scores and choice.page_type == "article":
        restore_standfirst(outline.blocks, kept, choice.scores, metadata)
    restore_price(outline, kept, metadata.kind)
    mark_captions(outline, kept)
    return kept, header


def _ruled_blocks(
    outline: Outline, ruled: list[bool], metadata: Metadata
) -> tuple[list[bool], set[int]]:
    header = set(header_blocks(outline.blocks, ruled, metadata))
    kept = [keep and index not in header for index, keep in enumerate(ruled)]
    mark_captions(outline, kept)
    return kept, header
