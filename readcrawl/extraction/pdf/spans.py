"""A page's characters in spans of one style, in the order in which they are drawn."""

import ctypes
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.layout import Font, Span, Style
from readcrawl.extraction.pdf.objects import untyped
from readcrawl.extraction.pdf.right_to_left import PIECE, RIGHT_TO_LEFT

_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|-(?:bd|sb)|[.-]BI?\b|^(?:cm|sf)\w*bx", re.I)
_ITALIC = re.compile(r"ital|obli|[-a-z]It\b|[.-]B?I\b|^(?:cm|sf)\w*(?:ti|sl)\d", re.I)
_FIXED = re.compile(r"mono(?!type)|courier|consol|menlo|typewr|nimbusmon|^(?:cm|sf)\w*tt\d", re.I)
# The tag of a subset, and the number that some programs give each part of one font.
_NOT_THE_NAME = re.compile(r"^[A-Z]{6}\+|\+\w\w$")
_ITALIC_FLAG, _FORCE_BOLD_FLAG = 1 << 6, 1 << 18
_SPACES = {code: " " for code in (*b"\r\n\t", *range(0xA0, 0x3001)) if chr(code).isspace()}
# PDFium's mark for a hyphen at the end of a line.
_LINE_END_HYPHEN = "\x02"
# Ems for each character. Prose has under a half.
_SPARSE = 0.53
# In quarter turns. The text over a crooked scan leans less.
_ASKEW = 0.2
_WORD = re.compile("[^ ]+ *")

_unicode_at = untyped(raw.FPDFText_GetUnicode, ctypes.c_uint, ctypes.c_void_p, ctypes.c_int)
_object_at = untyped(raw.FPDFText_GetTextObject, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
_font_of = untyped(raw.FPDFTextObj_GetFont, ctypes.c_void_p, ctypes.c_void_p)


def read_spans(page: pdfium.PdfTextPage) -> list[Span]:
    indexes = range(page.count_chars())
    address = ctypes.cast(page.raw, ctypes.c_void_p).value
    text = page.get_text_range(errors="replace").replace("\ufffe", _LINE_END_HYPHEN)
    # PDFium's text leaves out control characters, so it may be out of step with the indexes.
    if len(text) != len(indexes):
        codes = map(_unicode_at, repeat(address), indexes)
        text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
    reader = _Reader(page, is_bidirectional=bool(RIGHT_TO_LEFT.search(text)))
    spans: list[Span] = []
    end = 0
    for drawn, group in groupby(map(_object_at, repeat(address), indexes)):
        start, end = end, end + len(list(group))
        # PDFium makes up a line break after a superscript. Positions tell the real ones.
        if text.startswith("\r\n", start):
            start += 2
        piece = text[start:end].removesuffix("\r\n").translate(_SPACES)
        if spans and piece[:1] == " " and spans[-1].text[-1] != " ":
            spans[-1].text += " "
        if drawn and piece.strip(" "):
            words = piece.lstrip(" ")
            spans += reader.spans(drawn, start + len(piece) - len(words), words)
    return spans


class _Reader:
    def __init__(self, page: pdfium.PdfTextPage, *, is_bidirectional: bool) -> None:
        self._page, self._is_bidirectional = page.raw, is_bidirectional
        self._fonts: dict[int, Font] = {}
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def spans(self, drawn: int, first: int, text: str) -> Iterator[Span]:
        page, matrix = self._page, self._matrix
        raw.FPDFText_GetMatrix(page, first, matrix)
        quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        if math.isnan(quarters):
            return
        turn, is_diagonal = round(quarters) % 4, abs(quarters - round(quarters)) > _ASKEW
        # The height across the baseline, which slanting does not change.
        area = abs(matrix.a * matrix.d - matrix.b * matrix.c)
        scale = area / (math.hypot(matrix.a, matrix.b) or 1)
        size = abs(raw.FPDFText_GetFontSize(page, first)) * scale
        raw.FPDFText_GetCharOrigin(page, first, self._x, self._y)
        x, y = self._x.value, self._y.value
        baseline = (-y, x, y, -x)[turn]
        left, right = self._reach(first, text, turn)
        if not math.isfinite(size + left + right + baseline):
            return
        # A bitmap font has a scale of its own, which PDFium does not tell.
        if size < 1.5:
            size = max(1.5, 2 * (right - left) / len(text))
        is_unmapped = raw.FPDFText_HasUnicodeMapError(page, first) == 1 and all(
            raw.FPDFText_HasUnicodeMapError(page, index) == 1
            for index, character in enumerate(text, first)
            if character not in (" ", _LINE_END_HYPHEN)
        )
        if not is_unmapped or text.rstrip(" ").endswith(_LINE_END_HYPHEN):
            text = text.replace(_LINE_END_HYPHEN, "-")
        style = Style(self._font(_font_of(drawn)), round(size, 1))
        is_dense = right - left < _SPARSE * size * len(text) and not self._is_bidirectional
        pieces = [(text, left, right)] if is_dense else self._words(first, text, turn, style)
        for text, left, right in pieces:
            yield Span(text, style, left, right, baseline, turn, is_diagonal, is_unmapped, drawn)

    def _words(
        self, first: int, text: str, turn: int, style: Style
    ) -> Iterator[tuple[str, float, float]]:
        """A table's row may be drawn at once, and only its words' places show the cells."""
        for word in (PIECE if self._is_bidirectional else _WORD).finditer(text):
            left, right = self._reach(first + word.start(), word[0], turn)
            piece = word[0]
            # PDFium turns around the letters of a ligature, which were in order already.
            if (
                RIGHT_TO_LEFT.match(piece)
                and self._extent(first + word.start(), turn)[1] < right - style.size / 8
            ):
                piece = piece[::-1]
            if math.isfinite(left + right):
                yield piece, left, right

    def _reach(self, first: int, text: str, turn: int) -> tuple[float, float]:
        left, right = self._extent(first, turn)
        last_left, last_right = self._extent(first + len(text.rstrip(" ")) - 1, turn)
        return min(left, last_left), max(right, last_right)

    def _extent(self, index: int, turn: int) -> tuple[float, float]:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._page, index, box)
        start, end = (box.bottom, box.top) if turn % 2 else (box.left, box.right)
        return (start, end) if turn < 2 else (-end, -start)

    def _font(self, address: int) -> Font:
        if address not in self._fonts:
            font = ctypes.cast(address, raw.FPDF_FONT)
            name = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(font, name, len(name))
            self._fonts[address] = _described(name.value, max(raw.FPDFFont_GetFlags(font), 0))
        return self._fonts[address]


@lru_cache(1024)
def _described(base_name: bytes, flags: int) -> Font:
    name = _NOT_THE_NAME.sub("", base_name.decode("latin-1"))
    return Font(
        name,
        is_bold=bool(flags & _FORCE_BOLD_FLAG or _BOLD.search(name)),
        is_italic=bool(flags & _ITALIC_FLAG or _ITALIC.search(name)),
        # The flag for a fixed pitch is also set on fonts for Chinese and Japanese.
        is_fixed=bool(_FIXED.search(name)),
    )
