"""Which sentence of an old text became which sentence of a new one.

A sentence has one partner at most, and the surest pairs are made first. So a sentence that is
still on the page keeps its own words, and a similar one that was deleted cannot take them.
Where two sentences have an equal claim, neither gets a partner.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from readcrawl.library.anchoring.sentences import Sentence

# The share of its words that an edited sentence keeps. Fewer will do if its place is certain.
_EDITED = 0.6
_EDITED_ONE_FOR_ONE = 0.5
# The share that makes another sentence a rival.
_SIMILAR = 0.4
_NO_CLAIM = -1
# A short line, such as "Approved", can be edited without keeping any word.
_FEW_WORDS = 3
# Less text than this can turn up elsewhere by chance. In bytes, so that Chinese counts for more.
_MOVABLE_BYTES = 16
# Each round narrows the gaps for the next.
_ROUNDS = 3
# Limits on the work. Past them, edited sentences get no partner.
_MOST_COMPARISONS = 10_000_000
_MOST_WORDS = 100_000
_MOST_TOKENS_IN_SENTENCE = 2000

Pair = tuple[int, int]


class Alignment:
    """Sentences are known by their index. A gap is a run of sentences without partners."""

    def __init__(self, old: list[Sentence], new: list[Sentence]) -> None:
        self.old, self.new = old, new
        # The edges of the texts are partners, so that every gap lies between two pairs.
        self.new_of = {-1: -1, len(old): len(new)}
        self.old_of = {-1: -1, len(new): len(old)}
        self._pair_unique()
        for _ in range(_ROUNDS):
            self._pair_repeated(self._gaps_within_lines())
            self._pair_repeated(self._gaps())
            if not self._pair_edited():
                break
        self._new_gaps: dict[int, list[range]] = defaultdict(list)
        for old_gap, new_gap in self._gaps():
            for was in old_gap:
                self._new_gaps[was].append(new_gap)

    def is_intact(self, was: int) -> bool:
        return was in self.new_of and self.old[was].solid == self.new[self.new_of[was]].solid

    def surroundings(self, was: int) -> list[range]:
        """The new sentences that may hold an old one's words, if it was split, joined or recast."""
        if (now := self.new_of.get(was)) is None:
            return self._new_gaps[was]
        if self.is_intact(was):
            return [range(now, now + 1)]
        return [range(now - (now - 1 not in self.old_of), now + 1 + (now + 1 not in self.old_of))]

    def _pair(self, was: int, now: int) -> None:
        self.new_of[was], self.old_of[now] = now, was

    def _pair_unique(self) -> None:
        """Pairs the sentences that occur once in each text, wherever they have moved."""
        new_places = _places(self.new, range(len(self.new)))
        pairs = [
            (places[0], new_places[text][0])
            for text, places in _places(self.old, range(len(self.old))).items()
            if len(places) == len(new_places.get(text, ())) == 1
        ]
        for pair in pairs:
            self._pair(*pair)
        for was, now in [pair for pair in pairs if self._may_be_coincidence(*pair)]:
            del self.new_of[was], self.old_of[now]

    def _may_be_coincidence(self, was: int, now: int) -> bool:
        """Whether a sentence that seems to have moved alone may be an edit of another."""
        if any(self.new_of.get(was + step) == now + step for step in (-1, 1)):
            return False
        if len(self.old[was].solid.encode(errors="replace")) < _MOVABLE_BYTES:
            return True
        displaced = [
            self.old_of[now - step] + step for step in (-1, 1) if now - step in self.old_of
        ]
        return any(
            other not in self.new_of
            and Indel.normalized_similarity(self.old[other].words, self.new[now].words) >= _EDITED
            for other in displaced
        )

    def _sides(self) -> Iterator[tuple[int, range, range]]:
        """Each paired sentence with the old and the new gap on one side of it, nearest first."""
        for is_paired, run in groupby(range(len(self.old)), self.new_of.__contains__):
            if is_paired:
                continue
            indexes = list(run)
            gap = range(indexes[0], indexes[-1] + 1)
            for neighbour, old_gap in ((gap.start - 1, gap), (gap.stop, gap[::-1])):
                first = stop = self.new_of[neighbour] + old_gap.step
                while stop not in self.old_of:
                    stop += old_gap.step
                if stop != first:
                    yield neighbour, old_gap, range(first, stop, old_gap.step)

    def _gaps(self) -> list[tuple[range, range]]:
        """Old and new gaps that have a neighbour in common, in reading order."""
        gaps = ((old[:: old.step], new[:: new.step]) for _, old, new in self._sides())
        return list(dict.fromkeys(gaps))

    def _gaps_within_lines(self) -> Iterator[tuple[list[int], list[int]]]:
        """A neighbour in the same paragraph is better evidence than one in the next."""
        for neighbour, old_gap, new_gap in self._sides():
            if 0 <= neighbour < len(self.old):
                yield (
                    _on_line(self.old, old_gap, self.old[neighbour].line),
                    _on_line(self.new, new_gap, self.new[self.new_of[neighbour]].line),
                )

    def _pair_repeated(self, gaps: Iterable[tuple[Sequence[int], Sequence[int]]]) -> None:
        """Copies of a sentence pair up in order, where a gap has as many of them as before."""
        claims: set[Pair] = set()
        old_claims: dict[int, set[Pair | None]] = defaultdict(set)
        new_claims: dict[int, set[Pair | None]] = defaultdict(set)
        for old_gap, new_gap in gaps:
            new_places = _places(self.new, new_gap)
            for text, olds in _places(self.old, old_gap).items():
                news = new_places.get(text, [])
                if len(olds) == len(news):
                    claims.update(zip(olds, news, strict=True))
                elif news:
                    # A copy came or went here, so a claim from another gap is in doubt too.
                    for was in olds:
                        old_claims[was].add(None)
                    for now in news:
                        new_claims[now].add(None)
        for was, now in claims:
            old_claims[was].add((was, now))
            new_claims[now].add((was, now))
        for was, now in claims:
            if len(old_claims[was]) == len(new_claims[now]) == 1:
                self._pair(was, now)

    def _pair_edited(self) -> bool:
        """Pairs sentences edited in place, unless a lost sentence from elsewhere fits as well."""
        olds, news = _comparable(self.old, self.new_of), _comparable(self.new, self.old_of)
        old_words = [self.old[was].words for was in olds]
        new_words = [self.new[now].words for now in news]
        old_sizes = np.array([len(words) for words in old_words], np.float32)
        new_sizes = np.array([len(words) for words in new_words], np.float32)
        if not 0 < len(olds) * len(news) <= _MOST_COMPARISONS:
            return False
        if old_sizes.sum() * new_sizes.sum() > _MOST_WORDS**2:
            return False
        shared = process.cdist(old_words, new_words, scorer=LCSseq.similarity, dtype=np.int16)
        likeness = 2 * shared / np.add.outer(old_sizes, new_sizes)
        is_candidate = np.zeros(shared.shape, bool)
        for old_gap, new_gap in self._gaps():
            rows = slice(*np.searchsorted(olds, (old_gap.start, old_gap.stop)))
            columns = slice(*np.searchsorted(news, (new_gap.start, new_gap.stop)))
            is_replaced = self._is_replaced_one_for_one(old_gap, new_gap)
            least = _EDITED_ONE_FOR_ONE if is_replaced else _EDITED
            is_candidate[rows, columns] = likeness[rows, columns] >= least
            if is_replaced and len(old_gap) == 1:
                longer = np.maximum.outer(old_sizes[rows], new_sizes[columns])
                is_candidate[rows, columns] |= longer - shared[rows, columns] <= _FEW_WORDS
        winners = list(_clear_winners(shared, likeness, is_candidate))
        for row, column in winners:
            self._pair(olds[row], news[column])
        return bool(winners)

    def _is_replaced_one_for_one(self, old_gap: range, new_gap: range) -> bool:
        return (
            len(old_gap) == len(new_gap)
            and self.new_of[old_gap.start - 1] == new_gap.start - 1
            and self.new_of[old_gap.stop] == new_gap.stop
        )


