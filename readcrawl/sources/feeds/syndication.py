"""The entries of feeds and sitemaps. One without an address has an empty `url`."""

import html
import json
import re
from itertools import islice
from typing import Any

from readcrawl.model import Entry, Source
from readcrawl.sources import values
from readcrawl.sources.feeds import entry_texts
from readcrawl.sources.feeds.dates import iso_date
from readcrawl.sources.feeds.xml_reader import Element, text_of
from readcrawl.urls import resolve

FEED_ELEMENTS = frozenset(
    "rss rdf feed channel item entry title link guid id author creator managingeditor name"
    " published pubdate issued date updated modified content encoded description".split()
)
SITEMAP_ELEMENTS = frozenset(
    "urlset sitemapindex url sitemap loc lastmod news publication_date".split()
)

_DATES = ("published", "pubdate", "issued", "date", "updated", "modified")
_LONGEST_LINE = 300
# Every relative address repeats the base, so its length is bounded.
_LONGEST_BASE = 2048
_WEB_ADDRESS = re.compile("https?://", re.I)
_LOOKS_LIKE_HTML = re.compile(r"</\w+>|&#?\w+;")
_NAME_AFTER_EMAIL = re.compile(r"\S+@\S+ \((.*)\)")


def from_xml(root: Element, url: str, most: int, with_texts: bool) -> Source:
    channel = next(iter(root.all("channel")), root)
    base = _base(root, url) if channel is root else _base(channel, _base(root, url))
    # RSS 1.0 has its items beside the channel.
    parents = [root, *root.all("channel")]
    items = [one for parent in parents for one in parent.children if one.name in ("item", "entry")]
    author = _authors(channel)
    entries = (
        Entry(
            _address(item, _base(item, base)),
            published=_date(item),
            author=_authors(item) or author,
            title=_title(item),
            html=entry_texts.from_xml(item) if with_texts else None,
        )
        for item in items
        if not item.is_cut_off
    )
    return Source(tuple(islice(entries, most)), title=_title(channel))


def from_json(body: bytes, url: str, most: int, with_texts: bool) -> Source:
    try:
        feed = json.loads(body)
    except ValueError:
        raise ValueError("its JSON is cut off or has a mistake") from None

    def authors(item: dict[str, Any]) -> str | None:
        people = values.objects(item.get("authors") or [item.get("author")])
        return _line(", ".join(filter(None, (values.text(one.get("name")) for one in people))))

    author = authors(feed)
    entries = (
        Entry(
            _absolute(url, values.address(item.get("url") or item.get("external_url"))),
            published=iso_date(item.get("date_published")) or iso_date(item.get("date_modified")),
            author=authors(item) or author,
            title=_line(values.text(item.get("title"))),
            html=entry_texts.from_json(item) if with_texts else None,
        )
        for item in values.objects(feed.get("items"))
    )
    return Source(tuple(islice(entries, most)), title=_line(values.text(feed.get("title"))))


def from_sitemap(root: Element, url: str, most: int) -> Source:
    def entry(item: Element) -> Entry:
        published = [date for news in item.all("news") for date in news.all("publication_date")]
        return Entry(
            _absolute(url, text_of(item.own("loc"))),
            published=iso_date(text_of(published)),
            modified=iso_date(text_of(item.all("lastmod"))),
        )

    items = (one for one in root.all("url") + root.all("sitemap") if not one.is_cut_off)
    return Source(tuple(map(entry, islice(items, most))), is_index=root.name == "sitemapindex")


def from_text_sitemap(text: str, most: int) -> Source:
    lines = (line[0].strip() for line in re.finditer(r"\S[^\r\n]*", text))
    return Source(tuple(map(Entry, islice(lines, most))))


def _absolute(base: str, link: str) -> str:
    """A link that cannot be resolved stays as it is, so that the report shows it."""
    return link and (resolve(base, link) or link)


def _base(element: Element, outer: str) -> str:
    if not (written := element.attribute("xml:base")):
        return outer
    if len(written) > _LONGEST_BASE:
        raise ValueError(f"an xml:base is longer than {_LONGEST_BASE:,} characters")
    return _absolute(outer, written)


def _address(item: Element, base: str) -> str:
    if link := text_of(item.own("link")):
        return _absolute(base, link)
    alternates = [
        link
        for link in item.all("link")
        if link.attribute("href") and link.attribute("rel").lower() in ("", "alternate")
    ]
    if alternates:
        first = min(alternates, key=lambda link: "html" not in (link.attribute("type") or "html"))
        return _absolute(_base(first, base), first.attribute("href"))
    guids = [one for one in item.own("guid") if one.attribute("ispermalink").lower() != "false"]
    name = text_of(guids + item.own("id")) or item.attribute("rdf:about")
    # Most names that are not web addresses are no addresses at all: `tag:…`, `urn:…` or a number.
    return _absolute(base, name) if _WEB_ADDRESS.match(name) or name.startswith("/") else ""


def _date(item: Element) -> str | None:
    return next(filter(None, (iso_date(text_of(item.all(name))) for name in _DATES)), None)


def _title(parent: Element) -> str | None:
    titles = parent.own("title") or parent.all("title")
    title = text_of(titles)
    if parent.name in ("feed", "entry"):
        is_html = bool(titles) and titles[0].attribute("type") in ("html", "text/html")
    else:
        # RSS does not say whether a title is HTML.
        is_html = bool(_LOOKS_LIKE_HTML.search(title))
    # Only the start is shown, and Python refuses a character's number of thousands of digits.
    return _line(html.unescape(re.sub(r"<[^<>]*>", "", title)[:4000]) if is_html else title)


def _authors(parent: Element) -> str | None:
    people = [one for name in ("author", "creator", "managingeditor") for one in parent.all(name)]
    names = (_name(text_of(one.all("name") or [one])) for one in people)
    return _line(", ".join(dict.fromkeys(filter(None, names))))


def _name(author: str) -> str:
    """RSS gives an e-mail address, which is no byline, and sometimes a name beside it."""
    author = _line(author) or ""
    if named := _NAME_AFTER_EMAIL.fullmatch(author):
        author = named[1]
    return " ".join(word for word in author.split() if "@" not in word)


def _line(text: str) -> str | None:
    return " ".join(text.split())[:_LONGEST_LINE] or None
