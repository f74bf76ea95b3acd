"""The values that every layer shares."""

import hashlib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from html import escape
from typing import Any, TypedDict

_HAN_AND_KANA, _HANGUL = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff", "\uac00-\ud7af"
# `re` finds a run several times as fast by [x][x]* as by [x]+.
_DENSE_SCRIPT = re.compile(f"[{_HAN_AND_KANA}{_HANGUL}][{_HAN_AND_KANA}{_HANGUL}]*")
_UNSPACED_SCRIPT = re.compile(f"[{_HAN_AND_KANA}][{_HAN_AND_KANA}]*")
_DENSE_WEIGHT = 3
_WORDS_PER_MINUTE = 230

# The exit status after Ctrl-C or SIGTERM.
STOPPED_STATUS = 130
SMALLEST_CHUNK = 20
PARTIAL_REASONS = PAYWALL, MISSING_PAGES, CUT_OFF = "paywall", "missing_pages", "cut_off"
PAGE_TYPES = ("article", "documentation", "forum", "product", "listing", "other")


class Outcome(StrEnum):
    """What became of one input."""

    OK = "ok"
    DUPLICATE = "duplicate"
    UNCHANGED = "unchanged"
    SOURCE = "source"
    INVALID_URL = "invalid_url"
    ROBOTS = "robots"
    BLOCKED = "blocked"
    HTTP_ERROR = "http_error"
    NETWORK_ERROR = "network_error"
    TIMEOUT = "timeout"
    TOO_LARGE = "too_large"
    UNSUPPORTED_TYPE = "unsupported_type"
    UNREADABLE = "unreadable"
    TOO_SHORT = "too_short"
    NOT_ARTICLE = "not_article"
    OTHER_LANGUAGE = "other_language"
    NOT_CACHED = "not_cached"
    INTERRUPTED = "interrupted"
    INTERNAL_ERROR = "internal_error"


class Cause(StrEnum):
    """What a notice is about, where a site shows one in place of a page."""

    NOT_FOUND = "not_found"
    PARKED = "parked"
    PLACEHOLDER = "placeholder"
    OUTAGE = "outage"
    DENIED = "denied"
    BOT_CHECK = "bot_check"
    CONSENT_WALL = "consent_wall"
    LOGIN_WALL = "login_wall"
    SCRIPT_SHELL = "script_shell"


class Obstacle(StrEnum):
    """What stopped a download, where callers must know more than its outcome says."""

    REFUSED_REDIRECT = "refused_redirect"
    ASKED_FOR_PAUSE = "asked_for_pause"
    CUT_BODY = "cut_body"
    OTHER_TYPE = "other_type"


@dataclass(frozen=True, slots=True)
class Failure:
    """Why an input gave no article."""

    outcome: Outcome
    detail: str
    # The site or this machine was in trouble, so a later try may do better.
    outage: bool = False
    # The page was a notice with this cause.
    cause: Cause | None = None
    # The site answered with this HTTP status.
    status: int | None = None
    obstacle: Obstacle | None = None


@dataclass(frozen=True, slots=True)
class Selectors:
    """Rules for what to keep and what to drop, in CSS."""

    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()

    def over(self, site: "Selectors | None") -> "Selectors":
        """A caller's `keep` takes the place of the site's, and what either drops is dropped."""
        return Selectors(self.keep or site.keep, self.drop + site.drop) if site else self


@dataclass(frozen=True, slots=True)
class Wanted:
    """A request for one article. None leaves a mode to the settings."""

    url: str
    refresh: str | None = None
    render: str | None = None
    obey_robots: bool = False
    extractor: str | None = None
    min_length: int | None = None
    pdf_pages: str | None = None
    comments: bool = False
    # These selectors hold for this request alone, together with the site's own rules.
    selectors: Selectors | None = None
    # The exported names of the fields to compute, if not all.
    fields: frozenset[str] | None = None
    # A PDF's pictures are to be in its content, in place of placeholders.
    pictures: bool = False
    # The operator named the address, so its host may be private.
    is_trusted: bool = False
    # On a server: the sites' headers and cookies are this caller's.
    owns_secrets: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    """A page that a feed or sitemap names, and what it says of it. Dates are ISO 8601."""

    url: str
    published: str | None = None
    modified: str | None = None
    author: str | None = None
    title: str | None = None
    # What tells the entry from the feed's other entries on the same page, if there are any.
    fragment: str | None = None
    # The entry's own text, if that was asked for. It has not been sanitized.
    html: str | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """A feed or a sitemap. The entries of an index are further sitemaps."""

    entries: tuple[Entry, ...]
    title: str | None = None
    is_index: bool = False
    # What is missing from `entries`, and why.
    note: str | None = None
    # A sitemap names pages of every kind, and a feed only posts.
    is_sitemap: bool = False
    # The source's new address, if it has moved permanently.
    moved_to: str | None = None

    @property
    def in_words(self) -> str:
        one, several = ("sitemap", "sitemaps") if self.is_index else ("entry", "entries")
        return f"{len(self.entries):,} {one if len(self.entries) == 1 else several}"


