"""The summary under a headline. It stands apart from the story, so the scorer often misses it."""

import re

from readcrawl.extraction.blocks.outline import Block, Kind
from readcrawl.extraction.metadata import Metadata

_NAMED = re.compile(
    r"standfirst|sub-?(title|head)|excerpt|summary|teaser|intro|description|entradilla|bajada"
    r"|(?<![a-z])(dek|deck|lead|lede|chapo|perex|ingress|vorspann)(?![a-z])",
    re.I,
)
_OF_ANOTHER_KIND = re.compile(
    "caption|credit|img|photo|figure|author|byline|disclaimer|disclosure", re.I
)
_LENGTHS = range(50, 600)
# From the headline, and from the headline to the story, in blocks.
_REACH, _LONGEST_HEADER = 4, 60
_POSSIBLE = 0.2
_PROBE = 40


def restore_standfirst(
    blocks: list[Block], kept: list[bool], scores: list[float], metadata: Metadata
) -> None:
    first = next((at for at, keep in enumerate(kept) if keep and blocks[at].text), 0)
    above = range(first - 1, max(first - _LONGEST_HEADER, 0) - 1, -1)
    headline = next((at for at in above if _is_headline(blocks[at])), first)
    below = [at for at in range(headline + 1, first) if blocks[at].text][:_REACH]
    for at in below:
        block = blocks[at]
        if block.kind is not Kind.TEXT or len(block.text) not in _LENGTHS:
            continue
        names = _names(block)
        if block.link_length * 2 > len(block.text) or _OF_ANOTHER_KIND.search(names):
            continue
        if metadata.title and metadata.title in block.text:
            continue
        opening = block.text[:_PROBE]
        if (
            scores[at] > _POSSIBLE
            or _NAMED.search(names)
            or opening in (metadata.description or "")
        ):
            story = (blocks[index].text for index in range(first, len(blocks)) if kept[index])
            # Many sites make the summary by cutting the first paragraph.
            kept[at] = not any(opening in text for text in story)
            return


def _is_headline(block: Block) -> bool:
    return any(box and box.tag == "h1" for box in (block.box, block.box.parent))


def _names(block: Block) -> str:
    boxes = [block.box]
    if (outer := block.box.parent) and outer.end - outer.start == 1:
        boxes.append(outer)
    return " ".join([block.names, *(f"{box.tag} {box.names} {box.label}" for box in boxes)])
