"""The headline: the heading that agrees with the declared titles, else one of those, trimmed."""

import re
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote

from turbohtml import Element

from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.linked_data import first_text
from readcrawl.extraction.metadata.site_names import SEPARATOR, SiteNames
from readcrawl.extraction.metadata.text import (
    collapse,
    comparison_key,
    is_hidden,
    short_text,
    words,
)

MAX_TITLE_LENGTH = 300

_MAX_HEADINGS = 12
_MAX_SUBHEADINGS = 20
_GOOD_AGREEMENT = 0.3
_SLUG_AGREEMENT = 0.7
_LONGEST_HEADLINE = 200
_HEADLINE_MARK = re.compile(
    r"(?:post|entry|article|topic|thread|story)[-_]*title|^ *headline$", re.I
)
_BAR = re.compile(r"[|｜]|::| [·•»«›] ")
_DASH = re.compile(r" [-–—] ")
_BOILERPLATE = "nav, footer, aside, dialog, [role=dialog], [class*=modal], [class*=cookie]"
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
    markup_score: float


def find_headline(declarations: Declarations, site: SiteNames) -> Headline:
    declared = _declared_titles(declarations)
    trimmed = [_without_site(title, site) for title in declared]
    site_name = next((title.site_name for title in trimmed if title.site_name), None)
    titles = [it.text for it in trimmed if it.text not in site] or [it.text for it in trimmed]
    if post := _post_under_masthead(declarations, site):
        return post
    heading = _best_heading(declarations, titles, site)
    if heading and _is_confirmed(heading, declarations):
        if entry := _entry_under(heading, declarations, site):
            return entry
        return Headline(heading.text, heading.element, site_name)
    if repeated := _matching_subheading(declarations, declared + titles, site):
        return Headline(_heading_text(repeated), repeated, site_name)
    if heading is None:
        return Headline(titles[0] if titles else "", None, site_name)
    # A heading that matches no title is usually a slogan. It is trusted inside an <article> if
    # the page declares only <title>, which may be just the site's name.
    is_alone = declared == [declarations.title] and heading.element.closest("article")
    trusted = is_alone or _names_the_page(heading, declarations, site)
    text = heading.text if trusted or not titles or titles[0] in site else titles[0]
    return Headline(text, heading.element, site_name)


def _post_under_masthead(declarations: Declarations, site: SiteNames) -> Headline | None:
    """The only h1 links the site's name, and the rest of the title heads the article."""
    headings = declarations.document.select("h1")
    if len(headings) != 1 or headings[0].closest("article, main"):
        return None
    name, title = _heading_text(headings[0]), declarations.title
    if not (name and headings[0].select_one("a[href]")):
        return None
    if title.startswith(name) and (separator := SEPARATOR.match(title, len(name))):
        rest = title[separator.end() :]
    elif title.endswith(name) and (separators := list(SEPARATOR.finditer(title[: -len(name)]))):
        rest = title[: separators[-1].start()]
    else:
        return None
    first = declarations.document.select_one(":is(article, main) :is(h2, h3)")
    if first is None or _heading_text(first) != rest or rest in site:
        return None
    return Headline(rest, first, name)


def _entry_under(heading: _Heading, declarations: Declarations, site: SiteNames) -> Headline | None:
    """On a diary the h1 names the site, and a subheading has the longer rest of the title."""
    name, *rest = _DASH.split(declarations.title, maxsplit=1)
    if name != heading.text or not rest or len(rest[0]) < 1.5 * len(name):
        return None
    entry = _matching_subheading(declarations, rest, site)
    if entry is None or heading.element.closest("article, main"):
        return None
    # Right beside the h1, it is a subtitle.
    return None if entry.parent is heading.element.parent else Headline(rest[0], entry, name)


def _is_confirmed(heading: _Heading, declarations: Declarations) -> bool:
    if declarations.is_home and not declarations.is_article:
        return heading.agreement == 1
    # Some sites set the standfirst as their h1.
    if len(heading.text) > _LONGEST_HEADLINE:
        return heading.agreement > 2 * _GOOD_AGREEMENT
    return heading.agreement >= _GOOD_AGREEMENT


