"""The tables that a tagged PDF declares, with the place of each cell's text."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.layout import Box, Cell, Table, around

_DEEPEST = 40
_MOST_ELEMENTS = 20_000
_WIDEST_SPAN = 100
# In points. A dash or a full stop fills little of its line's height.
_SLACK = 3


def tagged_tables(page: pdfium.PdfPage) -> list[Table]:
    """Returns the page's tables, whose cells have their places but no lines yet."""
    tree = raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return []
    try:
        count = min(raw.FPDF_StructTree_CountChildren(tree), _MOST_ELEMENTS)
        roots = (raw.FPDF_StructTree_GetChildAtIndex(tree, index) for index in range(count))
        found = [table for root in roots if root for table in _find(root, "Table")]
        boxes = _marked_text(page) if found else {}
        return [_table([_row(row, boxes) for row in _find(table, "TR")]) for table in found]
    finally:
        raw.FPDF_StructTree_Close(tree)


def _children(element: raw.FPDF_STRUCTELEMENT) -> list[raw.FPDF_STRUCTELEMENT]:
    """A child with nothing on this page is a null pointer."""
    count = min(raw.FPDF_StructElement_CountChildren(element), _MOST_ELEMENTS)
    return [raw.FPDF_StructElement_GetChildAtIndex(element, index) for index in range(count)]


def _type(element: raw.FPDF_STRUCTELEMENT) -> str:
    name = ctypes.create_string_buffer(32)
    raw.FPDF_StructElement_GetType(element, name, len(name))
    return name.raw.decode("utf-16-le", "replace").rstrip("\0")


def _walk(root: raw.FPDF_STRUCTELEMENT, stop: str | None) -> Iterator[raw.FPDF_STRUCTELEMENT]:
    waiting = [(root, 0)]
    while waiting:
        element, depth = waiting.pop()
        yield element
        if depth < _DEEPEST and (not stop or _type(element) != stop):
            waiting += [(child, depth + 1) for child in reversed(_children(element)) if child]


def _find(root: raw.FPDF_STRUCTELEMENT, name: str) -> list[raw.FPDF_STRUCTELEMENT]:
    return [one for one in islice(_walk(root, name), _MOST_ELEMENTS) if _type(one) == name]


def _table(rows: list[list[Cell]]) -> Table:
    """Chromium does not tag an empty cell, so a short row's cells are placed by the fullest row."""
    fullest = max(rows, key=len, default=[])
    columns = [cell.box for cell in fullest if cell.box]
    is_plain = all(cell.columns == cell.rows == 1 for row in rows for cell in row)
    if not is_plain or not len(columns) == len(fullest) <= _WIDEST_SPAN:
        return Table(rows)
    for row in rows:
        cells, spare = row[:], len(columns) - len(row)
        row.clear()
        for cell in cells:
            while spare and cell.box and _is_nearer(cell.box, *columns[len(row) : len(row) + 2]):
                row.append(Cell([]))
                spare -= 1
            row.append(cell)
    return Table(rows)


def _is_nearer(box: Box, column: Box, following: Box) -> bool:
    """Whether the box belongs to the following column, or to one beyond it."""
    return box.left - column.right > following.left - box.right


def _row(row: raw.FPDF_STRUCTELEMENT, boxes: dict[int, list[Box]]) -> list[Cell]:
    return [_cell(child, boxes) if child else Cell([]) for child in _children(row)]


def _cell(cell: raw.FPDF_STRUCTELEMENT, boxes: dict[int, list[Box]]) -> Cell:
    own = [
        box
        for element in islice(_walk(cell, None), _MOST_ELEMENTS)
        for index in range(raw.FPDF_StructElement_CountChildren(element))
        for box in boxes.pop(raw.FPDF_StructElement_GetChildMarkedContentID(element, index), ())
    ]
    columns, rows = _span(cell, b"ColSpan"), _span(cell, b"RowSpan")
    return Cell([], around(own) if own else None, columns, rows, is_header=_type(cell) == "TH")


def _span(cell: raw.FPDF_STRUCTELEMENT, name: bytes) -> int:
    number = ctypes.c_float()
    for index in range(raw.FPDF_StructElement_GetAttributeCount(cell)):
        attributes = raw.FPDF_StructElement_GetAttributeAtIndex(cell, index)
        value = raw.FPDF_StructElement_Attr_GetValue(attributes, name)
        if value and raw.FPDF_StructElement_Attr_GetNumberValue(value, number):
            return int(number.value) if 1 <= number.value <= _WIDEST_SPAN else 1
    return 1


def _marked_text(page: pdfium.PdfPage) -> dict[int, list[Box]]:
    boxes = defaultdict(list)
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1):
        if (mark := raw.FPDFPageObj_GetMarkedContentID(text)) >= 0:
            left, bottom, right, top = text.get_bounds()
            boxes[mark].append(Box(left - _SLACK, -top - _SLACK, right, _SLACK - bottom))
    return boxes
