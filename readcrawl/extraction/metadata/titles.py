"""The headline: the heading that agrees with the declared titles, else one of those, trimmed."""

import re
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.linked_data import first_text
from readcrawl.extraction.metadata.plain import collapse, is_hidden, short_text, squeeze, words
from readcrawl.extraction.metadata.site_names import SEPARATOR, SiteNames

MAX_TITLE_LENGTH = 300

_MAX_HEADINGS = 12
_MAX_LESSER_HEADINGS = 20
_GOOD_AGREEMENT = 0.3
_BAR = re.compile(r"[|｜]|::| [·•»«›] ")
_DASH = re.compile(r" [-–—] ")
_FURNITURE = "nav, footer, aside, dialog, [role=dialog], [class*=modal], [class*=cookie]"
_LOGO = re.compile(r"logo|(site|blog|menu)[-_]?(title|name)|brand", re.I)
_HOME_LINK = re.compile(r"(https?://[^/]+/?|/)(index\.\w+)?")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_KICKER = re.compile(r"label|badge|prefix|kicker|overline|topline|eyebrow|dachzeile|categor|date")


@dataclass(frozen=True, slots=True)
class Headline:
    text: str
    element: Element | None = None
    site_name: str | None = None
    """The site's name, when it was cut from the end or the start of a declared title."""


@dataclass(frozen=True, slots=True)
class _Heading:
    text: str
    element: Element
    agreement: float
    standing: float


def find_headline(page: Declarations, site: SiteNames) -> Headline:
    declared = _declared_titles(page)
    trimmed = [_without_site(title, site) for title in declared]
    site_name = next((title.site_name for title in trimmed if title.site_name), None)
    titles = [it.text for it in trimmed if it.text not in site] or [it.text for it in trimmed]
    heading = _best_heading(page, titles, site)
    if heading and _is_confirmed(heading, page):
        return Headline(heading.text, heading.element, site_name)
    if repeated := _lesser_heading(page, declared + titles, site):
        return Headline(_heading_text(repeated), repeated, site_name)
    if heading is None:
        return Headline(titles[0] if titles else "", None, site_name)
    # An unlike heading is a slogan, unless it opens an article whose one title may be the site's.
    trusted = declared == [page.title] and heading.element.closest("article")
    text = heading.text if trusted or not titles or titles[0] in site else titles[0]
    return Headline(text, heading.element, site_name)


def _is_confirmed(heading: _Heading, page: Declarations) -> bool:
    if page.is_home and not page.is_article:
        return heading.agreement == 1
    return heading.agreement >= _GOOD_AGREEMENT


def _declared_titles(page: Declarations) -> list[str]:
    titles = (
        page.meta("citation_title", "parsely-title"),
        first_text(page.linked.works, "headline"),
        page.meta("og:title"),
        page.title,
        page.meta("twitter:title", "dc.title", "dcterms.title"),
    )
    return [title[: 2 * MAX_TITLE_LENGTH] for title in dict.fromkeys(titles) if words(title[:50])]


def _without_site(title: str, site: SiteNames) -> Headline:
    pieces = SEPARATOR.split(title.strip(" |-–—"))
    name = None
    for start in range(2, len(pieces), 2)[:8]:
        tail, after_colon = "".join(pieces[start:]), pieces[start - 1] == ": "
        if tail in site or pieces[start] in site or (not after_colon and site.resembles(tail)):
            if "".join(pieces[: start - 1]) not in site:
                name, pieces = pieces[start], pieces[: start - 1]
            break
    if name is None and len(pieces) > 2 and pieces[0] in site:
        name, pieces = pieces[0], pieces[2:]
    parts = [part.strip() for part in _BAR.split("".join(pieces))]
    # What a bar sets off is a section or a slogan. The headline is usually first, else longest.
    longest = max(parts, key=len)
    return Headline(parts[0] if 3 * len(parts[0]) > len(longest) else longest, None, name)


def _best_heading(page: Declarations, titles: list[str], site: SiteNames) -> _Heading | None:
    # A title's first part counts too, as the rest may be a site name that nothing declares.
    openings = [_DASH.split(title)[0] for title in titles] + _BAR.split(page.title)[:1]
    references = [set(_tokens(title)) for title in dict.fromkeys(titles + openings)]
    headings = []
    for element in page.document.select("h1")[:_MAX_HEADINGS]:
        text = _heading_text(element)
        if not text or (text in site and text not in titles):
            continue
        standing = _standing(element)
        if page.title.endswith(f"| {text}") and text not in titles:
            continue
        text = _declared_part(element, text, titles)
        heading = _Heading(text, element, _agreement(text, references), standing)
        if standing >= 0 or (heading.agreement == 1 and text not in site):
            headings.append(heading)
    return max(headings, key=lambda it: it.agreement + it.standing, default=None)


def _declared_part(heading: Element, text: str, titles: list[str]) -> str:
    """A heading may wrap the declared title in a kicker, a subtitle or a counter."""
    if text in titles:
        return text
    pieces = (collapse(piece[:1000]) for piece in islice(heading.stripped_strings, 6))
    return next((it for it in pieces if it in titles and it.count(" ") > 1), text)


def _heading_text(element: Element) -> str:
    text = short_text(element, MAX_TITLE_LENGTH)
    for part in islice(element.iter_elements(), 6):
        if _KICKER.search((part.attr("class") or "").lower()):
            kicker = short_text(part, 60)
            if 2 * len(kicker) < len(text):
                text = text.removeprefix(kicker).lstrip(" :|-–")
    text = text.rstrip("¶§🔗 ").removesuffix(" #").removeprefix("# ")
    return text if any(map(str.isalnum, text)) else ""


def _tokens(text: str) -> list[str]:
    if _UNSPACED.search(text):
        letters = squeeze(text)
        return [letters[i : i + 2] for i in range(len(letters))]
    return words(text)


def _agreement(text: str, references: list[set[str]]) -> float:
    tokens = set(_tokens(text))
    overlaps = (2 * len(tokens & other) / (len(tokens) + len(other) or 1) for other in references)
    return max(overlaps, default=0.0)


def _standing(heading: Element) -> float:
    """How much an h1 looks like the headline from its markup alone. Below zero is a logo."""
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    if link and _HOME_LINK.fullmatch(link.attr("href") or ""):
        return -0.6
    if _LOGO.search(f"{heading.attr('class')} {heading.attr('id')}"):
        return -0.3
    if is_hidden(heading) or heading.closest(_FURNITURE):
        return 0.05
    return 0.3


def _lesser_heading(page: Declarations, titles: list[str], site: SiteNames) -> Element | None:
    """A subheading that repeats a declared title, or the start or the greater end of one."""
    keys = set()
    for title in dict.fromkeys(titles):
        pieces = SEPARATOR.split(title)
        keys.add(squeeze(title))
        for cut in range(1, len(pieces), 2)[:4]:
            start, end = "".join(pieces[:cut]), "".join(pieces[cut + 1 :])
            if pieces[cut] != ": ":
                keys |= {squeeze(it) for it in (start, end) if 5 * len(it) > 2 * len(title)}
                keys |= {squeeze(start)} if " " in start else set()
            keys -= {squeeze(end)} if len(end) < 2 * len(start) else set()
    for element in islice(page.document.iter_elements(("h2", "h3")), _MAX_LESSER_HEADINGS):
        text = _heading_text(element)
        if text and squeeze(text) in keys and text not in site:
            return element
    return None
