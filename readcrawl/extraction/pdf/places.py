"""Finds what a page prints in the finished content, and adds markup there without changing text.

An offset counts the content's characters without white space, which the writers reshape.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from html import escape, unescape
from itertools import pairwise
from typing import NamedTuple

from readcrawl.extraction.pdf.layout import Passage, Span

_TAG = re.compile("(<[^>]*>)")
_SEEN = re.compile(r"[^\s\xad]")
_CONTAINER = re.compile(r"<(/?)(?:p|h\d|ul|ol|dl|pre|table|figure|blockquote)\b")
_EMPHASES = re.compile(r"(?:<(em|strong|code|su[bp])></\1>)*")
_LONGEST_MARKER = 6
# How far from its expected place a text is looked for.
_REACH = 1500
# Shorter words may stand in many places, so they do not show where the text goes on.
_TELLING_LENGTH = 12


class Place(NamedTuple):
    start: int
    end: int
    span: Span
    is_sure: bool


def squeezed(text: str) -> str:
    return "".join(text.split()).replace("\xad", "")


class Content:
    """Sanitized HTML, in which every "<" opens a tag."""

    def __init__(self, html: str) -> None:
        # Texts and tags take turns.
        self._parts = _TAG.split(html)
        self._starts: list[int] = []
        # The offsets at which a figure may stand, each with the index of the tag that it precedes.
        self._gaps: dict[int, int] = {}
        self._marks: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
        self._figures: dict[int, str] = defaultdict(str)
        texts, length, depth, tables = [], 0, 0, 0
        for index, part in enumerate(self._parts):
            if index % 2 == 0:
                self._starts.append(length)
                texts.append(squeezed(unescape(part)))
                length += len(texts[-1])
            elif container := _CONTAINER.match(part):
                if not depth:
                    self._gaps[length] = index
                depth += -1 if container[1] else 1
                tables += part.startswith("<table") - (part == "</table>")
            elif part == "</li>" and not tables:
                self._gaps[length] = index
        self._gaps[length] = len(self._parts)
        self._gap_offsets = list(self._gaps)
        self.text = "".join(texts)

    def places(self, passages: list[Passage]) -> dict[int, list[Place]]:
        """The places by page. What the writers left out, such as a bullet, has no place."""
        places: dict[int, list[Place]] = defaultdict(list)
        at = 0
        for passage in passages:
            skips = _LONGEST_MARKER
            table = passage.lines[0].table
            for line in table.lines if table else passage.lines:
                for span in line.spans:
                    place = self._place(span, at, skips)
                    at, skips = place.end if place.is_sure else at + place.end - place.start, 1
                    if 0 <= place.start < place.end:
                        places[line.page].append(place)
        return places

    def _place(self, span: Span, at: int, skips: int) -> Place:
        whole = squeezed(span.text)
        for skip in range(min(skips, len(whole) + 1)):
            # A list's marker is not written, and neither is the hyphen of a broken word.
            for words in (whole[skip:], whole[skip:-1] if whole[-1:] in "-‐" else whole):
                if self.text.startswith(words, at):
                    return Place(at, at + len(words), span, is_sure=True)
        words = whole.rstrip("-‐")
        start = self.nearest(words, at, at - _REACH, at + len(words) + _REACH)
        if start < 0:
            return Place(-1, -1, span, is_sure=False)
        return Place(start, start + len(words), span, len(words) >= _TELLING_LENGTH)

    def nearest(self, words: str, at: int, start: int, end: int) -> int:
        """Where the words start, as near to `at` as they are found within a range. Else -1."""
        before = self.text.rfind(words, max(start, 0), min(at + len(words), end))
        after = self.text.find(words, at, end)
        return before if after < 0 or (before >= 0 and at - before < after - at) else after

    def gap_from(self, offset: int) -> int:
        """The first offset from here on that lies between two blocks."""
        return self._gap_offsets[bisect_left(self._gap_offsets, offset)]

    def add_figure(self, gap: int, html: str) -> None:
        self._figures[self._gaps[gap]] += html

    def add_mark(self, offset: int, html: str) -> None:
        node = bisect_right(self._starts, offset) - 1
        self._marks[node].append((offset - self._starts[node], 1, html))

    def add_link(self, start: int, end: int, href: str) -> None:
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) - 1
        between = "".join(self._parts[2 * first + 1 : 2 * last : 2])
        if _EMPHASES.fullmatch(between):
            pieces = [(first, start, last, end)]
        else:
            # Each text gets an element of its own, so that all tags still nest.
            edges = enumerate(pairwise([start, *self._starts[first + 1 : last + 1], end]), first)
            pieces = [(node, left, node, right) for node, (left, right) in edges if left < right]
        for first, start, last, end in pieces:
            self._marks[first].append(
                (start - self._starts[first], 2, f'<a href="{escape(href)}">')
            )
            self._marks[last].append((end - self._starts[last], 0, "</a>"))

    def html(self) -> str:
        parts = [*self._parts, ""]
        for node, marks in self._marks.items():
            parts[2 * node] = _with_marks(unescape(parts[2 * node]), marks)
        # A picture between two captions belongs to the one on the side that the document prefers.
        precede = {index for index in self._figures if parts[index] == "<figure>"}
        follow = {index for index in self._figures if parts[max(index - 2, 0)] == "</figure>"}
        for index, figure in self._figures.items():
            if len(follow) > len(precede) and index in follow:
                parts[index - 2] = parts[index - 2].removesuffix("</figure>") + f"{figure}</figure>"
            elif len(follow) <= len(precede) and index in precede:
                parts[index] += figure
            else:
                parts[index] = f"<figure>{figure}</figure>{parts[index]}"
        return "".join(parts)


def _with_marks(text: str, marks: list[tuple[int, int, str]]) -> str:
    """A mark of rank 0 follows the character before its offset. The others precede the next."""
    html: list[str] = []
    done = counted = 0
    for offset, rank, mark in sorted(marks, key=lambda mark: mark[:2]):
        at = done
        while (missing := offset - counted) > 0:
            counted += len(squeezed(text[at : at + missing]))
            at += missing
        if rank and (seen := _SEEN.search(text, at)):
            at = seen.start()
        html += (escape(text[done:at], quote=False), mark)
        done = at
    return "".join(html) + escape(text[done:], quote=False)
