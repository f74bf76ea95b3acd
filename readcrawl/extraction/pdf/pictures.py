"""Where a PDF's pictures are: its images, and the drawings on pages with a figure's caption."""

import ctypes
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, repeat
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.pdf.drawing import inner_at, object_at, type_of
from readcrawl.extraction.pdf.geometry import area, bounds_of, shared, upright
from readcrawl.extraction.pdf.layout import Box, Line, Page, Picture, around

_CAPTION = re.compile(
    r"(?i:(?:supplementary )?(?:fig(?:ure|ura|\.)?|abb(?:ildung|\.)|scheme|chart|diagram"
    r"|рис(?:унок|\.)|[图圖図]))\s?[A-Z]?\d+(?:[.-]\d+)*(?:[.:|](?!\d)|\s+[^a-z(]|$)"
)
_MOST_OBJECTS = 20_000
_MOST_PARTS = 3000
_MOST_PANELS = 100
_MOST_LINES = 300
_MOST_ON_A_PAGE = 20
_DEEPEST_FORM = 3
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

_IMAGES = frozenset({raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM})
_SHAPES = _IMAGES | {raw.FPDF_PAGEOBJ_PATH}


class _Part(NamedTuple):
    box: Box
    fingerprint: tuple[int, int] | None = None
    # A telling part shows a figure, where mere rules and shading may be a table's.
    is_telling: bool = True


def read_pictures(page: pdfium.PdfPage, lines: list[Line], turn: int) -> list[Picture]:
    lines = [line for line in lines if not line.turn]
    captions = [_box_of(line) for line in lines if _CAPTION.match(line.text)][:_MOST_ON_A_PAGE]
    left, bottom, right, top = page.get_bbox()
    paper = upright(left, bottom, right, top, turn)
    margin = _MARGIN * (paper.bottom - paper.top)
    body = paper._replace(top=paper.top + margin, bottom=paper.bottom - margin)
    address = ctypes.cast(page.raw, ctypes.c_void_p).value
    count = min(raw.FPDFPage_CountObjects(page.raw), _MOST_OBJECTS)
    objects = map(object_at, repeat(address), range(count))
    parts = [
        part
        for part in islice(_parts(objects, turn, (), _SHAPES if captions else _IMAGES), _MOST_PARTS)
        if _meet(part.box, body)
    ]
    if not parts:
        return []
    is_background = partial(_is_background, lines=lines[:_MOST_LINES], paper=paper)
    parts = [part for part in parts if not (_is_large(part.box) and is_background(part.box))]
    if captions:
        parts = _figures(parts, lines[:_MOST_LINES], captions, is_background)
    else:
        parts = _joined(parts, 1, [])
    return [
        Picture(box, turn, part.fingerprint)
        for part in parts
        if _is_large(box := shared(part.box, paper)) and (captions or not is_background(part.box))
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


def _parts(
    objects: Iterable[int], turn: int, forms: tuple[pdfium.PdfMatrix, ...], kinds: frozenset[int]
) -> Iterator[_Part]:
    for address in objects:
        if (kind := type_of(address)) not in kinds:
            continue
        drawn = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            yield _Part(bounds_of(drawn, forms, turn), _fingerprint(drawn))
        elif kind != raw.FPDF_PAGEOBJ_FORM:
            is_telling = raw.FPDFPath_CountSegments(drawn) > _SEGMENTS_OF_A_RECTANGLE
            yield _Part(bounds_of(drawn, forms, turn), None, is_telling)
        elif len(forms) < _DEEPEST_FORM:
            raw.FPDFPageObj_GetMatrix(drawn, matrix := raw.FS_MATRIX())
            count = min(raw.FPDFFormObj_CountObjects(drawn), _MOST_OBJECTS)
            inner = map(inner_at, repeat(address), range(count))
            yield from _parts(inner, turn, (pdfium.PdfMatrix.from_raw(matrix), *forms), kinds)


def _fingerprint(image: object) -> tuple[int, int]:
    length = raw.FPDFImageObj_GetImageDataRaw(image, None, 0)
    buffer = ctypes.create_string_buffer(length if length <= _LONGEST_HASHED else 0)
    raw.FPDFImageObj_GetImageDataRaw(image, buffer, len(buffer))
    return length, zlib.crc32(buffer.raw)


def _joined(parts: list[_Part], reach: float, barriers: list[Box]) -> list[_Part]:
    """Merges parts within reach of each other, unless that would take in a barrier."""
    wholes: list[_Part] = []
    for part in parts:
        for index in reversed(range(max(len(wholes) - _MOST_ON_A_PAGE, 0), len(wholes))):
            whole = wholes[index]
            if not _meet(whole.box, part.box, reach):
                continue
            box = around([whole.box, part.box])
            if not any(_meet(box, barrier) for barrier in barriers):
                fingerprint = whole.fingerprint if whole.fingerprint == part.fingerprint else None
                part = _Part(box, fingerprint, whole.is_telling or part.is_telling)
                del wholes[index]
        wholes.append(part)
    return wholes


def _sides(box: Box) -> tuple[float, float]:
    return box.right - box.left, box.bottom - box.top


def _meet(one: Box, other: Box, reach: float = 0) -> bool:
    return (
        one.top - reach < other.bottom
        and other.top - reach < one.bottom
        and one.left - reach < other.right
        and other.left - reach < one.right
    )


def _figures(
    parts: list[_Part], lines: list[Line], captions: list[Box], is_background: Callable[[Box], bool]
) -> list[_Part]:
    """Shapes and images that no prose or caption keeps apart, with the labels around them."""
    barriers = captions + [_box_of(line) for line in lines if _is_prose(line)]
    labels = [box for line in lines if (box := _box_of(line)) not in barriers]
    # A shape around a caption is a frame or a background.
    parts = [
        part
        for part in parts
        if part.fingerprint or not any(_meet(part.box, one) for one in captions)
    ]
    panels = _joined(parts, _GAP_IN_A_PANEL, captions)[:_MOST_PANELS]
    panels = [panel for panel in panels if min(_sides(panel.box)) > _THICKEST_RULE]
    figures = []
    for figure in _joined(_joined(panels, _WIDEST_GAP, barriers), _WIDEST_GAP, barriers):
        box = figure.box
        is_captioned = any(0 < caption.bottom - box.bottom < _WIDEST_GAP for caption in captions)
        if not (is_captioned or (figure.is_telling and not is_background(box))):
            continue
        for label in labels if not figure.fingerprint else ():
            if _meet(label, figure.box, _GAP_IN_A_PANEL):
                wider = around([box, label])
                box = box if any(_meet(wider, one) for one in barriers) else wider
        figures.append(figure._replace(box=box))
    return figures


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
    return covered > (0 if area(box) > area(paper) / 2 else _MOST_TEXT_ON_AN_IMAGE)


def _is_large(box: Box) -> bool:
    short, long = sorted(_sides(box))
    return short >= _LEAST_SIDE and long >= _LEAST_LENGTH
