"""The sections of an article: what stands under a heading, or under a term that has an anchor."""

from bisect import bisect_right
from dataclasses import dataclass, field

from readcrawl.extraction.blocks.outline import HEADINGS
from readcrawl.extraction.output.links import ID_PREFIX, LATER_PAGE_ID
from readcrawl.extraction.parts.markup import Markup
from readcrawl.extraction.parts.tokens import Open, attribute
from readcrawl.sameness import letters

# Every chunk repeats its headings.
_LONGEST_TITLE = 300
_TERM_LEVEL = 7


@dataclass(slots=True, eq=False)
class Section:
    title: str
    # From 2 to 6 for a heading.
    level: int
    start: int
    # Where its heading ends, and where its last subsection does.
    body: int
    end: int
    parent: "Section | None"
    # The source page's own names for the section, the best first.
    anchors: list[str] = field(default_factory=list)

    @property
    def is_term(self) -> bool:
        return self.level == _TERM_LEVEL

    @property
    def path(self) -> list["Section"]:
        """The sections from the outermost down to this one."""
        return [*(self.parent.path if self.parent else ()), self]


class Sections:
    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self.all: list[Section] = []
        # Where each page of a PDF starts.
        self.pages: list[tuple[int, int]] = []
        for token in markup.tokens:
            if token.is_end or not (element := token.element):
                continue
            if token.tag == "span" and (page := attribute(token.html, "data-page")):
                self.pages.append((token.start, int(page)))
            elif token.tag in HEADINGS or token.tag == "dt":
                self._consider(element)

    def at(self, offset: int) -> Section | None:
        """The innermost section at this offset."""
        index = bisect_right(self.all, offset, key=lambda one: one.start)
        section = self.all[index - 1] if index else None
        while section and section.end <= offset:
            section = section.parent
        return section

    def page_at(self, offset: int) -> int | None:
        index = bisect_right(self.pages, offset, key=lambda page: page[0])
        return self.pages[max(index - 1, 0)][1] if self.pages else None

    def _consider(self, element: Open) -> None:
        if any(one.tag == "table" for one in element.outwards()):
            return
        title = " ".join(self._markup.text(element.start, element.end).split())[:_LONGEST_TITLE]
        anchors, parent = self._anchors(element, title), self.at(element.start)
        end, level = len(self._markup.content), _TERM_LEVEL
        if element.tag == "dt" and element.parent:
            if parent and parent.is_term and parent.body == element.start:
                # Several signatures share one description.
                parent.body = element.end
                parent.anchors += anchors
                return
            end = element.parent.end
            if parent and parent.is_term and parent.end == end:
                parent.end, parent = element.start, parent.parent
            if not anchors:
                return
        elif title and element.tag != "dt":
            level = int(element.tag[1])
            # A heading inside a term's description is a part of that term.
            while parent and level <= parent.level < _TERM_LEVEL:
                parent.end, parent = element.start, parent.parent
            end = parent.end if parent else end
        else:
            return
        self.all.append(Section(title, level, element.start, element.end, end, parent, anchors))

    def _anchors(self, element: Open, title: str) -> list[str]:
        """An anchor that spells the title is best, then the element's own, then the nearest."""
        tokens = self._markup.between(element.start, element.end)
        own, *inner = (attribute(one.html, "id") if one.tag else None for one in tokens)
        names = [
            one.removeprefix(ID_PREFIX)
            for one in (own, *reversed(inner))
            if one and not one.startswith(LATER_PAGE_ID) and not self.pages
        ]
        spelt = letters(title)
        return sorted(names, key=lambda name: not spelt.endswith(letters(name)))
