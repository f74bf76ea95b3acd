"""Cuts an article at its headings, then between blocks, and inside a block only if it must."""

import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache, partial
from html import escape

from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.parts.cuts import Cut, block_cuts, inner_cuts
from readcrawl.extraction.parts.markup import Markup
from readcrawl.extraction.parts.sections import Section, Sections
from readcrawl.model import SMALLEST_CHUNK, Chunk
from readcrawl.option_values import parse_count

_Write = Callable[[int], str]


def chunks_of(content: str, size: int, *, links: bool = True, images: bool = True) -> list[Chunk]:
    """Together the chunks are the whole text, once. Raises UsageError for too small a size."""
    size = parse_count(SMALLEST_CHUNK, "chunks", size)
    chunker = Chunker(Markup(content, links=links, images=images), size)
    return [chunk for _, _, chunk in chunker.chunks()]


class Chunker:
    def __init__(self, markup: Markup, size: int) -> None:
        self._markup, self._size = markup, size
        self._cuts = block_cuts(markup)
        self._offsets = [cut.offset for cut in self._cuts]
        self.sections = Sections(markup)

    def chunks(self, *, at_terms: bool = False) -> Iterator[tuple[int, int, Chunk]]:
        """Yields each chunk with its start and end in the content."""
        start = 0
        for end in self._ends(at_terms):
            while start < end:
                cut, markdown = self._next(start, end)
                # Only the words of one picture or formula can be too long by now.
                is_long = len(markdown) > self._size
                for one in self._wrapped(self._markup.text(start, cut)) if is_long else [markdown]:
                    if one:
                        yield start, cut, self._chunk(start, cut, one)
                start = cut

    def _ends(self, at_terms: bool) -> list[int]:
        """A heading that has only subsections goes with the first of them."""
        offsets, ends = self._offsets, []
        sections = [one for one in self.sections.all if at_terms or not one.is_term]
        for section in sections:
            if not (section.parent and section.parent.body == section.start):
                ends.append(offsets[bisect_left(offsets, section.start + 1) - 1])
            if section.is_term:
                ends.append(offsets[bisect_left(offsets, section.end)])
        return [*sorted(ends), offsets[-1]]

    def section_of(self, start: int, end: int) -> Section | None:
        """A chunk that opens with several headings belongs to the last heading's section."""
        first = self._first_content(start, end)
        section = self.sections.at(first)
        while section and first < section.body < end:
            inner = self.sections.at(section.body)
            if not inner or inner.parent is not section:
                break
            section = inner
        return section

    def _first_content(self, start: int, end: int) -> int:
        tokens = self._markup.between(start, end)
        return max(start, next((one.start for one in tokens if one.is_content), start))

    def _chunk(self, start: int, end: int, markdown: str) -> Chunk:
        section = self.section_of(start, end)
        path = section.path if section else []
        return {
            "markdown": markdown,
            "headings": [one.title for one in path if not one.is_term],
            "anchor": next((one.anchors[0] for one in reversed(path) if one.anchors), None),
            "page": self.sections.page_at(self._first_content(start, end)),
        }

    def _next(self, start: int, end: int) -> tuple[int, str]:
        write: _Write = cache(partial(self._markup.markdown, start))
        # Markdown leaves out a footnote's arrow and the like, so there is some slack.
        reach = min(self._markup.reach(start, self._size + self._size // 4), end)
        first = bisect_right(self._offsets, start)
        near = self._offsets[first : max(bisect_right(self._offsets, reach), first + 1)]
        following = first + self._count_fitting(start, near, write)
        fitting = self._cuts[first:following]
        if fitting and fitting[-1].offset == end:
            return end, write(end)
        block_start, block_end = fitting[-1].offset if fitting else start, self._offsets[following]
        # Where only a heading fits, it takes the start of a block that will be split in any case.
        is_heading = all(cut.follows_lead_in for cut in fitting)
        if fitting and (not is_heading or self._fits(block_start, block_end)):
            cut = _best(fitting).offset
            return cut, write(cut)
        kinds = inner_cuts(self._markup, block_start, block_end, self._size)
        if fitting:
            cut = self._furthest(start, kinds[:1], write) or block_start
            return cut, write(cut)
        # A table's header, a link's address or a formula may not fit beside any text at all.
        bare = cache(partial(self._markup.markdown, start, with_header=False))
        plain = cache(lambda cut: _plain(self._markup.text(start, cut)))
        for places in (kinds[:4], kinds[4:]):
            for way in (write, bare, plain):
                if cut := self._furthest(start, [[block_end], *places], way):
                    return cut, way(cut)
        cut = min([block_end, *(kind[0] for kind in kinds if kind)])
        return cut, plain(cut)

    def _wrapped(self, text: str) -> Iterator[str]:
        if len(markdown := _plain(text)) <= self._size:
            yield markdown
        else:
            for line in textwrap.wrap(text, min(self._size, len(text) * 3 // 4)):
                yield from self._wrapped(line)

    def _fits(self, start: int, end: int) -> bool:
        return bool(self._count_fitting(start, [end], partial(self._markup.markdown, start)))

    def _furthest(self, start: int, kinds: list[list[int]], write: _Write) -> int:
        """The furthest place that fits, from the best kind of cut that has any, or else 0."""
        for places in kinds:
            if count := self._count_fitting(start, places, write):
                return places[count - 1]
        return 0

    def _count_fitting(self, start: int, places: list[int], write: _Write) -> int:
        # The rest of a long block would otherwise be written anew for each of its chunks.
        reach = self._markup.reach(start, 2 * self._size)
        return bisect_left(places, True, key=lambda at: at > reach or len(write(at)) > self._size)


def _plain(text: str) -> str:
    return to_markdown(f"<p>{escape(text)}</p>")


def _best(fitting: list[Cut]) -> Cut:
    """The last cut that parts no heading from its text, and splits the fewest items."""
    cuts = [cut for cut in fitting if not cut.follows_lead_in] or fitting[-1:]
    return min(reversed(cuts), key=lambda cut: cut.depth)
