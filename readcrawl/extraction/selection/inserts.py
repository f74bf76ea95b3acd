"""Parts of a story that score like furniture: panels, embedded posts, live entries, a price."""

import re
from collections import defaultdict
from functools import lru_cache

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Outline
from readcrawl.extraction.selection.kept_lengths import KeptLengths

_INSERT_TAGS = ("blockquote", "details", "aside")
_CALLOUT = re.compile(r"(?<![a-z])(alert|note|notice|warning|tip|caution|important|hint)(?![a-z])")
_LONGEST_CALLOUT = 600
_ASKS = ("?", "？")
_SENTENCE_ENDS = tuple(".!。！")
_PANEL = re.compile(r"accordion|callout|admonition|spoiler|collapsible|faq|toggle-item")
_SHOP_TERMS = re.compile(r"shipping|delivery|returns|legal|disclaimer", re.I)
_EMBEDDED_POST = re.compile(r"tweet|instagram|tiktok|bluesky|mastodon|reddit|post-media|fb-", re.I)
_POST_ADDRESS = re.compile(r"/status(es)?/\d|/profile/[^/]+/post/|/@[\w.]+/(post/|video/|\d)")
_CLOCK = re.compile(r"\b\d\d?[:.h]\d\d|\d ?\w+ ago\b")
_LIVE = re.compile(r"live(?!r)|ticker|feed(?!b)|update|timeline")
_AMOUNT = re.compile(r"[$£€¥₹] ?\d|\d ?([$£€¥₹円元]|kr|zł|USD|EUR|GBP|CHF)|(USD|EUR|CHF|Rs\.?) ?\d")
_FORMER_PRICE = re.compile(r"(?<![a-z])(old|was|compare|rrp|msrp|strike\w*|sav(e|ings?))(?![a-z])")
_PRICE_REACH = 25
_VERSE_REACH = 10


def restore_inserts(outline: Outline, kept: list[bool], boilerplate: list[bool]) -> None:
    blocks = outline.blocks
    first, last = kept.index(True), len(kept) - kept[::-1].index(True)
    near = (box for box in outline.boxes if box.end > first and box.start < last + 3)
    inserts = [box for box in near if box.tag in _INSERT_TAGS or _is_named_insert(box.names)]
    if not inserts:
        return
    lengths = KeptLengths(blocks, kept)
    live = set()
    for box in inserts:
        if box.tag == "blockquote":
            if _is_embedded_post(box) and _is_in_story(box, lengths):
                kept[box.start : box.end] = [bool(b.text) for b in blocks[box.start : box.end]]
        elif _is_callout(box, blocks, kept):
            for index in range(box.start, box.end):
                kept[index] |= bool(blocks[index].text) and not boilerplate[index]
        elif box.tag != "details" and not _PANEL.search(box.names.lower()):
            if _LIVE.search(box.names.lower()):
                live |= {box, box.parent}
        elif lengths.kept(box) < lengths.total(box) and _is_in_story(box, lengths):
            _restore_panel(blocks, box, kept, boilerplate)
    entries: dict[tuple[Box | None, str], list[Box]] = defaultdict(list)
    for box in outline.boxes if live else ():
        if box.parent in live and box.end - box.start > 1:
            entries[box.parent, box.tag].append(box)
    for siblings in entries.values():
        _restore_entries(blocks, siblings, kept, boilerplate)


@lru_cache(maxsize=16384)
def _is_named_insert(names: str) -> bool:
    names = names.lower()
    return bool(_PANEL.search(names) or _LIVE.search(names) or _CALLOUT.search(names))


def _is_callout(box: Box, blocks: list[Block], kept: list[bool]) -> bool:
    """A few sentences in a box between two paragraphs. Not a teaser, a form or a pull quote."""
    is_plain_aside = box.tag == "aside" and not box.element.attr("class")
    if not (is_plain_aside or _CALLOUT.search(box.names.lower())) or box.parent is None:
        return False
    before = range(box.start - 1, max(box.parent.start, box.start - 4) - 1, -1)
    after = range(box.end, min(box.parent.end, box.end + 4))
    if not all(any(kept[at] and blocks[at].text for at in side) for side in (before, after)):
        return False
    inner = blocks[box.start : box.end]
    text = " ".join(block.text for block in inner).strip()
    if len(text) > _LONGEST_CALLOUT or sum(block.link_length for block in inner) * 3 > len(text):
        return False
    if box.element.select_one("form, input, blockquote, :is(h2, h3, h4) a, a img"):
        return False
    if is_plain_aside and not text.endswith(_SENTENCE_ENDS):
        return False
    opening = max((block.text for block in inner), key=len).strip('"“”„«» .')[:50]
    around = blocks[max(0, box.start - 15) : box.start] + blocks[box.end : box.end + 15]
    return not any(opening in block.text for block in around)


