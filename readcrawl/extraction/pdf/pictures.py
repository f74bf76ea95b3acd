"""Where a PDF's pictures are: its images, and the drawings on pages with a figure's caption."""

import ctypes
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.layout import Box, Line, Page, Picture, around
from readcrawl.extraction.pdf.objects import objects_in
from readcrawl.extraction.pdf.passages import CAPTION

_MOST_PARTS = 3000
_MOST_PANELS = 100
_MOST_LINES = 300
_MOST_ON_A_PAGE = 20
# In points. What is smaller is an icon, a bullet or a rule.
_LEAST_SIDE, _LEAST_LENGTH = 24, 50
# In points: the white space within a panel, and that between panels or before a caption.
_GAP_IN_A_PANEL, _WIDEST_GAP = 8, 45
# A share of the page's height. What lies wholly in it belongs to the running head or the footer.
_MARGIN = 0.08
_THICKEST_RULE = 3
_SEGMENTS_OF_A_RECTANGLE = 5
# In characters. An image under more text is a background, or a scan with recognized words.
_MOST_TEXT_ON_AN_IMAGE = 150
_PROSE_LINE = 45
_LONGEST_HASHED = 200_000
# Slides that build up repeat a picture a few times. A logo is on more pages.
_MOST_REPEATS = 8


def read_pictures(page: pdfium.PdfPage, lines: list[Line], turn: int) -> list[Picture]:
    lines = [line for line in lines if not line.turn]
    captions = [_box_of(line) for line in lines if _is_caption(line)][:_MOST_ON_A_PAGE]
    paper = Box.from_pdfium(*page.get_bbox()).turned(turn)
    margin = _MARGIN * paper.height
    body = paper._replace(top=paper.top + margin, bottom=paper.bottom - margin)
    drawn = islice(_parts(page, turn, with_shapes=bool(captions)), _MOST_PARTS)
    parts = [part for part in drawn if part.box.meets(body)]
    lines = lines[:_MOST_LINES]
    is_background = partial(_is_background, lines=lines, paper=paper)
    parts = [part for part in parts if not (_is_large(part.box) and is_background(part.box))]
    parts = _figures(parts, lines, captions, is_background) if captions else _joined(parts, 1, [])
    return [
        part._replace(box=box)
        for part in parts
        if _is_large(box := _shared(part.box, paper)) and (captions or not is_background(part.box))
    ][:_MOST_ON_A_PAGE]


def remove_logos_and_scans(pages: list[Page]) -> None:
    repeats = Counter(key for page in pages for key in {one.fingerprint for one in page.pictures})
    most = max(1, min(len(pages) // 2, _MOST_REPEATS))
    for page in pages:
        page.pictures = [
            picture
            for picture in page.pictures
            if not page.trouble
            and (not picture.fingerprint or repeats[picture.fingerprint] <= most)
        ]


def _parts(page: pdfium.PdfPage, turn: int, *, with_shapes: bool) -> Iterator[Picture]:
    kinds = [raw.FPDF_PAGEOBJ_IMAGE, *[raw.FPDF_PAGEOBJ_PATH] * with_shapes]
    edges = [ctypes.c_float() for _ in range(4)]
    for drawn, kind, outer in objects_in(page.raw, kinds):
        raw.FPDFPageObj_GetBounds(drawn, *edges)
        box = Box.from_pdfium(*outer.on_rect(*(edge.value for edge in edges))).turned(turn)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            yield Picture(box, _fingerprint(drawn))
        else:
            yield Picture(box, None, raw.FPDFPath_CountSegments(drawn) > _SEGMENTS_OF_A_RECTANGLE)


def _fingerprint(image: object) -> tuple[int, int]:
    length = raw.FPDFImageObj_GetImageDataRaw(image, None, 0)
    buffer = ctypes.create_string_buffer(length if length <= _LONGEST_HASHED else 0)
    raw.FPDFImageObj_GetImageDataRaw(image, buffer, len(buffer))
    return length, zlib.crc32(buffer.raw)


def _joined(parts: list[Picture], reach: float, barriers: list[Box]) -> list[Picture]:
    """Merges parts within reach of each other, unless that would take in a barrier."""
    wholes: list[Picture] = []
    for part in parts:
        for index in reversed(range(max(len(wholes) - _MOST_ON_A_PAGE, 0), len(wholes))):
            whole = wholes[index]
            if not whole.box.meets(part.box, reach):
                continue
            box = around([whole.box, part.box])
            if not any(box.meets(barrier) for barrier in barriers):
                fingerprint = whole.fingerprint if whole.fingerprint == part.fingerprint else None
                part = Picture(box, fingerprint, whole.is_telling or part.is_telling)
                del wholes[index]
        wholes.append(part)
    return wholes


def _shared(one: Box, other: Box) -> Box:
    left, top = max(one.left, other.left), max(one.top, other.top)
    return Box(left, top, min(one.right, other.right), min(one.bottom, other.bottom))


def _figures(
    parts: list[Picture],
    lines: list[Line],
    captions: list[Box],
    is_background: Callable[[Box], bool],
) -> list[Picture]:
    """Shapes and images that no prose or caption keeps apart, with the labels around them."""
    barriers = captions + [_box_of(line) for line in lines if _is_prose(line)]
    labels = [box for line in lines if (box := _box_of(line)) not in barriers]
    # A shape around a caption is a frame or a background.
    parts = [
        part
        for part in parts
        if part.fingerprint or not any(part.box.meets(one) for one in captions)
    ]
    panels = _joined(parts, _GAP_IN_A_PANEL, captions)[:_MOST_PANELS]
    panels = [panel for panel in panels if min(panel.box.width, panel.box.height) > _THICKEST_RULE]
    figures = []
    for figure in _joined(_joined(panels, _WIDEST_GAP, barriers), _WIDEST_GAP, barriers):
        box = figure.box
        is_captioned = any(0 < caption.bottom - box.bottom < _WIDEST_GAP for caption in captions)
        if not (is_captioned or (figure.is_telling and not is_background(box))):
            continue
        for label in labels if not figure.fingerprint else ():
            if label.meets(figure.box, _GAP_IN_A_PANEL):
                wider = around([box, label])
                box = box if any(wider.meets(one) for one in barriers) else wider
        figures.append(figure._replace(box=box))
    return figures


def _is_caption(line: Line) -> bool:
    return bool((found := CAPTION.match(line.text)) and found["figure"])


def _is_prose(line: Line) -> bool:
    return len(line.text) > _PROSE_LINE and sum(map(str.isalpha, line.text)) > len(line.text) / 2


def _box_of(line: Line) -> Box:
    return Box(line.left, line.baseline - line.size, line.right, line.baseline + line.size / 4)


def _is_background(box: Box, lines: list[Line], paper: Box) -> bool:
    covered = sum(
        len(line.text)
        for line in lines
        if box.top < line.baseline < box.bottom and box.left <= line.left < line.right <= box.right
    )
    return covered > (0 if box.area > paper.area / 2 else _MOST_TEXT_ON_AN_IMAGE)


def _is_large(box: Box) -> bool:
    short, long = sorted((box.width, box.height))
    return short >= _LEAST_SIDE and long >= _LEAST_LENGTH
