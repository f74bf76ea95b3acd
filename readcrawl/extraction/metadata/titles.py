"""The headline: the heading that agrees with the declared titles, else one of those, trimmed."""

import re
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from readcrawl.extraction.metadata.linked_data import first_text
from readcrawl.extraction.metadata.page import Page
from readcrawl.extraction.metadata.plain import is_hidden, short_text, squeeze, words

MAX_TITLE_LENGTH = 300

_MAX_HEADINGS = 12
_SEPARATOR = re.compile(r"( [-–—·•»«›>/~]{1,2} | ?\|+ ?|｜| ?:: | : |: |_(?=[^\x00-\x7f]))")
_STRONG_SEPARATOR = re.compile(r"[|｜·•»«›]|::")
_FURNITURE = "nav, footer, aside, dialog, [role=dialog], [class*=modal], [class*=cookie]"
_LOGO = re.compile(r"logo|(site|blog)[-_]?(title|name)|brand", re.I)
_HOME_LINK = re.compile(r"(https?://[^/]+/?|/)(index\.\w+)?")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class Headline:
    text: str
    element: Element | None = None
    site_name: str | None = None
    """The site's name, when it had to be cut from the title."""


class SiteNames:
    def __init__(self, declared: list[str], host: str) -> None:
        labels = [squeeze(label) for label in host.split(".")]
        self._domain = [label for label in labels[:-1][-2:] if len(label) > 3]
        parts = [part for name in declared for part in (name, _SEPARATOR.split(name)[0])]
        self._exact = {*map(squeeze, parts), *labels[:-1][-2:], "".join(labels)} - {""}

    def __contains__(self, text: str) -> bool:
        key = squeeze(text)
        return key in self._exact or key.removeprefix("the") in self._exact

    def resembles(self, text: str) -> bool:
        """Also true of "Acme Blog" or "Acme" on the site Acme Tools."""
        if text in self:
            return True
        key = squeeze(text)
        if len(key) < 3 or len(text.split()) > 5:
            return False
        return any(
            name.startswith(key) or (name in key and len(key) - len(name) <= 16)
            for name in self._exact
            if len(name) > 3
        )


def find_headline(page: Page, site: SiteNames) -> Headline:
    declared = _declared_titles(page)
    trimmed = [_without_site(title, site) for title in declared]
    trimmed = [title for title in trimmed if title.text not in site] or trimmed
    site_name = next((title.site_name for title in trimmed if title.site_name), None)
    references = [set(_tokens(title.text)) for title in trimmed]

    best, best_score = None, 0.0
    for element in islice(page.document.iter_elements("h1"), _MAX_HEADINGS):
        text = _heading_text(element)
        if not text or text in site:
            continue
        score = _agreement(text, references) + _standing(element)
        if score > best_score:
            best, best_score = Headline(text, element, site_name), score
    if best and best_score >= 0.6:
        return best
    if repeated := _lesser_heading(page, declared + [title.text for title in trimmed], site):
        return Headline(_heading_text(repeated), repeated, site_name)
    if best and (best_score >= 0.3 or not trimmed):
        return best
    return Headline(trimmed[0].text if trimmed else "", best and best.element, site_name)


def _declared_titles(page: Page) -> list[str]:
    titles = (
        page.meta("citation_title"),
        first_text(page.linked.works, "headline"),
        page.meta("og:title"),
        page.meta("twitter:title", "dc.title", "dcterms.title"),
        page.title,
    )
    return [title[: 2 * MAX_TITLE_LENGTH] for title in dict.fromkeys(titles) if title]


def _without_site(title: str, site: SiteNames) -> Headline:
    pieces = _SEPARATOR.split(title.strip(" |-–—") or title)
    name = None
    for start in range(2, len(pieces), 2):
        tail, after_colon = "".join(pieces[start:]), pieces[start - 1] == ": "
        if tail in site or pieces[start] in site or (not after_colon and site.resembles(tail)):
            name, pieces = pieces[start], pieces[: start - 1]
            break
    if name is None and len(pieces) > 2 and pieces[0] in site:
        name, pieces = pieces[0], pieces[2:]
    parts = [part.strip() for part in _STRONG_SEPARATOR.split("".join(pieces))]
    # What a bar sets off is a section or a slogan. The headline is usually first, else longest.
    longest = max(parts, key=len)
    return Headline(parts[0] if 2 * len(parts[0]) > len(longest) else longest, None, name)


def _heading_text(element: Element) -> str:
    text = (
        short_text(element, MAX_TITLE_LENGTH).rstrip("¶§🔗 ").removesuffix(" #").removeprefix("# ")
    )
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
    """How much an h1 looks like the headline from its markup alone."""
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    if link and _HOME_LINK.fullmatch(link.attr("href") or ""):
        return -0.6
    if _LOGO.search(f"{heading.attr('class')} {heading.attr('id')}"):
        return -0.3
    if is_hidden(heading) or heading.closest(_FURNITURE):
        return 0.05
    return 0.3


def _lesser_heading(page: Page, titles: list[str], site: SiteNames) -> Element | None:
    """A heading of any rank that repeats a declared title, or the start or end of one."""
    keys = set()
    for title in titles:
        pieces = _SEPARATOR.split(title)
        cuts = [cut for cut in range(1, len(pieces), 2)[:6] if pieces[cut] != ": "]
        parts = ["".join(part) for cut in cuts for part in (pieces[:cut], pieces[cut + 1 :])]
        keys |= {squeeze(part) for part in (title, *parts) if 2 * len(part) > len(title) - 3}
    for element in islice(page.document.iter_elements(("h2", "h3")), 30):
        text = _heading_text(element)
        if text and squeeze(text) in keys and text not in site:
            return element
    return None
