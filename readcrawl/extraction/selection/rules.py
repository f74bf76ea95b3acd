"""Corrects either selector's choice: drops boilerplate, and restores headings, lists and notes.

A block's "flow" is the nearest box around it that holds kept text.
"""

import re
from itertools import takewhile
from urllib.parse import unquote

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline
from readcrawl.extraction.elements.code import LANGUAGE_NAMES, listing_language
from readcrawl.extraction.elements.notes import NOTE_MARK
from readcrawl.extraction.selection.boilerplate import find_boilerplate, find_comments
from readcrawl.extraction.selection.inserts import restore_inserts, restore_verse
from readcrawl.extraction.selection.kept_lengths import KeptLengths
from readcrawl.extraction.selection.media import restore_media

_LISTING_CONTROLS = re.compile(r"copy( code| to clipboard)?|copied!?")
_STRUCTURE_TAGS = HEADINGS | {"li", "dt", "dd", "blockquote", "summary"}
# Too small to be the flow of the text: a list or a nest of lines inside it.
_SMALL_BOX = 150
# An article can end in a listing.
_CODE_REACH = 4
_MOST_EMPTY_SECTIONS = 4
_WHOLE_OR_NOTHING = frozenset({"ul", "ol", "dl", "blockquote"})


def apply_rules(outline: Outline, chosen: list[bool], *, is_thread: bool) -> list[bool]:
    blocks = outline.blocks
    boilerplate = find_boilerplate(outline, chosen)
    if not is_thread:
        boilerplate = [
            a or b for a, b in zip(boilerplate, find_comments(outline, chosen), strict=True)
        ]
    kept = [
        keep and not unwanted and block.kind is not Kind.MEDIA
        for block, keep, unwanted in zip(blocks, chosen, boilerplate, strict=True)
    ]
    if not any(kept):
        return kept
    _drop_foreign_notices(outline, kept)
    _complete_lists(outline, kept, boilerplate)
    restore_inserts(outline, kept, boilerplate)
    restore_verse(outline, kept, boilerplate)
    _restore_structure(outline, kept, boilerplate)
    _drop_listing_labels(blocks, kept)
    _restore_footnotes(outline, kept)
    restore_media(outline, kept, boilerplate)
    _drop_empty_sections(blocks, kept)
    return kept


def _drop_foreign_notices(outline: Outline, kept: list[bool]) -> None:
    """Latin text outside the box of an article in another script is a notice from the site."""
    blocks = outline.blocks
    indexes = [at for at, keep in enumerate(kept) if keep and blocks[at].kind is Kind.TEXT]
    native = [at for at in indexes if _is_other_script(blocks[at].text)]
    if len(native) * 3 < len(indexes) * 2 or len(native) < 3:
        return
    body = next(box for box in outline.boxes if box.start <= native[0] and native[-1] < box.end)
    for index in indexes:
        kept[index] = body.start <= index < body.end


def _is_other_script(text: str) -> bool:
    return not text.isascii() and len(text.encode("latin-1", "ignore")) * 2 < len(text)


def _complete_lists(outline: Outline, kept: list[bool], boilerplate: list[bool]) -> None:
    partly_kept = [
        box
        for box in outline.boxes
        if box.tag in _WHOLE_OR_NOTHING and len(set(kept[box.start : box.end])) > 1
    ]
    if not partly_kept:
        return
    lengths = KeptLengths(outline.blocks, kept)
    for box in partly_kept:
        if lengths.kept(box) * 2 > lengths.total(box):
            for index in range(box.start, box.end):
                block = outline.blocks[index]
                inner = block.box if block.box.tag != "p" else block.box.parent or block.box
                if inner.tag == "footer" and box.tag == "blockquote":
                    inner = box
                if inner.tag in _STRUCTURE_TAGS and not boilerplate[index] and block.text:
                    kept[index] = kept[index] or _is_within_plain_list(inner, box)


def _is_within_plain_list(inner: Box, whole: Box) -> bool:
    """Not in the cards and tool bars that sites also build from lists."""
    box: Box | None = inner
    while box and box is not whole and (box.tag in _STRUCTURE_TAGS or box.tag in _WHOLE_OR_NOTHING):
        box = box.parent
    return box is whole


