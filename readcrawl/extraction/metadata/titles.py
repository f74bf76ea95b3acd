"""The headline: the heading that agrees with the declared titles, else one of those, trimmed."""

import re
from dataclasses import dataclass
from itertools import dropwhile, islice

from turbohtml import Element, Text

from readcrawl.extraction.metadata.declarations import SOURCES, Declarations
from readcrawl.extraction.metadata.lines import block_of
from readcrawl.extraction.metadata.site_names import SEPARATOR, SiteNames
from readcrawl.extraction.metadata.text import (
    class_and_id,
    collapse,
    comparison_key,
    has_words,
    short_text,
    words_of,
)
from readcrawl.extraction.words import UNSPACED

MAX_TITLE_LENGTH = 300

_MAX_HEADINGS = 12
_MAX_SUBHEADINGS = 20
_MAX_NODES = 600
_HEADINGS_UNDER_MASTHEAD = 4
_PLAIN_HEADING = 0.3
_GOOD_AGREEMENT = 0.3
_CLOSE_AGREEMENT = 0.65
_LONGEST_HEADLINE = 200
_HEADLINE_MARK = re.compile(
    r"(?:post|entry|article|topic|thread|story)[-_]*title|^ *headline$", re.I
)
_SECTION_NUMBER = re.compile(r"(?:\d+\.)+ ")
_BAR = re.compile(r"[|｜]| ::|:: | [·•»«›] ")
_DASH = re.compile(r" [-–—] ")
_LOGO = re.compile(r"logo|(site|blog|menu)[-_]?(title|name)|brand", re.I)
_HOME_LINK = re.compile(r"(https?://[^/]+/?|/|(\.\./)+|(?=index))(index\.\w+)?")
_KICKER = re.compile(r"label|badge|prefix|kicker|overline|topline|eyebrow|dachzeile|categor|date")


@dataclass(frozen=True, slots=True)
class Headline:
    text: str
    element: Element | None = None
    # The site's name, when it was cut from the end or the start of a declared title.
    site_name: str | None = None


@dataclass(frozen=True, slots=True)
class _Heading:
    text: str
    element: Element
    agreement: float
    markup_score: float


def find_headline(page: Declarations) -> Headline:
    elements = page.document.select("h1")[:_MAX_HEADINGS]
    texts = {element: text for element in elements if (text := _heading_text(element))}
    if texts and (post := _post_under_masthead(page, *next(iter(texts.items())))):
        return post
    declared = _declared_titles(page)
    trimmed = [_without_site(title, page.site) for title in declared]
    site_name = next((title.site_name for title in trimmed if title.site_name), None)
    titles = [title.text for title in trimmed]
    # Some sites declare their own name as one of every page's titles.
    titles = [title for title in titles if page.is_home or title not in page.site] or titles
    heading = _best_heading(page, texts, titles)
    if heading and _is_confirmed(heading, page):
        return Headline(heading.text, heading.element, site_name)
    if repeated := _matching_subheading(page, declared + titles):
        return Headline(_heading_text(repeated), repeated, site_name)
    if heading is None:
        title = titles[0] if titles else ""
        return Headline(*_shown_part(page, title), site_name)
    # A heading that matches no title is usually a slogan.
    is_trusted = not titles or _is_marked_as_headline(heading.element, page, declared)
    return Headline(heading.text if is_trusted else titles[0], heading.element, site_name)


def _post_under_masthead(page: Declarations, first: Element, name: str) -> Headline | None:
    """If the first h1 is one end of the title and a heading the other, the h1 is the site."""
    pieces = SEPARATOR.split(page.title[: 2 * MAX_TITLE_LENGTH])
    if len(pieces) < 3 or page.is_home or first.closest("article, main"):
        return None
    if comparison_key(name) == comparison_key(pieces[-1]):
        rest = "".join(pieces[:-2])
    elif comparison_key(name) == comparison_key(pieces[0]):
        rest = "".join(pieces[2:])
        # Most titles open with the headline, so this order needs another sign.
        if len(rest) < 1.5 * len(name) and not first.select_one("a[href]"):
            return None
    else:
        return None
    headings = page.document.iter_elements(("h1", "h2", "h3"))
    for element in islice(dropwhile(lambda it: it != first, headings), 1, _HEADINGS_UNDER_MASTHEAD):
        text = _heading_text(element)
        # A heading right beside the h1 is its subtitle.
        if comparison_key(text) == comparison_key(rest) and element.parent != first.parent:
            return None if rest in page.site else Headline(text, element, name)
    return None


