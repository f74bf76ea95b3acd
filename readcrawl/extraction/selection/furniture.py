"""Boxes that say by their own names that they are not the article."""

import re
from functools import lru_cache
from itertools import accumulate

from readcrawl.extraction.outline import HEADINGS, Block, Box, Outline

_NAMED = re.compile(
    r"(?<![a-z])(newsletter|subscribe|subscription-?(box|form|widget)|signup|sign-up|promo"
    r"|related|read-?(next|more|also)|also-?read|recirc\w*|recommended|more-stories|most-(read|popular)"
    r"|outbrain|taboola|advert\w*|ads?|adsbygoogle|sponsored|share|sharing|sharedaddy"
    r"|social-(links|icons|buttons|bar)|breadcrumbs?|pagination|cookie-?(banner|notice|consent|bar)"
    r"|consent|author-?(bio|box)|skip-?link)(?![a-z])"
)
_DISCUSSION = re.compile(
    r"(?<![\w-])(comments|responses|replies|kommentare|commentaires|comentarios"
    r"|comment-?list|comments?-?(area|list|section)|disqus_thread)(?![\w-])"
)
_THREAD = re.compile(
    r"forum|thread|topic|question|communit|discuss|/comments/|/t/|/item\?|/issues/"
)
# States and taxonomies, such as has-ads or tag-newsletter, say nothing about the box itself.
_NOT_ITS_OWN = re.compile(r"(?<![\w-])(has|no|with|is|tag|category|topic|type)[-_]\S*")
_CAMEL = re.compile("(?<=[a-z])(?=[A-Z])")
_LABEL = re.compile(
    r"(advertisements?|sponsored( content)?|anzeige|werbung|publicit[éà]|publicidade?"
    r"|реклама|广告|広告"
    r"|(story|article|content) continues below( (this )?ad\w*)?|scroll to continue.*"
    r"|advertisement\W+(scroll|continue|article|story).*|continue reading below|share this\W*\w*)",
    re.I,
)
_POINTER = re.compile(
    r"(read (more|next|also)|also read|related( \w+)?|see also|recommended|lesen sie auch"
    r"|mehr zum thema|[àa] lire aussi|lire aussi|lee también|leggi anche|leia também)\s*[:»>|–-]",
    re.I,
)
# A box with more of the chosen text than this is the article, whatever it is called.
_MINOR_SHARE = 0.3
_SHORTEST_POST = 300


def furniture_of(outline: Outline, chosen: list[bool]) -> list[bool]:
    blocks = outline.blocks
    sums = [0, *accumulate(len(b.text) * keep for b, keep in zip(blocks, chosen, strict=True))]
    furniture = [False] * len(blocks)
    covered_from = len(blocks)
    for box in reversed(outline.boxes):
        if box.start >= covered_from:
            continue
        inside = sums[box.end] - sums[box.start]
        if _is_menu(box, blocks) or _is_furniture(box, inside, sums[-1]):
            furniture[box.start : box.end] = [True] * (box.end - box.start)
            covered_from = box.start
    for index, block in enumerate(blocks):
        if len(block.text) < 200 and not furniture[index]:
            is_pointer = block.link_length * 2 > len(block.text) and _POINTER.match(block.text)
            is_label = block.box.tag not in HEADINGS and _LABEL.fullmatch(block.text)
            furniture[index] = bool(is_pointer or is_label)
    return furniture


def discussion_of(outline: Outline, post: list[bool]) -> list[bool]:
    """Readers' comments under a post, however much longer than the post they are."""
    blocks = outline.blocks
    lengths = (
        len(b.text) * (keep and b.link_length * 2 < len(b.text))
        for b, keep in zip(blocks, post, strict=True)
    )
    prose = [0, *accumulate(lengths)]
    discussion = [False] * len(blocks)
    for box in outline.boxes:
        is_below_post = prose[box.start] > _SHORTEST_POST and box.end - box.start > 2
        if is_below_post and _is_named_discussion(box.names) and not _is_section(box, blocks):
            discussion[box.start : box.end] = [True] * (box.end - box.start)
    return discussion


def is_thread(outline: Outline, url: str | None) -> bool:
    """On a forum or a page of questions and answers, the replies are the content."""
    first = next((block for block in outline.blocks if block.box.tag == "h1"), None)
    names, box = [url or ""], first.box if first else next(reversed(outline.boxes), None)
    while box:
        names.append(box.names)
        box = box.parent
    return bool(_THREAD.search(" ".join(names).lower()))


def _is_section(box: Box, blocks: list[Block]) -> bool:
    """A manual's chapter on Comments takes its id from its heading, and goes straight on."""
    heading, text = blocks[box.start], blocks[box.start + 1]
    is_named_after = heading.text.lower().strip("0123456789. ") == box.element.attr("id")
    return is_named_after and text.box.tag == "p" and text.box.parent is box


@lru_cache(maxsize=4096)
def _is_named_discussion(names: str) -> bool:
    return bool(_DISCUSSION.search(names.lower()))


def _is_menu(box: Box, blocks: list[Block]) -> bool:
    """A <nav> whose end tag is missing holds the whole page, prose and all."""
    return box.tag == "nav" and not any(
        len(block.text) - block.link_length > 200 for block in blocks[box.start : box.end]
    )


def _is_furniture(box: Box, inside: int, total: int) -> bool:
    if inside > _MINOR_SHARE * total:
        return False
    if box.names.isspace() or box.tag in HEADINGS or box.tag == "pre":
        return False
    # A section's id is made from its heading, which may well be about sharing or adverts.
    names = box.element.attr("class") or "" if box.tag == "section" else box.names
    return _is_named_furniture(names)


@lru_cache(maxsize=4096)
def _is_named_furniture(names: str) -> bool:
    words = _NOT_ITS_OWN.sub("", _CAMEL.sub("-", names).lower())
    return bool(_NAMED.search(words))
