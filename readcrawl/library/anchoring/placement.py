"""Finding a highlight's words in a text. An unplaced highlight is better than a misplaced one."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice

from readcrawl.library.anchoring.comparison import Comparison
from readcrawl.library.anchoring.sentences import (
    SOLID_RUN,
    Sentence,
    Span,
    is_distinctive,
    occurrences,
    solid,
    split_sentences,
)

_CONTEXT_WIDTHS = (48, 96, 192, 384)
_NO_RIVAL, _DISTINCT_RIVAL, _IDENTICAL_RIVAL = 0, 1, 100


@dataclass(frozen=True, slots=True)
class Anchor:
    quote: str
    prefix: str = ""
    suffix: str = ""
    # Whether the quote stood elsewhere too, when it was first placed: 0 if not, 100 if it did with
    # the same context, and anything between if with another. None before it is placed.
    rival: float | None = None
    start: int | None = None


@dataclass(frozen=True, slots=True)
class Place:
    start: int
    end: int
    # Its `start` is a position in the origin if one was used, and otherwise in this text.
    anchor: Anchor
    # The words here are an edited form of the quote.
    is_changed: bool = False


class Text:
    def __init__(self, text: str) -> None:
        self._text = text
        runs = list(SOLID_RUN.finditer(text))
        self._solid = solid(text)
        self._starts = [run.start() for run in runs]
        self._solid_starts = [0, *accumulate(len(run[0]) for run in runs)]
        self._comparisons: dict[Text, Comparison] = {}

    def position(self, offset: int) -> int:
        """Where the character stands that has `offset` others before it, white space aside."""
        run = min(bisect_left(self._solid_starts, offset + 1), len(self._starts)) - 1
        at = self._starts[run] + offset - self._solid_starts[run] if self._starts else 0
        return min(at, len(self._text))

    def offset(self, position: int) -> int:
        run = bisect_left(self._starts, position + 1) - 1
        if run < 0:
            return 0
        return min(
            self._solid_starts[run] + position - self._starts[run], self._solid_starts[run + 1]
        )

    def has(self, quote: str) -> bool:
        return solid(quote) in self._solid

    def place(self, anchor: Anchor, origin: "Text | None" = None) -> Place | None:
        """`origin` is the text in which the anchor was made, and to which its `start` refers.

        Only with it can an edit of the quote be told from a similar passage. Without it, the
        quote must be here word for word.
        """
        quote = solid(anchor.quote)
        if not quote:
            return None
        if origin is not None and (was := origin._own_offset(anchor, quote)) is not None:
            span = self._follow(origin, was, was + len(quote))
            if span is None:
                return None
            return Place(*self._positions(*span), anchor, self._solid[span[0] : span[1]] != quote)
        if (at := self._find(anchor, quote)) is None:
            return None
        start, end = self._positions(at, at + len(quote))
        if anchor.rival is None:
            anchor = self._pinned(anchor.quote, at, at + len(quote))
        return Place(start, end, replace(anchor, start=start))

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return split_sentences(self._text)

    def _positions(self, start: int, end: int) -> Span:
        return self.position(start), self.position(end - 1) + 1

    def _own_offset(self, anchor: Anchor, quote: str) -> int | None:
        if anchor.start is not None and self._solid.startswith(quote, self.offset(anchor.start)):
            return self.offset(anchor.start)
        return self._find(anchor, quote)

    def _follow(self, origin: "Text", start: int, end: int) -> Span | None:
        if origin._solid == self._solid:
            return start, end
        if origin not in self._comparisons:
            self._comparisons[origin] = Comparison(origin._sentences, self._sentences)
        return self._comparisons[origin].follow(start, end)

    def _find(self, anchor: Anchor, quote: str) -> int | None:
        prefix, suffix = solid(anchor.prefix), solid(anchor.suffix)
        if anchor.start is not None:
            at = self.offset(anchor.start)
            if self._solid.endswith(prefix, 0, at) and self._solid.startswith(quote + suffix, at):
                return at
        if anchor.rival == _IDENTICAL_RIVAL:
            return None
        contexts = [(prefix, suffix)]
        # Only a quote that is known to have had no twin can do without some of its context.
        if anchor.rival == _NO_RIVAL:
            contexts += [sides for sides in ((prefix, ""), ("", suffix)) if any(sides)]
            contexts += [("", "")] if is_distinctive(quote) else []
        for before, after in contexts:
            if found := self._first_two(before + quote + after):
                return found[0] + len(before) if len(found) == 1 else None
        return None

    def _first_two(self, words: str) -> list[int]:
        return list(islice(occurrences(self._solid, words), 2))

    def _pinned(self, quote: str, start: int, end: int) -> Anchor:
        """With the text's own context, widened until it tells this occurrence from the others."""
        rival = _DISTINCT_RIVAL if self._first_two(self._solid[start:end])[1:] else _NO_RIVAL
        for width in _CONTEXT_WIDTHS:
            low, high = max(0, start - width), end + width
            if rival == _NO_RIVAL or not self._first_two(self._solid[low:high])[1:]:
                break
        else:
            rival = _IDENTICAL_RIVAL
        first, last = self._positions(start, end)
        prefix = self._text[self.position(low) : first]
        return Anchor(quote, prefix, self._text[last : self.position(high)], rival, first)
