"""Menus, adverts, share bars and comments, known by their class names and their wording."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

from readcrawl.extraction.blocks.outline import HEADINGS, LONGEST_NAMES, Block, Box, Kind, Outline

_NAMED = re.compile(
    r"(?<![a-z])(newsletter|subscribe|subscription-?(box|form|widget)|signup|sign-up"
    r"|related|read-?(next|also)|also-?read|recommended|more-stories|most-(read|popular)"
    r"|outbrain|taboola|adsbygoogle|sponsored|share|sharing|sharedaddy"
    r"|social-(links|icons|buttons|bar)|breadcrumbs?|pagination|cookie-?(banner|notice|consent|bar)"
    r"|consent|author-?(bio|box)|skip-?link)(?![a-z])"
)
# Pages also give these names to the boxes that hold paragraphs between adverts.
_VAGUELY_NAMED = re.compile(
    # Not the "ad" in a generated name such as css-1d8ad8q.
    r"(?<![a-z0-9])ads?(?![a-z]|\d+[a-wyz])"
    r"|(?<![a-z])(advert\w*|promo|recirc\w*|read-?more)(?![a-z])"
)
_MOST_TEXT_OF_AN_ADVERT = 250
_MOST_TEXT_OF_BOILERPLATE = 1500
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
_SIGN_UP = re.compile(
    r"(^|[.!?:] )(sign up|subscribe|get (our|the)|join our|abonnieren|abonnez-vous)\b", re.I
)
_MAILING = re.compile(r"newsletter|inbox|mailing list|daily e-?mail", re.I)
# A box with more of the chosen text than this is the article, whatever it is called.
_MINOR_SHARE = 0.3
_REACH = 30
_SHORTEST_POST = 300


def find_boilerplate(outline: Outline, chosen: list[bool]) -> list[bool]:
    blocks = outline.blocks
    sums = [0, *accumulate(len(b.text) * keep for b, keep in zip(blocks, chosen, strict=True))]
    boilerplate = [False] * len(blocks)
    covered_from = len(blocks)
    # Nothing further than this from the chosen text is ever restored, so it needs no check.
    nearby = range(bisect_right(sums, 0) - _REACH, bisect_left(sums, sums[-1]) + _REACH)
    for box in reversed(outline.boxes):
        if box.start >= covered_from or box.end < nearby.start or box.start > nearby.stop:
            continue
        inside = sums[box.end] - sums[box.start]
        if _is_menu(box, blocks) or _is_boilerplate(box, inside, sums[-1]):
            boilerplate[box.start : box.end] = [True] * (box.end - box.start)
            covered_from = box.start
    for index in range(max(nearby.start, 0), min(nearby.stop, len(blocks))):
        if len(blocks[index].text) < 250 and not boilerplate[index]:
            boilerplate[index] = _is_aside(blocks[index], chosen[index])
    return boilerplate


def _is_aside(block: Block, is_chosen: bool) -> bool:
    """A line that labels an advert, points to another story or asks for an e-mail address."""
    text = block.text
    if block.box.tag in HEADINGS or block.kind is not Kind.TEXT:
        return False
    if block.link_length * 2 > len(text):
        is_shouted = block.box.tag == "p" and text.isupper() and text.count(" ") > 3
        if is_shouted or _POINTER.match(text):
            return True
    if is_chosen and block.links and _SIGN_UP.search(text):
        return bool(_MAILING.search(text))
    return len(text) < 60 and bool(_LABEL.fullmatch(text))


def find_comments(outline: Outline, post: list[bool]) -> list[bool]:
    """For each block, whether it is in the readers' comments under a post."""
    blocks = outline.blocks
    discussion = [False] * len(blocks)
    named = [b for b in outline.boxes if b.end - b.start > 2 and _is_named_discussion(b.names)]
    if not named:
        return discussion
    lengths = (
        len(b.text) * (keep and b.link_length * 2 < len(b.text))
        for b, keep in zip(blocks, post, strict=True)
    )
    prose = [0, *accumulate(lengths)]
    for box in named:
        if prose[box.start] > _SHORTEST_POST and not _is_section(box, blocks):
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
    """A manual's chapter called "Comments": its id repeats its heading, and a paragraph follows."""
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


def _is_boilerplate(box: Box, inside: int, total: int) -> bool:
    if inside > _MINOR_SHARE * total or inside > _most_text_of(box.names):
        return False
    if box.tag in HEADINGS or box.tag == "pre":
        return False
    # A section's id is made from its heading, which may well be about sharing or adverts.
    classes = box.element.attr("class") or ""
    is_section = box.tag == "section" or "section" in classes.split()
    return not is_section or inside <= _most_text_of(classes[:LONGEST_NAMES])


@lru_cache(maxsize=16384)
def _most_text_of(names: str) -> int:
    """How much of the chosen text a box with these names can hold and still be boilerplate."""
    words = _NOT_ITS_OWN.sub("", _CAMEL.sub("-", names).lower())
    if _NAMED.search(words):
        return _MOST_TEXT_OF_BOILERPLATE
    return _MOST_TEXT_OF_AN_ADVERT if _VAGUELY_NAMED.search(words) else -1
