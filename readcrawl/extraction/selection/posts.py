"""The posts of a thread: where each starts, and who wrote it."""

import re
from bisect import bisect_left
from collections import Counter
from functools import lru_cache
from itertools import groupby

from turbohtml import Element

from readcrawl.extraction.blocks.outline import Block, Box, Kind, Outline

_AUTHOR = re.compile(
    r"author|creator|poster(?![a-z])|user-?_?(name|details|link)|byline|hnuser|message-name"
    r"|(?<!\S)name(?!\S)",
    re.I,
)
_PROFILE = re.compile(r"/(u|users?|members?|profile|people)[/?]|member(list)?\.php")
_TIME = re.compile(r"\d:\d\d|\b(19|20)\d\d\b|\d \w+ ago")
_QUOTED = re.compile(r"quot|mention", re.I)
# An avatar's initial, a badge, a date or a count is no author's name.
_NO_NAME = re.compile(
    r".|author|op|(thread|topic) starter|(last )?edited .*|.*\bjoined\b.*|[\d,.]+ posts.*"
    r"|(mon|tue|wed|thu|fri|sat|sun),? \w+ \d.*",
    re.I,
)
_LONGEST_CREDIT = 100


def open_posts(outline: Outline, kept: list[bool]) -> dict[int, str]:
    """The author's line for the first block of each post. It replaces such lines in `kept`."""
    blocks = outline.blocks
    credits = [index for index, block in enumerate(blocks) if _is_credit(block)]
    if len(credits) < 2:
        return {}
    is_credit = set(credits)
    texts = [at for at, keep in enumerate(kept) if keep and blocks[at].text and at not in is_credit]
    owners = {at: _post_around(blocks[at].box, credits) for at in texts}
    # A box with many authors' lines is the whole thread, not a post.
    sizes = Counter(owners.values())
    posts = {box for box in sizes if box and _count_within(box, credits) <= _most_credits(box)}
    if len(posts) < 2 or sum(sizes[box] for box in posts) * 2 < len(texts):
        return {}
    openings: dict[int, str] = {}
    for post, run in groupby(sorted(at for at in owners if owners[at] in posts), owners.get):
        assert post
        first = next(run)
        own = credits[bisect_left(credits, post.start) : bisect_left(credits, post.end)]
        openings[first] = _author_line(blocks, own, first)
    for index in credits:
        kept[index] = False
    return openings


def _most_credits(box: Box) -> int:
    """An author and an editor, or for a comment that holds its replies, theirs too."""
    return 1000 if "comment" in f"{box.tag} {box.names}".replace("comments", "") else 3


def _post_around(box: Box | None, credits: list[int]) -> Box | None:
    while box and not _count_within(box, credits):
        box = box.parent
    return box


def _count_within(box: Box, credits: list[int]) -> int:
    return bisect_left(credits, box.end) - bisect_left(credits, box.start)


def _is_credit(block: Block) -> bool:
    if block.kind is not Kind.TEXT or len(block.text) > _LONGEST_CREDIT:
        return False
    if _NO_NAME.fullmatch(block.text):
        return False
    is_named = _names_author(block.box.names) or _names_author(block.names)
    if not is_named:
        link = _first_of(block, "a") if block.link_length == len(block.text) else None
        if link is None or not _PROFILE.search(link.attr("href") or "") or "@" in block.text:
            return False
    box: Box | None = block.box
    for _ in range(3):
        if box and (box.tag == "blockquote" or _QUOTED.search(box.names)):
            return False
        box = box and box.parent
    # A line of a post that only mentions someone is still a sentence.
    return (is_named and not _QUOTED.search(block.names)) or block.box.tag != "p"


@lru_cache(maxsize=4096)
def _names_author(names: str) -> bool:
    return bool(_AUTHOR.search(names))


def _first_of(block: Block, *tags: str) -> Element | None:
    found = (piece for piece in block.pieces if isinstance(piece, Element) and piece.tag in tags)
    return next((one for one in found if one.text.strip()), None)


def _author_line(blocks: list[Block], credits: list[int], first: int) -> str:
    above = [blocks[at] for at in credits if at < first]
    # Under a post, its editor is named before its author.
    block = above[0] if above else blocks[credits[-1]]
    if _TIME.search(block.text):
        return block.text
    # The name is a link or is in bold, and a rank may follow it.
    marked = _first_of(block, "a") or _first_of(block, "b", "strong")
    name = " ".join(marked.text.split())[:_LONGEST_CREDIT] if marked else ""
    return name if len(name) > 1 else block.text
