"""RSS, Atom and JSON feeds and sitemaps, known by what they hold. Nothing here fetches."""

import calendar
import html
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from xml.sax import SAXException

from w3lib.encoding import read_bom

from readcrawl.model import Entry, Failure, Outcome, Source
from readcrawl.sources import values
from readcrawl.urls import resolve

# The sitemap protocol allows 50 MB and 50,000 addresses.
MAX_UNPACKED_BYTES = 60 * 1024 * 1024
MOST_ENTRIES = 100_000

_HEAD_BYTES = 4096
_ROOT = re.compile(
    r"\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->).)*-->\s*|<!DOCTYPE(?:[^>\[]|\[[^\]]*\])*>\s*)*+"
    r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)[\s>/]",
    re.S,
)
_JSON_FEED = re.compile(r"\s*\{.*jsonfeed\.org\\?/version", re.S)


def source_kind(body: bytes) -> str | None:
    """The name of the root element, or "json". None for anything that is no feed or sitemap."""
    head = _unpacked(body, _HEAD_BYTES)[:_HEAD_BYTES]
    # Enough for ASCII markup in UTF-8 or UTF-16, with or without a byte order mark.
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    if root := _ROOT.match(text):
        return root[1]
    return "json" if _JSON_FEED.match(text) else None


def read_source(body: bytes, url: str, content_type: str | None) -> Source | Failure | None:
    kind = source_kind(body)
    if kind is None:
        return None
    body = _unpacked(body, MAX_UNPACKED_BYTES + 1)
    if len(body) > MAX_UNPACKED_BYTES:
        return Failure(Outcome.TOO_LARGE, f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
    try:
        if kind in ("urlset", "sitemapindex"):
            source = _sitemap(body, url, is_index=kind == "sitemapindex")
        else:
            source = _json_feed(body, url) if kind == "json" else _feed(body, url, content_type)
    except (ValueError, SyntaxError, RecursionError) as error:
        return Failure(Outcome.NOT_ARTICLE, f"a broken feed or sitemap: {error}"[:300])
    if len(source.entries) > MOST_ENTRIES:
        return Failure(Outcome.TOO_LARGE, f"it has more than {MOST_ENTRIES:,} entries")
    return source


def _unpacked(body: bytes, limit: int) -> bytes:
    """A body that is not gzip comes back as it is."""
    with suppress(zlib.error):
        return zlib.decompressobj(wbits=31).decompress(body, limit)
    return body


def _feed(body: bytes, url: str, content_type: str | None) -> Source:
    import feedparser

    # A byte order mark outranks the header, as in a browser, and feedparser has it the other way.
    if charset := read_bom(body)[0]:
        content_type = f"application/xml; charset={charset}"
    # As a stream: given bytes, it would first try them as the name of a file.
    headers = {"content-location": url, "content-type": content_type or "application/xml"}
    try:
        parsed = feedparser.parse(BytesIO(body), response_headers=headers, sanitize_html=False)
    except (LookupError, AttributeError, TypeError) as error:
        # Its lenient parser trips over some misplaced tags.
        raise ValueError("its tags are out of order") from error
    if parsed.bozo and not parsed.entries and isinstance(parsed.bozo_exception, SAXException):
        raise ValueError(str(parsed.bozo_exception))
    entries = [
        Entry(
            resolve(url, link) or link,
            published=_iso(item.get("published_parsed") or dict.get(item, "updated_parsed")),
            author=_author(item) or _author(parsed.feed),
            title=_title(item),
        )
        for item in parsed.entries
        if (link := values.text(item.get("link")))
    ]
    return Source(tuple(entries), title=_title(parsed.feed))


def _title(item: Any) -> str | None:
    title = values.text(item.get("title"))
    if "html" in item.get("title_detail", {}).get("type", ""):
        title = html.unescape(re.sub(r"<[^<>]*>", "", title))
    return _line(title)


def _author(item: Any) -> str | None:
    # RSS gives an e-mail address, which is no byline, and sometimes a name in brackets.
    names = (values.text(author.get("name")) for author in item.get("authors", ()))
    return _line(", ".join(dict.fromkeys(name for name in names if name and "@" not in name)))


def _json_feed(body: bytes, url: str) -> Source:
    feed = json.loads(body)

    def author(item: dict[str, Any]) -> str | None:
        authors = values.objects(item.get("authors") or [item.get("author")])
        return _line(", ".join(filter(None, (values.text(one.get("name")) for one in authors))))

    entries = [
        Entry(
            resolve(url, link) or link,
            published=_date(item.get("date_published") or item.get("date_modified")),
            author=author(item) or author(feed),
            title=_line(values.text(item.get("title"))),
        )
        for item in values.objects(feed.get("items"))
        if (link := values.text(item.get("url") or item.get("external_url")))
    ]
    return Source(tuple(entries), title=_line(values.text(feed.get("title"))))


def _sitemap(body: bytes, url: str, *, is_index: bool) -> Source:
    entries = [
        Entry(
            resolve(url, fields["loc"]) or fields["loc"],
            published=_date(fields.get("publication_date")),
            modified=_date(fields.get("lastmod")),
        )
        for fields in _sitemap_items(body)
        if fields.get("loc")
    ]
    return Source(tuple(entries), is_index=is_index)


def _sitemap_items(body: bytes) -> Iterator[dict[str, str]]:
    from lxml import etree

    tags = ("{*}url", "{*}sitemap")
    for _, item in etree.iterparse(
        BytesIO(body.lstrip()), tag=tags, recover=True, resolve_entities=False
    ):
        # An image's own <loc> lies deeper; a news item's date does too.
        found = [*item.iterchildren("{*}loc", "{*}lastmod"), *item.iter("{*}publication_date")]
        yield {one.tag.rpartition("}")[2]: (one.text or "").strip() for one in found}
        item.clear()


def _line(text: str) -> str | None:
    return " ".join(text.split())[:300] or None


def _iso(moment: Any) -> str | None:
    is_plausible = moment and 1970 < moment.tm_year < 2200
    return (
        datetime.fromtimestamp(calendar.timegm(moment), UTC).isoformat() if is_plausible else None
    )


def _date(value: object) -> str | None:
    try:
        moment = datetime.fromisoformat(values.text(value).strip())
    except ValueError:
        return None
    if not 1970 < moment.year < 2200:
        return None
    return moment.date().isoformat() if len(str(value).strip()) <= 10 else moment.isoformat()
