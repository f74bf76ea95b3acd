"""A page's link annotations: which words they cover, and where they lead."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.layout import Box, Destination, Link

# Each link costs a pass over its page's characters.
_MOST_ON_A_PAGE = 400
_LONGEST_ADDRESS = 2000
_LONGEST_LABEL = 300
# A link may also start a program, run a script or open a file on the author's disk.
_SAFE = re.compile(r"https?://[^/]|mailto:.|tel:.|www\.", re.I)


def read_links(page: pdfium.PdfPage, text: pdfium.PdfTextPage, turn: int) -> list[Link]:
    links: list[Link] = []
    for annotation in islice(_annotations(page), _MOST_ON_A_PAGE):
        if target := _target(page.pdf.raw, annotation):
            links += (
                Link(Box.from_pdfium(*rectangle).turned(turn), _words(text, *rectangle), target)
                for rectangle in islice(_rectangles(annotation), _MOST_ON_A_PAGE - len(links))
            )
    return links


def _annotations(page: pdfium.PdfPage) -> Iterator[object]:
    position, annotation = ctypes.c_int(), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page.raw, position, annotation):
        yield annotation


def _rectangles(annotation: object) -> Iterator[tuple[float, float, float, float]]:
    """A link that wraps may have a rectangle for each of its lines."""
    corners, whole = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFLink_CountQuadPoints(annotation)
    for index in range(count):
        raw.FPDFLink_GetQuadPoints(annotation, index, corners)
        xs = corners.x1, corners.x2, corners.x3, corners.x4
        ys = corners.y1, corners.y2, corners.y3, corners.y4
        yield min(xs), min(ys), max(xs), max(ys)
    if count < 1 and raw.FPDFLink_GetAnnotRect(annotation, whole):
        (left, right), (bottom, top) = (
            sorted(pair) for pair in ((whole.left, whole.right), (whole.bottom, whole.top))
        )
        yield left, bottom, right, top


def _words(text: pdfium.PdfTextPage, left: float, bottom: float, right: float, top: float) -> str:
    # PDFium gives every character that the rectangle touches, and a link's is a little too large.
    x, y = min(1.6, (right - left) / 3), min(2.0, (top - bottom) / 4)
    buffer = (ctypes.c_ushort * _LONGEST_LABEL)()
    length = raw.FPDFText_GetBoundedText(
        text.raw, left + x, top - y, right - x, bottom + y, buffer, len(buffer)
    )
    return bytes(buffer)[: 2 * length].decode("utf-16-le", "ignore").rstrip("\0")


def _target(document: object, annotation: object) -> str | Destination | None:
    action = raw.FPDFLink_GetAction(annotation)
    kind = raw.FPDFAction_GetType(action) if action else raw.PDFACTION_GOTO
    if kind == raw.PDFACTION_URI:
        buffer = ctypes.create_string_buffer(_LONGEST_ADDRESS)
        raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
        address = quote(buffer.value.strip(), "%/:@!$&'()*+,;=?#[]")
        if not _SAFE.match(address):
            return None
        return f"http://{address}" if address.lower().startswith("www.") else address
    place = raw.FPDFLink_GetDest(document, annotation) if kind == raw.PDFACTION_GOTO else None
    return _destination(document, place) if place else None


def _destination(document: object, place: object) -> Destination:
    has_x, has_y, has_zoom = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    x, y, zoom = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFDest_GetLocationInPage(place, has_x, has_y, has_zoom, x, y, zoom)
    top = -y.value if has_y.value else -math.inf
    count, view = ctypes.c_ulong(), (ctypes.c_float * 4)()
    if raw.FPDFDest_GetView(place, count, view) == raw.PDFDEST_VIEW_FITH and view[0]:
        top = -view[0]
    return Destination(raw.FPDFDest_GetDestPageIndex(document, place), x.value, top)
