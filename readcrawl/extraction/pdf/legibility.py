"""Text that looks right on the page, but whose glyphs do not say which letters they are."""

import re
from collections import defaultdict

from readcrawl.extraction.pdf.layout import UNKNOWN, Font, Span

SCANNED = "scanned, and need OCR (--ocr)"
UNRECOGNIZED = "scanned, and OCR finds them illegible (--ocr-languages)"
OUT_OF_TIME = "unread, as OCR ran out of time (READCRAWL_OCR_TIMEOUT, --pdf-pages)"
ILLEGIBLE = "in fonts that do not say which letters their glyphs are"
DAMAGED = "damaged"

_GLYPH = re.compile("[^ ]")
# Word leaves the Symbol font's glyphs in the private use area, at their Latin keys.
_SYMBOLS = {
    0xF000 + ord(key): symbol
    for key, symbol in zip(
        "abcdefghiklmnopqrstuwxyzDFGLPQSWXY+-<=>()£³±´»¹®°¥",
        "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ+−<=>()≤≥±×≈≠→°∞",
        strict=True,
    )
}
_NO_LETTER = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")
# Word's bullets, which are in the private use area of Symbol and Wingdings.
_BULLET = re.compile("^[\uf0b7\uf0a7\uf0d8\uf076\uf0fc\uf06e\uf06c\uf071](?= *$)")
# Where TeX's two encodings have their ligatures.
_TEX_LIGATURES = str.maketrans(
    dict(
        zip(
            "\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f",
            "ff fi ffi ffl ff fi fl ffi ffl".split(),
            strict=True,
        )
    )
)
_LATIN_WORD = re.compile(r"(?<![^\W\d_])[A-Za-z]{4,15}(?![^\W\d_])")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_ACCENTED = re.compile("[\xc0-\xff]")
_LONGEST_SYMBOL = 3
_MOST_LOST = 200
_ENOUGH_TO_JUDGE = 100
_SAMPLE_PARTS, _PART_LENGTH = 20, 1000


def mark_illegible(spans: list[Span]) -> bool:
    """Marks unknown glyphs, and tells whether they are more than some symbols and labels."""
    unmapped: defaultdict[Font, list[str]] = defaultdict(list)
    for span in spans:
        if span.is_unmapped:
            unmapped[span.style.font].append(span.text)
    # PDFium then gives the glyphs' numbers, which in old TeX fonts are the right letters.
    is_ascii = {font: _reads_as_words("".join(texts)) for font, texts in unmapped.items()}
    is_tex = any(is_ascii.values())
    total = lost = lost_words = 0
    for span in spans:
        if span.is_unmapped:
            is_readable = is_ascii[span.style.font] or (is_tex and not span.style.font.name)
            span.text = (
                span.text.translate(_TEX_LIGATURES)
                if is_readable
                else _GLYPH.sub(UNKNOWN, span.text)
            )
        total += len(span.text)
        if not span.text.isprintable() or UNKNOWN in span.text:
            text = _BULLET.sub("•", span.text)
            text = _NO_LETTER.sub(
                UNKNOWN, text.translate(_SYMBOLS) if "Symbol" in span.style.font.name else text
            )
            missing = text.count(UNKNOWN)
            lost += missing
            lost_words += missing if missing > _LONGEST_SYMBOL else 0
            span.text = text
    return lost > 0.4 * total or lost_words > _MOST_LOST


def _reads_as_words(text: str) -> bool:
    words = _LATIN_WORD.findall(text)
    spoken = sum(len(word) for word in words if word[1:].islower() and _VOWEL.search(word))
    return spoken > max(0.3 * len(text), 0.85 * sum(map(len, words)))


def is_scrambled(text: str) -> bool:
    """Whether a font names the wrong letters: shifted ones, or another alphabet as Latin-1."""
    step = max(len(text) // _SAMPLE_PARTS, _PART_LENGTH)
    sample = " ".join(text[start : start + _PART_LENGTH] for start in range(0, len(text), step))
    letters = sum(map(str.isalpha, sample))
    if letters < _ENOUGH_TO_JUDGE:
        return False
    if len(_ACCENTED.findall(sample)) > 0.6 * letters:
        return True
    found = _LATIN_WORD.findall(sample)
    words = set(found)
    # Abbreviations lack vowels too, but are not most of a text.
    if sum(map(str.isupper, found)) < 0.7 * len(found):
        words = {word for word in words if word[1:].islower()}
    if len(words) < 20 or sum(map(len, found)) < letters / 2:
        return False
    return sum(not _VOWEL.search(word) for word in words) > 0.15 * len(words)
