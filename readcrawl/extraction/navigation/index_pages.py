"""Whether a page is an index: a front page, an archive or a tag's page, which lists others.

An index is not exported, and a lost story is worse than a kept list. So menus count for nothing,
and a page with a text of its own is no index however many links it has.
"""

from dataclasses import dataclass, field
from itertools import compress

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Kind
from readcrawl.extraction.navigation import addresses
from readcrawl.extraction.navigation.links import Menus
from readcrawl.extraction.stages import Extraction
from readcrawl.model import weighted_length
from readcrawl.urls import InvalidUrl, normalize, resolve, site_of

# Weighted lengths: a sentence, a few words that open a list, and a text that is worth having.
_SENTENCE = 60
_INTRODUCTION = 300
_TEXT = 1500
_SEVERAL, _MANY = 3, 10
_MOST_BLOCKS = 3000
# What an entry may have beside its link, such as a date.
_LABEL = 25


@dataclass(slots=True)
class _Makeup:
    # The length of the extracted sentences and code that stand under no teaser's headline.
    own: int = 0
    # The length of those that do, and how many such headlines there are.
    teased: int = 0
    teasers: int = 0
    # The pages of the site that its content lists, and those that the extracted part does.
    listed: set[str] = field(default_factory=set)
    extracted: set[str] = field(default_factory=set)


def is_index(extraction: Extraction) -> bool:
    article = extraction.article
    try:
        url = normalize(article.url or "")
    except InvalidUrl:
        return False
    if addresses.is_surely_index(url) and not extraction.metadata.is_work:
        return True
    if addresses.looks_like_index(url):
        return _is_as_named(extraction, _makeup(extraction, url, with_every_link=True), url)
    if article.page_type == "forum" or _declares_itself(extraction):
        return False
    # Links that were not extracted may be a menu that is not marked up as one.
    is_bare = weighted_length(article.text_content) < _INTRODUCTION
    page = _makeup(extraction, url, with_every_link=is_bare)
    if page.teasers > 1 and page.own < min(page.teased / 3, _INTRODUCTION):
        return True
    listed = len(page.listed if is_bare else page.extracted)
    if article.page_type == "listing" or extraction.metadata.is_catalogue:
        return listed >= (_SEVERAL if page.own < _TEXT else _MANY)
    return listed >= _SEVERAL and page.own + page.teased * (page.teasers == 1) < _INTRODUCTION


def _declares_itself(extraction: Extraction) -> bool:
    """A story may be a list of links to others. Some themes call every page a story, undated."""
    metadata, article = extraction.metadata, extraction.article
    is_story = metadata.is_work or metadata.kind == "article"
    return bool(is_story and article.published_time) and article.page_type != "listing"


def _is_as_named(extraction: Extraction, page: _Makeup, url: str) -> bool:
    """/2019/ may be a yearly report, and a front page may be the first page of a manual."""
    if not page.listed:
        return False
    if page.own < max(page.teased, _INTRODUCTION):
        return True
    if extraction.metadata.is_work:
        return False
    if extraction.article.page_type in ("article", "documentation"):
        has_list = page.teasers or len(page.extracted) >= _SEVERAL
        is_list = page.teasers >= _SEVERAL or (addresses.is_by_term(url) and has_list)
        return bool(is_list) and page.own < _TEXT
    return len(page.listed if addresses.is_overview(url) else page.extracted) >= _SEVERAL


def _makeup(extraction: Extraction, url: str, *, with_every_link: bool) -> _Makeup:
    page, blocks, menus = _Makeup(), extraction.outline.blocks, Menus()
    # The tag of the teaser's headline that the text stands under.
    under = None
    # For each headline that links to another site, the length of the text under it.
    foreign: list[int] = []
    is_foreign = False
    for block, is_kept in zip(blocks[:_MOST_BLOCKS], extraction.kept, strict=False):
        is_heading, is_title = block.box.tag in HEADINGS, block.text == extraction.article.title
        if not (is_kept or is_heading or with_every_link):
            continue
        link = _own_link(block)
        if link is None and is_heading and not is_title:
            link = _card_link(block)
        target = None if link is None or menus.hold(link) else _other_page(link, url)
        if target:
            page.listed.add(target)
        if target and is_kept:
            page.extracted.add(target)
        if is_heading:
            is_foreign = link is not None and site_of(_target(link, url)) != site_of(url)
            foreign += [0] * is_foreign
        if is_heading and target:
            under = block.box.tag
            page.teasers += 1
        elif is_heading:
            under = under if under and under < block.box.tag and not is_title else None
        elif is_kept and is_foreign:
            foreign[-1] += _prose(block)
        elif is_kept and under:
            page.teased += _prose(block)
        elif is_kept:
            page.own += _prose(block)
    # Among a site's own teasers they are adverts. Where they are the most, it is a round-up.
    page.own += sum(foreign) if len(foreign) >= page.teasers else 0
    page.own += sum(map(_prose, compress(blocks[_MOST_BLOCKS:], extraction.kept[_MOST_BLOCKS:])))
    return page


def _prose(block: Block) -> int:
    length = weighted_length(block.text) * (len(block.text) - block.link_length)
    length //= len(block.text) or 1
    return length if length >= _SENTENCE or block.kind is not Kind.TEXT else 0


def _own_link(block: Block) -> Element | None:
    """Of a block that is mostly a link."""
    rest = len(block.text) - block.link_length
    if not block.link_length or rest > max(_LABEL, 1.5 * block.link_length):
        return None
    link = block.box.element.select_one("a[href]")
    return block.box.element.closest("a[href]") if link is None else link


def _card_link(heading: Block) -> Element | None:
    """Of a teaser whose link lies over it or comes after it."""
    card = heading.box.parent
    while card and card.tag != "article" and card.end - card.start < _MANY:
        card = card.parent
    if not card or card.tag != "article" or card.end - card.start >= _MANY:
        return None
    links = card.element.select("a[href]")
    return links[-1] if links and len(card.element.text.strip()) < _TEXT else None


def _target(link: Element, url: str) -> str:
    return (resolve(url, link.attr("href") or "") or "").partition("#")[0]


def _other_page(link: Element, url: str) -> str | None:
    target = _target(link, url)
    # A link up to the front page or the section, or to the page itself, lists nothing.
    is_above = f"{url}/".startswith(target.removesuffix("index.html").rstrip("/") + "/")
    return target if not is_above and site_of(target) == site_of(url) else None
