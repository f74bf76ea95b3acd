"""Who wrote the page, from its declarations and from the credit that readers see."""

import re
from collections.abc import Iterator

from turbohtml import Element

from readcrawl.extraction.metadata.linked_data import Thing
from readcrawl.extraction.metadata.names import BY, is_capitalized, names_in
from readcrawl.extraction.metadata.page import Page
from readcrawl.extraction.metadata.plain import plain, short_text, squeeze
from readcrawl.extraction.metadata.surroundings import Line, Surroundings
from readcrawl.extraction.metadata.titles import SiteNames

_MAX_NAMES = 20
_MAX_MARKED = 25
_AUTHOR_META = (
    "author article:author parsely-author sailthru.author dc.creator dcterms.creator byl"
).split()
_MARKED = (
    "[rel~=author], [itemprop~=author], [class*=author i], [class*=byline i], [class*=username]"
)
_CREDIT = re.compile(rf"(?:^|(?<=[\d|•·,–—-] )|(?<=[ap]m ))(?:{BY}) ?", re.I)


def find_byline(page: Page, around: Surroundings, site: SiteNames) -> str | None:
    for _, names in _candidates(page, around, site):
        if names:
            distinct = {squeeze(name): name for name in names}
            return ", ".join(list(distinct.values())[:_MAX_NAMES])
    return None


def _candidates(
    page: Page, around: Surroundings, site: SiteNames
) -> Iterator[tuple[str, list[str]]]:
    def people(names: list[str]) -> list[str]:
        return [name for name in names if name not in site]

    yield "cite", [_given_name_first(name) for name in page.all_meta("citation_author")]
    linked = _linked_names(page, page.linked.works)
    yield "ld", people(linked)
    yield "credit", _credited_names(around)
    for key in _AUTHOR_META:
        yield "meta", people([name for value in page.all_meta(key) for name in names_in(value)])
    yield "marked", _marked_names(around)
    yield "page", people(_linked_names(page, page.linked.pages))
    yield "ldsite", linked


def _given_name_first(name: str) -> str:
    family, _, given = name[:100].partition(", ")
    return f"{given} {family}".strip()


def _linked_names(page: Page, things: list[Thing]) -> list[str]:
    for thing in things[:5]:
        credits = page.linked.names(thing, "author") or page.linked.names(thing, "creator")
        if names := [name for credit in credits for name in names_in(credit)]:
            return names
    return []


def _credited_names(around: Surroundings) -> list[str]:
    for lines in (around.after[:15], around.before[::-1]):
        for index, line in enumerate(lines):
            credit = None if line.is_prose else _CREDIT.search(line.text)
            if credit is None or around.is_aside(line.element):
                continue
            rest = _text_from(line, credit.end())
            if not rest and index + 1 < len(lines):
                rest = _text_from(lines[index + 1], 0)
            names = names_in(rest)
            if names and all(map(is_capitalized, names)):
                return names
    return []


def _text_from(line: Line, start: int) -> str:
    """The rest of a line, up to the first change of element that no "and" or comma bridges."""
    kept: list[str] = []
    for piece in line.pieces:
        rest, start = piece[max(start, 0) :], start - len(piece) - 1
        if not rest:
            continue
        if kept and not re.search(r"(,|&|\band|\bund|\bet)$", kept[-1]):
            if not re.match(r",|&|(and|und|et)\b", rest):
                break
        kept.append(rest)
    return " ".join(kept)


def _marked_names(around: Surroundings) -> list[str]:
    for element in around.document.select(_MARKED)[:_MAX_MARKED]:
        if element.tag in ("body", "html") or around.is_aside(element):
            continue
        if names := _element_names(element):
            return names
    return []


def _element_names(element: Element) -> list[str]:
    inner = element.select_one("[itemprop~=name], .fn, [class*=name], [rel~=author]") or element
    text = plain(inner.attr("content")) or short_text(inner, 150)
    return [name for name in names_in(text) if " " not in name or is_capitalized(name)]
