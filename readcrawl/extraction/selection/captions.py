"""Captions that a page builds from plain boxes become real ones, and each appears once."""

import re
from itertools import compress

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline

_NAMED = re.compile(r"caption|credit|legend|copyright|bildunter|didascalia|epigrafe|pie-?de", re.I)
_PICTURE_BOX = re.compile(r"image|img|photo|picture|figure|bild|foto", re.I)
_LONGEST = 500
_MOST_LINES = 4
_NEVER_A_CAPTION = HEADINGS | {"li"}


def caption_of(picture: int, blocks: list[Block]) -> range:
    """The indexes of the lines under a picture."""
    frame, end = _frame(blocks[picture], blocks), picture + 1
    while frame and end < frame.end and _is_caption(blocks[end], frame):
        end += 1
    return range(picture + 1, end)


def mark_captions(outline: Outline, kept: list[bool]) -> None:
    blocks = outline.blocks
    for index, picture in compress(enumerate(blocks), kept):
        if picture.kind is Kind.MEDIA and (lines := caption_of(index, blocks)):
            _drop_repeats(lines, blocks, kept)
            if any(kept[at] and not _is_in_real_caption(blocks[at]) for at in lines):
                _make_figure(index, lines, blocks)


def _frame(picture: Block, blocks: list[Block]) -> Box | None:
    """The smallest box with the picture and some text, if that text is short enough."""
    box: Box | None = picture.box
    while box and box.end - box.start <= 3 * _MOST_LINES:
        if texts := [block.text for block in blocks[box.start : box.end] if block.text]:
            return box if len(texts) <= _MOST_LINES and sum(map(len, texts)) <= _LONGEST else None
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
    return bool(frame.tag == "figure" or is_picture_box or _NAMED.search(" ".join(names)))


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
