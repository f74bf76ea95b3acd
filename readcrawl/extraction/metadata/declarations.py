"""What a page declares in its <title>, meta tags, links and JSON-LD. See sources.toml."""

import tomllib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from urllib.parse import urlsplit

from turbohtml import Document, Namespace

from readcrawl.extraction.metadata.linked_data import LinkedData
from readcrawl.extraction.metadata.site_names import SiteNames
from readcrawl.extraction.metadata.text import clean_value

SOURCES = tomllib.loads(files(__package__).joinpath("sources.toml").read_text("utf-8"))

_MAX_REPEATS = 50
_CATALOGUE_TYPES = ("collectionpage", "searchresultspage", "productgroup")


class Declarations:
    def __init__(self, document: Document, url: str | None) -> None:
        self.document = document
        self._tags = _tag_values(document)
        self.linked = LinkedData(it.text for it in document.select('script[type*="ld+json" i]'))
        self.title, self.kind = self.first("<title>"), self.first("og:type")[:30].lower()
        self.host, self.path, self.is_home = _address_parts(url or self.first("<link canonical>"))
        self.site = SiteNames(document, self.host, self.values(SOURCES["site"]))
        self.is_article = bool(
            self.linked.works or self.first("article:published_time", "citation_title")
        )
        self.is_catalogue = self._is_catalogue()

    def values(self, sources: Iterable[str]) -> Iterator[str]:
        for source in sources:
            found = self.linked.values(source) if source[0].isupper() else self._tags.get(source)
            if found:
                yield from filter(None, map(clean_value, found[:_MAX_REPEATS]))

    def first(self, *sources: str) -> str:
        return next(self.values(sources), "")

    def _is_catalogue(self) -> bool:
        """Whether the page shows goods or other pages, whose authors and dates are not its own."""
        if self.is_article or "product" in self.kind:
            return "product" in self.kind and not self.linked.works
        # Some sites are a single essay.
        is_front = self.is_home and len(self.document.select("article")) != 1
        return is_front or self.linked.has(*_CATALOGUE_TYPES)


def _tag_values(document: Document) -> dict[str, list[str]]:
    title = document.select_one("title")
    values = {"<title>": [title.text] if title and title.namespace is Namespace.HTML else []}
    for name in ("lang", "xml:lang"):
        values[f"<html {name}>"] = [document.root.attr(name) or ""] if document.root else []
    for link in document.select("link:is([rel=canonical i], [rel=image_src])"):
        values.setdefault(f"<link {link.attr('rel')}>".lower(), []).append(link.attr("href") or "")
    for element in document.select("meta[content]"):
        attr = element.attr
        names = f"{attr('property', '')} {attr('name') or attr('http-equiv', '')}".lower()
        for name in names.replace("dc:", "dc.").replace("dcterms:", "dcterms.").split():
            values.setdefault(name, []).append(attr("content") or "")
    return values


def _address_parts(url: str) -> tuple[str, str, bool]:
    """The host without "www.", the path, and whether that is the site's front page."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "")[:255].removeprefix("www.")
    except ValueError:
        return "", "", False
    is_home = bool(host) and parts.path in ("", "/") and not (parts.query or parts.fragment)
    return host, parts.path[:2000], is_home
