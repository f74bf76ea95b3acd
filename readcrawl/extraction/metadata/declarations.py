"""A page's <title>, meta tags, links and JSON-LD, gathered once."""

from urllib.parse import urlsplit

from turbohtml import Document, Namespace

from readcrawl.extraction.metadata.linked_data import LinkedData
from readcrawl.extraction.metadata.text import clean_value

_MAX_REPEATS = 50
_CATALOGUE_TYPES = ("collectionpage", "searchresultspage", "productgroup")


class Declarations:
    def __init__(self, document: Document, url: str | None) -> None:
        self.document = document
        self._meta = _meta_values(document)
        titles = (it for it in document.select("title") if it.namespace is Namespace.HTML)
        self.title = next((clean_value(title.text) for title in titles), "")
        self.linked = LinkedData(it.text for it in document.select('script[type*="ld+json" i]'))
        self.host, self.path, self.is_home = _address_parts(url or self.link("canonical"))
        self.is_article = bool(
            self.linked.works or self.meta("article:published_time", "citation_title")
        )
        self.is_catalogue = self._is_catalogue()

    def meta(self, *names: str) -> str:
        """The first value under the first of these names that has one."""
        for name in names:
            for value in self._meta.get(name, ()):
                if text := clean_value(value):
                    return text
        return ""

    def all_meta(self, name: str) -> list[str]:
        return [
            text
            for value in self._meta.get(name, ())[:_MAX_REPEATS]
            if (text := clean_value(value))
        ]

    def addresses(self, name: str) -> list[str]:
        """Meta values as written, since tidying them as text could change an address."""
        return self._meta.get(name, [])[:_MAX_REPEATS]

    def link(self, relation: str) -> str:
        link = self.document.select_one(f"link[rel~={relation} i][href]")
        return (link.attr("href") or "") if link else ""

    def _is_catalogue(self) -> bool:
        """Whether it shows goods or other pages, whose authors and dates are not its own."""
        if self.linked.works:
            return False
        if "product" in self.meta("og:type").lower():
            return True
        if self.is_article:
            return False
        # Some sites are a single essay.
        is_front = self.is_home and len(self.document.select("article")) != 1
        return is_front or not self.linked.types.isdisjoint(_CATALOGUE_TYPES)


def _meta_values(document: Document) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for element in document.select("meta[content]"):
        attr = element.attr
        names = f"{attr('property') or ''} {attr('name') or attr('http-equiv') or ''}".lower()
        if "dc" in names:
            names = names.replace("dc:", "dc.").replace("dcterms:", "dcterms.")
        content = attr("content") or ""
        for name in names.split():
            values.setdefault(name, []).append(content)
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
