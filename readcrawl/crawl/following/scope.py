"""The site and the section that a followed input stands for."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from urllib.parse import urlsplit

from readcrawl.extraction.job import Links
from readcrawl.extraction.navigation import addresses
from readcrawl.urls import page_key, site_of

_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:s?html?|php|aspx?|jsp)$", re.I)
_FILE_ENDING = re.compile(r"\.(?:s?html?|php|aspx?|jsp|cfm)$", re.I)
# How a term's later pages go on from its name: /tag/tides.html, /tag/tides2.html.
_NUMBERED_FILE = re.compile(r"[_-]?\d*\.\w+")
# One post in this many may lie in a section by chance.
_RARE = 10


@lru_cache(maxsize=5000)
def place_key(url: str) -> str:
    """Looser than a page key, since one site's links spell one page in several ways."""
    parts = urlsplit(page_key(url))
    return f"{site_of(url)}{_bare(parts.path)}?{parts.query}#{parts.fragment}"


def _path(url: str) -> str:
    return _bare(urlsplit(page_key(url)).path)


def _bare(path: str) -> str:
    return _INDEX_FILE.sub("", path).rstrip("/")


@dataclass(frozen=True, slots=True)
class Scope:
    site: str
    # Without its last slash, so it is empty for a whole site.
    path: str
    # What the query must have, for a section such as /?cat=3.
    terms: frozenset[str] = frozenset()
    # The section lists posts whose addresses lie outside it, as a blog's category does.
    lists_elsewhere: bool = False

    @classmethod
    def of(cls, typed: str, final: str, links: Links, *, is_index: bool) -> Self:
        """`final` is where `typed` led, and `links` are that page's."""
        scope = replace(cls._named_by(typed, links), site=site_of(final))
        # A front page that sends its readers to a part of another site stands for that part.
        has_moved = not scope.path and site_of(typed) != scope.site
        if has_moved or not scope.holds(final):
            scope = cls._named_by(final, links)
        return replace(scope, lists_elsewhere=is_index and scope._lists_elsewhere(final, links))

    @classmethod
    def _named_by(cls, url: str, links: Links) -> Self:
        path = addresses.without_page_number(_path(url))
        stem, is_file = _FILE_ENDING.subn("", path)
        terms = frozenset(filter(addresses.is_term, urlsplit(page_key(url)).query.split("&")))
        if is_file and not terms:
            has_folder = any(_path(one).startswith(f"{stem}/") for one in links.pages)
            path = stem if has_folder or addresses.is_by_term(url) else path.rpartition("/")[0]
        return cls(site_of(url), path, terms)

    def is_on_site(self, url: str) -> bool:
        return site_of(url) == self.site

    def holds(self, url: str) -> bool:
        if not self.is_on_site(url):
            return False
        if not (self.path or self.terms):
            return True
        parts = urlsplit(page_key(url))
        if not (path := _bare(parts.path)).startswith(self.path):
            return False
        rest = path.removeprefix(self.path)
        is_below = not rest or rest[0] == "/" or bool(_NUMBERED_FILE.fullmatch(rest))
        return is_below and self.terms <= set(parts.query.split("&"))

    def _lists_elsewhere(self, url: str, links: Links) -> bool:
        """A section with posts of its own keeps to them, whatever else it recommends."""

        def count(urls: tuple[str, ...]) -> tuple[int, int]:
            """The likely posts inside and outside."""
            inside = [
                self.holds(one)
                for one in urls
                if self.is_on_site(one)
                and place_key(one) != place_key(url)
                and not (addresses.looks_like_index(one) or addresses.is_later_page(one))
            ]
            return inside.count(True), inside.count(False)

        inside, outside = count(links.headlines + links.items)
        if addresses.is_by_term(url):
            return outside > 0
        own_headlines, other_headlines = count(links.headlines)
        return (
            outside > max(inside * _RARE, count(links.others)[0])
            and other_headlines >= own_headlines * _RARE
        )
