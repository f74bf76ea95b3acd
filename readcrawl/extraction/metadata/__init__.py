"""What a page says about itself: title, byline, date, site, language and lead image."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import unescape

from turbohtml import Document

from readcrawl.extraction.metadata.bylines import find_byline
from readcrawl.extraction.metadata.declarations import SOURCES, Declarations
from readcrawl.extraction.metadata.linked_data import Thing
from readcrawl.extraction.metadata.published import find_published
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import has_words, shorten
from readcrawl.extraction.metadata.titles import MAX_TITLE_LENGTH, find_headline
from readcrawl.extraction.metadata.topics import find_section, find_tags
from readcrawl.model import ALL_FIELDS
from readcrawl.urls import resolve

_MAX_DESCRIPTION_LENGTH = 1000
_MAX_ADDRESS_LENGTH = 3000
# A shorter body is a teaser.
_MIN_BODY, _MAX_BODY = 500, 60_000
_TAG = re.compile("<[^<>]*>")
_PAID_TIERS = ("locked", "metered")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+(?:[/?#]|$)", re.I)
_LANGUAGE_TAG = re.compile(
    r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:-[a-z\d]{1,8})*", re.ASCII
)


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str | None = None
    byline: str | None = None
    published_time: str | None = None
    site_name: str | None = None
    description: str | None = None
    lang: str | None = None
    canonical_url: str | None = None
    image: str | None = None
    tags: list[str] | None = None
    section: str | None = None
    # The Open Graph type, such as "article" or "product".
    kind: str | None = None
    # The page's JSON-LD calls it an article, a recipe or the like.
    is_work: bool = False
    # The page declares when it was published.
    is_dated: bool = False
    is_discussion: bool = False
    # The page shows goods or other pages.
    is_catalogue: bool = False
    # The page says that it is for subscribers, and how long it is in full.
    is_paid: bool = False
    word_count: int | None = None
    # JSON-LD's articleBody. It is only ever a hint: it may hold what the page withholds.
    body: str = ""


def read_metadata(
    document: Document, url: str | None, base_url: str | None, fields: frozenset[str] = ALL_FIELDS
) -> Metadata:
    """Reads `document` without changing it. Relative addresses resolve against `base_url`.

    The byline, date, image, tags and section are looked for only if they are among `fields`.
    """
    page, base = Declarations(document, url), base_url or url
    headline = find_headline(page)
    surroundings = Surroundings(document, headline.element)
    lang = _language(page.values(SOURCES["language"]))
    description = next(filter(has_words, page.values(SOURCES["description"])), "")
    body = page.linked.body[:_MAX_BODY]
    return Metadata(
        title=shorten(headline.text, MAX_TITLE_LENGTH) or None,
        byline=find_byline(page, surroundings) if "byline" in fields else None,
        published_time=(
            find_published(page, surroundings, lang) if "publishedTime" in fields else None
        ),
        site_name=page.site.declared or headline.site_name,
        description=shorten(description, _MAX_DESCRIPTION_LENGTH) or None,
        lang=lang,
        canonical_url=_address(page.values(SOURCES["address"]), base),
        image=_address(page.values(SOURCES["image"]), base) if "image" in fields else None,
        tags=find_tags(page, surroundings) if "tags" in fields else None,
        section=find_section(page, surroundings) if "section" in fields else None,
        kind=page.kind or None,
        is_work=bool(page.linked.works),
        is_dated=bool(page.first("article:published_time", "Work.datePublished")),
        is_discussion=page.linked.has("discussionforumposting", "qapage"),
        is_catalogue=page.is_catalogue,
        is_paid=page.linked.is_paid or page.first("article:content_tier").lower() in _PAID_TIERS,
        word_count=_word_count(page.linked.works[0]) if page.linked.works else None,
        body=unescape(_TAG.sub(" ", body)) if len(body) > _MIN_BODY else "",
    )


def _language(declared: Iterable[str]) -> str | None:
    for value in declared:
        tag = _LANGUAGE_TAG.fullmatch(value[:60].split(",")[0].strip().lower().replace("_", "-"))
        if tag and tag[1] not in ("und", "zxx"):
            return "-".join(filter(None, (tag[1], (tag[2] or "").title(), (tag[3] or "").upper())))
    return None


def _address(references: Iterable[str], base_url: str | None) -> str | None:
    for reference in references:
        if len(reference) < _MAX_ADDRESS_LENGTH and reference[0] != "#":
            address = resolve(base_url, reference)
            if address and _WEB_ADDRESS.match(address):
                return address.replace(" ", "%20")
    return None


def _word_count(work: Thing) -> int | None:
    count, body = work.get("wordCount"), work.get("articleBody")
    if isinstance(count, str | int) and re.fullmatch(r"[1-9]\d{0,6}", str(count)):
        return int(count)
    return len(body.split()) if isinstance(body, str) and "<" not in body else None
