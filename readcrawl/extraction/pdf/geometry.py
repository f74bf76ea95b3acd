"""Places on a page, measured as its lines are."""

import math
from ctypes import c_float
from statistics import mode

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.layout import Box


def usual_turn(text: pdfium.PdfTextPage) -> int:
    """The direction of most of a page's text, in quarter turns."""
    count, matrix = text.count_chars(), raw.FS_MATRIX()
    turns = [
        round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        for index in range(0, count, count // 7 + 1)
        if raw.FPDFText_GetMatrix(text.raw, index, matrix) and math.isfinite(matrix.a + matrix.b)
    ]
    return mode(turns or [0])


def upright(left: float, bottom: float, right: float, top: float, turn: int) -> Box:
    """A rectangle of PDFium's, whose y grows upwards whichever way the text runs."""
    return turned(Box(left, -top, right, -bottom), turn)


def turned(box: Box, turns: int) -> Box:
    for _ in range(turns % 4):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def bounds_of(drawn: object, forms: tuple[pdfium.PdfMatrix, ...], turn: int) -> Box:
    """`forms` has the matrices of the forms that hold the object, innermost first."""
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
    edges = left.value, bottom.value, right.value, top.value
    for matrix in forms:
        edges = matrix.on_rect(*edges)
    return upright(*edges, turn)


def shared(one: Box, other: Box) -> Box:
    """The overlap of two boxes, whose area is 0 if they do not meet."""
    return Box(
        max(one.left, other.left),
        max(one.top, other.top),
        min(one.right, other.right),
        min(one.bottom, other.bottom),
    )


def area(box: Box) -> float:
    return max(box.right - box.left, 0) * max(box.bottom - box.top, 0)
