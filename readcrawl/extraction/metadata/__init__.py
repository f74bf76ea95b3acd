"""What a page says about itself: title, byline, date, site, language and lead image."""

from dataclasses import dataclass

from turbohtml import Document

from readcrawl.extraction.metadata import access, declared_fields
from readcrawl.extraction.metadata.bylines import find_byline
from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.published import find_published
from readcrawl.extraction.metadata.site_names import SiteNames
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import shorten
from readcrawl.extraction.metadata.titles import MAX_TITLE_LENGTH, find_headline
from readcrawl.model import ALL_FIELDS

_MAX_DESCRIPTION_LENGTH = 1000
_DISCUSSION_TYPES = ("discussionforumposting", "qapage")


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
    # The Open Graph type, such as "article" or "product".
    kind: str | None = None
    # Its JSON-LD calls it an article, a recipe or the like.
    is_work: bool = False
    # It declares when it was published.
    is_dated: bool = False
    is_discussion: bool = False
    # It shows goods or other pages.
    is_catalogue: bool = False
    # It says that it is for subscribers, and how long it is in full.
    is_paid: bool = False
    word_count: int | None = None
    # JSON-LD's articleBody. It is only ever a hint: it may hold what the page withholds.
    body: str = ""


def read_metadata(
    document: Document, url: str | None, base_url: str | None, fields: frozenset[str] = ALL_FIELDS
) -> Metadata:
    """Reads `document` without changing it. Relative addresses resolve against `base_url`.

    The byline, the date and the image are looked for only if they are among `fields`.
    """
    declarations = Declarations(document, url)
    site_names = declared_fields.site_names(declarations)
    site = SiteNames(site_names or declared_fields.home_link_names(declarations), declarations.host)
    headline = find_headline(declarations, site)
    surroundings = Surroundings(document, headline.element)
    lang = declared_fields.language(declarations)
    byline = find_byline(declarations, surroundings, site) if "byline" in fields else None
    date = find_published(declarations, surroundings, lang) if "publishedTime" in fields else None
    image = declared_fields.lead_image(declarations, base_url or url) if "image" in fields else None
    return Metadata(
        title=shorten(headline.text, MAX_TITLE_LENGTH) or None,
        byline=byline,
        published_time=date,
        site_name=site_names[0] if site_names else headline.site_name,
        description=shorten(declared_fields.description(declarations), _MAX_DESCRIPTION_LENGTH)
        or None,
        lang=lang,
        canonical_url=declared_fields.canonical_url(declarations, base_url or url),
        image=image,
        kind=declarations.meta("og:type")[:30].lower() or None,
        is_work=bool(declarations.linked.works),
        is_dated=bool(declarations.meta("article:published_time"))
        or any("datePublished" in work for work in declarations.linked.works),
        is_discussion=not declarations.linked.types.isdisjoint(_DISCUSSION_TYPES),
        is_catalogue=declarations.is_catalogue,
        is_paid=access.is_paid(declarations),
        word_count=access.word_count(declarations),
        body=declarations.linked.article_body(),
    )
