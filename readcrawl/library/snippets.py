"""The passage of a text that a search found."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from readcrawl.store.terms import Phrase, fold, is_inside_word, phrase_pattern, phrases_in

_BEFORE, _AFTER = 70, 130

Span = tuple[int, int]


def snippet(text: str, query: str) -> list[str] | None:
    """Three pieces of plain text: before the match, the match, and after it."""
    phrases = phrases_in(query)
    if not phrases:
        return None
    # The best passage has all the words together.
    words = tuple(word for phrase in phrases for word in phrase.words)
    phrases.insert(0, Phrase(words, phrases[-1].is_prefix))
    # Folding is slow, and most matches differ only in case.
    lower = text.lower()
    span = _find(lower, phrases) if len(lower) == len(text) else None
    if span is None and not text.isascii():
        span = _find_folded(text, phrases)
    if span is None:
        return None
    start, end = span
    before, after = text[max(0, start - _BEFORE) : start], text[end : end + _AFTER]
    before = "…" + re.sub(r"^\S{0,20}\s", "", before) if start > _BEFORE else before
    after = re.sub(r"\s\S{0,20}$", "", after) + "…" if end + _AFTER < len(text) else after
    return [re.sub(r"\s+", " ", piece) for piece in (before, text[start:end], after)]


def _find(text: str, phrases: list[Phrase]) -> Span | None:
    for phrase in dict.fromkeys(phrases):
        term, pattern, is_prefix = str(phrase), phrase_pattern(phrase), phrase.is_prefix
        if term.isascii() and term.isalnum():
            # For speed alone: a short word is part of thousands of longer ones.
            pattern += f"(?<![a-z]{term})" + ("" if is_prefix else "(?![a-z])")
        for found in re.finditer(pattern, text):
            start, end = found.span()
            if not is_inside_word(text, start) and (is_prefix or not is_inside_word(text, end)):
                return start, end
    return None


def _find_folded(text: str, phrases: list[Phrase]) -> Span | None:
    """A character can fold to several, as ß does, or to none."""
    folded = {character: fold(character) for character in set(text)}
    pieces = list(map(folded.__getitem__, text))
    if span := _find("".join(pieces), phrases):
        ends = list(accumulate(map(len, pieces)))
        return bisect_right(ends, span[0]), bisect_left(ends, span[1]) + 1
    return None
