"""Where a story ends, judged by the boxes of its surest paragraphs."""

from collections import Counter

from readcrawl.extraction.blocks.outline import Block, Outline

_SURE, _NEARLY_SURE, _POSSIBLE = 0.98, 0.95, 0.015
_PARAGRAPH = 80
_SEVERAL = 3


def settle_extent(outline: Outline, scores: list[float], kept: list[bool]) -> None:
    """A story may go on in a second box like its first. All else after its box must be sure."""
    blocks = outline.blocks
    paragraphs = [
        index
        for index, block in enumerate(blocks)
        if scores[index] > _POSSIBLE and len(block.text) - block.link_length > _PARAGRAPH
    ]
    core = [index for index in paragraphs if scores[index] > _SURE]
    if len(core) < _SEVERAL:
        return
    body = blocks[core[0]].box
    while body.parent and body.end <= core[-1]:
        body = body.parent
    for index in range(body.end, len(blocks)):
        kept[index] = kept[index] and scores[index] > _NEARLY_SURE
    styles = Counter(_style(blocks[index]) for index in core)
    for index in paragraphs:
        if not kept[index] and (style := _style(blocks[index])):
            kept[index] = styles[style] >= _SEVERAL


def _style(block: Block) -> tuple[str, ...]:
    """The names of a paragraph and the first ones of its box. Empty where they say nothing."""
    box = block.box
    if box.tag != "p" or box.parent is None:
        return ()
    outer = box.parent.names.split()[:2]
    return (box.names, *outer) if box.names or outer else ()