def _names_the_page(heading: _Heading, declarations: Declarations, site: SiteNames) -> bool:
    """Whether an h1 is the headline on a site that gives all its pages one title."""
    if declarations.is_home:
        return False
    own = set(words(heading.text))
    in_address = set(words(unquote(declarations.path).replace("_", " ")))
    if len(own) > 2 and len(own & in_address) >= _SLUG_AGREEMENT * len(own):
        return True
    marks = " ".join(heading.element.attr(name) or "" for name in ("class", "id", "itemprop"))
    if _HEADLINE_MARK.search(marks):
        return True
    opens_with_site = SEPARATOR.split(declarations.title)[0] in site
    is_unrelated = in_address.isdisjoint(it for it in words(declarations.title) if len(it) > 3)
    return opens_with_site and is_unrelated and bool(heading.element.closest("main, article"))


def _declared_titles(declarations: Declarations) -> list[str]:
    titles = (
        declarations.meta("citation_title", "parsely-title"),
        first_text(declarations.linked.works, "headline"),
        declarations.meta("og:title"),
        declarations.title,
        declarations.meta("twitter:title", "dc.title", "dcterms.title"),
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
    # The other parts around a | are sections or slogans. The headline is first, or else longest.
    longest = max(parts, key=len)
    return Headline(parts[0] if 3 * len(parts[0]) > len(longest) else longest, None, name)


def _best_heading(
    declarations: Declarations, titles: list[str], site: SiteNames
) -> _Heading | None:
    # A title's first part counts too, as the rest may be a site name that nothing declares.
    openings = [_DASH.split(title)[0] for title in titles] + _BAR.split(declarations.title)[:1]
    references = [set(_tokens(title)) for title in dict.fromkeys(titles + openings)]
    headings = []
    for element in declarations.document.select("h1")[:_MAX_HEADINGS]:
        text = _heading_text(element)
        if not text or (text in site and text not in titles):
            continue
        markup_score = _markup_score(element)
        if declarations.title.endswith(f"| {text}") and text not in titles:
            continue
        text = _declared_part(element, text, titles)
        heading = _Heading(text, element, _agreement(text, references), markup_score)
        if markup_score >= 0 or (heading.agreement == 1 and text not in site):
            headings.append(heading)
    return max(headings, key=lambda it: it.agreement + it.markup_score, default=None)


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
        letters = comparison_key(text)
        return [letters[i : i + 2] for i in range(len(letters))]
    return words(text)


def _agreement(text: str, references: list[set[str]]) -> float:
    tokens = set(_tokens(text))
    overlaps = (2 * len(tokens & other) / (len(tokens) + len(other) or 1) for other in references)
    return max(overlaps, default=0.0)


def _markup_score(heading: Element) -> float:
    """How much an h1 looks like the headline from its markup alone. Below zero is a logo."""
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    if link and _HOME_LINK.fullmatch(link.attr("href") or ""):
        return -0.6
    if _LOGO.search(f"{heading.attr('class')} {heading.attr('id')}"):
        return -0.3
    if is_hidden(heading) or heading.closest(_BOILERPLATE):
        return 0.05
    return 0.3


def _matching_subheading(
    declarations: Declarations, titles: list[str], site: SiteNames
) -> Element | None:
    """An h2 or h3 that repeats a declared title, or its part before or after a separator."""
    keys = set()
    for title in dict.fromkeys(titles):
        pieces = SEPARATOR.split(title)
        keys.add(comparison_key(title))
        for cut in range(1, len(pieces), 2)[:4]:
            start, end = "".join(pieces[:cut]), "".join(pieces[cut + 1 :])
            if pieces[cut] != ": ":
                keys |= {comparison_key(it) for it in (start, end) if 5 * len(it) > 2 * len(title)}
                keys |= {comparison_key(start)} if " " in start else set()
            keys -= {comparison_key(end)} if len(end) < 2 * len(start) else set()
    for element in islice(declarations.document.iter_elements(("h2", "h3")), _MAX_SUBHEADINGS):
        text = _heading_text(element)
        if text and comparison_key(text) in keys and text not in site:
            return element
    return None
