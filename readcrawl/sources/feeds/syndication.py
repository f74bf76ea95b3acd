"""The entries of RSS, Atom and JSON feeds. One without an address has an empty `url`."""

import html
import json
import re
from itertools import islice
from typing import Any

from readcrawl.model import Entry, Source
from readcrawl.sources import values
from readcrawl.sources.feeds import entry_texts
from readcrawl.sources.feeds.dates import iso_date
from readcrawl.sources.feeds.xml_reader import Document, Element
from readcrawl.urls import resolve

ELEMENTS = frozenset(
    "rss rdf feed channel item entry title link guid id author creator managingeditor name"
    " published pubdate issued date updated modified".split()
)

_DATES = ("published", "pubdate", "issued", "date", "updated", "modified")
_LONGEST_LINE = 300
# Every relative address repeats the base, so its length is bounded.
_LONGEST_BASE = 2048
_WEB_ADDRESS = re.compile("https?://", re.I)
_LOOKS_LIKE_HTML = re.compile(r"</\w+>|&#?\w+;")
_NAME_AFTER_EMAIL = re.compile(r"\S+@\S+ \((.*)\)")


def from_xml(document: Document, url: str, most: int, with_texts: bool) -> Source:
    root = document.root
    channel = next(iter(root.all("channel")), root)
    base = _base(root, url) if channel is root else _base(channel, _base(root, url))
    # RSS 1.0 has its items beside the channel.
    parents = [root, *root.all("channel")]
    items = [one for parent in parents for one in parent.children if one.name in ("item", "entry")]
    author = _authors(document, channel)
    entries = (
        Entry(
            _address(document, item, _base(item, base)),
            published=_date(document, item),
            author=_authors(document, item) or author,
            title=_title(document, item),
            html=entry_texts.from_xml(document, item) if with_texts else None,
        )
        for item in filter(document.is_finished, items)
    )
    return Source(tuple(islice(entries, most)), title=_title(document, channel))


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
            absolute(url, values.address(item.get("url") or item.get("external_url"))),
            published=iso_date(item.get("date_published")) or iso_date(item.get("date_modified")),
            author=authors(item) or author,
            title=_line(values.text(item.get("title"))),
            html=entry_texts.from_json(item) if with_texts else None,
        )
        for item in values.objects(feed.get("items"))
    )
    return Source(tuple(islice(entries, most)), title=_line(values.text(feed.get("title"))))


def absolute(base: str, link: str) -> str:
    """A link that cannot be resolved stays as it is, so that the report shows it."""
    return link and (resolve(base, link) or link)


def _base(element: Element, outer: str) -> str:
    if not (written := element.attribute("xml:base")):
        return outer
    if len(written) > _LONGEST_BASE:
        raise ValueError(f"an xml:base is longer than {_LONGEST_BASE:,} characters")
    return absolute(outer, written)


def _address(document: Document, item: Element, base: str) -> str:
    if link := document.text(item.own("link")):
        return absolute(base, link)
    alternates = [
        link
        for link in item.all("link")
        if link.attribute("href") and link.attribute("rel").lower() in ("", "alternate")
    ]
    if alternates:
        first = min(alternates, key=lambda link: "html" not in (link.attribute("type") or "html"))
        return absolute(_base(first, base), first.attribute("href"))
    guids = [one for one in item.own("guid") if one.attribute("ispermalink").lower() != "false"]
    name = document.text(guids + item.own("id")) or item.attribute("rdf:about")
    # Most names that are not web addresses are no addresses at all: `tag:…`, `urn:…` or a number.
    return absolute(base, name) if _WEB_ADDRESS.match(name) or name.startswith("/") else ""


def _date(document: Document, item: Element) -> str | None:
    return next(filter(None, (iso_date(document.text(item.all(name))) for name in _DATES)), None)


def _title(document: Document, parent: Element) -> str | None:
    titles = parent.own("title") or parent.all("title")
    title = document.text(titles)
    if parent.name in ("feed", "entry"):
        is_html = bool(titles) and titles[0].attribute("type") in ("html", "text/html")
    else:
        # RSS does not say whether a title is HTML.
        is_html = bool(_LOOKS_LIKE_HTML.search(title))
    # Only the start is shown, and Python refuses a character's number of thousands of digits.
    return _line(html.unescape(re.sub(r"<[^<>]*>", "", title)[:4000]) if is_html else title)


def _authors(document: Document, parent: Element) -> str | None:
    people = [one for name in ("author", "creator", "managingeditor") for one in parent.all(name)]
    names = (_name(document.text(one.all("name") or [one])) for one in people)
    return _line(", ".join(dict.fromkeys(filter(None, names))))


def _name(author: str) -> str:
    """RSS gives an e-mail address, which is no byline, and sometimes a name beside it."""
    author = _line(author) or ""
    if named := _NAME_AFTER_EMAIL.fullmatch(author):
        author = named[1]
    return " ".join(word for word in author.split() if "@" not in word)


def _line(text: str) -> str | None:
    return " ".join(text.split())[:_LONGEST_LINE] or None
