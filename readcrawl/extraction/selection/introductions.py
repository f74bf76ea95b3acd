"""A heading or a caption is never kept without what it introduces."""

from itertools import compress

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Kind, Outline

# A longer heading is a standfirst or a quotation, and introduces nothing.
_LONGEST_HEADING = 100
_LONGEST_TITLE = 200


def join_introductions(outline: Outline, kept: list[bool], *, is_story: bool) -> None:
    """A story loses a heading such as "Related". Other pages regain what stands under it."""
    blocks = outline.blocks
    # A heading must see what became of the headings under it, so this goes backwards.
    for index in reversed(list(compress(range(len(kept) - 1), kept))):
        block = blocks[index]
        if block.box.tag not in HEADINGS:
            kept[index + 1] = kept[index + 1] or _is_title_of(block, blocks[index + 1], index)
        elif _is_heading(blocks, index, kept) and (lost := _lost_section(blocks, index, kept)):
            if is_story and blocks[lost[0]].kind not in (Kind.TABLE, Kind.CODE):
                kept[index] = False
            else:
                kept[lost[0]] = True


def _is_heading(blocks: list[Block], index: int, kept: list[bool]) -> bool:
    """Some pages set a sentence, or each item of a list, in a heading."""
    block, before = blocks[index], range(max(index - 2, 0), index)
    is_item = index > 1 and all(kept[at] and blocks[at].box.tag == block.box.tag for at in before)
    return len(block.text) <= _LONGEST_HEADING and not is_item


def _lost_section(blocks: list[Block], heading: int, kept: list[bool]) -> list[int]:
    """The blocks with text up to the next heading of that rank, unless one of them is kept."""
    box, lost = blocks[heading].box, []
    for index in range(box.end, len(blocks)):
        if blocks[index].box.tag in HEADINGS and blocks[index].box.tag <= box.tag:
            break
        if kept[index]:
            return []
        if blocks[index].text:
            lost.append(index)
    return lost


def _is_title_of(block: Block, following: Block, index: int) -> bool:
    """A term has its definition, and a line has the table or the listing that it announces."""
    if block.kind is not Kind.TEXT or following.kind is Kind.MEDIA:
        return False
    if following.kind in (Kind.TABLE, Kind.CODE):
        return len(block.text) < _LONGEST_TITLE or block.text.endswith(":")
    holder = block.box.parent or block.box
    return block.box.tag in ("dt", "summary") and holder.end > index + 1
