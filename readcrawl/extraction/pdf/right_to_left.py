"""Arabic and Hebrew. PDFium orders the letters within a piece of text, but not the pieces."""

import re
from itertools import groupby

from readcrawl.extraction.pdf.layout import Span

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
# What has one direction throughout: a word, a number, or a mark between them.
PIECE = re.compile(rf"[{_LETTERS}]+|[^\W{_LETTERS}]+|[^ ]")

_BRACKETS = {"(": ")", "[": "]", ")": "(", "]": "["}


def is_mostly_right_to_left(spans: list[Span]) -> bool:
    text = "".join(span.text for span in spans)
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def in_reading_order(spans: list[Span], *, is_mirrored: bool) -> list[Span]:
    """A right-to-left page is mirrored, so that its lines too start on the left."""
    if is_mirrored:
        for span in spans:
            span.left, span.right = -span.right, -span.left
    spans = sorted(spans, key=lambda span: span.left + span.right)
    ordered: list[Span] = []
    for is_against, group in groupby(
        zip(_against_the_page(spans, is_mirrored), spans, strict=True), lambda pair: pair[0]
    ):
        stretch = [span for _, span in group]
        if is_against:
            ends = stretch[0].left + stretch[-1].right
            for span in stretch:
                span.left, span.right = ends - span.right, ends - span.left
            stretch.reverse()
        ordered += stretch
    _turn_brackets(ordered)
    return ordered


def _against_the_page(spans: list[Span], is_mirrored: bool) -> list[bool]:
    """Marks follow the pieces on both sides of them, as in Unicode's algorithm."""
    against = [False] * len(spans)
    last = None
    for index, span in enumerate(spans):
        if RIGHT_TO_LEFT.match(span.text):
            is_against = not is_mirrored
        elif span.text[0].isalnum():
            is_against = is_mirrored
        else:
            continue
        if is_against:
            start = index if last is None else last
            against[start : index + 1] = [True] * (index + 1 - start)
        last = index if is_against else None
    return against


def _turn_brackets(spans: list[Span]) -> None:
    """Some files name a bracket by its shape and some by its meaning, so spacing decides."""
    for index, span in enumerate(spans):
        if span.text in _BRACKETS:
            before = span.left - spans[index - 1].right if index else span.style.size
            after = (
                spans[index + 1].left - span.right if index + 1 < len(spans) else span.style.size
            )
            if abs(before - after) > span.style.size / 8 and (before > after) != (
                span.text in "(["
            ):
                span.text = _BRACKETS[span.text]
