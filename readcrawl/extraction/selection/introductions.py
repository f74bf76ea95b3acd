"""A heading or a caption is never kept without what it introduces."""

from itertools import compress

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Kind, Outline

# A longer heading is a standfirst or a quotation, and introduces nothing.
_LONGEST_HEADING = 100
_LONGEST_TITLE = 200
# Sites also announce their other stories, so announced links need this score.
_LINKS_IN_A_STORY = 0.02
_LISTS = ("ul", "ol", "dl")


def join_introductions(
    outline: Outline, scores: list[float], kept: list[bool], *, is_story: bool
) -> None:
    """A story drops a heading over a box of other things. Otherwise what follows is restored."""
    blocks = outline.blocks
    # A heading must see what became of the headings under it, so this goes backwards.
    for index in reversed(list(compress(range(len(kept) - 1), kept))):
        block = blocks[index]
        if not kept[index + 1]:
            for at in _introduced(blocks, index):
                is_links = blocks[at].link_length * 2 > len(blocks[at].text)
                is_promo = is_story and is_links and scores[at] < _LINKS_IN_A_STORY
                kept[at] = kept[at] or (bool(blocks[at].text) and not is_promo)
        if block.box.tag in HEADINGS and (lost := _lost_section(blocks, index, kept)):
            first = blocks[lost[0]].box
            is_own = first.tag == "p" and first.parent is block.box.parent
            if is_own or not is_story or blocks[lost[0]].kind in (Kind.TABLE, Kind.CODE):
                kept[lost[0]] = True
            else:
                kept[index] = False


def _introduced(blocks: list[Block], index: int) -> range:
    """The definition of a term, or the table, listing or list that a line announces."""
    block, following = blocks[index], blocks[index + 1]
    if block.kind is not Kind.TEXT:
        return range(0)
    announces = block.box.tag in HEADINGS or block.text.endswith((":", "："))
    if following.kind in (Kind.TABLE, Kind.CODE):
        return range(index + 1, index + 1 + (announces or len(block.text) < _LONGEST_TITLE))
    flow, box = block.box.parent or block.box, following.box
    if block.box.tag in ("dt", "summary"):
        return range(index + 1, min(index + 2, flow.end))
    while box.parent and box.parent.start > index:
        box = box.parent
    is_list = announces and box.tag in _LISTS and box.parent is flow
    return range(box.start, box.end) if is_list else range(0)


def _lost_section(blocks: list[Block], heading: int, kept: list[bool]) -> list[int]:
    """The blocks with text up to the next heading of that rank, unless one of them is kept."""
    box, before = blocks[heading].box, range(max(heading - 2, 0), heading)
    # Some pages set each item of a list in a heading.
    is_item = heading > 1 and all(kept[at] and blocks[at].box.tag == box.tag for at in before)
    if is_item or len(blocks[heading].text) > _LONGEST_HEADING:
        return []
    lost = []
    for index in range(box.end, len(blocks)):
        if blocks[index].box.tag in HEADINGS and blocks[index].box.tag <= box.tag:
            break
        if kept[index]:
            return []
        if blocks[index].text:
            lost.append(index)
    return lost
