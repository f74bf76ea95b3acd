"""Spans gathered into lines, with their superscripts, accents and wide gaps."""

import re
import unicodedata

from readcrawl.extraction.pdf.columns import CELL_GAP, by_column, mark_cells
from readcrawl.extraction.pdf.layout import UNKNOWN, Line, Span
from readcrawl.extraction.pdf.right_to_left import (
    RIGHT_TO_LEFT,
    in_reading_order,
    is_mostly_right_to_left,
)

# All distances are in ems.
_SAME_LINE = 0.62
_SPACE = 0.15
_HALF_A_SPACE = 1 / 6
# Listings spread their words over a grid, and PDFium takes the slack for spaces.
_LISTING_SPACE = 0.42
_SCRIPT_SIZE = 0.87

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Radicals that fonts share with Chinese characters, shaped Arabic, and the italics of formulas.
_GLYPH_FORMS = re.compile("[\u2f00-\u2fd5\ufb1d-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]+")
_LEADER = re.compile(r" ?(?:\. ?){6,}")
_UNKNOWN_WORDS = re.compile(f"{UNKNOWN}(?: ?{UNKNOWN})+")
_ACCENTS = dict(
    zip("¨´ˆ˜ˇ˘˚˝¸˙", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u030b\u0327\u0307", strict=True)
)
# TeX draws an accent, and then the letter under it.
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")


def lines_from(spans: list[Span], page: int, turn: int) -> list[Line]:
    """`turn` is the direction of most of the page's text."""
    rows: list[list[Span]] = []
    # The span that a superscript is measured against.
    anchor = None
    for span in spans:
        if anchor and span.turn == anchor.turn and _continues(anchor, rows[-1][-1], span):
            rows[-1].append(span)
            if span.style.size >= anchor.style.size or len(anchor.text) < 3:
                anchor = span
        else:
            rows.append([span])
            anchor = span
    if is_bidirectional := bool(RIGHT_TO_LEFT.search("".join(span.text for span in spans))):
        is_mirrored = is_mostly_right_to_left(spans)
        for span in spans:
            span.text = span.text.strip()
        rows = [in_reading_order(row, is_mirrored=is_mirrored) for row in rows]
    else:
        rows = by_column(rows)
        mark_cells(rows)
    lines = (_line(row, page, turn, lacks_spaces=is_bidirectional) for row in rows)
    return [line for line in lines if UNKNOWN not in line.text or any(map(str.isalnum, line.text))]


def _continues(anchor: Span, last: Span, span: Span) -> bool:
    small, large = sorted((anchor.style.size, span.style.size))
    # A dropped capital stands on a later line than the word that it opens.
    if len(anchor.text.strip()) == 1 and anchor is last and anchor.style.size > 2 * span.style.size:
        return abs(span.left - last.right) < small and 0 <= last.baseline - span.baseline < large
    if abs(span.baseline - anchor.baseline) > _SAME_LINE * min(large, 1.6 * small):
        return False
    return span.left > last.left - 2 * large or abs(span.baseline - anchor.baseline) < 0.1 * small


def _line(spans: list[Span], page: int, turn: int, *, lacks_spaces: bool) -> Line:
    main = max(spans, key=lambda span: span.style.size * min(len(span.text), 20))
    size, baseline = main.style.size, main.baseline
    is_listing = all(span.style.font.is_fixed for span in spans)
    merged: list[Span] = []
    for span in spans:
        if span.style.size < _SCRIPT_SIZE * size:
            rise = (baseline - span.baseline) / size
            span.script = "sup" if rise > 0.2 else "sub" if rise < -0.08 else None
        if not merged:
            merged.append(span)
            continue
        last = merged[-1]
        gap = max(span.left - last.right, last.left - span.right) / size
        span.opens_cell |= gap > CELL_GAP
        # Single glyphs, and Chinese characters, may be spaced out within a word.
        is_loose = len(last.text) == 1 or len(span.text) == 1 or span.text[0] >= "\u2e80"
        space = _HALF_A_SPACE if lacks_spaces else _SPACE * (1 + is_loose)
        if is_listing and gap < _LISTING_SPACE:
            last.text = last.text.rstrip(" ")
        elif gap > space and not last.text.endswith(" "):
            last.text += " "
        elif (span.script or last.script) and -0.5 < gap < _SPACE / 2:
            last.text = last.text.rstrip(" ")
        if span.style == last.style and span.script == last.script and not span.opens_cell:
            last.text += span.text
            last.left, last.right = min(last.left, span.left), max(last.right, span.right)
        else:
            merged.append(span)
    for span in merged:
        if not is_listing:
            span.text = _LEADER.sub(" … ", span.text)
        if not span.text.isascii():
            span.text = _plain_letters(span.text)
    return Line(merged, page, (main.turn - turn) % 4)


def _plain_letters(text: str) -> str:
    # A character outside the basic plane arrives as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
    text = _GLYPH_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    return unicodedata.normalize("NFC", _UNKNOWN_WORDS.sub(UNKNOWN, text))