def as_failure(value: Source | Failure) -> Failure:
    return (
        value if isinstance(value, Failure) else Failure(Outcome.UNSUPPORTED_TYPE, "this is a feed")
    )


def bug(error: BaseException) -> Failure:
    return Failure(Outcome.INTERNAL_ERROR, f"{type(error).__name__}: {error}", outage=True)


class UsageError(ValueError):
    """A list, argument or setting that cannot be used. The message names the cause."""


class Unavailable(Exception):
    """A file, the network or a worker failed, which says nothing about any page."""


class PageTooLarge(ValueError):
    """A page past the limits of extraction. The message names the limit."""


class Chunk(TypedDict):
    """A part of an article, with where it starts."""

    markdown: str
    headings: list[str]
    # A fragment of the source page, without its `#`.
    anchor: str | None
    # A PDF's page.
    page: int | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Article:
    content: str
    text_content: str
    title: str | None = None
    byline: str | None = None
    excerpt: str | None = None
    site_name: str | None = None
    lang: str | None = None
    dir: str | None = None
    published_time: str | None = None
    url: str | None = None
    input_url: str | None = None
    canonical_url: str | None = None
    image: str | None = None
    fetched_at: str | None = None
    rendered: bool = False
    cache: str | None = None
    feed: str | None = None
    markdown: str | None = None
    # Why the text is known to be incomplete: one of PARTIAL_REASONS.
    partial: str | None = None
    pages: int = 1
    # One of PAGE_TYPES.
    page_type: str | None = None
    # From 0 to 1: how likely the text is whole and clean.
    confidence: float | None = None
    # The language of the text itself, where `lang` is what the page declares.
    text_lang: str | None = None
    # The `input_url` of an earlier article of this crawl with nearly the same text.
    duplicate_of: str | None = None
    # Where the text is from, if not from its page: an archive's capture, or a feed.
    copied_from: str | None = None
    archived_at: str | None = None
    # Some or all of a PDF's pages were read by OCR, which makes mistakes.
    ocr: bool = False
    # The keywords and the section that the page declares.
    tags: list[str] | None = field(default=None, hash=False)
    section: str | None = None
    # The readers' comments are None unless they were asked for, and empty if the page has none.
    comments: str | None = None
    # Exported as `chunks`. On this class, that name belongs to the method that makes them.
    chunk_list: list[Chunk] | None = field(default=None, hash=False)
    # The web archive that holds the page, the offset of its record, and the record's id.
    warc_file: str | None = None
    warc_offset: int | None = None
    warc_id: str | None = None
    # The list's other columns, by heading.
    extra: dict[str, str] | None = field(default=None, hash=False)
    # Cookies or scripts led to `url`, so others may be shown something else there.
    is_personal: bool = False

    @property
    def length(self) -> int:
        return len(self.text_content)

    @cached_property
    def word_count(self) -> int:
        """Words between spaces, plus one for every two Chinese or Japanese characters."""
        spaced, runs = _UNSPACED_SCRIPT.subn(" ", self.text_content)
        if not runs:
            return len(spaced.split())
        unspaced = len(self.text_content) - len(spaced) + runs
        words = sum(any(map(str.isalnum, word)) for word in spaced.split())
        return words + math.ceil(unspaced / 2)

    @property
    def reading_minutes(self) -> int:
        return math.ceil(self.word_count / _WORDS_PER_MINUTE)

    @property
    def content_hash(self) -> str:
        """Hashes the words alone, so that rotating image addresses and markup do not change it."""
        return hashlib.sha256(self.text_content.encode()).hexdigest()

    def chunks(self, size: int, *, links: bool = True, images: bool = True) -> list[Chunk]:
        """Its Markdown in parts of at most `size` characters, cut at headings where possible."""
        # Extraction imports this module, and loads the HTML parser.
        from readcrawl.extraction.parts.chunks import chunks_of

        return chunks_of(self.content, size, links=links, images=images)

    def __repr__(self) -> str:
        title, url = _shortened(self.title, 70), _shortened(self.url, 100)
        return f"Article(title={title!r}, url={url!r}, length={self.length})"

    def _repr_html_(self) -> str:
        """For a notebook. The content was sanitized when it was extracted."""
        heading = f"<h1>{escape(self.title)}</h1>" if self.title else ""
        body = self.content or f'<p style="white-space: pre-wrap">{escape(self.text_content)}</p>'
        # A notebook would run the text between two dollar signs as TeX.
        return (
            f'<article class="tex2jax_ignore mathjax_ignore" dir="auto">{heading}{body}</article>'
        )

    def marked(self, partial: str | None) -> "Article":
        """The article with its final `partial`. A text known to be partial has no confidence."""
        return replace(self, partial=partial, confidence=0.0 if partial else self.confidence)

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, attribute) for name, attribute in FIELDS.items()}
        for name in (
            "feed",
            "markdown",
            "comments",
            "chunks",
            *(() if self.warc_file else WARC_FIELDS),
        ):
            if values[name] is None:
                del values[name]
        return values


