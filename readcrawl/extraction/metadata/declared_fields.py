"""The fields that only declarations can give: site, language, description and addresses."""

import re
from collections.abc import Iterable, Iterator

from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.linked_data import first_text, text_of
from readcrawl.extraction.metadata.text import collapse, short_text, words
from readcrawl.urls import resolve

_MAX_SITE_NAME = 100
_MAX_ADDRESS = 4000
_IMAGE_META = (
    "og:image",
    "og:image:secure_url",
    "og:image:url",
    "twitter:image",
    "twitter:image:src",
)
_SLOGAN = re.compile(r" [-–—|] .{20,}")
_LANGUAGE_TAG = re.compile(
    r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:-[a-z\d]{1,8})*", re.ASCII
)
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+(?:[/?#]|$)", re.I)


def site_names(declarations: Declarations) -> list[str]:
    """Every name the site declares for itself, the most trusted first."""
    linked = declarations.linked
    names = [declarations.meta("og:site_name")]
    names += [text_of(site, "name") for site in linked.of_type("website")]
    names += [name for work in linked.works[:3] for name in linked.names(work, "publisher")]
    names += [declarations.meta("application-name", "citation_journal_title")]
    names += [text_of(it, "name") for it in linked.of_type("newsmediaorganization")]
    usable = (_SLOGAN.sub("", name).strip(" |-–—") for name in names if "://" not in name)
    return [name for name in dict.fromkeys(usable) if 0 < len(name) <= _MAX_SITE_NAME]


def home_link_names(declarations: Declarations) -> list[str]:
    """The words of links to the front page, which name a site that declares no name."""
    links = (
        declarations.document.select('a[href="/"]')[:2]
        + declarations.document.select("a[rel=home]")[:1]
    )
    return [text for link in links if (text := short_text(link, _MAX_SITE_NAME))]


def description(declarations: Declarations) -> str:
    linked = declarations.linked
    candidates = (
        declarations.meta("og:description"),
        declarations.meta(
            "description", "twitter:description", "dc.description", "dcterms.description"
        ),
        first_text(linked.works + linked.pages, "description"),
    )
    return next((text for text in candidates if words(text[:100])), "")


def language(declarations: Declarations) -> str | None:
    return next(filter(None, map(_language_tag, _declared_languages(declarations))), None)


def canonical_url(declarations: Declarations, base_url: str | None) -> str | None:
    return _first_address(
        (declarations.link("canonical"), *declarations.addresses("og:url")), base_url
    )


def lead_image(declarations: Declarations, base_url: str | None) -> str | None:
    return _first_address(_declared_images(declarations), base_url)


def _declared_languages(declarations: Declarations) -> Iterator[str]:
    if root := declarations.document.root:
        yield root.attr("lang") or ""
        yield root.attr("xml:lang") or ""
    for name in ("content-language", "og:locale", "dc.language", "language"):
        yield declarations.meta(name)
    yield first_text(declarations.linked.works + declarations.linked.pages, "inLanguage")


def _language_tag(declared: str) -> str | None:
    tag = _LANGUAGE_TAG.fullmatch(declared[:60].split(",")[0].strip().lower().replace("_", "-"))
    if tag is None or tag[1] in ("und", "zxx"):
        return None
    return "-".join(filter(None, (tag[1], (tag[2] or "").title(), (tag[3] or "").upper())))


def _declared_images(declarations: Declarations) -> Iterator[str]:
    for name in _IMAGE_META:
        yield from declarations.addresses(name)
    linked = declarations.linked
    for thing in (linked.works + linked.pages)[:5]:
        for key in ("image", "primaryImageOfPage", "thumbnailUrl"):
            for image in linked.resolved(thing, key):
                if isinstance(image, dict):
                    yield text_of(image, "url") or text_of(image, "contentUrl")
                elif isinstance(image, str):
                    yield image
    yield declarations.link("image_src")


def _first_address(references: Iterable[str], base_url: str | None) -> str | None:
    for reference in references:
        if len(reference) > _MAX_ADDRESS or not (tidy := collapse(reference)) or tidy[0] == "#":
            continue
        address = resolve(base_url, tidy)
        if address and _WEB_ADDRESS.match(address):
            return address.replace(" ", "%20")
    return None
