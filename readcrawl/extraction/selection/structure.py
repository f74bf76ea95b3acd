"""What a score for each block cannot say: that some blocks stand or fall with others."""

import re
from itertools import compress
from urllib.parse import unquote

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline
from readcrawl.extraction.elements.notes import NOTE_MARK
from readcrawl.extraction.selection.kept_lengths import KeptLengths

_WORD = re.compile(r"\w+")
# The title stands within this many characters of the text's start.
_OPENING_LENGTH = 400
_WHOLE_OR_NOTHING = frozenset({"ul", "ol", "dl", "blockquote", "details"})
_PARTS_OF_A_WHOLE = HEADINGS | _WHOLE_OR_NOTHING | {"li", "dt", "dd", "p", "summary", "pre"}
_MOST_BLOCKS_IN_A_NOTE = 12


def title_blocks(blocks: list[Block], kept: list[bool], title: str | None) -> list[int]:
    """The title has a field of its own, so the text does not repeat it."""
    words, before = _WORD.findall((title or "").lower()), 0
    first_h1 = next((block for block in blocks if block.box.tag == "h1"), None)
    found: list[int] = []
    for index in compress(range(len(blocks)), kept) if words else ():
        block = blocks[index]
        # A sentence with the title's words is still a sentence.
        is_sentence = block.box.tag == "p" and block.text.endswith(".") and block.text != title
        is_title = _WORD.findall(block.text[:_OPENING_LENGTH].lower()) == words and not is_sentence
        if (is_title and block.kind is not Kind.CODE) or (block is first_h1 and not before):
            found.append(index)
        elif (before := before + len(block.text)) > _OPENING_LENGTH:
            break
    return found


def complete_lists(outline: Outline, kept: list[bool]) -> None:
    """A list or a quotation that is mostly kept is kept whole, but for the widgets in it."""
    partly_kept = [
        box
        for box in outline.boxes
        if box.tag in _WHOLE_OR_NOTHING and len(set(kept[box.start : box.end])) > 1
    ]
    if not partly_kept:
        return
    lengths = KeptLengths(outline.blocks, kept)
    for whole in partly_kept:
        if lengths.kept(whole) * 2 > lengths.total(whole):
            for index, block in enumerate(outline.blocks[whole.start : whole.end], whole.start):
                kept[index] = kept[index] or (bool(block.text) and _is_part(block.box, whole))


def _is_part(box: Box, whole: Box) -> bool:
    while box is not whole and box.parent and box.tag in _PARTS_OF_A_WHOLE:
        box = box.parent
    return box is whole


def restore_footnotes(outline: Outline, kept: list[bool]) -> None:
    """A note that the text refers to is kept, wherever it stands."""
    wanted = {
        unquote(reference.partition("#")[2])
        for block in compress(outline.blocks, kept)
        if block.links and len(block.text) > block.link_length
        for piece in block.pieces
        if type(piece) is Element
        and "#" in (reference := piece.attr("href") or "")
        and NOTE_MARK.fullmatch(piece.text.strip())
    } - {""}
    if not wanted:
        return
    first = kept.index(True)
    notes = [(box.start, box.end) for box in outline.boxes if box.element.attr("id") in wanted]
    notes += [(at, at + 1) for at, names in outline.anchors.items() if wanted.intersection(names)]
    notes += [
        (index, index + 1)
        for index, block in enumerate(outline.blocks)
        if block.names and not kept[index]
        for piece in block.pieces[:4]
        if type(piece) is Element and (piece.attr("id") or piece.attr("name")) in wanted
    ]
    for start, end in notes:
        if start > first and end - start <= _MOST_BLOCKS_IN_A_NOTE:
            for index in range(start, min(end, len(kept))):
                kept[index] = outline.blocks[index].kind is not Kind.MEDIA
