"""Finds the links between the pages of one article.

A link counts only if its address is this page's with another number, and it stands by the text.
Links to the next post fail the first test, and those to more comments the second.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from turbohtml import Document, Element

from readcrawl.extraction.blocks.outline import HEADINGS, Block, Box, Outline
from readcrawl.extraction.completeness.likely_links import likely_links
from readcrawl.extraction.completeness.page_numbers import (
    Form,
    Reading,
    readings,
    without_extras,
)
from readcrawl.extraction.words import with_words, words
from readcrawl.urls import normalize, resolve

# Stands in for a page without an address, whose relative links can still show a pager.
_NOWHERE = "http://page.invalid/page"
_LONGEST_LABEL = 150
# Characters of prose that may lie between the text and its pager.
_LONGEST_GAP = 500

_NUMBER = r"\W*(?:<pager.page>\W*|第)?(\d{1,3})\W*(?:<pager.page>\W*)?"
_COUNTER = r"<pager.page>[sn]?\W*(?:\d+(?: \w+ |\W+)?\d*)?|\d{1,3}(?: ?/ ?\d+)?"
_PAGE = r"(?<![a-z])<pager.page>(?![a-z])"


@dataclass(frozen=True, slots=True)
class Pager:
    # The address with the next number, even if the page alone does not show it to be its own.
    next_url: str | None = None
    has_next: bool = False
    has_previous: bool = False
    # The link says "2" or "next page", where a mere "next" might lead to another article.
    is_explicit: bool = False
    # The indexes of the blocks that are the pager itself.
    blocks: frozenset[int] = frozenset()

    @property
    def has_others(self) -> bool:
        return self.has_next or self.has_previous


@dataclass(frozen=True, slots=True)
class _Link:
    element: Element
    url: str
    # This page and the link's target, read as pages of the same stem.
    here: Reading
    there: Reading
    label: str

    @property
    def step(self) -> int:
        """How many pages ahead it leads. Some sites count from 0, so that page=1 shows as "2"."""
        here, there = self.here.number, self.there.number
        if here is None:
            return 1 if there == 1 and self.shown_number == 2 else (there or 1) - 1
        if there is None:
            return -1 if here == 1 and self._says("previous") else 1 - max(here, 1)
        return there - here

    @property
    def shown_number(self) -> int | None:
        found = with_words(_NUMBER).fullmatch(self.label)
        return int(found[1]) if found else None

    @property
    def is_explicit(self) -> bool:
        if (shown := self.shown_number) is not None:
            return shown - (self.there.number or 1) in (0, 1)
        return self._names_a_page and not self._names_another_text

    @property
    def turns_the_page(self) -> bool:
        if self._names_another_text and not self._names_a_page:
            return False
        form = self.there.form or self.here.form
        if self.here.number is not None and self.there.number is not None:
            # /comic/7 and /comic/8, or ?p=7 and ?p=8, are as likely to be two posts.
            is_telling = form is Form.NAMED
        else:
            is_telling = form is not Form.SUFFIX
        is_pointing = self._says("next") if self.step > 0 else self._says("previous")
        # A table of contents names each page by its heading.
        is_listed = form is Form.NAMED and self.step > 0 and self.here.number is None
        return self.is_explicit or (is_telling and is_pointing) or is_listed

    @property
    def _names_a_page(self) -> bool:
        return bool(with_words(_PAGE).search(self.label))

    @property
    def _names_another_text(self) -> bool:
        return bool(words("pager.other_text").search(self.label))

    def _says(self, direction: str) -> bool:
        names = f"{self.element.attr('rel')} {self.element.attr('class')}".lower()
        return direction[:4] in names or bool(words(f"pager.{direction}").search(self.label))


def find_pager(
    document: Document,
    outline: Outline,
    kept: list[bool],
    url: str | None,
    base: str | None,
    canonical: str | None,
) -> Pager:
    own = url or canonical or _NOWHERE
    links = list(_numbered_links(document, own, base or own, canonical))
    if not any(link.step for link in links) or not any(kept):
        return Pager()
    places = _places(outline, [link.element for link in links])
    text = _Text(outline.blocks, kept)
    shown = [link for link in links if link.element.tag == "a"]
    near = [link for link in shown if text.is_beside(places.get(link.element), link)]
    # The head's <link> may be about the comments as well, so a visible link overrules it.
    near += (
        link
        for link in links
        if link.element.tag == "link" and not any(one.step == link.step for one in shown)
    )
    turning = [link for link in near if link.step and link.turns_the_page]
    ahead = [link for link in turning if link.step == 1]
    possible = ahead or [link for link in near if link.step == 1]
    # Of the pages before, a pager may show only the first.
    is_later = any(link.step < 0 for link in turning) or any(
        link.is_explicit and link.here.form is Form.NAMED and (link.here.number or 0) > 1
        for link in ahead
    )
    holders = {places[link.element] for link in near if link.element.tag == "a"}
    return Pager(
        next_url=possible[0].url if possible else None,
        has_next=bool(ahead),
        has_previous=is_later,
        is_explicit=any(link.is_explicit for link in ahead),
        blocks=_pager_blocks(outline.blocks, holders) if turning else frozenset(),
    )


def _numbered_links(
    document: Document, url: str, base: str, canonical: str | None
) -> Iterator[_Link]:
    references = [
        (element, address)
        for element, reference in likely_links(document, url)
        if (address := resolve(base, reference) or "").startswith("http")
    ]
    if all(address.partition("#")[0] == url for _, address in references):
        return
    own = {reading.stem: reading for reading in readings(url)}
    # The input may have parameters that the page's own links leave out.
    for plainer in without_extras(url):
        own = {reading.stem: reading for reading in readings(plainer)} | own
    if canonical and (declared := readings(canonical)):
        named = next((one for one in own.values() if one.form is Form.NAMED), None)
        own.setdefault(declared[0].stem, named or declared[0])
    targets: dict[str, list[Reading]] = {}
    for element, address in references:
        if address not in targets:
            targets[address] = readings(address)
        for there in targets[address]:
            here = own.get(there.stem)
            if here and (here.number, there.number) != (None, None):
                with suppress(ValueError):
                    yield _Link(element, _on_own_origin(address, url), here, there, _label(element))
                break


def _on_own_origin(address: str, url: str) -> str:
    """A link may differ by "www." or the scheme. A password is for this origin alone."""
    own = urlsplit(url)
    return normalize(urlsplit(address)._replace(scheme=own.scheme, netloc=own.netloc).geturl())


def _label(link: Element) -> str:
    text = " ".join(link.text[: _LONGEST_LABEL * 5].split())
    described = link.attr("aria-label") or link.attr("title") or ""
    return (text if any(map(str.isalnum, text)) else described or text)[:_LONGEST_LABEL].lower()


def _places(outline: Outline, links: list[Element]) -> dict[Element, int]:
    """The index of each link's block. One in a menu, or without text, takes its box's last."""
    wanted = set(links)
    places = {
        piece: index
        for index, block in enumerate(outline.blocks)
        if block.links
        for piece in block.pieces
        if isinstance(piece, Element) and piece in wanted
    }
    if unplaced := wanted - places.keys():
        boxes: dict[object, Box] = {box.element: box for box in outline.boxes}
        for link in unplaced:
            if box := next((boxes[one] for one in link.ancestors if one in boxes), None):
                places[link] = box.end - 1
    return places


class _Text:
    """Where the article's text lies among the page's blocks."""

    def __init__(self, blocks: list[Block], kept: list[bool]) -> None:
        self._blocks = blocks
        indexes = [index for index, keep in enumerate(kept) if keep]
        self._longest = max(indexes, key=lambda index: _prose(blocks[index]))
        self._end, gap = len(blocks), 0
        for index in range(self._longest + 1, len(blocks)):
            block = blocks[index]
            gap += _prose(block) if index > indexes[-1] else 0
            if gap > _LONGEST_GAP or (not kept[index] and _opens_comments(block)):
                self._end = index
                break

    def is_beside(self, index: int | None, link: _Link) -> bool:
        if index is None or index >= self._end:
            return False
        fragment = (link.element.attr("href") or "").partition("#")[2]
        if words("pager.comments").search(f"{link.label} {fragment}"):
            return False
        box = self._blocks[index].box
        while box.parent and not box.start <= self._longest < box.end:
            if with_words("<box.comments>").search(box.names.lower()):
                return False
            box = box.parent
        return True


def _prose(block: Block) -> int:
    length = len(block.text) - block.link_length
    return length if length > 60 else 0


def _opens_comments(block: Block) -> bool:
    is_heading = block.box.tag in HEADINGS and len(block.text) < 40
    return (
        is_heading and not block.links and bool(words("pager.comments").search(block.text.lower()))
    )


def _pager_blocks(blocks: list[Block], holders: set[int]) -> frozenset[int]:
    """Those that are little but its links, and the lines beside them such as "Page 1 of 3"."""
    found = {
        index
        for index in holders
        if blocks[index].links and len(blocks[index].text) - blocks[index].link_length < 25
    }
    beside = {index + step for index in found for step in (-2, -1, 1, 2)}
    return frozenset(found).union(
        index
        for index in beside
        if 0 <= index < len(blocks)
        and with_words(_COUNTER).fullmatch(blocks[index].text[:40].lower())
    )
