"""RSS, Atom and JSON feeds and sitemaps, known by what they hold. Nothing here fetches."""

import re
from collections import Counter
from dataclasses import replace

from readcrawl.bodies import body_of
from readcrawl.model import Entry, Failure, Outcome, Source
from readcrawl.sources import values
from readcrawl.sources.decoding import GZIP, gunzipped_start, page_text
from readcrawl.sources.feeds import syndication, xml_reader

# The sitemap protocol allows 50 MB and 50,000 addresses.
MAX_SOURCE_BYTES = 60 * 1024 * 1024
MOST_ENTRIES = 100_000

_SITEMAPS = ("text", "urlset", "sitemapindex")
_HEAD_BYTES = 4096
# What may come before the root element. It matches also where the text ends inside it.
_PROLOG = re.compile(
    r"(?:\s++|<\?[^>]*+>?|<!--.*?(?:-->|\Z)|<!DOCTYPE(?:[^>\[]++|\[[^\]]*+\]?)*+>?)*+", re.S
)
_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)[\s>/]")
_ROOT_CHARACTERS = 100
_JSON_FEED = re.compile(r'"version"\s*:\s*"[^"]{0,20}jsonfeed\.org\\?/version')
_EPISODE = re.compile(r"""type"?\s*[=:]\s*["'](?:audio|video)\\?/|<itunes:""")
# The last line may be cut anywhere.
_ADDRESS_LINES = re.compile(r"(?:https?://[^\r\n<>]++\s*+)++[htps:/]{0,8}", re.I)


def source_kind(body: bytes) -> str | None:
    """The name of the root element, "json" or "text". None for what is no feed or sitemap."""
    text, start = _ascii(body, _HEAD_BYTES)
    if _ADDRESS_LINES.fullmatch(text.lstrip()):
        return "text"
    # A JSON Feed's version may come last, and a comment may have any length.
    if text.startswith("{", start) or len(text) - start < _ROOT_CHARACTERS:
        text, start = _ascii(body, MAX_SOURCE_BYTES)
    if root := _ROOT.match(text, start):
        return root[1]
    return "json" if text.lstrip().startswith("{") and _JSON_FEED.search(text) else None


def read_source(
    body: bytes, url: str, content_type: str | None, *, with_texts: bool = False
) -> Source | Failure | None:
    kind = source_kind(body)
    if kind is None:
        return None
    try:
        coding = "gzip" if body.startswith(GZIP) else ""
        unpacked = body_of(body, MAX_SOURCE_BYTES, codings=coding, is_framed=True)
        if not unpacked or len(body := unpacked.content) > MAX_SOURCE_BYTES:
            return Failure(
                Outcome.TOO_LARGE, f"it unpacks to more than {MAX_SOURCE_BYTES >> 20} MB"
            )
        if kind == "text" and unpacked.is_cut_off:
            raise ValueError("its gzip file is cut off")
        source = _parsed(kind, body, url, content_type, with_texts)
    except (ValueError, RecursionError) as error:
        return Failure(Outcome.NOT_ARTICLE, f"a broken feed or sitemap: {error}"[:300])
    if len(source.entries) > MOST_ENTRIES:
        return Failure(Outcome.TOO_LARGE, f"it has more than {MOST_ENTRIES:,} entries")
    entries = tuple(entry for entry in source.entries if entry.url)
    lacking = len(source.entries) - len(entries)
    notes = (f"{lacking:,} left out for lack of an address" if lacking else None, source.note)
    note = ", ".join(filter(None, notes)) or None
    if lacking and not entries and _EPISODE.search(_ascii(body, MAX_SOURCE_BYTES)[0]):
        detail = "this is a podcast's feed, and its episodes have no pages to read"
        return Failure(Outcome.UNSUPPORTED_TYPE, detail)
    if note and not entries:
        return Failure(Outcome.NOT_ARTICLE, f"a broken feed or sitemap: no entries, {note}")
    return replace(source, entries=entries, note=note, is_sitemap=kind in _SITEMAPS)


def _parsed(kind: str, body: bytes, url: str, content_type: str | None, with_texts: bool) -> Source:
    # One entry past the limit is read, to tell whether the limit was passed.
    most = MOST_ENTRIES + 1
    if kind == "json":
        return _with_fragments(syndication.from_json(body, url, most, with_texts))
    is_sitemap = kind in _SITEMAPS
    # A sitemap must be UTF-8, so a charset in its header is only the server's default.
    header = None if is_sitemap else content_type
    text = values.text(page_text(body, header))
    if kind == "text":
        return syndication.from_text_sitemap(text, most)
    if is_sitemap:
        root = xml_reader.parse(text, syndication.SITEMAP_ELEMENTS)
        source = syndication.from_sitemap(root, url, most)
    else:
        root = xml_reader.parse(text, syndication.FEED_ELEMENTS)
        source = _with_fragments(syndication.from_xml(root, url, most, with_texts))
    return replace(source, note="cut off before its end" if root.is_cut_off else None)


def _with_fragments(feed: Source) -> Source:
    """Marks entries that share a page, as a changelog's do. A lone fragment is often a tracker."""
    pages = Counter(url.partition("#")[0] for url in {entry.url for entry in feed.entries})

    def marked(entry: Entry) -> Entry:
        page, _, fragment = entry.url.partition("#")
        # A route such as #/post/1 is a page of its own already.
        is_part = pages[page] > 1 and fragment and fragment[0] not in "/!"
        return replace(entry, fragment=fragment) if is_part else entry

    return replace(feed, entries=tuple(map(marked, feed.entries)))


def _ascii(body: bytes, limit: int) -> tuple[str, int]:
    """The ASCII characters of UTF-8 or UTF-16, and where the prolog ends in them."""
    text = gunzipped_start(body, limit).replace(b"\0", b"").decode("ascii", "ignore")
    prolog = _PROLOG.match(text)
    return text, prolog.end() if prolog else 0
