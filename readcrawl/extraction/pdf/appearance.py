"""What a page shows, held against the text that was read from it."""

from contextlib import closing
from functools import cached_property

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from readcrawl.extraction.pdf.layout import Box, Span, length_of

# At this length of its longer side, a page's lines of print are still apart.
_PIXELS = 800
_LONGEST_PAGE = 1e39
# Shades that are closer than this look like one.
_FAINTEST = 8
# Drawing the places of this many spans costs about as much as drawing the page.
_MOST_GLANCES = 8
# The step in shade at the side of a letter's stroke.
_EDGE = 28
# Lines are sought in narrow strips, where neither skew nor a second column blurs them.
_STRIP = 40
_CHARACTERS_IN_A_STRIP = 8
_EDGES_IN_A_LINE, _EDGES_BETWEEN_LINES = 8, 2
_LOWEST_LINE, _HIGHEST_LINE = 3, 24
# The labels of a chart and the title on a cover have fewer characters in long lines.
_LEAST_WRITING = 120
_FEWEST_LINES = 6


class Appearance:
    """A small grey rendering, which is made only when a question needs it."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self.box = Box.from_pdfium(*page.get_bbox())
        # A page's size can overflow to infinity, and a scale of 0 would be divided by.
        self._scale: float = _PIXELS / min(max(1, *page.get_size()), _LONGEST_PAGE)
        self._glances = 0

    @cached_property
    def _shades(self) -> NDArray[np.int16]:
        return self._drawn(0, 0, 0, 0)

    def _drawn(self, *crop: float) -> NDArray[np.int16]:
        # Text has its positions on the page as it is before a viewer turns it.
        turn = -self._page.get_rotation() % 360
        try:
            drawn = self._page.render(self._scale, turn, crop, grayscale=True, draw_annots=False)
        except (ValueError, OverflowError):
            # The page or the place is less than a pixel wide, or endless.
            return np.zeros((1, 1), np.int16)
        with closing(drawn):
            return np.array(drawn.to_numpy(), np.int16).reshape(drawn.height, drawn.width)

    def is_blank(self, span: Span) -> bool:
        self._glances += 1
        box = self._middle_of(span)
        if self._glances > _MOST_GLANCES:
            shades = self._shades[self._pixels(box)]
        else:
            shades = self._drawn(*margins(box, self.box))
        return not shades.size or bool(np.ptp(shades) < _FAINTEST)

    def _middle_of(self, span: Span) -> Box:
        """A box that blacks out a word may be no larger than the word."""
        box, pixel = span.box, 1 / self._scale
        # A single stroke or an underscore may lie at the very edge.
        inset = span.style.size / 5 if sum(map(str.isalnum, span.text)) > 1 else -pixel
        across = min(inset, box.width / 2 - 2 * pixel)
        up = min(inset, box.height / 2 - 2 * pixel)
        return Box(box.left + across, box.top + up, box.right - across, box.bottom - up)

    def has_unread_writing(self, spans: list[Span], *, is_picture: bool) -> bool:
        """Whether most of the page's writing lies outside the spans, as a picture or as shapes."""
        read = length_of(spans)
        unread = np.ones(self._shades.shape, bool)
        for span in spans:
            unread[self._pixels(span.box)] = False
        if is_picture and read < _LEAST_WRITING and _has_lines_of_ink(self._shades, unread):
            return True
        least = max(_LEAST_WRITING, read)
        return (
            _characters_in_lines(self._shades, unread) > least
            or _characters_in_lines(self._shades.T, unread.T) > least
        )

    def _pixels(self, box: Box) -> tuple[slice, slice]:
        x, y = self.box.left, self.box.top
        distances = box.left - x, box.top - y, box.right - x, box.bottom - y
        left, top, right, bottom = (int(min(_PIXELS, max(0, self._scale * it))) for it in distances)
        return slice(top, bottom + 1), slice(left, right + 1)


def margins(box: Box, page: Box) -> list[float]:
    """What PDFium must crop from the page's left, bottom, right and top to draw only the box."""
    sides = (
        box.left - page.left,
        page.bottom - box.bottom,
        page.right - box.right,
        box.top - page.top,
    )
    return [max(0, side) for side in sides]


def _bands(is_marked: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The stretches of marked rows that are as high as a line of writing."""
    bounds = np.flatnonzero(np.diff(is_marked, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(start, end) for start, end in bounds if _LOWEST_LINE <= end - start <= _HIGHEST_LINE]


def _has_lines_of_ink(shades: NDArray[np.int16], unread: NDArray[np.bool_]) -> bool:
    """Handwriting and blurred print have few edges, but are still long lines on clean paper."""
    ink = (shades < np.median(shades) - _EDGE) & unread
    rows = ink.sum(axis=1)
    long = [
        rows[start:end].sum()
        for start, end in _bands(rows > rows.max() / 8)
        if ink[start:end].any(axis=0).mean() > 0.4
    ]
    return len(long) >= _FEWEST_LINES and sum(long) > 0.7 * rows.sum()


def _characters_in_lines(shades: NDArray[np.int16], unread: NDArray[np.bool_]) -> int:
    """Estimates the count. Print makes long, low bands full of edges, with calm rows between."""
    edges = (np.abs(np.diff(shades)) > _EDGE) & unread[:, 1:]
    height, strips = len(edges), edges.shape[1] // _STRIP
    counts = edges[:, : strips * _STRIP].reshape(height, strips, _STRIP).sum(axis=2)
    is_line = np.zeros(counts.shape, bool)
    middles = []
    for strip, rows in enumerate(counts.T):
        # A frame or a table's rule adds its edges to every row that it passes.
        is_busy = rows > max(_EDGES_BETWEEN_LINES, rows.max() // 4)
        for start, end in _bands(is_busy):
            if rows[start:end].mean() >= _EDGES_IN_A_LINE:
                is_line[start:end, strip] = True
                middles.append(((start + end) // 2, strip))
    # The grain of a photograph, and the marks of a chart, make few bands and no long ones.
    if counts[is_line].sum() < counts.sum() / 2:
        return 0
    return _CHARACTERS_IN_A_STRIP * sum(
        is_line[row, max(0, strip - 2) : strip + 3].sum() >= 4 for row, strip in middles
    )
