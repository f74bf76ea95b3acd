"""Following a passage from one version of a text to another. All places are offsets."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from readcrawl.library.anchoring.alignment import Alignment
from readcrawl.library.anchoring.sentences import Sentence, Span, is_distinctive, occurrences
from readcrawl.library.anchoring.word_diff import WordDiff

_CONTEXT_WIDTHS = (8, 16, 24, 48)
_MOST_OCCURRENCES = 200


class Comparison:
    def __init__(self, old: list[Sentence], new: list[Sentence]) -> None:
        self._alignment = Alignment(old, new)
        self._old, self._new = old, new
        self._old_solid = "".join(sentence.solid for sentence in old)
        self._new_solid = "".join(sentence.solid for sentence in new)
        self._old_starts = [sentence.start for sentence in old]
        self._diffs: dict[int, WordDiff] = {}

    def follow(self, start: int, end: int) -> Span | None:
        span = self._through_partners(start, end)
        if span and self._new_solid[span[0] : span[1]] == self._old_solid[start:end]:
            return span
        return self._verbatim(start, end) or span

    def _covering(self, start: int, end: int) -> range:
        first = bisect_right(self._old_starts, start) - 1
        return range(first, bisect_right(self._old_starts, end - 1))

    def _through_partners(self, start: int, end: int) -> Span | None:
        """What became of the passage's sentences, if most of it is still in one piece."""
        # For each piece: how much of the passage it holds, and its start and end.
        pieces: list[tuple[int, int, int]] = []
        previous = -1
        for was in self._covering(start, end):
            low, high = max(start, self._old[was].start), min(end, self._old[was].end)
            if (span := self._within_sentence(was, low, high)) is None:
                continue
            now = self._alignment.new_of[was]
            if pieces and self._continues(previous, now, end - start):
                size, first, _ = pieces.pop()
                pieces.append((size + high - low, first, span[1]))
            else:
                pieces.append((high - low, *span))
            previous = now
        size, low, high = max(pieces, default=(0, 0, 0))
        return (low, high) if 2 * size >= end - start else None

    def _continues(self, previous: int, now: int, longest_insertion: int) -> bool:
        """A passage may take in new text, but never text that stood elsewhere on the page."""
        return (
            previous < now
            and self._new[now].start - self._new[previous].end <= longest_insertion
            and not any(at in self._alignment.old_of for at in range(previous + 1, now))
        )

    def _within_sentence(self, was: int, start: int, end: int) -> Span | None:
        if (now := self._alignment.new_of.get(was)) is None:
            return None
        old, new = self._old[was], self._new[now]
        if old.solid == new.solid:
            return start + new.start - old.start, end + new.start - old.start
        if was not in self._diffs:
            self._diffs[was] = WordDiff(old, new)
        return self._diffs[was].follow(start, end)

    def _verbatim(self, start: int, end: int) -> Span | None:
        """Finds the same words in the same part of the page, where sentences are split anew."""
        covering = self._covering(start, end)
        areas = {
            (self._new[area[0]].start, self._new[area[-1]].end)
            for was in (covering[0], covering[-1])
            for area in self._alignment.surroundings(was)
        }
        for low, high in self._with_context(start, end):
            words = self._old_solid[low:high]
            if not is_distinctive(words):
                continue
            # Words that run over several sentences need only begin or end in the area.
            reach = len(words) - 1 if len(self._covering(low, high)) > 1 else 0
            found = {
                at
                for first, last in areas
                for at in islice(
                    occurrences(self._new_solid, words, max(0, first - reach), last + reach), 2
                )
            }
            if len(found) == 1 and not self._has_rival(low, high):
                shift = found.pop() - low
                return start + shift, end + shift
        return None

    def _with_context(self, start: int, end: int) -> Iterator[Span]:
        covering = self._covering(start, end)
        first, last = self._old[covering[0]].start, self._old[covering[-1]].end
        yield start, end
        for width in _CONTEXT_WIDTHS:
            yield max(first, start - width), end
            yield start, min(last, end + width)
        yield first, last
        yield max(0, start - width), min(len(self._old_solid), end + width)

    def _has_rival(self, start: int, end: int) -> bool:
        """Whether the old text has these words in another place that they may have come from."""
        others = (
            at for at in occurrences(self._old_solid, self._old_solid[start:end]) if at != start
        )
        for count, at in enumerate(others):
            covering = self._covering(at, at + end - start)
            is_accounted_for = len(covering) == 1 and self._alignment.is_intact(covering[0])
            if count == _MOST_OCCURRENCES or not is_accounted_for:
                return True
        return False
