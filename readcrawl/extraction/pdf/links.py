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
    position, annotation = ctypes.c_int(), raw.FPDF_LINK()
    for _ in range(_MOST_ON_A_PAGE):
        if not raw.FPDFLink_Enumerate(page.raw, position, annotation):
            break
        if target := _target(page.pdf, annotation):
            boxes = islice(_boxes(annotation), _MOST_ON_A_PAGE - len(links))
            links += (Link(box.turned(turn), _words(text, box), target) for box in boxes)
    return links


def _boxes(annotation: object) -> Iterator[Box]:
    """A link that wraps may have a rectangle for each of its lines."""
    corners, whole = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFLink_CountQuadPoints(annotation)
    for index in range(count):
        raw.FPDFLink_GetQuadPoints(annotation, index, corners)
        xs = corners.x1, corners.x2, corners.x3, corners.x4
        yield Box.enclosing(xs, (corners.y1, corners.y2, corners.y3, corners.y4))
    if count < 1 and raw.FPDFLink_GetAnnotRect(annotation, whole):
        yield Box.enclosing((whole.left, whole.right), (whole.bottom, whole.top))


def _words(text: pdfium.PdfTextPage, box: Box) -> str:
    # PDFium gives every character that the rectangle touches, and a link's is a little too large.
    x, y = min(1.6, box.width / 3), min(2.0, box.height / 4)
    words = text.get_text_bounded(box.left + x, y - box.bottom, box.right - x, -box.top - y)
    return str(words[:_LONGEST_LABEL])


def _target(document: pdfium.PdfDocument, annotation: object) -> str | Destination | None:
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


def _destination(document: pdfium.PdfDocument, place: object) -> Destination:
    has_x, has_y, has_zoom = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    x, y, zoom = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFDest_GetLocationInPage(place, has_x, has_y, has_zoom, x, y, zoom)
    top = -y.value if has_y.value else -math.inf
    mode, view = pdfium.PdfDest(place, document).get_view()
    if mode == raw.PDFDEST_VIEW_FITH and any(view):
        top = -view[0]
    return Destination(raw.FPDFDest_GetDestPageIndex(document, place), x.value, top)
