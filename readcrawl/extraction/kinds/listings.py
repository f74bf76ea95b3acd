"""Pages that list others: a front page, an archive, a tag's page or a table of contents.

An index is not exported, and a lost story is worse than a kept list. So the site's menus count for
nothing, and a page with a text of its own is no index however many links it has.
"""

from dataclasses import dataclass, field
from itertools import compress

from turbohtml import Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Kind
from readcrawl.extraction.kinds.page import Page
from readcrawl.extraction.navigation import addresses
from readcrawl.extraction.navigation.links import Menus
from readcrawl.model import weighted_length
from readcrawl.urls import resolve, site_of

# Weighted lengths: a sentence, a few words that open a list, and a text that is worth having.
_SENTENCE, _INTRODUCTION, _TEXT = 60, 300, 1500
_SEVERAL, _MANY = 3, 10
_MOST_BLOCKS = 3000
# What an entry may have beside its link, such as a date.
_LABEL = 25


@dataclass(slots=True)
class _Makeup:
    # The length of the kept sentences and code that stand under no teaser's headline.
    own: int = 0
    # The lengths of the text under teasers' headlines, and of kept links to the site's pages.
    teased: int = 0
    linked: int = 0
    # The linked headlines that have such text under them.
    teasers: list[Block] = field(default_factory=list)
    # The site's pages that the content lists, and the pages that the kept part lists.
    listed: set[str] = field(default_factory=set)
    extracted: set[str] = field(default_factory=set)


