"""Signs that a site keeps text from readers who do not pay, so that it is never uncovered."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import cast

from turbohtml import Document, Element

from readcrawl.extraction.words import with_words, words

_NOT_FREE = re.compile(r'isAccessibleForFree\\?"\s*:\s*\\?"?(https?:[\w./\\]+)?(false|no)', re.I)
_DECLARED = (
    'meta[property$="content_tier"]:not([content="free" i]),'
    ' meta[name$="content_tier"]:not([content="free" i]),'
    ' [itemprop=isAccessibleForFree][content="false" i],'
    " [amp-access], [subscriptions-section]"
)
# AMP's own style sheet hides these.
AMP_WALLS = '[amp-access-hide], [subscriptions-section="content"]'
_BLURRED = re.compile(r"(?<!backdrop-)filter\s*:\s*blur\(\s*[1-9]")
_LONGER_THAN_AN_OFFER = 150
_SENTENCE = 60


class Withholding:
    """Build this while the page has its scripts. It is lazy, as few pages need the answer."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.linked_data = document.select('script[type*="ld+json"]')
        # The paragraphs that a paywall hides.
        self._walled: list[str] = []
        # Hidden paragraphs in boxes not named as a paywall, by the visible paragraph before them.
        self._remainders: dict[str, list[str]] = {}
        # What is hidden may be the sign of a paywall, also once it is out of the page.
        self.removed: list[Element] = []

    def note_hidden(self, element: Element) -> None:
        self.removed.append(element)
        if len(element.text) <= _SENTENCE or not (texts := _paragraphs(element)):
            return
        if self.is_walled(element):
            self._walled += (text for text in texts if len(text) > _LONGER_THAN_AN_OFFER)
        elif _may_be_remainder(element) and (shown := _paragraph_before(element)):
            self._remainders.setdefault(shown, []).extend(texts)

    def hides_the_rest_of(self, text: str) -> bool:
        """One hidden paragraph may be the offer itself."""
        if not (self._walled or self._remainders):
            return False
        text = " ".join(text.split())
        following = [
            paragraph
            for shown, paragraphs in islice(self._remainders.items(), 100)
            if shown[:60] in text or shown[-60:] in text
            for paragraph in paragraphs
        ]
        following = following if following and self.is_likely else []
        rest = {one for one in (*self._walled[:100], *following[:100]) if one[:60] not in text}
        if len(rest.intersection(following)) > 2:
            return True
        return len(rest) > 1 and sum(map(len, rest)) * 2 > len(text)

    def keeps_back_noscript(self, body: Element) -> bool:
        """A forum puts its whole thread in <noscript>, so only signs outside of it count."""
        named = body.select(":is([class], [id]):not(noscript > * *)")
        outside = cast(list[str], body.xpath("descendant::text()[not(ancestor::noscript)]"))
        return self.is_declared or _shows_wall((body, *named), "".join(outside))

    def is_walled(self, hidden: Element) -> bool:
        """Whether a paywall hides the element."""
        if _is_wall_name(_names(hidden)) or self.covers(hidden):
            return True
        # A shop's "premium" box may have tabs, so the boxes around it count only on a paid page.
        around = (one for one in islice(hidden.ancestors, 2) if isinstance(one, Element))
        names = " ".join(_names(one) for one in around if one.tag not in ("body", "html"))
        return hidden.tag != "img" and _is_wall_name(names) and self.is_declared

    def covers(self, element: Element) -> bool:
        if _BLURRED.search(element.attr("style") or ""):
            # Elsewhere a blur is a picture that is loading, or text that fades in.
            return len(element.text) > _LONGER_THAN_AN_OFFER and self.is_likely
        return element.matches(AMP_WALLS)

    @cached_property
    def is_declared(self) -> bool:
        in_linked_data = any(_NOT_FREE.search(script.text) for script in self.linked_data)
        return in_linked_data or self._document.select_one(_DECLARED) is not None

    @cached_property
    def is_likely(self) -> bool:
        """Any sign at all counts, since a wrong guess only leaves hidden text hidden."""
        body = self._document.select_one("body")
        if body is None or self.is_declared:
            return self.is_declared
        parts = (body, *self.removed)
        named = (one for part in parts for one in (part, *part.select("[class], [id]")))
        return _shows_wall(named, " ".join(part.text for part in parts))


def _shows_wall(elements: Iterable[Element], text: str) -> bool:
    names = " ".join(set(" ".join(map(_names, elements)).split()))
    return _is_wall_name(names) or _speaks_of_wall(text.lower())


def _speaks_of_wall(text: str) -> bool:
    """The text of a page runs its boxes' words together, so these may start inside a word."""
    if with_words("<gate.hint>").search(text) or with_words("<gate.condition>").search(text):
        return True
    # "To read" is looked for first, since a search for every way to say "log in" is slow.
    found = with_words("<gate.to_read>").finditer(text)
    purposes = (one.start() for one in found if words("gate.to_read").match(text, one.start()))
    return any(
        with_words("<gate.access>[^.!?]*$").search(text, max(0, end - _SENTENCE), end)
        for end in islice(purposes, 200)
    )


def _paragraphs(element: Element) -> list[str]:
    paragraphs = [element] if element.tag == "p" else element.select("p")
    texts = (" ".join(paragraph.text.split()) for paragraph in paragraphs)
    return [text for text in texts if len(text) > _SENTENCE]


def _may_be_remainder(hidden: Element) -> bool:
    names = f"{hidden.tag} {hidden.attr('role', '')} {_names(hidden)}"
    if with_words("<box.aside>").search(names.lower()):
        return False
    return hidden.select_one("h1, article, form, input") is None


def _paragraph_before(hidden: Element) -> str | None:
    """The last visible paragraph before `hidden`, skipping any offer to subscribe."""
    for outer in (hidden, *islice(hidden.ancestors, 1)):
        siblings = (one for one in outer.previous_siblings if isinstance(one, Element))
        for before in islice(siblings, 3):
            if _is_wall_name(_names(before)):
                continue
            for text in reversed(_paragraphs(before)):
                if not _speaks_of_wall(text.lower()):
                    return text
    return None


def _is_wall_name(names: str) -> bool:
    return bool(with_words("<box.withholding>").search(names.lower()))


def _names(element: Element) -> str:
    return f"{element.attr('class', '')} {element.attr('id', '')}"
