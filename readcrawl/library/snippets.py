"""The passage of a text that a search found."""

import re

from readcrawl.store.terms import fold, query_terms

_BEFORE, _AFTER = 70, 130


def snippet(text: str, query: str) -> list[str] | None:
    """Three pieces of plain text: before the match, the match, and after it."""
    terms = [term for term, _ in query_terms(query)]
    folded = text.lower()
    if not text.isascii() and not (len(folded) == len(text) and any(t in folded for t in terms)):
        # One character for one, so that positions hold.
        folded = text.translate({ord(c): (fold(c) or c)[0] for c in set(text)})
    for term in (fold(query).strip(), *terms):
        start = folded.find(term)
        while start > 0 and term[0].isascii() and folded[start - 1].isalnum():
            start = folded.find(term, start + 1)
        if start >= 0 and term:
            end = start + len(term)
            before, after = text[max(0, start - _BEFORE) : start], text[end : end + _AFTER]
            before = "…" + re.sub(r"^\S{0,20}\s", "", before) if start > _BEFORE else before
            after = re.sub(r"\s\S{0,20}$", "", after) + "…" if end + _AFTER < len(text) else after
            return [re.sub(r"\s+", " ", piece) for piece in (before, text[start:end], after)]
    return None
