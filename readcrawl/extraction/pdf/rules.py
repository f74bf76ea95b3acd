"""The straight lines that a page draws, and its small shapes."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.layout import Box
from readcrawl.extraction.pdf.objects import MOST_OBJECTS, matrix_of, objects_in

_MOST_SEGMENTS = 400
# In points.
_THICKEST = 3.5
_LARGEST_BULLET = 8


def read_rules(page: pdfium.PdfPage) -> list[Box]:
    """A rule has no height or no width. Small shapes are included, as they may be bullets."""
    rules = (
        rule
        for path, _, outer in objects_in(page.raw, [raw.FPDF_PAGEOBJ_PATH])
        for rule in _path_rules(path, matrix_of(path).multiply(outer))
    )
    return list(islice(rules, MOST_OBJECTS))


def _path_rules(path: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix) -> Iterator[Box]:
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    for points, is_curved in _outlines(path, matrix):
        xs, ys = zip(*points, strict=True)
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
        thin, long = sorted((right - left, bottom - top))
        if 2 < thin <= long < min(_LARGEST_BULLET, 1.2 * thin):
            yield Box(left, top, right, bottom)
        elif is_curved or not long > _THICKEST:
            continue
        elif thin < _THICKEST:
            x, y = (left + right) / 2, (top + bottom) / 2
            yield Box(left, y, right, y) if right - left == long else Box(x, top, x, bottom)
        elif is_stroked:
            for (x, y), (next_x, next_y) in pairwise(points):
                if abs(y - next_y) < 0.1 < abs(x - next_x):
                    yield Box(min(x, next_x), y, max(x, next_x), y)
                elif abs(x - next_x) < 0.1 < abs(y - next_y):
                    yield Box(x, min(y, next_y), x, max(y, next_y))


def _outlines(
    path: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix
) -> Iterator[tuple[list[tuple[float, float]], bool]]:
    """The points of each figure in the path, and whether it has a curve."""
    count = raw.FPDFPath_CountSegments(path)
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    is_curved = False
    for index in range(count if count <= _MOST_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO and points:
            yield points, is_curved
            points, is_curved = [], False
        is_curved |= kind == raw.FPDF_SEGMENT_BEZIERTO
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        across, up = matrix.on_point(x.value, y.value)
        points.append((across, -up))
    if points:
        yield points, is_curved
