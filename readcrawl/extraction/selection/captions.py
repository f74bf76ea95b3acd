"""Captions that a page builds from plain boxes become real ones, and each appears once."""

import re
from itertools import takewhile

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline

_NAMED = re.compile(r"caption|credit|legend|copyright|bildunter|didascalia|epigrafe|pie-?de", re.I)
_PICTURE_BOX = re.compile(r"image|img|photo|picture|figure|bild|foto", re.I)
_LONGEST = 500
_MOST_LINES = 4
_NEVER_A_CAPTION = HEADINGS | {"li"}


def mark_captions(outline: Outline, kept: list[bool]) -> None:
    blocks = outline.blocks
    for index, picture in enumerate(blocks):
        if picture.kind is Kind.MEDIA and kept[index] and (frame := _frame(picture, blocks)):
            lines = _caption_lines(index, frame, blocks)
            _drop_repeats(lines, blocks, kept)
            if any(kept[at] and not _is_in_real_caption(blocks[at]) for at in lines):
                _make_figure(index, lines, frame, blocks)


def _frame(picture: Block, blocks: list[Block]) -> Box | None:
    """The smallest box with the picture and some text, if that text is short enough."""
    box: Box | None = picture.box
    while box and box.end - box.start <= 3 * _MOST_LINES:
        if texts := [block.text for block in blocks[box.start : box.end] if block.text]:
            return box if len(texts) <= _MOST_LINES and sum(map(len, texts)) <= _LONGEST else None
        box = box.parent
    return None


def _caption_lines(picture: int, frame: Box, blocks: list[Block]) -> list[int]:
    following = range(picture + 1, frame.end)
    return list(takewhile(lambda at: _is_caption(blocks[at], frame), following))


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


def _drop_repeats(lines: list[int], blocks: list[Block], kept: list[bool]) -> None:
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


def _make_figure(picture: int, lines: list[int], frame: Box, blocks: list[Block]) -> None:
    end = lines[-1] + 1
    figure = _enclosing(frame, "figure")
    if figure is None:
        figure = blocks[picture].box = Box(Element("figure"), "figure", frame, picture, end)
    caption = Box(Element("figcaption"), "figcaption", figure, lines[0], end)
    for at in lines:
        blocks[at].box = caption