def _restore_structure(outline: Outline, kept: list[bool], boilerplate: list[bool]) -> None:
    """Restores headings, listings, tables and short lines that stand among the kept text."""
    blocks = outline.blocks
    lengths = KeptLengths(blocks, kept)
    first, last = lengths.first, lengths.last
    for index, block in enumerate(blocks[first : last + _CODE_REACH], first):
        if kept[index] or boilerplate[index] or block.kind is Kind.MEDIA:
            continue
        flow = lengths.nearest_kept(block.box)
        while flow.parent and flow.names.isspace() and lengths.total(flow) < _SMALL_BOX:
            flow = flow.parent
        if lengths.kept(flow) < 0.6 * lengths.total(flow):
            continue
        between = lengths.surrounds(flow, index)
        mostly_link = block.link_length * 2 > len(block.text)
        if block.kind is not Kind.TEXT:
            kept[index] = between or block.kind is Kind.CODE
        elif block.box.tag in HEADINGS:
            introduces = between and any(kept[index + 1 : index + 3])
            is_plain = _is_plain_child(block.box.parent or flow, flow) or _is_alone(block, blocks)
            kept[index] = introduces and is_plain and (not mostly_link or _links_to_itself(block))
        elif between and not mostly_link:
            kept[index] = _is_plain_child(block.box, flow)


def _drop_listing_labels(blocks: list[Block], kept: list[bool]) -> None:
    """The bar above a listing names its language and offers to copy it."""
    for index in [at for at, block in enumerate(blocks) if block.kind is Kind.CODE and kept[at]]:
        for at in range(index - 1, max(index - 3, -1), -1):
            label = blocks[at]
            is_text = label.box.tag in _STRUCTURE_TAGS or label.kind is not Kind.TEXT
            if (
                is_text
                or len(label.text) > 30
                or (label.box.tag == "p" and label.box.names.isspace())
            ):
                break
            name = _LISTING_CONTROLS.sub("", label.text.lower()).strip()
            if name not in ("", *LANGUAGE_NAMES, listing_language(blocks[index].box.element)):
                break
            kept[at] = False


def _is_alone(heading: Block, blocks: list[Block]) -> bool:
    """Not the heading of a box of its own, such as a list of teasers."""
    wrapper = heading.box.parent or heading.box
    return wrapper.end - wrapper.start <= 2 and blocks[wrapper.start] is heading


def _links_to_itself(block: Block) -> bool:
    links = (piece for piece in block.pieces if isinstance(piece, Element) and piece.tag == "a")
    return all((link.attr("href") or "#").startswith("#") for link in links)


def _is_plain_child(box: Box, flow: Box) -> bool:
    """Whether only paragraphs, lists and quotations with no class or id lie between the two."""
    inner: Box | None = box
    while inner and inner is not flow:
        in_quotation = inner.parent and inner.parent.tag == "blockquote"
        is_plain = (
            in_quotation
            or inner.tag in ("p", "div", "ul", "ol", "dl", "details")
            or inner.tag in _STRUCTURE_TAGS
        )
        if not is_plain or not inner.names.isspace():
            return False
        inner = inner.parent
    return True


def _restore_footnotes(outline: Outline, kept: list[bool]) -> None:
    wanted = {
        unquote(reference.partition("#")[2])
        for block, keep in zip(outline.blocks, kept, strict=True)
        if keep and block.links and len(block.text) > block.link_length
        for piece in block.pieces
        if isinstance(piece, Element)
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
        for piece in block.pieces[:3]
        if isinstance(piece, Element) and (piece.attr("id") or piece.attr("name")) in wanted
    ]
    for start, end in notes:
        if start > first and end - start <= 12:
            for index in range(start, min(end, len(kept))):
                kept[index] = outline.blocks[index].kind is not Kind.MEDIA


def _drop_empty_sections(blocks: list[Block], kept: list[bool]) -> None:
    """Drops headings at the very end, since the text under them was not kept."""
    indexes = [index for index, keep in enumerate(kept) if keep]
    last = list(takewhile(lambda at: blocks[at].box.tag in HEADINGS, indexes[:0:-1]))
    # More of them are a list that is set in headings.
    if len(last) <= _MOST_EMPTY_SECTIONS:
        for index in last:
            kept[index] = False
