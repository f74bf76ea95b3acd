"""Finding a highlight's words in a text. An unplaced highlight is better than a misplaced one.

White space is ignored throughout, because browsers, exports and extractors all differ in it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from rapidfuzz import fuzz

CONTEXT = 48
_WIDEST_CONTEXT = 384
_MOST_OCCURRENCES = 2000
# A quote this long that stands once in the text needs no context to vouch for it.
_DISTINCTIVE = 24
_GOOD_CONTEXT = 72
_MARGIN = 4
_NEAR_QUOTE = 86
_LONGEST_NEAR_QUOTE = 2000
# One character for one, so that positions hold.
_PLAIN = str.maketrans("‘’‚“”„–—", "'''\"\"\"--")
_SOLID = re.compile("[^\\s\u200b\xad]+")


@dataclass(frozen=True, slots=True)
class Anchor:
    quote: str
    prefix: str = ""
    suffix: str = ""
    # How well the context of the quote's other occurrences fitted, when it was first placed:
    # 0 if there were none, and None before then. A new place must fit better than they did.
    rival: float | None = None
    start: int | None = None


@dataclass(frozen=True, slots=True)
class Place:
    start: int
    end: int
    anchor: Anchor


class Text:
    def __init__(self, text: str) -> None:
        self._text = text
        runs = list(_SOLID.finditer(text))
        self._solid = "".join(run[0] for run in runs).translate(_PLAIN)
        self._starts = [run.start() for run in runs]
        self._solid_starts = [0, *accumulate(len(run[0]) for run in runs)]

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

    def place(self, anchor: Anchor) -> Place | None:
        quote = _solid(anchor.quote)
        found = list(islice(self._occurrences(quote), _MOST_OCCURRENCES)) if quote else []
        span = self._exact(anchor, quote, found) or self._near(anchor, quote)
        if span is None:
            return None
        start, end = self.position(span[0]), self.position(span[1] - 1) + 1
        if anchor.rival is None:
            anchor = self._pinned(anchor.quote, span, [at for at in found if at != span[0]])
        return Place(start, end, anchor)

    def _occurrences(self, quote: str) -> Iterator[int]:
        at = self._solid.find(quote)
        while at >= 0:
            yield at
            at = self._solid.find(quote, at + 1)

    def _exact(self, anchor: Anchor, quote: str, found: list[int]) -> tuple[int, int] | None:
        if not found:
            return None
        fits = {at: self._fit(anchor, at, at + len(quote)) for at in found}
        best = max(fits.values())
        leaders = [at for at in found if fits[at] > best - _MARGIN]
        hinted = None if anchor.start is None else self.offset(anchor.start)
        if hinted in leaders and (best == 100 or not (anchor.prefix or anchor.suffix)):
            return hinted, hinted + len(quote)
        has_context = bool(anchor.prefix or anchor.suffix)
        is_unmistakable = len(found) == 1 and not anchor.rival
        is_unmistakable &= len(quote) >= _DISTINCTIVE or not has_context
        if is_unmistakable or (len(leaders) == 1 and self._vouches(anchor, best)):
            return leaders[0], leaders[0] + len(quote)
        return None

    def _near(self, anchor: Anchor, quote: str) -> tuple[int, int] | None:
        """The quote with a small edit, where its context still is."""
        if not _DISTINCTIVE // 2 <= len(quote) <= _LONGEST_NEAR_QUOTE:
            return None
        prefix, suffix = _solid(anchor.prefix)[-CONTEXT:], _solid(anchor.suffix)[:CONTEXT]
        if not (prefix or suffix) or len(quote) > len(self._solid):
            return None
        whole = fuzz.partial_ratio_alignment(prefix + quote + suffix, self._solid, score_cutoff=70)
        if whole is None:
            return None
        low = max(0, whole.dest_start + len(prefix) - CONTEXT // 2)
        around = self._solid[low : whole.dest_end - len(suffix) + CONTEXT // 2]
        inner = fuzz.partial_ratio_alignment(quote, around, score_cutoff=_NEAR_QUOTE - 6)
        if inner is None:
            return None
        start, end = self._whole_words(low + inner.dest_start, low + inner.dest_end, quote)
        is_near = fuzz.ratio(quote, self._solid[start:end]) >= _NEAR_QUOTE
        return (
            (start, end)
            if is_near and self._vouches(anchor, self._fit(anchor, start, end))
            else None
        )

    def _whole_words(self, start: int, end: int, quote: str) -> tuple[int, int]:
        """An edit changes the quote's length, so the ends move to the word breaks that fit best."""

        def breaks(near: int) -> list[int]:
            at = bisect_left(self._solid_starts, near)
            return [*self._solid_starts[max(0, at - 3) : at + 3], near]

        spans = [(low, high) for low in breaks(start) for high in breaks(end) if low < high]
        return max(spans, key=lambda span: fuzz.ratio(quote, self._solid[span[0] : span[1]]))

    def _vouches(self, anchor: Anchor, fit: float) -> bool:
        return fit >= max(_GOOD_CONTEXT, (anchor.rival or 0) + _MARGIN)

    def _fit(self, anchor: Anchor, start: int, end: int) -> float:
        prefix, suffix = _solid(anchor.prefix), _solid(anchor.suffix)
        before = self._solid[max(0, start - len(prefix)) : start]
        after = self._solid[end : end + len(suffix)]
        sides = [fuzz.ratio(was, now) for was, now in ((prefix, before), (suffix, after)) if was]
        if not sides:
            return 0
        # One side is enough for a quote that had no twin: a paragraph beside it may have changed.
        return max(sides) * 0.9 + min(sides) * 0.1 if anchor.rival == 0 else sum(sides) / len(sides)

    def _pinned(self, quote: str, span: tuple[int, int], others: list[int]) -> Anchor:
        """With the text's own context, widened until it tells this occurrence from the others."""
        width = CONTEXT
        while True:
            low, high = self.position(max(0, span[0] - width)), self.position(span[1] + width)
            start, end = self.position(span[0]), self.position(span[1] - 1) + 1
            anchor = Anchor(quote, self._text[low:start], self._text[end:high], None, start)
            size = span[1] - span[0]
            rival = max((max(1, self._fit(anchor, at, at + size)) for at in others), default=0)
            if rival < 85 or width >= _WIDEST_CONTEXT:
                return replace(anchor, rival=rival)
            width *= 2


def _solid(text: str) -> str:
    return "".join(_SOLID.findall(text)).translate(_PLAIN)
