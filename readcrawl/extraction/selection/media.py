"""Pictures and players have no text to judge, so they go with the text around them."""

import re

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline
from readcrawl.extraction.elements.images import IMAGE_TAGS, is_decoration
from readcrawl.extraction.selection.captions import caption_of
from readcrawl.extraction.selection.kept_lengths import KeptLengths

# An opening or closing picture may stand this far from the kept text, in blocks and characters.
_REACH_BEFORE = (12, 500)
_REACH_AFTER = (6, 200)
_MOST_TEXT_BESIDE = 200
_MOST_BLOCKS_WITH_A_PICTURE = 100
_CREDIT = re.compile(
    r"\W*((photo|foto|image|bild|cr[ée]dito?|picture|quelle)\w{0,6}( credits?)?"
    r" ?(:|by\b)|©).{0,80}$",
    re.I,
)
_SLIDES = re.compile("slide|carousel|swiper|lightbox|slick")


def restore_media(outline: Outline, kept: list[bool]) -> None:
    blocks = outline.blocks
    lengths = KeptLengths(blocks, kept)
    first, last = lengths.first, lengths.last
    start = max(0, first - _REACH_BEFORE[0])
    for index, block in enumerate(blocks[start : last + _REACH_AFTER[0] + 1], start):
        if block.kind is not Kind.MEDIA:
            continue
        flow = lengths.nearest_kept(block.box)
        if lengths.kept(flow) * 2 < lengths.total(flow) or _is_decoration(block):
            continue
        if not first < index < last and not _is_adjacent(blocks, index, lengths, flow):
            continue
        caption = caption_of(index, blocks)
        own = _own_box(block.box, flow)
        if own and _is_teaser(own, blocks, caption):
            continue
        kept[index] = True
        # A picture above the text and outside its box is in the header, and loses its caption.
        if index > first or (own and own.tag == "figure" and flow is blocks[first].box.parent):
            for at in caption:
                kept[at] = kept[at] or _is_shown_caption(blocks[at], own or flow)


def _is_shown_caption(block: Block, outer: Box) -> bool:
    """A bare credit is no caption, and a slide show shows only one of its own at a time."""
    box, names = block.box, [block.box.tag, block.box.names]
    while box is not outer and box.parent:
        box = box.parent
        names += (box.tag, box.names)
    named = " ".join(names).lower()
    is_credit = block.box.tag != "figcaption" and _CREDIT.match(block.text)
    return "caption" in named and not is_credit and not _SLIDES.search(named)


def _own_box(box: Box, flow: Box) -> Box | None:
    """The largest box that holds the picture and none of the kept text."""
    if box is flow:
        return None
    while box.parent and box.parent is not flow:
        box = box.parent
    return box


def _is_teaser(own: Box, blocks: list[Block], caption: range) -> bool:
    """The text beside a picture was dropped, so a link or a pitch there makes it an advert."""
    if own.end - own.start > _MOST_BLOCKS_WITH_A_PICTURE:
        return True
    others = [blocks[at] for at in range(own.start, own.end) if at not in caption]
    return own.tag != "figure" and (
        sum(len(block.text) for block in others) > _MOST_TEXT_BESIDE
        or any(block.link_length * 2 > len(block.text) for block in others)
        or own.element.select_one("input, form") is not None
    )


def _is_adjacent(blocks: list[Block], index: int, lengths: KeptLengths, flow: Box) -> bool:
    if any(type(piece) is Element and piece.tag == "hr" for piece in blocks[index].pieces):
        return False
    edge = lengths.first if index < lengths.first else lengths.last
    low, high = sorted((index, edge))
    most_blocks, most_text = _REACH_BEFORE if index < edge else _REACH_AFTER
    # A picture whose only common ancestor with the text is <body> is a logo or a badge.
    if high - low > most_blocks or (flow.parent is None and blocks[edge].box.parent is not flow):
        return False
    return sum(len(blocks[at].text) for at in range(low + 1, high)) < most_text


def _is_decoration(block: Block) -> bool:
    images = [p for p in block.pieces if type(p) is Element and p.tag in IMAGE_TAGS]
    return bool(images) and all(map(is_decoration, images))
