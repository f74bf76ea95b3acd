"""The readers' comments, from the blocks that the article left. Nothing here changes the page."""

import re

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Kind, Outline
from readcrawl.extraction.output.text import write_text

_COMMENT = r"(?:comment(?!ar(?:y|ies)|ator)|komm?enta|comentari)"
_NAMED = re.compile(_COMMENT)
_BODY = re.compile(rf"{_COMMENT}\S*?(?:body|content|text|message|entry)\b")
# The box of a single comment has a number in its name, or is just called "comment".
_SINGLE = re.compile(rf"{_COMMENT}[a-z]{{0,4}}(?:[-_]*(?:\d|item)|(?<!s)(?!\S))")
_FURNITURE = re.compile(
    r"(?<![a-z])(?:meta(?:data)?|date|time(?:stamp)?|vcard|avatar|actions?|respond|form|policy"
    r"|rules|guidelines?|notice|disclaimer|login|count|title|header|footer|navigation|closed)\b"
    r"|comment[-_]*(?:author|form|meta|user|name)(?![\w-])|nocomments|akismet"
)
_OF_OTHER_PAGES = re.compile(r"(?:recent|latest|last|popular|most)[-_]*comment")
_FURNITURE_TAGS = HEADINGS | {"form", "header", "footer", "nav", "button", "label"}
# These classes say something about a post or its writer, and not what their box holds.
_REMARK = re.compile(r"(?<!\S)(?:tag|category|has|with|no|comment-author)-\S+")


def comments_of(outline: Outline, kept: list[bool], dropped: set[int]) -> str:
    """The comments' text, without authors, dates and buttons where the markup marks those."""
    blocks = outline.blocks
    sizes = [len(block.text) * keep for block, keep in zip(blocks, kept, strict=True)]
    half = sum(sizes) / 2
    # Outer boxes come first, so the box nearest to a block has the last word on it.
    states: dict[Box | None, str] = {None: "page"}
    for box in reversed(outline.boxes):
        around = states.get(box.parent, "page")
        names = _REMARK.sub("", f"{box.tag} {box.names} {box.label}".lower())
        if around == "page" and _NAMED.search(names) and sum(sizes[box.start : box.end]) > half:
            # On a box that holds the article, such a name only says that there are comments.
            names = ""
        states[box] = _state(box, names, around)
    wanted = "body" if "body" in states.values() else "comment"
    chosen = [
        states.get(block.box) == wanted and not (kept[at] or at in dropped) and _is_writing(block)
        for at, block in enumerate(blocks)
    ]
    return write_text(outline, chosen)


def _state(box: Box, names: str, around: str) -> str:
    if around == "apart" or _OF_OTHER_PAGES.search(names):
        return "apart"
    if around == "page" and not _NAMED.search(names):
        return "page"
    if box.tag in _FURNITURE_TAGS or _FURNITURE.search(names):
        return "apart" if around in ("comment", "body") or box.tag == "form" else "page"
    if _BODY.search(names) and "comments" not in names:
        return "body"
    return "comment" if _SINGLE.search(names) else "thread" if around == "page" else around


def _is_writing(block: Block) -> bool:
    return block.kind is not Kind.MENU and block.link_length * 4 < len(block.text) * 3
