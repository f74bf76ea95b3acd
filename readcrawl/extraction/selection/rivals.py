"""Long texts that compete with the story: a second story on its page, or a legal notice."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline

_POST = re.compile(r"(?<![a-z])(post|story|article|h?entry)(?![a-z])", re.I)
_NEXT_STORY = re.compile(r"(next|infinite|preloaded)[-_]?(article|story|post|scroll)", re.I)
_UP_NEXT = re.compile(
    r"(up next|next up|read next|next (story|article|post)|nächster artikel|article suivant"
    r"|siguiente (artículo|noticia)|次の記事|下一篇)\W*",
    re.I,
)
_UP_NEXT_BOX = re.compile(
    r"(?<![a-z])(up[-_ ]?next|next[-_ ]?(up|article|story|post))(?![a-z])", re.I
)
_LEGAL = re.compile(r"disclaimer|disclosure|legal|(fine|small)-?print|haftung")
_WORD = re.compile(r"\w+")
_SHORTEST_STORY = 150
_SENTENCE = 40


def without_rivals(outline: Outline, chosen: list[bool], title: str | None) -> list[bool]:
    """If the selector chose nothing but a rival, the story's own paragraphs take its place."""
    blocks, chosen = outline.blocks, chosen.copy()
    indexes = list(compress(range(len(blocks)), chosen))
    if not indexes:
        return chosen
    at = _headline(blocks, title)
    rivals = [
        *_other_stories(outline, indexes, at),
        *_next_stories(blocks, indexes, at),
        *_legal_notices(blocks, indexes),
    ]
    for rival, _ in rivals:
        chosen[rival.start : rival.end] = [False] * (rival.end - rival.start)
        if rival.start and _UP_NEXT.fullmatch(blocks[rival.start - 1].text):
            chosen[rival.start - 1] = False
    if rivals and _length(blocks, (at for at in indexes if chosen[at])) < _SHORTEST_STORY:
        for index in rivals[0][1]:
            chosen[index] = chosen[index] or _is_prose(blocks[index])
    return chosen


def _other_stories(
    outline: Outline, chosen: list[int], at: int | None
) -> Iterator[tuple[Box, range]]:
    """Boxes built like the one around the headline, each with a headline of its own."""
    blocks = outline.blocks
    if at is None:
        return
    headline = blocks[at].box
    own = headline.parent
    while own and not (_is_post(own) and _holds_story(blocks, range(at, own.end))):
        own = own.parent
    if own is None or (own.start <= chosen[0] and chosen[-1] < own.end):
        return
    for box in outline.boxes:
        if box.tag != own.tag or not (box.start >= own.end or box.end <= own.start):
            continue
        is_twin = _first_class(box) == _first_class(own)
        if not (is_twin or box.tag == "article"):
            continue
        opening = blocks[box.start : min(box.end, box.start + at - own.start + 4)]
        heading = next((block for block in opening if block.box.tag in HEADINGS), None)
        if heading is None or heading.text == blocks[at].text:
            continue
        # Under a lesser heading it may be a part of the story, such as an entry of a live blog.
        is_equal = heading.box.tag == headline.tag
        is_next = _NEXT_STORY.search(box.names + (box.parent or box).names)
        is_sibling = box.parent is own.parent and own.names.strip()
        if is_equal or is_next or (is_twin and (is_sibling or _has_own_page(heading))):
            yield box, range(at + 1, own.end)


def _next_stories(
    blocks: list[Block], chosen: list[int], at: int | None
) -> Iterator[tuple[Box, range]]:
    """A box after the story that is announced as the next one, and has a headline of its own."""
    if at is None:
        return
    for index in range(at + 2, chosen[-1]):
        heading = blocks[index]
        if heading.box.tag not in HEADINGS or _UP_NEXT.fullmatch(heading.text):
            continue
        is_announced = _UP_NEXT.fullmatch(blocks[index - 1].text)
        box = heading.box.parent
        while box and box.start >= max(index - 2, at + 1):
            is_next = is_announced or (
                "next" in (names := box.names.lower()) and _UP_NEXT_BOX.search(names)
            )
            own = range(at + 1, box.start)
            if (
                is_next
                and _holds_story(blocks, range(index, box.end))
                and _holds_story(blocks, own)
            ):
                yield box, own
            box = box.parent


def _has_own_page(heading: Block) -> bool:
    """A live blog's entries link to a place in this page, or to it with another query."""
    link = heading.box.element.select_one("a[href]")
    is_linked = link is not None and link.text.strip() == heading.text
    return bool(link and is_linked and not re.search("[#?]", link.attr("href") or ""))


def _headline(blocks: list[Block], title: str | None) -> int | None:
    words = _WORD.findall((title or "").lower())
    for tag in ("h1", "h2", "h3"):
        for index, block in enumerate(blocks):
            if block.box.tag == tag and _WORD.findall(block.text.lower()) == words:
                return index
    return None


def _is_post(box: Box) -> bool:
    return box.tag == "article" or bool(_POST.search(box.names))


def _first_class(box: Box) -> list[str]:
    return re.sub(r"\d+", "", box.element.attr("class") or "").split()[:1]


def _legal_notices(blocks: list[Block], chosen: list[int]) -> Iterator[tuple[Box, range]]:
    """One that follows a story and outweighs it. A short one is left to the selector."""
    box: Box | None = blocks[max(chosen, key=lambda index: len(blocks[index].text))].box
    while box and not _LEGAL.search(box.names.lower()):
        box = box.parent
    if box is None or box.parent is None:
        return
    inside = range(box.start, box.end)
    outer = box.parent
    while outer.parent and outer.start == box.start:
        outer = outer.parent
    before = range(outer.start, box.start)
    outweighs = (
        _length(blocks, (at for at in chosen if at in inside)) * 5 > _length(blocks, chosen) * 2
    )
    has_headline = any(blocks[index].box.tag == "h1" for index in inside)
    if outweighs and not has_headline and _holds_story(blocks, before):
        yield box, before


def _holds_story(blocks: list[Block], indexes: range) -> bool:
    prose = (len(blocks[index].text) for index in indexes if _is_prose(blocks[index]))
    return any(length >= _SHORTEST_STORY for length in accumulate(prose))


def _is_prose(block: Block) -> bool:
    is_text = block.kind is Kind.TEXT and block.box.tag not in HEADINGS
    return is_text and len(block.text) - 2 * block.link_length > _SENTENCE


def _length(blocks: list[Block], indexes: Iterable[int]) -> int:
    return sum(len(blocks[index].text) for index in indexes)