def _shortened(text: str | None, most: int) -> str | None:
    return f"{text[:most]}…" if text and len(text) > most else text


# Exported name to attribute, in the order of the CSV columns.
FIELDS = {
    "title": "title",
    "byline": "byline",
    "content": "content",
    "textContent": "text_content",
    "length": "length",
    "excerpt": "excerpt",
    "siteName": "site_name",
    "lang": "lang",
    "dir": "dir",
    "publishedTime": "published_time",
    "url": "url",
    "inputUrl": "input_url",
    "canonicalUrl": "canonical_url",
    "image": "image",
    "wordCount": "word_count",
    "readingMinutes": "reading_minutes",
    "contentHash": "content_hash",
    "fetchedAt": "fetched_at",
    "rendered": "rendered",
    "cache": "cache",
    "feed": "feed",
    "markdown": "markdown",
    "partial": "partial",
    "pages": "pages",
    "pageType": "page_type",
    "confidence": "confidence",
    "textLang": "text_lang",
    "duplicateOf": "duplicate_of",
    "copiedFrom": "copied_from",
    "archivedAt": "archived_at",
    "extra": "extra",
    "ocr": "ocr",
    "tags": "tags",
    "section": "section",
    "comments": "comments",
    "chunks": "chunk_list",
    "warcFile": "warc_file",
    "warcOffset": "warc_offset",
    "warcId": "warc_id",
}
WARC_FIELDS = ("warcFile", "warcOffset", "warcId")
ALL_FIELDS = frozenset(FIELDS)


def chosen_fields(names: str | Iterable[str]) -> list[str]:
    """Exported names from a list or a text with commas, in any case. Raises UsageError."""
    text = names if isinstance(names, str) else " ".join(map(str, names))
    known, words = {one.lower(): one for one in FIELDS}, text.replace(",", " ").split()
    if not words:
        raise UsageError("fields must not be empty")
    if unknown := [word for word in words if word.lower() not in known]:
        raise UsageError(f"unknown field {unknown[0]!r}; {hint(unknown[0], list(FIELDS))}")
    return list(dict.fromkeys(known[word.lower()] for word in words))


def check_chunks_have_size(fields: Iterable[str], size: int | None) -> None:
    if "chunks" in fields and not size:
        raise UsageError("the field chunks needs a size: give the option chunks too, such as 2000")


def hint(word: str, known: list[str]) -> str:
    # Imported here, because only a mistake needs it.
    import difflib

    close = difflib.get_close_matches(word, known, n=1)
    return f"did you mean {close[0]}?" if close else f"there are {', '.join(known)}"


def weighted_length(text: str) -> int:
    """Length in characters, where one of Chinese, Japanese or Korean says as much as three."""
    if text.isascii():
        return len(text)
    dense = sum(map(len, _DENSE_SCRIPT.findall(text)))
    return len(text) + (_DENSE_WEIGHT - 1) * dense