def _is_embedded_post(quotation: Box) -> bool:
    if _EMBEDDED_POST.search(quotation.names):
        return True
    links = quotation.element.select("a[href]")
    return bool(links) and bool(_POST_ADDRESS.search(links[-1].attr("href") or ""))


def _is_in_story(box: Box, lengths: KeptLengths) -> bool:
    """Among the kept text, or right after it and in the same box as its paragraphs."""
    flow = lengths.nearest_kept(box.parent or box)
    others = lengths.total(flow) - lengths.total(box)
    if (lengths.kept(flow) - lengths.kept(box)) * 2 < others:
        return False
    is_page = flow.parent is None or flow.tag == "main"
    return lengths.first < box.start <= lengths.last + (0 if is_page else 3)


def _restore_panel(
    blocks: list[Block], box: Box, kept: list[bool], boilerplate: list[bool]
) -> None:
    inner = blocks[box.start : box.end]
    is_menu = sum(b.link_length for b in inner) * 2 > sum(len(b.text) for b in inner)
    if is_menu or _SHOP_TERMS.search(" ".join(block.text[:40] for block in inner[:2])):
        return
    is_answered = any(block.text.endswith(_ASKS) for block in inner[:-1])
    if max(len(block.text) for block in inner) < 40 and not is_answered:
        return
    for index, block in enumerate(inner, box.start):
        is_text = block.link_length * 2 < len(block.text) or not _leads_away(block)
        is_words = len(block.text) > 2 or (
            block.text.isalnum() and blocks[index - 1].text.endswith(_ASKS)
        )
        kept[index] |= is_text and is_words and not boilerplate[index]


def _restore_entries(
    blocks: list[Block], siblings: list[Box], kept: list[bool], boilerplate: list[bool]
) -> None:
    """The entries of a live blog each open with a time, and some are only a line long."""
    if len(siblings) < 3:
        return
    timed = [box for box in siblings if any(map(_is_time, blocks[box.start : box.end][:3]))]
    if len(timed) < 3 or sum(any(kept[box.start : box.end]) for box in timed) < 2:
        return
    for box in timed:
        for index, block in enumerate(blocks[box.start : box.end], box.start):
            is_text = block.box.tag in HEADINGS or block.box.tag == "p"
            is_teaser = block.link_length * 2 > len(block.text) and _leads_away(block)
            is_wanted = _is_time(block) or (is_text and bool(block.text) and not is_teaser)
            kept[index] |= is_wanted and not boilerplate[index]


def _is_time(block: Block) -> bool:
    return len(block.text) < 40 and bool(_CLOCK.search(block.text))


def _leads_away(block: Block) -> bool:
    links = (piece for piece in block.pieces if isinstance(piece, Element) and piece.tag == "a")
    return any("#" not in (link.attr("href") or "#") for link in links)


def restore_verse(outline: Outline, kept: list[bool], boilerplate: list[bool]) -> None:
    """Annotated verse is all links, like a menu. But a menu's links do not run over its lines."""
    first = kept.index(True)
    start = max(0, first - _VERSE_REACH)
    for index, block in enumerate(outline.blocks[start : first + _VERSE_REACH], start):
        if block.links < 2 or block.box.tag != "p" or kept[index] or boilerplate[index]:
            continue
        kept[index] = len(block.text) > 150 and len(block.box.element.select("a br")) > 1


def restore_price(outline: Outline, kept: list[bool], kind: str | None) -> None:
    """The first price under a product's name. Later ones belong to accessories."""
    blocks = outline.blocks
    start = next((at for at, block in enumerate(blocks) if block.box.tag == "h1"), None)
    if start is None or kind == "article" or not any(kept):
        return
    is_product = "product" in (kind or "")
    for index, block in enumerate(blocks[start : start + _PRICE_REACH], start):
        if len(block.text) > 60 or not _AMOUNT.search(block.text) or block.link_length:
            continue
        names = f"{block.names} {block.box.names} {(block.box.parent or block.box).names}".lower()
        is_former = _FORMER_PRICE.search(block.box.names.lower()) or block.names[:2] in ("s ", "de")
        if "price" in names and not is_former:
            kept[index] |= is_product or _is_in_product(blocks[start].box, index)
            return


def _is_in_product(headline: Box, price: int) -> bool:
    box: Box | None = headline
    while box and box.end <= price:
        box = box.parent
    # On a list of products, the box that holds both the heading and a price is a long one.
    return box is not None and box.end - box.start < 60 and "product" in box.names.lower()
