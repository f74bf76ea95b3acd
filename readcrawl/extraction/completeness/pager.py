"""Finds the pager of an article: its numbers, "Page 1 of 3", "Next" or "Load more".

What the page shows decides. An address is asked only where that leaves doubt, as a mere "Next"
does, which may as well lead to the next post.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

from turbohtml import Document, Element

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.completeness.page_numbers import Turn, turn_between
from readcrawl.extraction.completeness.surroundings import NUMBER, Surroundings
from readcrawl.extraction.job import Pager
from readcrawl.extraction.words import with_words, words
from readcrawl.urls import normalize, resolve

# Stands in for a page without an address, whose relative links can still show a pager.
_NOWHERE = "http://page.invalid/page"
_LONGEST_LABEL = 150
_TARGETS = ("href", "data-url", "data-href", "hx-get")
_HAS_NUMBER = re.compile(r"(?:(?<!\d)\d{1,3}(?:/|/?(?:index)?\.\w+)?|=\d{4,6})(?:[?&#]|$)")
_ORIGIN = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?(?P<host>[^/?#]*)", re.I)
_PAGE = r"(?<![a-z])<pager.page>(?![a-z])"
_SAME_TEXT = f"{_PAGE}|<pager.rest>"
# A link with more words is a manual's, which goes on with the next page's title.
_ONLY_A_PAGE = r"\W*(?:(?:[^\W\d]+ ?)?<pager.page>|<pager.page> \w+)\W*"


@dataclass(frozen=True, slots=True)
class _Link:
    element: Element
    # The address is None if only a script knows where the link leads.
    url: str | None
    label: str
    shown: int | None
    # 1 if it says "next", -1 if it says "previous", or else 0.
    direction: int
    # None unless the address is this page's with another number.
    turn: Turn | None

    def step(self, current: int | None) -> int:
        """How many pages ahead it leads."""
        if self.shown is not None and current:
            return self.shown - current
        if not self.turn:
            return self.direction
        # Some sites count from 0, so that page=1 shows as "2".
        said = 1 if self.shown == 2 and self.turn.here is None else self.direction
        is_contradicted = said * self.turn.step < 0 or (said < 0 and self.turn.here is None)
        return said if said and not is_contradicted else self.turn.step * (not said)

    @property
    def is_explicit(self) -> bool:
        """Whether the link can only mean a page of this text."""
        if not self.turn:
            # A slider's buttons have no address, and a post's title may end in "Page".
            return bool(
                self.url
                and with_words("<pager.next>|<pager.previous>").search(self.label)
                and with_words(_ONLY_A_PAGE).fullmatch(_text(self.element))
            )
        if self.turn.is_named:
            # A table of contents names each page by its heading.
            return bool(self.shown or self.direction or self.turn.here is None)
        if self.shown is not None:
            return self.shown - (self.turn.there or 1) in (0, 1)
        return bool(with_words(_PAGE).search(self.label))


def find_pager(
    document: Document,
    outline: Outline,
    kept: list[bool],
    url: str | None,
    base: str | None,
    canonical: str | None,
) -> tuple[Pager, set[int]]:
    """Returns the pager, and the indexes of the blocks that make it up."""
    if not any(kept):
        return Pager(), set()
    url = url or canonical or _NOWHERE
    base, around = base or url, Surroundings(document, outline, kept)
    found = (_link(element, url, base, canonical) for element in around.controls(url))
    links = [link for link in found if link]
    # The head's <link> may be about the comments as well, so a visible link overrules it.
    if any(link.turn and link.element.tag != "link" for link in links):
        links = [link for link in links if link.element.tag != "link"]
    links = [link for link in links if around.is_beside(link.element)]
    number, count, counter = around.counter() or (None, 0, [])
    rows = {one.element: row for one in links if one.shown and (row := around.row(one.element))}
    number = shown_number = number or next(iter(rows.values()), None)
    # After a row's last number, a mere "Next" may lead to the next post.
    open_row = [*rows] if any((link.shown or 0) > (number or 0) for link in links) else []

    def is_explicit(link: _Link) -> bool:
        is_counted = link.direction and around.is_near(link.element, open_row, counter)
        if link.direction > 0 and link.turn and (link.turn.here, link.turn.there) == (None, 2):
            is_counted = is_counted or around.is_first_of_several(link.element)
        return link.element in rows or bool(is_counted) or link.is_explicit

    moving = [link for link in links if link.step(number) and link.url != url]
    # On the first page, "Previous" leads to another article.
    moving = [link for link in moving if shown_number != 1 or link.step(number) > 0]
    turning = [one for one in moving if is_explicit(one) or (one.turn and one.turn.is_telling)]
    turning = [link for link in turning if link.direction or is_explicit(link)]
    if not turning and not number and (more := around.load_more()):
        target = _target(more, url, base)
        return Pager(target, has_next=True, is_explicit=True, number=1), around.blocks_of([more])
    ahead = [link for link in turning if link.step(number) > 0 and number != count]
    own = next((link.turn for link in turning if link.turn), None)
    if not number and own and own.is_telling and any(map(is_explicit, turning)):
        number = own.here or 1
    # Page 2 may have a mere "Next" to page 3, so a doubtful link is passed on too.
    nexts = ahead or [link for link in links if (link.turn or link.url == url) and number != count]
    nexts = [link for link in nexts if link.url and link.step(number) == 1]
    nexts.sort(key=lambda one: (one.shown is None, abs(one.turn.step) if one.turn else 1000))
    pager = Pager(
        next_url=nexts[0].url if nexts else None,
        has_next=bool(ahead) or (number or 0) < count,
        has_previous=(number or (own and own.here) or 1) > 1 or len(ahead) < len(turning),
        is_explicit=bool(count) or any(map(is_explicit, ahead)),
        number=number,
        count=max([count, *(link.shown or 0 for link in turning)]),
        is_apart=not counter and not any(around.touches(link.element) for link in turning),
        above_comments=around.above_comments(),
    )
    parts = [
        link.element
        for link in links
        if turning and (link.turn or link in turning or around.is_near(link.element, [*rows], []))
    ]
    return pager, around.blocks_of(parts).union(counter)


def _link(element: Element, url: str, base: str, canonical: str | None) -> _Link | None:
    text = _text(element)
    described = (element.attr("aria-label") or element.attr("title") or "").lower()
    label = text if any(map(str.isalnum, text)) else described[:_LONGEST_LABEL] or text
    reference = element.attr("href") or ""
    if words("pager.other_text").search(label) and not with_words(_SAME_TEXT).search(label):
        return None
    names = f"{element.attr('rel')} {element.attr('class')}".lower()
    direction = int("next" in names or bool(words("pager.next").search(label)))
    direction = direction or -int("prev" in names or bool(words("pager.previous").search(label)))
    shown = with_words(NUMBER).fullmatch(label)
    # Reading an address is slow, and most links give no reason to.
    is_numbered = _HAS_NUMBER.search(reference)
    if not (shown or direction or is_numbered):
        return None
    target = _target(element, url, base)
    may_turn = is_numbered or _HAS_NUMBER.search(url)
    turn = turn_between(url, canonical, target) if target and may_turn else None
    is_elsewhere = not target and reference.startswith(("http", "//"))
    if is_elsewhere or (turn and turn.is_foreign) or not (turn or shown or direction):
        return None
    return _Link(element, target, label, int(shown[1]) if shown else None, direction, turn)


def _text(element: Element) -> str:
    return " ".join(element.text[: _LONGEST_LABEL * 5].split())[:_LONGEST_LABEL].lower()


def _target(element: Element, url: str, base: str) -> str | None:
    """A link may differ by "www." or the scheme. A password is for this origin alone."""
    references = (one for one in map(element.attr, _TARGETS) if one and not one.startswith("#"))
    address = resolve(base, next(references, "javascript:")) or ""
    own, other = _ORIGIN.match(url), _ORIGIN.match(address)
    if own and other and own["host"].lower() == other["host"]:
        with suppress(ValueError):
            return normalize(own[0] + address[other.end() :])
    return None