def _is_confirmed(heading: _Heading, page: Declarations) -> bool:
    if page.is_home and not page.is_article:
        return heading.agreement == 1
    # Some sites set the standfirst as their h1, and others the heading of each section.
    is_doubtful = len(heading.text) > _LONGEST_HEADLINE or _SECTION_NUMBER.match(heading.text)
    return heading.agreement >= (_CLOSE_AGREEMENT if is_doubtful else _GOOD_AGREEMENT)


def _is_marked_as_headline(heading: Element, page: Declarations, declared: list[str]) -> bool:
    """Whether an h1 is the headline on a site that gives all its pages one title."""
    if declared == [page.title] and heading.closest("article"):
        return True
    if page.is_home:
        return False
    if _HEADLINE_MARK.search(f"{class_and_id(heading)} {heading.attr('itemprop') or ''}"):
        return True
    return SEPARATOR.split(page.title)[0] in page.site and bool(heading.closest("main, article"))


def _declared_titles(page: Declarations) -> list[str]:
    titles = dict.fromkeys(map(page.first, SOURCES["title"]))
    return [title[: 2 * MAX_TITLE_LENGTH] for title in titles if has_words(title)]


def _without_site(title: str, site: SiteNames) -> Headline:
    pieces = SEPARATOR.split(title.strip(" |-–—"))
    name = None
    for start in range(2, len(pieces), 2)[:8]:
        tail, after_colon = "".join(pieces[start:]), pieces[start - 1] == ": "
        if pieces[start] in site or (not after_colon and site.resembles(tail)):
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
    page: Declarations, texts: dict[Element, str], titles: list[str]
) -> _Heading | None:
    # A title's last part may be a site name that nothing declares, and its short ones sections.
    parts = [max(_DASH.split(title)[:-1], key=len, default=title) for title in titles]
    parts += _BAR.split(page.title)[:1]
    references = [set(_tokens(title)) for title in dict.fromkeys(titles + parts)]
    headings = []
    for element, whole in texts.items():
        if whole in page.site and whole not in titles:
            continue
        text = _declared_part(element, whole, titles)
        agreement, markup_score = _agreement(text, references), _markup_score(element, text)
        if markup_score >= 0 or agreement == 1:
            headings.append(_Heading(text, element, agreement, markup_score))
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
    return text if has_words(text) else ""


def _tokens(text: str) -> list[str]:
    if UNSPACED.search(text):
        letters = comparison_key(text)
        return [letters[i : i + 2] for i in range(len(letters))]
    return words_of(text)


def _agreement(text: str, references: list[set[str]]) -> float:
    tokens = set(_tokens(text))
    overlaps = (2 * len(tokens & other) / (len(tokens) + len(other) or 1) for other in references)
    return max(overlaps, default=0.0)


def _markup_score(heading: Element, text: str) -> float:
    """How much an h1 looks like the headline from its markup alone. Below zero is a logo."""
    link = heading.select_one("a[href]")
    is_home_link = link and _HOME_LINK.fullmatch(link.attr("href") or "")
    # A link in a longer heading may be a breadcrumb.
    if link and is_home_link and 2 * len(link.text) > len(text):
        return -0.6
    if _LOGO.search(class_and_id(heading)):
        return -0.3
    return 0.05 if heading.closest("nav, footer, aside, dialog") else _PLAIN_HEADING


def _matching_subheading(page: Declarations, titles: list[str]) -> Element | None:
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
    for element in islice(page.document.iter_elements(("h2", "h3")), _MAX_SUBHEADINGS):
        text = _heading_text(element)
        if text and comparison_key(text) in keys and text not in page.site:
            return element
    return None


def _shown_part(page: Declarations, title: str) -> tuple[str, Element | None]:
    """The title's longest part if the page shows it as a line of its own, and else all of it."""
    part = max(SEPARATOR.split(title)[::2], key=len)
    nodes = islice(page.document.descendants, _MAX_NODES if part else 0)
    holders = (node.parent for node in nodes if type(node) is Text and node.data.strip() == part)
    for holder in islice(holders, _MAX_HEADINGS):
        if isinstance(holder, Element) and holder.closest("body") and part not in page.site:
            line = block_of(holder)
            if line.text.strip() == part and _markup_score(line, part) == _PLAIN_HEADING:
                return part, line
    return title, None
