"""Pictures as `data:` addresses.

Each is a rendering of its part of the page, so it has its masks, its colours and the labels on it.
"""

import io
import time
from base64 import b64encode
from contextlib import closing, suppress

import pypdfium2 as pdfium

from readcrawl.extraction.limits import MAX_PDF_PICTURE_BYTES, MAX_PDF_PICTURE_SECONDS
from readcrawl.extraction.pdf.appearance import margins
from readcrawl.extraction.pdf.layout import Box, Page

_PIXELS_PER_POINT = 2.5
_LONGEST_SIDE = 1400
_MOST_PIXELS = 100_000_000
# A drawing has few colours, and JPEG would blur its lines.
_COLOURS_OF_A_DRAWING = 2048


def paint_pictures(document: pdfium.PdfDocument, pages: list[Page]) -> None:
    """Pictures past a limit get no address, and so become placeholders."""
    deadline, room = time.monotonic() + MAX_PDF_PICTURE_SECONDS, MAX_PDF_PICTURE_BYTES
    for page in (page for page in pages if page.pictures):
        # A picture may be too thin to have pixels, and a page too large to count them.
        with (
            suppress(pdfium.PdfiumError, ValueError, OverflowError),
            closing(document[page.number]) as source,
        ):
            images = source.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
            if sum(x * y for x, y in (image.get_px_size() for image in images)) > _MOST_PIXELS:
                continue
            source.set_rotation(0)
            for index, picture in enumerate(page.pictures):
                address = _address(source, picture.box.turned(-page.turn), page.turn)
                if (room := room - len(address)) < 0:
                    return
                page.pictures[index] = picture._replace(address=address)
                if time.monotonic() > deadline:
                    return


def _address(page: pdfium.PdfPage, box: Box, turn: int) -> str:
    scale = min(_PIXELS_PER_POINT, _LONGEST_SIDE / max(box.width, box.height))
    crop = margins(box, Box.from_pdfium(*page.get_bbox()))
    with closing(page.render(scale, crop=crop)) as bitmap:
        image = bitmap.to_pil().convert("RGB").rotate(-90 * turn, expand=True)
    data = io.BytesIO()
    if image.getcolors(_COLOURS_OF_A_DRAWING) and image.entropy() < 6:
        kind = "png"
        image.quantize(256, method=2).save(data, kind)
    else:
        kind = "jpeg"
        image.save(data, kind, quality=80)
    return f"data:image/{kind};base64,{b64encode(data.getvalue()).decode()}"
