"""The passage of a text that a search found."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from readcrawl.store.terms import fold, is_inside_word, query_terms

_BEFORE, _AFTER = 70, 130

Span = tuple[int, int]
Terms = list[tuple[str, bool]]


def snippet(text: str, query: str) -> list[str] | None:
    """Three pieces of plain text: before the match, the match, and after it."""
    terms = query_terms(query)
    if not terms:
        return None
    terms.insert(0, (fold(query).strip(), terms[-1][1]))
    # Folding is slow, and most matches differ only in case.
    lower = text.lower()
    span = _find(lower, terms) if len(lower) == len(text) else None
    if span is None and not text.isascii():
        span = _find_folded(text, terms)
    if span is None:
        return None
    start, end = span
    before, after = text[max(0, start - _BEFORE) : start], text[end : end + _AFTER]
    before = "…" + re.sub(r"^\S{0,20}\s", "", before) if start > _BEFORE else before
    after = re.sub(r"\s\S{0,20}$", "", after) + "…" if end + _AFTER < len(text) else after
    return [re.sub(r"\s+", " ", piece) for piece in (before, text[start:end], after)]


def _find(text: str, terms: Terms) -> Span | None:
    for term, is_prefix in dict.fromkeys(terms):
        pattern = re.escape(term)
        if term.isascii() and term.isalnum():
            # For speed alone: a short word is part of thousands of longer ones.
            pattern += f"(?<![a-z]{term})" + ("" if is_prefix else "(?![a-z])")
        for found in re.finditer(pattern, text):
            start, end = found.span()
            if not is_inside_word(text, start) and (is_prefix or not is_inside_word(text, end)):
                return start, end
    return None


def _find_folded(text: str, terms: Terms) -> Span | None:
    """A character can fold to several, as ß does, or to none."""
    folded = {character: fold(character) for character in set(text)}
    pieces = list(map(folded.__getitem__, text))
    if span := _find("".join(pieces), terms):
        ends = list(accumulate(map(len, pieces)))
        return bisect_right(ends, span[0]), bisect_left(ends, span[1]) + 1
    return None