def why_index(page: Page) -> str | None:
    url, metadata = page.url, page.metadata
    if not url.startswith(("http://", "https://")):
        return None
    if addresses.is_surely_index(url) and not metadata.is_work:
        return "its address is a calendar's or a general index's"
    if addresses.looks_like_index(url):
        is_index = _is_as_named(page, _makeup(page, with_every_link=True))
        return "it lists other pages, as its address suggests" if is_index else None
    is_likely = page.guess == "listing"
    # Some themes call every page a story, but give no date.
    is_story = metadata.is_dated and (metadata.is_work or metadata.kind == "article")
    if page.guess == "forum" or (is_story and not is_likely):
        return None
    if any(block.kind is Kind.CODE for block in compress(page.outline.blocks, page.kept)):
        return None
    # Links that were not kept may be a menu that is not marked up as one.
    is_bare = weighted_length(page.text[:_INTRODUCTION]) < _INTRODUCTION
    found = _makeup(page, with_every_link=is_bare, enough=None if is_likely else _INTRODUCTION)
    if found.own and found.teased and (is_story or _is_round_up(page, found.teasers)):
        return None
    if _introduces(page, found) or (found.own and _is_contents(page, found)):
        return None
    if len(found.teasers) > 1 and found.own < min(found.teased / 3, _INTRODUCTION):
        return "its text is teasers for other pages"
    # One linked heading above a text is the text's own, or a section's name.
    teased = found.teased if len(found.teasers) > 1 else 0
    listing = teased + min(found.linked, _TEXT // 2) if is_likely else 0
    has_text = found.own + found.teased - teased >= max(_INTRODUCTION, listing)
    lists = len(found.listed if is_bare else found.extracted) >= _SEVERAL
    return "it lists other pages, with little text of its own" if lists and not has_text else None


def why_paged_listing(page: Page) -> str | None:
    """Why a page with a text of its own has a pager that leads to more posts or goods."""
    url, blocks = page.url, page.outline.blocks
    posts = [box for box in page.outline.boxes if box.tag == "article"][:100]
    if sum(any(page.kept[box.start : box.end]) for box in posts) >= _SEVERAL:
        return "it has a pager under several posts"
    if page.metadata.is_work or page.metadata.is_dated:
        return None
    is_named = url and (addresses.looks_like_index(url) or addresses.is_in_listing(url))
    if page.metadata.is_catalogue or is_named:
        return "it has a pager, and a listing's address or declarations"
    if len(_makeup(page, with_every_link=False).teasers) >= _SEVERAL:
        return "it has a pager under teasers"
    if page.pager.is_apart and len(_makeup(page, with_every_link=True).listed) >= 2 * _MANY:
        return "it lists many pages, and its pager stands apart from its text"
    kept = list(compress(range(len(blocks)), page.kept))
    if sum(_prose(blocks[index]) for index in kept) < len(page.text) / 2:
        return "it has a pager, and few sentences"
    if kept and len(kept) < (kept[-1] - kept[0]) * 0.4:
        return "it has a pager, and its text is scattered among other things"
    return None


def _is_as_named(page: Page, found: _Makeup) -> bool:
    """/2019/ may be a yearly report, and a front page may be the first page of a manual."""
    if _introduces(page, found):
        return False
    if found.own < max(found.teased, _INTRODUCTION):
        return bool(found.listed)
    if page.metadata.is_work or page.guess in ("article", "documentation"):
        return False
    is_overview = addresses.is_overview(page.url)
    return len(found.listed if is_overview else found.extracted) >= _SEVERAL


def _introduces(page: Page, found: _Makeup) -> bool:
    """A manual says a thing once, so even one sentence above a chapter's contents is its text."""
    return page.guess == "documentation" and found.own >= max(_SENTENCE, found.teased)


def _is_contents(page: Page, found: _Makeup) -> bool:
    """A table of contents lists its folder's pages, without a blog's teasers or pager."""
    folder = page.url.rpartition("/")[0] + "/"
    is_own = all(one.startswith(folder) for one in found.listed)
    is_front = page.url.removeprefix(folder) in ("", "index.html")
    return is_front and is_own and not (found.teased or page.is_paged)


def _is_round_up(page: Page, teasers: list[Block]) -> bool:
    """A post of linked headings is one <article> or has one date, where a listing has many."""
    post = teasers[0].box.element.closest("article")
    if post and post.select_one("h1") and post == teasers[-1].box.element.closest("article"):
        return len(teasers) > 1
    dates = page.document.select("time, [itemprop=datePublished]")
    return len(dates) == 1 or addresses.is_below_date(page.url)


def _makeup(page: Page, *, with_every_link: bool, enough: int | None = None) -> _Makeup:
    """The count stops once the page has shown `enough` text of its own."""
    found, menus, url, blocks = _Makeup(), Menus(), page.url, page.outline.blocks
    # The linked headline that the text stands under.
    under: Block | None = None
    # The length of the text under headlines that link to other sites.
    foreign, is_foreign = 0, False
    for block, is_kept in zip(blocks[:_MOST_BLOCKS], page.kept, strict=False):
        is_heading, is_title = block.box.tag in HEADINGS, block.text == page.metadata.title
        if not (is_kept or is_heading or with_every_link):
            continue
        links = _own_links(block) or (_card_link(block) if is_heading and not is_title else [])
        targets = {_target(link, url) for link in links} if links else set()
        is_outward = any(site_of(one) != site_of(url) for one in targets)
        targets = {one for one in targets if _is_other_page(one, url)}
        if targets and not menus.hold(links[0]):
            found.listed |= targets
            found.extracted |= targets if is_kept else set()
            found.linked += len(block.text) * is_kept
            if is_heading:
                under, is_foreign = block, False
                continue
        if is_heading:
            under = under if under and under.box.tag < block.box.tag and not is_title else None
            is_foreign = is_outward
        elif is_kept and is_foreign:
            foreign += _prose(block)
        elif is_kept and under:
            found.teased += (length := _prose(block))
            found.teasers += [under] if length and under not in found.teasers[-1:] else []
        elif is_kept:
            # A link to another site leads a crawl nowhere, so its words are this page's own.
            found.own += len(block.text) if is_outward and not targets else _prose(block)
            if enough and found.own >= enough:
                return found
    # Outside links are adverts among a site's own teasers, but a round-up's text if they dominate.
    found.own += foreign if foreign >= found.teased else 0
    found.own += sum(map(_prose, compress(blocks[_MOST_BLOCKS:], page.kept[_MOST_BLOCKS:])))
    return found


def _prose(block: Block) -> int:
    length = weighted_length(block.text) * (len(block.text) - block.link_length)
    length //= len(block.text) or 1
    return length if length >= _SENTENCE or block.kind in (Kind.CODE, Kind.TABLE) else 0


def _own_links(block: Block) -> list[Element]:
    """The link of a line that is mostly one, or the links of such a menu or table."""
    rest = len(block.text) - block.link_length
    if not block.link_length or rest > max(_LABEL, 1.5 * block.link_length):
        return []
    element = block.box.element
    if not block.pieces:
        return element.select("a[href]")[: 2 * _MANY]
    link = element.select_one("a[href]") or element.closest("a[href]")
    return [link] if link else []


def _card_link(heading: Block) -> list[Element]:
    """The link that lies over a teaser or comes after it."""
    card = heading.box.parent
    while card and card.tag != "article" and card.end - card.start < _MANY:
        card = card.parent
    if not card or card.tag != "article" or card.end - card.start >= _MANY:
        return []
    return card.element.select("a[href]")[-1:] if len(card.element.text.strip()) < _TEXT else []


def _target(link: Element, url: str) -> str:
    return (resolve(url, link.attr("href") or "") or "").partition("#")[0]


def _is_other_page(target: str, url: str) -> bool:
    # A link up to the front page or the section, or to the page itself, lists nothing.
    is_above = f"{url}/".startswith(target.removesuffix("index.html").rstrip("/") + "/")
    return not is_above and site_of(target) == site_of(url)