def _clear_winners(
    shared: NDArray[np.int16], likeness: NDArray[np.floating], is_candidate: NDArray[np.bool]
) -> Iterator[Pair]:
    """Candidates, most alike first, that share more words than any rival that is still free.

    Rows are old sentences and columns are new ones.
    """
    claims = np.where(is_candidate | (likeness >= _SIMILAR), shared, _NO_CLAIM)
    best = np.where(is_candidate, likeness, -1).argmax(axis=1)
    for row, column in sorted(enumerate(best), key=lambda cell: -likeness[cell]):
        claim = claims[row, column]
        if not is_candidate[row, column] or claim == _NO_CLAIM:
            continue
        claimants = (claims[:, column] >= claim).sum()
        homes = (claims[row, is_candidate[row]] >= claim).sum()
        if claimants == homes == 1:
            claims[row, :] = claims[:, column] = _NO_CLAIM
            yield row, column


def _places(sentences: list[Sentence], indexes: Iterable[int]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for at in indexes:
        places[sentences[at].solid].append(at)
    return places


def _on_line(sentences: list[Sentence], gap: range, line: int) -> list[int]:
    return sorted(takewhile(lambda at: sentences[at].line == line, gap))


def _comparable(sentences: list[Sentence], paired: dict[int, int]) -> list[int]:
    return [
        at
        for at, sentence in enumerate(sentences)
        if at not in paired and sentence.words and len(sentence.tokens) <= _MOST_TOKENS_IN_SENTENCE
    ]
