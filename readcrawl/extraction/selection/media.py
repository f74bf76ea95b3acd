"""Pictures and players have no text to judge, so they go with the text around them."""

import re
from collections.abc import Iterator

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline
from readcrawl.extraction.elements.images import IMAGE_TAGS, is_decoration
from readcrawl.extraction.selection.kept_lengths import KeptLengths

# How far from the kept text an opening or closing picture may stand, in blocks and characters.
_REACH_BEFORE = (12, 500)
_REACH_AFTER = (6, 200)
_MOST_TEXT_BESIDE = 200
_MOST_BLOCKS_WITH_A_PICTURE = 100
_CREDIT = re.compile(
    r"\W*((photo|foto|image|bild|cr[ée]dito?|picture|quelle)\w{0,6}( credits?)?"
    r" ?(:|by\b)|©).{0,80}$",
    re.I,
)
# Captions in a slide show are dropped, as the page shows only one at a time.
_SLIDES = re.compile("slide|carousel|swiper|lightbox|slick", re.I)


def restore_media(outline: Outline, kept: list[bool], boilerplate: list[bool]) -> None:
    blocks = outline.blocks
    lengths = KeptLengths(blocks, kept)
    first, last = lengths.first, lengths.last
    beside: dict[Box, list[int] | None] = {}
    start = max(0, first - _REACH_BEFORE[0])
    for index, block in enumerate(blocks[start : last + _REACH_AFTER[0] + 1], start):
        if block.kind is not Kind.MEDIA or boilerplate[index] or _is_decoration(block):
            continue
        flow = lengths.nearest_kept(block.box)
        if lengths.kept(flow) * 2 < lengths.total(flow):
            continue
        inside = first < index < last
        edge = first if index < first else last
        if not inside and (
            _is_horizontal_rule(block) or not _is_adjacent(blocks, index, edge, flow)
        ):
            continue
        picture_box = _picture_box(block.box, flow)
        if picture_box and picture_box not in beside:
            beside[picture_box] = _captions(blocks, picture_box)
        captions = beside[picture_box] if picture_box else []
        if captions is not None:
            kept[index] = True
            # A picture above the text and outside its box is in the header, and loses its caption.
            in_flow = index > first or (
                picture_box and picture_box.tag == "figure" and _starts(blocks[first], flow)
            )
            for at in captions if in_flow else ():
                is_credit = blocks[at].box.tag != "figcaption" and _CREDIT.match(blocks[at].text)
                kept[at] = kept[at] or not (boilerplate[at] or is_credit)


def _starts(block: Block, flow: Box) -> bool:
    return flow in (block.box, block.box.parent)


def _picture_box(box: Box, flow: Box) -> Box | None:
    """The largest box that holds the picture and none of the kept text."""
    if box is flow:
        return None
    while box.parent and box.parent is not flow:
        box = box.parent
    return box


def _captions(blocks: list[Block], picture_box: Box) -> list[int] | None:
    """None when the text beside the picture makes it a teaser or an advert."""
    if picture_box.end - picture_box.start > _MOST_BLOCKS_WITH_A_PICTURE:
        return None
    words = [at for at in range(picture_box.start, picture_box.end) if blocks[at].text]
    captions = [at for at in words if _is_caption(blocks[at], picture_box)]
    others = [blocks[at] for at in words if at not in captions]
    captions = [
        at
        for at in captions
        if not any(_SLIDES.search(b.names) for b in _within(blocks[at], picture_box))
    ]
    is_teaser = sum(len(block.text) for block in others) > _MOST_TEXT_BESIDE or any(
        block.link_length * 2 > len(block.text) for block in others
    )
    return None if is_teaser and picture_box.tag != "figure" else captions


def _is_caption(block: Block, picture_box: Box) -> bool:
    return any(
        b.tag == "figcaption" or "caption" in b.names.lower() for b in _within(block, picture_box)
    )


def _within(block: Block, picture_box: Box) -> Iterator[Box]:
    box: Box | None = block.box
    while box and box is not picture_box.parent:
        yield box
        box = box.parent


def _is_adjacent(blocks: list[Block], index: int, edge: int, flow: Box) -> bool:
    low, high = sorted((index, edge))
    most_blocks, most_text = _REACH_BEFORE if index < edge else _REACH_AFTER
    # A picture whose only common ancestor with the text is <body> is a logo or a badge.
    if high - low > most_blocks or (flow.parent is None and blocks[edge].box.parent is not flow):
        return False
    return sum(len(blocks[at].text) for at in range(low + 1, high)) < most_text


def _is_horizontal_rule(block: Block) -> bool:
    return any(isinstance(piece, Element) and piece.tag == "hr" for piece in block.pieces)


def _is_decoration(block: Block) -> bool:
    images = [p for p in block.pieces if isinstance(p, Element) and p.tag in IMAGE_TAGS]
    return bool(images) and all(map(is_decoration, images))
