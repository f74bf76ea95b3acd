"""Pages whose pager leads to more posts, goods or replies, and not to more of one text."""

import re
from itertools import compress
from urllib.parse import urlsplit

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Outline
from readcrawl.extraction.completeness.pager import Pager
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.selection.boilerplate import is_thread
from readcrawl.model import Article

_LISTING_PATH = re.compile(
    r"/(?:tags?|categories|authors?|search|collections|products?|shop)/"
    r"|/(?:category|kategorie|categor[ií]a|archives?)/(?:[^/]+/?)?(?:page/\d+/?)?$"
    r"|^(?:/(?:blog|news|articles|posts|archives?|search|\d{4}(?:/\d\d?){0,2}))?(?:/page/\d+)?/?$"
)
_ITEMS = 3


def lists_other_things(
    outline: Outline, kept: list[bool], metadata: Metadata, article: Article, pager: Pager
) -> bool:
    if article.page_type == "forum" or metadata.is_discussion:
        return True
    # An article's name may have "community" or "question" in it.
    if not metadata.is_work and is_thread(outline, _without_name(article.url or "")):
        return True
    blocks = list(compress(outline.blocks, kept))
    if _has_teasers(blocks) or _spans_posts(outline, kept):
        return True
    if metadata.is_work:
        return False
    if metadata.is_catalogue or article.page_type in ("listing", "product"):
        return True
    if _is_listing_address(article.url) or _has_teasers(outline.blocks, kept):
        return True
    prose = sum(len(one.text) for one in blocks if len(one.text) - one.link_length > 60)
    if prose < sum(len(one.text) for one in blocks) / 2:
        return True
    # A shop's text stands apart from its pager, or is scattered among the goods.
    is_signed = bool(article.byline or article.published_time)
    return not is_signed and not (pager.follows_text and _is_unbroken(kept))


def _without_name(url: str) -> str:
    return re.sub(r"[^/-]*(?:-[^/-]*){2,}", "", url[:300])


def _is_unbroken(kept: list[bool]) -> bool:
    indexes = list(compress(range(len(kept)), kept))
    return bool(indexes) and len(indexes) >= 0.7 * (indexes[-1] - indexes[0] + 1)


def _is_listing_address(url: str | None) -> bool:
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return False
    # A front page's address with ?id=7 is some page's own.
    is_by_id = parts.path in ("", "/") and re.search(r"\b(?:p|\w*id)=", parts.query)
    return bool(url and not is_by_id and _LISTING_PATH.search(parts.path.lower()))


def _has_teasers(blocks: list[Block], kept: list[bool] | None = None) -> bool:
    """Whether linked headings keep leading into the text, as each post's does in a listing."""
    leading = sum(
        block.box.tag in HEADINGS
        and block.link_length > 0.8 * len(block.text)
        and not _links_to_itself(block)
        and (kept is None or any(kept[index + 1 : index + 4]))
        for index, block in enumerate(blocks)
    )
    return leading >= _ITEMS


def _links_to_itself(heading: Block) -> bool:
    return heading.box.element.select_one('a[href^="#"]') is not None


def _spans_posts(outline: Outline, kept: list[bool]) -> bool:
    posts = [box for box in outline.boxes if box.tag == "article"]
    return sum(any(kept[box.start : box.end]) for box in posts[:100]) >= _ITEMS
