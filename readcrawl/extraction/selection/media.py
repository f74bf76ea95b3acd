"""Pictures and players have no text to judge, so they and their captions go with the text."""

import re
from itertools import compress

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline
from readcrawl.extraction.elements.images import IMAGE_TAGS, is_decoration
from readcrawl.extraction.selection.structure import KeptLengths

# An opening or closing picture may stand this far from the kept text.
_BLOCKS_BEFORE, _TEXT_BEFORE = 12, 500
_BLOCKS_AFTER, _TEXT_AFTER = 6, 200
_MOST_TEXT_BESIDE = 200
_MOST_BLOCKS_WITH_A_PICTURE = 100
_CREDIT = re.compile(
    r"\W*((photo|foto|image|bild|cr[ée]dito?|picture|quelle)\w{0,6}( credits?)?"
    r" ?(:|by\b)|©).{0,80}$",
    re.I,
)
_SLIDES = re.compile("slide|carousel|swiper|lightbox|slick")
_CAPTION = re.compile("caption|credit|legend|copyright|bildunter|didascalia|epigrafe|pie-?de", re.I)
_PICTURE_BOX = re.compile(r"image|img|photo|picture|figure|bild|foto", re.I)
_LONGEST_CAPTION = 500
_MOST_LINES = 4
_NEVER_A_CAPTION = HEADINGS | {"li"}


def restore_media(outline: Outline, kept: list[bool]) -> None:
    blocks = outline.blocks
    lengths = KeptLengths(blocks, kept)
    first, last = kept.index(True), len(kept) - 1 - kept[::-1].index(True)
    start = max(0, first - _BLOCKS_BEFORE)
    for index, block in enumerate(blocks[start : last + _BLOCKS_AFTER + 1], start):
        if block.kind is not Kind.MEDIA:
            continue
        flow = lengths.nearest_kept(block.box)
        if lengths.kept(flow) * 2 < lengths.total(flow) or _is_decoration(block):
            continue
        edge = first if index < first else last
        if not first < index < last and not _is_adjacent(blocks, index, edge, flow):
            continue
        caption = _caption_of(index, blocks)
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


def _is_adjacent(blocks: list[Block], index: int, edge: int, flow: Box) -> bool:
    if any(type(piece) is Element and piece.tag == "hr" for piece in blocks[index].pieces):
        return False
    # A picture whose only common ancestor with the text is <body> is a logo or a badge.
    if flow.parent is None and blocks[edge].box.parent is not flow:
        return False
    low, high = sorted((index, edge))
    between = sum(len(block.text) for block in blocks[low + 1 : high])
    return between < (_TEXT_BEFORE if index < edge else _TEXT_AFTER)


def _is_decoration(block: Block) -> bool:
    images = [p for p in block.pieces if type(p) is Element and p.tag in IMAGE_TAGS]
    return bool(images) and all(map(is_decoration, images))


def _caption_of(picture: int, blocks: list[Block]) -> range:
    """The indexes of the lines under a picture."""
    frame, end = _frame(blocks[picture], blocks), picture + 1
    while frame and end < frame.end and _is_caption(blocks[end], frame):
        end += 1
    return range(picture + 1, end)


def mark_captions(outline: Outline, kept: list[bool]) -> None:
    """Captions that a page builds from plain boxes become real ones, and each appears once."""
    blocks = outline.blocks
    for index, picture in compress(enumerate(blocks), kept):
        if picture.kind is Kind.MEDIA and (lines := _caption_of(index, blocks)):
            _drop_repeats(lines, blocks, kept)
            if any(kept[at] and not _is_in_real_caption(blocks[at]) for at in lines):
                _make_figure(index, lines, blocks)


def _frame(picture: Block, blocks: list[Block]) -> Box | None:
    """The smallest box with the picture and some text, if that text is short enough."""
    box: Box | None = picture.box
    while box and box.end - box.start <= 3 * _MOST_LINES:
        if texts := [block.text for block in blocks[box.start : box.end] if block.text]:
            is_short = len(texts) <= _MOST_LINES and sum(map(len, texts)) <= _LONGEST_CAPTION
            return box if is_short else None
        box = box.parent
    return None


def _is_caption(block: Block, frame: Box) -> bool:
    box = block.box
    if block.kind is not Kind.TEXT or box.tag in _NEVER_A_CAPTION or _enclosing(box, "blockquote"):
        return False
    names = [block.names, frame.names]
    while box is not frame and box.parent:
        names += (box.tag, box.names, box.label)
        box = box.parent
    is_picture_box = frame.end - frame.start <= 3 and _PICTURE_BOX.search(frame.names + frame.label)
    return bool(frame.tag == "figure" or is_picture_box or _CAPTION.search(" ".join(names)))


def _drop_repeats(lines: range, blocks: list[Block], kept: list[bool]) -> None:
    """Sites repeat a caption for the enlarged picture, or for another screen width."""
    shown = ""
    for at in lines:
        kept[at] = kept[at] and blocks[at].text not in shown
        shown += blocks[at].text * kept[at]


def _is_in_real_caption(block: Block) -> bool:
    return bool(_enclosing(_enclosing(block.box, "figcaption"), "figure"))


def _enclosing(box: Box | None, tag: str) -> Box | None:
    while box and box.tag != tag:
        box = box.parent
    return box


def _make_figure(picture: int, lines: range, blocks: list[Block]) -> None:
    frame = _frame(blocks[picture], blocks)
    figure = _enclosing(frame, "figure")
    if figure is None:
        figure = blocks[picture].box = Box(Element("figure"), "figure", frame, picture, lines.stop)
    caption = Box(Element("figcaption"), "figcaption", figure, lines.start, lines.stop)
    for at in lines:
        blocks[at].box = caption
