"""Which of a page's links and a source's entries are worth a visit, and how soon."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from readcrawl.crawl.following import traps
from readcrawl.crawl.following.agenda import Rank, Visit
from readcrawl.crawl.following.scope import Scope
from readcrawl.extraction.job import Links
from readcrawl.extraction.navigation import addresses
from readcrawl.model import Entry
from readcrawl.urls import InvalidUrl, is_under, normalize, without_credentials

_MONTH = re.compile(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])(?:[/-]|$)")


def from_links(
    scope: Scope, links: Links, *, is_index: bool, adopts: bool, lists_pdfs: bool = False
) -> Iterator[Visit]:
    """Visits for the links on the site. Under `adopts`, listed posts belong to the section."""
    session = traps.session_pairs(links.pages)
    groups = (
        (links.headlines, Rank.TEASER if is_index else Rank.LISTED),
        (links.items, Rank.LISTED),
        (links.others, Rank.LINK),
    )
    for urls, rank in groups:
        for url in urls:
            # A PDF that an article links to is mostly its attachment, or itself for printing.
            if is_index or lists_pdfs or not is_pdf(url):
                entry = Entry(traps.plain(url, session))
                if visit := _visit(scope, entry, rank, adopts and rank is not Rank.LINK):
                    yield visit


def guesses(scope: Scope, url: str, *, has_sitemap: bool) -> Iterator[Visit]:
    """Guesses the section's own lists too, since a manual may keep them in its folder."""
    for name in ("llms.txt",) if has_sitemap else ("sitemap.xml", "llms.txt"):
        for folder in ("", scope.path):
            yield Visit(Entry(urljoin(url, f"/.{folder}/{name}")), Rank.SOURCE, is_guess=True)


def is_pdf(url: str) -> bool:
    return urlsplit(url).path.lower().endswith(".pdf")


def from_entry(scope: Scope, entry: Entry, rank: Rank, *, adopts: bool = False) -> Visit | None:
    with suppress(InvalidUrl):
        url = without_credentials(normalize(entry.url))
        if rank in (Rank.SOURCE, Rank.SITEMAP):
            return Visit(replace(entry, url=url), rank) if is_under(url, scope.site) else None
        # A generator that was not told the site's address writes "None" for every page.
        if rank is Rank.SITEMAP_ENTRY and url.endswith("/None"):
            return None
        return _visit(scope, replace(entry, url=traps.plain(url), fragment=None), rank, adopts)
    return None


def month_in(url: str) -> str | None:
    """The month of publication in an address such as /2026/01/ferry."""
    found = _MONTH.search(urlsplit(url).path)
    return f"{found[1]}-{found[2]}" if found else None


# Cached, because a site's menus come back on every page.
@lru_cache(maxsize=5000)
def _visit(scope: Scope, entry: Entry, rank: Rank, adopts: bool) -> Visit | None:
    url = entry.url
    if not scope.is_on_site(url):
        return None
    if rank is not Rank.FEED_ENTRY and traps.is_worthless(url):
        return None
    ranked = rank if rank is Rank.FEED_ENTRY else _rank_by_address(url, rank)
    return Visit(entry, ranked, is_adopted=adopts and ranked is rank)


def _rank_by_address(url: str, rank: Rank) -> Rank:
    names = [pair.partition("=")[0] for pair in urlsplit(url).query.split("&") if pair]
    if addresses.is_later_page(url) and len(names) < 2:
        return Rank.ARCHIVE if addresses.is_by_term(url) else Rank.PAGER
    if addresses.is_overview(url):
        return Rank.OVERVIEW
    if addresses.looks_like_index(url):
        return Rank.ARCHIVE
    if rank is not Rank.TEASER and traps.is_about_the_site(url):
        return Rank.ABOUT_THE_SITE
    is_vouched_for = rank in (Rank.TEASER, Rank.SITEMAP_ENTRY)
    if names and not (is_vouched_for or any(map(addresses.names_a_page, names))):
        return Rank.QUERY
    return rank
