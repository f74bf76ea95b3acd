"""The site and the section that a followed input stands for."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Self
from urllib.parse import unquote, urlsplit

from readcrawl.extraction.job import Links
from readcrawl.extraction.navigation import addresses
from readcrawl.urls import bare_path, page_key, place_key, site_of

_FILE_ENDING = re.compile(r"\.(?:s?html?|php|aspx?|jsp|cfm)$", re.I)
# How a term's later pages go on from its name: /tag/tides.html, /tag/tides2.html.
_NUMBERED_FILE = re.compile(r"[_-]?\d*\.\w+")
# What lies below a single page: its second part, its copies and its files.
_PART_OF_PAGE = re.compile(r"/(?:\d|amp|print|feed|[^/]+\.(?:png|jpe?g|gif|svg|webp|md))")
# A sitemap's entry may be no address at all, which `urlsplit` would refuse.
_PATH = re.compile(r"^[^/]*//[^/?#]*([^?#]*).*", re.S)
# One post in this many may lie in a section by chance.
_RARE = 10


def _path(url: str) -> str:
    return bare_path(urlsplit(page_key(url)).path)


def _matches(url: str, globs: tuple[str, ...]) -> bool:
    """A glob that names a folder also names what is in it, and /old/* also names /old."""
    path = unquote(_PATH.sub(r"\1", url))
    forms = (unquote(one).rstrip("/") + end for one in globs for end in ("", "/*"))
    return any(fnmatchcase(path, one) or fnmatchcase(f"{path}/", one) for one in forms)


@dataclass(frozen=True, slots=True)
class Globs:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def bar(self, url: str) -> bool:
        return bool(self.exclude) and _matches(url, self.exclude)

    def want(self, url: str) -> bool:
        return (not self.include or _matches(url, self.include)) and not self.bar(url)

    def lie_below(self, url: str) -> bool:
        return any(one.startswith(f"{unquote(_path(url))}/") for one in self.include)

    def reach(self, url: str) -> bool:
        """A glob that starts at the root says where it means, so it holds beyond the section."""
        rooted = tuple(one for one in self.include if one.startswith("/"))
        return bool(rooted) and _matches(url, rooted)


@dataclass(frozen=True, slots=True)
class Scope:
    site: str
    # Without its last slash, so it is empty for a whole site.
    path: str
    # The pairs that the query must have, for a section such as /?cat=3.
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
        if not is_index and scope._is_one_page(final, links):
            return replace(scope, path=scope.path.rpartition("/")[0])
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
        if not (path := bare_path(parts.path)).startswith(self.path):
            return False
        rest = path.removeprefix(self.path)
        is_below = not rest or rest[0] == "/" or bool(_NUMBERED_FILE.fullmatch(rest))
        return is_below and self.terms <= set(parts.query.split("&"))

    def _is_one_page(self, url: str, links: Links) -> bool:
        """Whether the page links to pages beside it but none below it, as /docs/intro does."""
        if self.terms or _path(url) != self.path or addresses.looks_like_index(url):
            return False
        paths = {_path(one) for one in links.pages if self.is_on_site(one)} - {self.path}
        below = (one.removeprefix(self.path) for one in paths if one.startswith(f"{self.path}/"))
        folder = self.path.rpartition("/")[0]
        has_neighbours = any(one.startswith(f"{folder}/") for one in paths)
        return has_neighbours and all(map(_PART_OF_PAGE.fullmatch, below))

    def _lists_elsewhere(self, url: str, links: Links) -> bool:
        """A section with posts of its own keeps to them, whatever else it recommends."""

        def count(urls: tuple[str, ...]) -> tuple[int, int]:
            """Counts the likely posts inside and outside the section."""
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
