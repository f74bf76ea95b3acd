"""The links of a page, by how likely each is to lead to an article."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from turbohtml import Document, Element

from readcrawl.extraction.blocks.parsing import base_url
from readcrawl.extraction.job import Links
from readcrawl.model import weighted_length
from readcrawl.urls import InvalidUrl, normalize, resolve, without_credentials

MOST_LINKS = 20_000

# Only the page's own header and footer count, since a teaser may have them too.
_MENUS = (
    "nav, aside, [role=navigation], [role=complementary], [role=banner], [role=contentinfo],"
    " body > header, body > footer, #header, #footer, .site-header, .site-footer, .sidebar,"
    " #sidebar, .sphinxsidebar, .menu, #menu, .nav, #nav, .navbar, .breadcrumbs, .breadcrumb"
)
_LINKS = "a[href], area[href], link[rel~=next i][href], frame[src]"
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_LISTS = f"li, dt, td, nav, {_HEADINGS}"
_HEADLINE_LENGTH = 20
_FEED_TYPE = re.compile(r"application/(?:(?:rss|atom|rdf)\+xml|feed\+json)", re.I)
_COMMENTS = re.compile(r"\bcomments?\b(?: feed|/feed|/default)", re.I)
_LONGEST = 2000


class Menus:
    """What stands around one page's content."""

    def __init__(self) -> None:
        self._is_menu: dict[Element, bool] = {}

    def hold(self, element: Element) -> bool:
        box = element.closest(_MENUS)
        if box is None:
            return False
        if box not in self._is_menu:
            # Themes also give these names to the whole page, and put its lead post in an <aside>.
            self._is_menu[box] = box.tag != "body" and box.select_one("main, article h1") is None
        return self._is_menu[box]


def read_links(document: Document, url: str | None) -> Links:
    """Needs the document as it was parsed, since a hidden menu's links count too."""
    base = base_url(document, url)
    addresses = partial(_addresses, cache(partial(_address, base)))
    sources = addresses([one for one in document.select("link[href]") if _is_source(one)])
    tags = document.select("meta[name=robots i], meta[name=readcrawl i]")
    if any(re.search(r"\b(?:nofollow|none)\b(?<!:none)", _said(one, "content")) for one in tags):
        return Links(sources=sources, is_nofollow=True)
    headlines, items, others, menus = [], [], [], Menus()
    links = document.select(_LINKS)[:MOST_LINKS]
    for link in links:
        if menus.hold(link) or link.tag != "a":
            others.append(link)
        elif _is_headline(link):
            headlines.append(link)
        elif _opens_item(link):
            items.append(link)
        else:
            others.append(link)
    following = addresses([one for one in links if "next" in _said(one, "rel").split()])
    return Links(
        addresses(headlines),
        addresses(items),
        addresses(others),
        sources,
        contents=addresses([one for one in links if _is_listed(one)]),
        next=following[0] if following else None,
    )


def _said(element: Element, name: str) -> str:
    return (element.attr(name) or "").lower()


def _is_source(link: Element) -> bool:
    relations = _said(link, "rel").split()
    is_feed = "alternate" in relations and _FEED_TYPE.match(_said(link, "type").strip())
    is_of_comments = _COMMENTS.search(f"{_said(link, 'title')} {_said(link, 'href')}")
    return "sitemap" in relations or bool(is_feed and not is_of_comments)


def _is_headline(link: Element) -> bool:
    return (
        "bookmark" in _said(link, "rel")
        or link.closest(_HEADINGS) is not None
        or link.select_one(_HEADINGS) is not None
        or weighted_length(" ".join(link.text[:500].split())) >= _HEADLINE_LENGTH
    )


def _opens_item(link: Element) -> bool:
    item = link.closest("li, dd, dt, td, article")
    return item is not None and item.select_one("a[href]") == link


def _is_listed(link: Element) -> bool:
    return (link.attr("href") or "#")[0] != "#" and link.closest(_LISTS) is not None


def _addresses(address: Callable[[str], str | None], links: list[Element]) -> tuple[str, ...]:
    targets = (link.attr("src" if link.tag == "frame" else "href") or "" for link in links)
    return tuple(dict.fromkeys(filter(None, map(address, map(str.strip, targets)))))


def _address(base: str | None, written: str) -> str | None:
    url = resolve(base, written) if len(written) <= _LONGEST else None
    if url and url.startswith(("http://", "https://")):
        with suppress(InvalidUrl):
            return without_credentials(normalize(url))
    return None
