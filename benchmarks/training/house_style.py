"""Where the corpora's labels differ from what we want to keep, and from each other."""

import re

import numpy as np

from benchmarks.metrics import words
from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind
from readcrawl.extraction.metadata import Metadata

_CREDIT = re.compile(r"byline|dateline|(?<![a-z])(author|date|meta|published|timestamp)(?![a-z])")
_SET_APART = "figcaption, blockquote"
_OPENING = 400


def credits(blocks: list[Block], targets: np.ndarray, metadata: Metadata) -> list[int]:
    """The byline and the date have fields of their own, but some references open with them."""
    found, before = [], 0
    for index in np.flatnonzero(targets):
        if _is_credit(blocks[index], metadata):
            found.append(index)
        elif (before := before + len(blocks[index].text)) > _OPENING:
            break
    return found


def _is_credit(block: Block, metadata: Metadata) -> bool:
    own = words(block.text)
    is_sentence = block.text.endswith((".", "。", "!", "?", ":")) and len(own) > 6
    if len(block.text) > 140 or block.box.tag in HEADINGS or is_sentence:
        return False
    author = words(metadata.byline or "")
    has_date = (metadata.published_time or "")[:4] in own and sum(map(str.isdigit, own)) > 1
    explained = len(author) * (set(author) <= set(own)) + 3 * has_date
    is_named = _CREDIT.search(f"{block.box.names} {block.names}".lower())
    return bool(is_named or (explained and len(own) - explained <= 4))


def omissions(blocks: list[Block], targets: np.ndarray) -> list[int]:
    """References often leave out subheadings, lists, captions, embeds and tables."""
    story = [at for at in np.flatnonzero(targets > 0.5) if len(blocks[at].text) > 80]
    if not story:
        return []
    flows = {blocks[at].box.parent for at in story}
    return [
        index
        for index, block in enumerate(blocks)
        if targets[index] < 0.5
        and block.link_length * 2 < len(block.text)
        and story[0] < index < story[-1] + 3
        and _is_structure(block, flows)
    ]


def _is_structure(block: Block, flows: set[Box | None]) -> bool:
    box = block.box
    if block.kind is not Kind.TEXT or box.element.closest(_SET_APART):
        return True
    if box.tag == "li" and box.parent:
        return box.parent.parent in flows and not block.links
    return box.tag in HEADINGS and box.parent in flows
