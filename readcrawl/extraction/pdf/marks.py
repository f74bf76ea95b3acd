"""Page marks, links and pictures, put into a PDF's finished content."""

import math
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from readcrawl.extraction.output.links import PAGE_ID
from readcrawl.extraction.output.placeholders import placeholder
from readcrawl.extraction.pdf.layout import Box, Destination, Link, Page, Passage, Picture
from readcrawl.extraction.pdf.painting import paint_pictures
from readcrawl.extraction.pdf.pictures import remove_logos_and_scans
from readcrawl.extraction.pdf.places import Content, Place, squeezed
from readcrawl.extraction.pdf.reading import opened

# In points.
_SLACK = 3
_PIXELS_PER_POINT = 1.8


class _Stretch(NamedTuple):
    """Text of one page, or one of its pictures. A picture precedes the text at its offset."""

    offset: int
    is_text: bool
    page: int
    picture: str = ""


def with_marks(
    passages: list[Passage], pages: list[Page], data: bytes, html: str, wants_pictures: bool
) -> str:
    remove_logos_and_scans(pages)
    if wants_pictures and any(page.pictures for page in pages):
        with opened(data) as document:
            paint_pictures(document, pages)
    content = Content(html)
    places = content.places(passages)
    stretches = sorted(_stretches(content, places, pages), key=lambda one: one[:3])
    _mark_pages(content, stretches)
    for on_page in places.values():
        on_page.sort(key=_baseline)
    _add_links(content, places, pages, {one.page for one in stretches})
    return content.html()


def _baseline(place: Place) -> float:
    return place.span.baseline


def _stretches(
    content: Content, places: dict[int, list[Place]], pages: list[Page]
) -> Iterator[_Stretch]:
    for number, on_page in places.items():
        end = None
        for place in on_page:
            if place.is_sure and place.start != end:
                yield _Stretch(place.start, True, number)
            end = place.end if place.is_sure else None
    following = len(content.text)
    for page in reversed(pages):
        sure = [place for place in places.get(page.number, ()) if place.is_sure]
        following = min((place.start for place in sure), default=following)
        for picture in sorted(page.pictures, key=lambda one: (one.box.top // 20, one.box.left)):
            gap = content.gap_from(_offset_of(picture.box, sure) if sure else following)
            yield _Stretch(gap, False, page.number, _image(picture, page.number + 1))


def _offset_of(box: Box, places: list[Place]) -> int:
    """A picture goes before the text under it, or else after the text above it."""
    column = [it for it in places if it.span.left < box.right and it.span.right > box.left]
    for near in (column, places):
        if below := [it for it in near if _baseline(it) > box.bottom]:
            first = min(map(_baseline, below))
            # A centred picture may start to the right of its caption's label.
            row = [it.start for it in places if abs(_baseline(it) - first) < 1]
            start = min(it.start for it in below if _baseline(it) == first)
            return min(offset for offset in row if offset > start - 100)
        if above := [it for it in near if _baseline(it) < box.top]:
            return max(above, key=_baseline).end
    return max(place.end for place in places)


def _image(picture: Picture, number: int) -> str:
    if not picture.address:
        return placeholder(number)
    left, top, right, bottom = (round(edge * _PIXELS_PER_POINT) for edge in picture.box)
    return (
        f'<img data-page="{number}" alt="Picture on page {number}" src="{picture.address}"'
        f' width="{right - left}" height="{bottom - top}">'
    )


def _mark_pages(content: Content, stretches: list[_Stretch]) -> None:
    """A footnote follows the paragraph that it cut, so a page may go on after the next began."""
    current, begun = None, set()
    for offset, is_text, page, picture in stretches:
        mark = ""
        if page != current:
            name = "" if page in begun else f' id="{PAGE_ID}{page + 1}"'
            mark, current = f'<span{name} data-page="{page + 1}"></span>', page
            begun.add(page)
        if not is_text:
            content.add_figure(offset, mark + picture)
        elif mark:
            content.add_mark(offset, mark)


def _add_links(
    content: Content, places: dict[int, list[Place]], pages: list[Page], marked: set[int]
) -> None:
    @cache
    def anchor(page: int, offset: int) -> str:
        name = f"{PAGE_ID}{page + 1}-{offset}"
        content.add_mark(offset, f'<span id="{name}"></span>')
        return f"#{name}"

    @cache
    def inward(target: Destination) -> str | None:
        on_page = places.get(target.page, [])
        below = on_page[bisect_left(on_page, target.top - _SLACK, key=_baseline) :][:40]
        if not below or not math.isfinite(target.top):
            return f"#{PAGE_ID}{target.page + 1}" if target.page in marked else None
        # The distance across tells the columns apart.
        first = min(below, key=lambda it: _baseline(it) + abs(it.span.left - target.left) / 8)
        return anchor(target.page, first.start)

    ranges = sorted(
        (start, end, href)
        for page in pages
        for link in page.links
        for start, end in _covered(content, link, places.get(page.number, []))
        if (href := link.target if isinstance(link.target, str) else inward(link.target))
    )
    joined: list[tuple[int, int, str]] = []
    for start, end, href in ranges:
        if joined and start <= joined[-1][1] and href == joined[-1][2]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1]), href
        elif not joined or start >= joined[-1][1]:
            joined.append((start, end, href))
    for start, end, href in joined:
        content.add_link(start, end, href)


def _covered(content: Content, link: Link, places: list[Place]) -> Iterator[tuple[int, int]]:
    box = link.box
    first = bisect_left(places, box.top + 1, key=_baseline)
    words = squeezed(unicodedata.normalize("NFKC", link.words)).strip("\x02\ufffe")
    for start, end, span, _ in places[first : first + 100]:
        if span.baseline > box.bottom + 1.5:
            break
        if min(span.right, box.right) - max(span.left, box.left) < 1.5:
            continue
        from_start, to_end = box.left < span.left + _SLACK, box.right > span.right - _SLACK
        share = max(box.left - span.left, 0) / (span.right - span.left)
        text = content.text[start:end]
        if from_start and to_end:
            yield start, end
        elif words and words in text:
            found = content.nearest(words, start + int(share * len(text)), start, end)
            yield found, found + len(words)
        # The link goes on in another style, or after a hyphen.
        elif from_start and (length := _overlap(words, text)):
            yield start, start + length
        elif to_end and (length := _overlap(text, words)):
            yield end - length, end


def _overlap(first: str, second: str) -> int:
    """The length of the longest end of one text that starts the other."""
    lengths = range(min(len(first), len(second)), 0, -1)
    return next((length for length in lengths if first.endswith(second[:length])), 0)
