"""Pictures and players have no text to judge, so they go with the text around them."""

import re
from collections.abc import Iterator

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline
from readcrawl.extraction.elements.images import IMAGE_TAGS, is_decoration
from readcrawl.extraction.selection.shares import Shares

# How far from the kept text an opening or closing picture may stand, in blocks and characters.
_REACH_BEFORE = (12, 500)
_REACH_AFTER = (6, 200)
_MOST_TEXT_BESIDE = 200
_LARGEST_UNIT = 100
_CREDIT = re.compile(
    r"\W*((photo|foto|image|bild|cr[ée]dito?|picture|quelle)\w{0,6}( credits?)?"
    r" ?(:|by\b)|©).{0,80}$",
    re.I,
)
# A reader sees one slide's caption at a time.
_SLIDES = re.compile("slide|carousel|swiper|lightbox|slick", re.I)


def restore_media(outline: Outline, kept: list[bool], furniture: list[bool]) -> None:
    blocks = outline.blocks
    shares = Shares(blocks, kept)
    first, last = shares.first, shares.last
    beside: dict[Box, list[int] | None] = {}
    start = max(0, first - _REACH_BEFORE[0])
    for index, block in enumerate(blocks[start : last + _REACH_AFTER[0] + 1], start):
        if block.kind is not Kind.MEDIA or furniture[index] or _is_decoration(block):
            continue
        flow = shares.nearest_kept(block.box)
        if shares.kept(flow) * 2 < shares.total(flow):
            continue
        inside = first < index < last
        edge = first if index < first else last
        if not inside and (_is_rule(block) or not _is_adjacent(blocks, index, edge, flow)):
            continue
        unit = _unit(block.box, flow)
        if unit and unit not in beside:
            beside[unit] = _captions(blocks, unit)
        captions = beside[unit] if unit else []
        if captions is not None:
            kept[index] = True
            # Above the text, and not part of its flow, a picture belongs to the masthead.
            in_flow = index > first or (
                unit and unit.tag == "figure" and _starts(blocks[first], flow)
            )
            for at in captions if in_flow else ():
                is_credit = blocks[at].box.tag != "figcaption" and _CREDIT.match(blocks[at].text)
                kept[at] = kept[at] or not (furniture[at] or is_credit)


def _starts(block: Block, flow: Box) -> bool:
    return flow in (block.box, block.box.parent)


def _unit(box: Box, flow: Box) -> Box | None:
    """The largest box that holds the picture and none of the kept text."""
    if box is flow:
        return None
    while box.parent and box.parent is not flow:
        box = box.parent
    return box


def _captions(blocks: list[Block], unit: Box) -> list[int] | None:
    """None when the text beside the picture makes it a teaser or an advert."""
    if unit.end - unit.start > _LARGEST_UNIT:
        return None
    words = [at for at in range(unit.start, unit.end) if blocks[at].text]
    captions = [at for at in words if _is_caption(blocks[at], unit)]
    others = [blocks[at] for at in words if at not in captions]
    captions = [
        at for at in captions if not any(_SLIDES.search(b.names) for b in _within(blocks[at], unit))
    ]
    is_teaser = sum(len(block.text) for block in others) > _MOST_TEXT_BESIDE or any(
        block.link_length * 2 > len(block.text) for block in others
    )
    return None if is_teaser and unit.tag != "figure" else captions


def _is_caption(block: Block, unit: Box) -> bool:
    return any(b.tag == "figcaption" or "caption" in b.names.lower() for b in _within(block, unit))


def _within(block: Block, unit: Box) -> Iterator[Box]:
    box: Box | None = block.box
    while box and box is not unit.parent:
        yield box
        box = box.parent


def _is_adjacent(blocks: list[Block], index: int, edge: int, flow: Box) -> bool:
    low, high = sorted((index, edge))
    most_blocks, most_text = _REACH_BEFORE if index < edge else _REACH_AFTER
    # What shares only the body with the text is the site's logo or a badge.
    if high - low > most_blocks or (flow.parent is None and blocks[edge].box.parent is not flow):
        return False
    return sum(len(blocks[at].text) for at in range(low + 1, high)) < most_text


def _is_rule(block: Block) -> bool:
    return any(isinstance(piece, Element) and piece.tag == "hr" for piece in block.pieces)


def _is_decoration(block: Block) -> bool:
    images = [p for p in block.pieces if isinstance(p, Element) and p.tag in IMAGE_TAGS]
    return bool(images) and all(map(is_decoration, images))
