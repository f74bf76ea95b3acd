"""Where some words of a sentence are after the sentence was edited."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from rapidfuzz.distance import Indel

from readcrawl.library.anchoring.sentences import Sentence, Span, is_word

# This many tokens can be wholly replaced, between intact neighbours, and still count as an edit.
_SHORT_PHRASE = 8


class WordDiff:
    def __init__(self, old: Sentence, new: Sentence) -> None:
        self._old = [token.casefold() for token in old.tokens]
        self._new = [token.casefold() for token in new.tokens]
        self._old_offsets = list(accumulate(map(len, old.tokens), initial=old.start))
        self._new_offsets = list(accumulate(map(len, new.tokens), initial=new.start))
        # Repeated words can be matched in several ways. Reading from each end shows the extremes.
        self._forwards = _kept_tokens(self._old, self._new)
        self._backwards = {
            len(self._old) - 1 - was: len(self._new) - 1 - now
            for was, now in _kept_tokens(self._old[::-1], self._new[::-1]).items()
        }

    def follow(self, start: int, end: int) -> Span | None:
        first = bisect_right(self._old_offsets, start) - 1
        stop = bisect_left(self._old_offsets, end)
        one = self._follow_tokens(self._forwards, first, stop)
        other = self._follow_tokens(self._backwards, first, stop)
        if not (one and other):
            return None
        agreed = range(max(one.start, other.start), min(one.stop, other.stop))
        if 2 * len(agreed) <= max(len(one), len(other)):
            return None
        low, high = self._new_offsets[agreed.start], self._new_offsets[agreed.stop]
        # A highlight may begin or end inside a word.
        if self._old[first] == self._new[agreed[0]]:
            low += start - self._old_offsets[first]
        if self._old[stop - 1] == self._new[agreed[-1]]:
            high -= self._old_offsets[stop] - end
        return (low, high) if low < high else None

    def _follow_tokens(self, kept: dict[int, int], first: int, stop: int) -> range | None:
        inside = [kept[was] for was in range(first, stop) if was in kept]
        before, after = kept.get(first - 1), kept.get(stop)
        is_phrase_replaced = (
            before is not None
            and after is not None
            and max(stop - first, after - before - 1) - len(inside) <= _SHORT_PHRASE
        )
        if not is_phrase_replaced and 2 * len(inside) < stop - first:
            return None
        # A replaced word at either end is included only if the word beyond it is still there.
        low = inside[0] if first in kept or before is None else before + 1
        high = inside[-1] + 1 if stop - 1 in kept or after is None else after
        if len(inside) == stop - first:
            return range(low, high)
        if not any(map(is_word, self._new[low:high])):
            return None
        added = {self._new[now] for now in set(range(low, high)).difference(inside)}
        lost_nearby = {
            token for was, token in enumerate(self._old) if not (was in kept or first <= was < stop)
        }
        # Words that came from elsewhere in the sentence have moved; they are not an edit of these.
        return None if added and added <= lost_nearby else range(low, high)


def _kept_tokens(old: list[str], new: list[str]) -> dict[int, int]:
    """New indexes by old index. The edges of the sentence count as kept."""
    kept = {-1: -1, len(old): len(new)}
    for block in Indel.editops(old, new).as_matching_blocks():
        kept.update((block.a + step, block.b + step) for step in range(block.size))
    return kept
