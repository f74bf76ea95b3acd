"""Finds the part of an article that a fragment names, or that some words are about."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from readcrawl.extraction.output.links import ID_PREFIX
from readcrawl.extraction.parts.chunks import Chunker
from readcrawl.extraction.parts.markup import Markup
from readcrawl.extraction.parts.sections import Section
from readcrawl.sameness import letters
from readcrawl.store.terms import words_of

# A match is about one method's description, or three paragraphs.
MATCH_LENGTH = 1500

_NUMBERED = re.compile(r"(page=|section-)([0-9]{1,9})")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
# BM25's usual constants, and how many words of text one word of a title counts as.
_K, _B, _TITLE_WEIGHT = 1.2, 0.75, 3


@dataclass(frozen=True, slots=True)
class Part:
    # The titles down to this part, and the fragment that reads it.
    path: list[str]
    fragment: str | None
    start: int
    end: int


class Lookup:
    def __init__(self, markup: Markup, match_length: int = MATCH_LENGTH) -> None:
        self._markup, self._chunker = markup, Chunker(markup, match_length)
        self._sections = self._chunker.sections
        self._numbers = {section: at for at, section in enumerate(self._sections.all, 1)}

    def named(self, fragment: str) -> Part | None:
        """A fragment may be an anchor, a PDF's `page=7`, the outline's `section-3`, or a title."""
        sections, spelt = self._sections.all, letters(fragment)
        found = [one for one in sections if fragment in one.anchors]
        # Some generators write the escapes into the id itself.
        found = found or [one for one in sections if fragment in map(unquote, one.anchors)]
        if not found and (numbered := _NUMBERED.fullmatch(fragment)):
            if numbered[1] == "page=":
                return self._page(int(numbered[2]))
            found = [one for one in sections if self._numbers[one] == int(numbered[2])]
        at = self._markup.content.find(f' id="{ID_PREFIX}{escape(fragment)}"')
        if not found and at >= 0 and (around := self._sections.at(at)):
            found = [around]
        if not found and spelt:
            found = [one for one in sections if spelt in map(letters, (one.title, *one.anchors))]
        return self._part(found[0], found[0].start, found[0].end) if found else None

    def outline(self, part: Part | None, room: int) -> dict[str, str]:
        """Titles by their fragments, down to the deepest level that fits into `room`."""
        start, end = (part.start + 1, part.end) if part else (0, len(self._markup.content))
        inside = [one for one in self._sections.all if start <= one.start < end]
        outline: dict[str, str] = {}
        for level in sorted({one.level for one in inside}):
            lines = {f"#{self._fragment(one)}": _line(one) for one in inside if one.level <= level}
            if sum(len(key) + len(title) + 8 for key, title in lines.items()) > room:
                return outline or _first_fitting(lines, room)
            outline = lines
        return outline

    def matches(self, query: str, within: Part | None = None) -> list[tuple[Part, str]]:
        """The parts that match, each with its Markdown, the best first."""
        wanted, found, counts = set(_stems(query)), [], []
        for start, end, chunk in self._chunker.chunks(at_terms=True):
            if within and (end <= within.start or start >= within.end):
                continue
            part = self._part(self._chunker.section_of(start, end), start, end)
            if chunk["page"]:
                part = Part(part.path, f"page={chunk['page']}", start, end)
            found.append((part, chunk["markdown"]))
            titles = _stems(" ".join(part.path[-2:] + part.path[-1:] * (_TITLE_WEIGHT - 1)))
            counts.append(Counter(_stems(self._markup.text(start, end)) + titles))
        usual = sum(one.total() for one in counts) / max(len(counts), 1)
        scores = [0.0] * len(counts)
        for word in wanted:
            holders = [at for at, one in enumerate(counts) if word in one]
            rarity = math.log(1 + (len(counts) - len(holders) + 0.5) / (len(holders) + 0.5))
            for at in holders:
                count, length = counts[at][word], counts[at].total() / usual
                scores[at] += rarity * count / (count + _K * (1 - _B + _B * length))
        ranked = sorted(range(len(found)), key=lambda at: -scores[at])
        # A part that shares only a word such as "the" is no match.
        least = max(scores, default=0) / 3
        return [found[at] for at in ranked if scores[at] > least]

    def _page(self, number: int) -> Part | None:
        pages = self._sections.pages
        if not (starts := [start for start, page in pages if page == number]):
            return None
        end = next((start for start, page in pages if page > number), len(self._markup.content))
        return Part([f"Page {number}"], f"page={number}", starts[0], end)

    def _part(self, section: Section | None, start: int, end: int) -> Part:
        path = [one.title for one in section.path] if section else []
        return Part(path, self._fragment(section) if section else None, start, end)

    def _fragment(self, section: Section) -> str:
        # A fragment that starts with / or ! would be taken for a script's page.
        names = (one for one in section.anchors if not one.startswith(("/", "!")))
        return next(names, f"section-{self._numbers[section]}")


def _line(section: Section) -> str:
    """A term's anchor is its name, and its title would only add a signature."""
    return "" if section.is_term else f"{'#' * section.level} {section.title}"


def _first_fitting(lines: dict[str, str], room: int) -> dict[str, str]:
    kept = {}
    for key, title in lines.items():
        if (room := room - len(key) - len(title) - 8) < 0:
            break
        kept[key] = title
    return kept | {"…": f"{len(lines) - len(kept):,} more"}


def _stems(text: str) -> list[str]:
    return [_ENDING.sub("", word) for word in words_of(text)]
