"""The objects that a page draws, reached faster than through pypdfium2's helpers."""

import ctypes
from collections.abc import Collection, Iterator
from ctypes import c_int, c_ulong, c_void_p
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

# A page with more objects is a map or a chart.
MOST_OBJECTS = 20_000
_DEEPEST_FORM = 3


def untyped(function: Any, result: type, *arguments: type) -> Any:
    """The same function on plain addresses, which is several times as fast to call."""
    address = ctypes.cast(function, c_void_p).value
    assert address
    return ctypes.PYFUNCTYPE(result, *arguments)(address)


object_at = untyped(raw.FPDFPage_GetObject, c_void_p, c_void_p, c_int)
inner_at = untyped(raw.FPDFFormObj_GetObject, c_void_p, c_void_p, c_ulong)
type_of = untyped(raw.FPDFPageObj_GetType, c_int, c_void_p)


def objects_in(
    holder: Any, kinds: Collection[int], outer: pdfium.PdfMatrix | None = None, depth: int = 0
) -> Iterator[tuple[raw.FPDF_PAGEOBJECT, int, pdfium.PdfMatrix]]:
    """Yields a raw page's objects of these kinds, each with its kind and its forms' matrix."""
    outer = outer or pdfium.PdfMatrix()
    count = (raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects)(holder)
    for index in range(min(count, MOST_OBJECTS)):
        address = (inner_at if depth else object_at)(holder, index)
        if (kind := type_of(address)) in kinds:
            yield ctypes.cast(address, raw.FPDF_PAGEOBJECT), kind, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            form = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
            yield from objects_in(form, kinds, matrix_of(form).multiply(outer), depth + 1)


def matrix_of(drawn: raw.FPDF_PAGEOBJECT) -> pdfium.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(drawn, matrix := raw.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(matrix)
