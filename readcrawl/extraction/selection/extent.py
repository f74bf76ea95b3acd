"""Where a text ends and what lies within it, judged by the boxes of what is kept."""

from collections import Counter
from itertools import compress, pairwise

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Outline

_SURE, _NEARLY_SURE, _POSSIBLE = 0.98, 0.95, 0.015
_PARAGRAPH = 80
_SEVERAL = 3
_MOST_TO_DROP = 0.4
_WIDEST_GAP = 3
_IN_A_GAP = 0.2
_STOPS = tuple(".!?。！？")


def settle_extent(outline: Outline, scores: list[float], kept: list[bool]) -> None:
    """A story may go on in a second box like its first. A doubtful tail after its box goes."""
    blocks = outline.blocks
    paragraphs = [
        index
        for index, block in enumerate(blocks)
        if len(block.text) - block.link_length > _PARAGRAPH
    ]
    core = [index for index in paragraphs if scores[index] > _SURE]
    if len(core) < _SEVERAL:
        return
    body = blocks[core[0]].box
    while body.parent and body.end <= core[-1]:
        body = body.parent
    lengths = [len(block.text) * keep for block, keep in zip(blocks, kept, strict=True)]
    doubtful = [at for at in range(body.end, len(blocks)) if scores[at] <= _NEARLY_SURE]
    # More than this is no trailing box but the story's next section.
    if sum(lengths[at] for at in doubtful) < _MOST_TO_DROP * sum(lengths):
        for index in doubtful:
            kept[index] = False
    styles = Counter(_style(blocks[index]) for index in core)
    # A heading that was dropped may open another story in the same style.
    later = range(core[-1], len(blocks))
    end = next((at for at in later if blocks[at].box.tag in HEADINGS and not kept[at]), len(blocks))
    for index in paragraphs:
        is_possible = core[-1] < index < end or scores[index] > _POSSIBLE
        if is_possible and not kept[index] and (style := _style(blocks[index])):
            kept[index] = styles[style] >= _SEVERAL


def fill_gaps(outline: Outline, scores: list[float], kept: list[bool]) -> None:
    """A block between two kept ones in its own box needs less, and a plain sentence no score."""
    blocks = outline.blocks
    indexes = list(compress(range(len(kept)), kept))
    for before, after in pairwise(indexes):
        if not 1 < after - before <= _WIDEST_GAP + 1:
            continue
        flows = {blocks[before].box.parent, blocks[after].box.parent}
        for index in range(before + 1, after):
            block = blocks[index]
            is_sentence = block.box.tag == "p" and block.text.endswith(_STOPS)
            is_plain = is_sentence and not (block.box.names or block.names)
            if flows == {block.box.parent} and block.text:
                kept[index] = is_plain or scores[index] > _IN_A_GAP


def _style(block: Block) -> tuple[str, ...]:
    """The names of a paragraph and the first ones of its box. Empty where they say nothing."""
    box = block.box
    if box.tag != "p" or box.parent is None:
        return ()
    outer = box.parent.names.split()[:2]
    return (box.names, *outer) if box.names or outer else ()
