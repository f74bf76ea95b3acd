"""The entries of sitemaps and their indexes. One without an address has an empty `url`."""

import re
from itertools import islice

from readcrawl.model import Entry, Source
from readcrawl.sources.feeds.dates import iso_date
from readcrawl.sources.feeds.syndication import absolute
from readcrawl.sources.feeds.xml_reader import Document, Element

ELEMENTS = frozenset("urlset sitemapindex url sitemap loc lastmod news publication_date".split())


def from_xml(document: Document, url: str, most: int) -> Source:
    def entry(item: Element) -> Entry:
        published = [date for news in item.all("news") for date in news.all("publication_date")]
        return Entry(
            absolute(url, document.text(item.own("loc"))),
            published=iso_date(document.text(published)),
            modified=iso_date(document.text(item.all("lastmod"))),
        )

    root = document.root
    items = filter(document.is_finished, root.all("url") + root.all("sitemap"))
    return Source(tuple(map(entry, islice(items, most))), is_index=root.name == "sitemapindex")


def from_text(text: str, most: int) -> Source:
    lines = (line[0].strip() for line in re.finditer(r"\S[^\r\n]*", text))
    return Source(tuple(map(Entry, islice(lines, most))))
