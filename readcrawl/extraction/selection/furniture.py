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
    r"(?<![\w-])(comments|responses|replies|discussion|kommentare|commentaires|comentarios"
    r"|comment-?list|comments?-?(area|list|section)|disqus_thread)(?![\w-])"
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


def discussion_of(outline: Outline) -> list[bool]:
    """Readers' comments under a post, however much longer they are. A forum has no such post."""
    blocks = outline.blocks
    prose = [0, *accumulate(len(b.text) * (len(b.text) > 80 > b.link_length) for b in blocks)]
    discussion = [False] * len(blocks)
    for box in outline.boxes:
        if prose[box.start] > _SHORTEST_POST and _DISCUSSION.search(box.names.lower()):
            discussion[box.start : box.end] = [True] * (box.end - box.start)
    return discussion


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
    return bool(_NAMED.search(words) or _DISCUSSION.search(words))
