"""Pages without text, read by the program Tesseract."""

import io
import math
import os
import re
import subprocess
import time
from contextlib import closing
from statistics import mean, median
from typing import Any

import pypdfium2 as pdfium
from lxml import etree

from readcrawl.extraction.pdf.layout import Font, Span, Style

_DOTS_PER_POINT = 300 / 72
# A poster, or a scan that takes a pixel for a point, is drawn smaller.
_MOST_PIXELS = 12_000_000
# Tesseract's confidence, out of 100. Below it lie photographs, handwriting and other alphabets.
_LEGIBLE = 60
# The measured heights of lines in one size of type differ by up to this share.
_SIZE_NOISE = 0.2
_FONT = Font("", is_bold=False, is_italic=False, is_fixed=False)
_ROTATION = re.compile(rb"Rotate: (\d+)")


class Recognizer:
    """Reads the pages of one PDF, within one time limit."""

    def __init__(self, languages: str, seconds: float) -> None:
        self._languages, self._seconds_left = languages, seconds
        self._sizes: list[float] = []

    def spans(self, page: pdfium.PdfPage) -> list[Span]:
        """Returns no spans if nothing on the page is legible. Raises TimeoutError."""
        if self._seconds_left <= 0:
            raise TimeoutError
        started = time.monotonic()
        self._deadline = started + self._seconds_left
        try:
            return self._read(page)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            self._seconds_left -= time.monotonic() - started

    def _read(self, page: pdfium.PdfPage) -> list[Span]:
        width, height = (max(side, 1) for side in page.get_size())
        scale = min(_DOTS_PER_POINT, math.sqrt(_MOST_PIXELS / (width * height)))
        with closing(page.render(scale, grayscale=True)) as bitmap:
            image = bitmap.to_pil().copy()
        lines = self._lines(image)
        # Asking which way is up costs as much as reading, so it is asked only after a failure.
        if not lines and (found := _ROTATION.search(self._tesseract(image, "--psm", "0"))):
            turn = int(found[1])
            lines = self._lines(image.rotate(-turn, expand=True)) if turn else []
        if not lines:
            return []
        sizes = [_numbers(line, "x_size")[0] / scale for line in lines]
        self._known_size(median(sizes))
        return [
            span
            for line, size in zip(lines, sizes, strict=True)
            for span in _words(line, self._known_size(size), scale, height)
        ]

    def _known_size(self, size: float) -> float:
        """Snaps a size to the first similar one, since a paragraph must keep one size."""
        for known in self._sizes:
            if abs(size - known) <= _SIZE_NOISE * known:
                return known
        self._sizes.append(size)
        return size

    def _lines(self, image: Any) -> list[Any]:
        """The lines of hOCR, if most of them are upright and legible."""
        hocr = self._tesseract(image, "-l", self._languages, "-c", "tessedit_create_hocr=1")
        root = etree.fromstring(hocr or b"<html/>", etree.XMLParser(recover=True))
        found: Any = root.xpath("//*[*[@class='ocrx_word'][normalize-space()]]")
        lines = [line for line in found if not _numbers(line, "textangle")]
        if 2 * len(lines) <= len(found):
            return []
        confidence = mean(_numbers(word, "x_wconf")[0] for line in lines for word in line)
        return found if confidence >= _LEGIBLE else []

    def _tesseract(self, image: Any, *arguments: str) -> bytes:
        file = io.BytesIO()
        image.save(file, "PPM")
        return subprocess.run(
            ["tesseract", "stdin", "stdout", "--dpi", "300", *arguments],
            input=file.getvalue(),
            capture_output=True,
            timeout=self._deadline - time.monotonic(),
            # There is a worker for each core already.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        ).stdout


def _words(line: Any, size: float, scale: float, height: float) -> list[Span]:
    _, _, _, bottom = _numbers(line, "bbox")
    _, offset = _numbers(line, "baseline") or (0, 0)
    baseline = (bottom + offset) / scale - height
    style, spans = Style(_FONT, max(round(size, 1), 1)), []
    for word in line:
        left, _, right, _ = _numbers(word, "bbox")
        if text := "".join(word.itertext()).strip():
            # Chinese and Japanese have no spaces between their words.
            space = "" if "\u2e80" <= text[-1] < "\uac00" else " "
            spans.append(Span(text + space, style, left / scale, right / scale, baseline))
    return spans


def _numbers(element: Any, name: str) -> list[float]:
    """hOCR keeps an element's properties in its title, as in "bbox 1 2 3 4; x_wconf 96"."""
    properties = (one.split() for one in element.get("title").split(";"))
    return next(([*map(float, values)] for key, *values in properties if key == name), [])
