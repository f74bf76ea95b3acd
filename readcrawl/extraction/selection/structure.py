"""What a score for each block cannot say: that some blocks stand or fall with others."""

from itertools import accumulate, compress
from urllib.parse import unquote

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline
from readcrawl.extraction.elements.notes import NOTE_MARK
from readcrawl.extraction.metadata.text import words_of

# The title stands within this many characters of the text's start.
_OPENING_LENGTH = 400
_WHOLE_OR_NOTHING = frozenset({"ul", "ol", "dl", "blockquote", "details"})
_PARTS_OF_A_WHOLE = HEADINGS | _WHOLE_OR_NOTHING | {"li", "dt", "dd", "p", "summary", "pre"}
_MOST_BLOCKS_IN_A_NOTE = 12
# A longer heading is a standfirst or a quotation, and introduces nothing.
_LONGEST_HEADING = 100
_LONGEST_TITLE = 200
# Sites also announce their other stories, so announced links need this score.
_LINKS_IN_A_STORY = 0.02
_LISTS = ("ul", "ol", "dl")


class KeptLengths:
    """How many characters of any box are kept, in constant time."""

    def __init__(self, blocks: list[Block], kept: list[bool]) -> None:
        lengths = [len(block.text) for block in blocks]
        self._all = [0, *accumulate(lengths)]
        self._kept = [0, *accumulate(map(int.__mul__, lengths, kept))]

    def total(self, box: Box) -> int:
        return self._all[box.end] - self._all[box.start]

    def kept(self, box: Box) -> int:
        return self._kept[box.end] - self._kept[box.start]

    def nearest_kept(self, box: Box) -> Box:
        """The innermost box from here up that holds kept text."""
        while box.parent and not self.kept(box):
            box = box.parent
        return box


def title_blocks(blocks: list[Block], kept: list[bool], title: str | None) -> list[int]:
    """The title has a field of its own, so the text does not repeat it."""
    words, before = words_of(title or ""), 0
    first_h1 = next((block for block in blocks if block.box.tag == "h1"), None)
    found: list[int] = []
    for index in compress(range(len(blocks)), kept) if words else ():
        block = blocks[index]
        # A sentence with the title's words is still a sentence.
        is_sentence = block.box.tag == "p" and block.text.endswith(".") and block.text != title
        is_title = words_of(block.text[:_OPENING_LENGTH]) == words and not is_sentence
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


def join_introductions(
    outline: Outline, scores: list[float], kept: list[bool], *, is_story: bool
) -> None:
    """A heading or a caption is never kept without what it introduces.

    A story drops a heading over a box of other things. Otherwise what follows is restored.
    """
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
