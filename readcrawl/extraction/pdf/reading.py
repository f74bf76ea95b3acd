"""A PDF opened with PDFium, and read into pages of lines."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from readcrawl.extraction.job import UnreadableDocument
from readcrawl.extraction.limits import MAX_PDF_CHARACTERS, MAX_PDF_PAGES, MAX_PDF_SIZE
from readcrawl.extraction.pdf.damage import is_cut_off, is_damaged
from readcrawl.extraction.pdf.drawing import Drawing
from readcrawl.extraction.pdf.layout import Bookmark, Page, Span, length_of, usual_turn
from readcrawl.extraction.pdf.legibility import (
    DAMAGED,
    ILLEGIBLE,
    OUT_OF_TIME,
    SCANNED,
    UNRECOGNIZED,
    mark_illegible,
)
from readcrawl.extraction.pdf.lines import lines_from
from readcrawl.extraction.pdf.links import read_links
from readcrawl.extraction.pdf.ocr import Recognizer
from readcrawl.extraction.pdf.pictures import read_pictures
from readcrawl.extraction.pdf.regions import page_lines
from readcrawl.extraction.pdf.spans import read_spans
from readcrawl.extraction.pdf_options import PdfOptions
from readcrawl.model import PageTooLarge

# PDFium is not thread-safe, even for different documents. So everything is also closed under the
# lock, and not left to the garbage collector, which runs in any thread.
_PDFIUM = threading.Lock()

_MAX_BOOKMARKS = 10_000
# Drawing a whole scanned book is slow, so after this many scans any picture counts as one.
_ROW_OF_SCANS = 5
_TAKE_FEWER = "--pdf-pages reads a part of it"
_LOCKS = {
    raw.FPDF_ERR_PASSWORD: "locked with a password",
    raw.FPDF_ERR_SECURITY: "locked with a certificate or DRM",
}


@dataclass(frozen=True, slots=True)
class Pdf:
    pages: list[Page]
    bookmarks: list[Bookmark]
    # The embedded metadata, by its key.
    declared: dict[str, str]
    is_damaged: bool
    # How many pages the file has, of which `pages` may be only some.
    length: int


def read_pdf(data: bytes, options: PdfOptions) -> Pdf:
    if len(data) > MAX_PDF_SIZE:
        raise PageTooLarge(f"the PDF is larger than {MAX_PDF_SIZE >> 20} MB")
    if is_cut_off(data):
        raise UnreadableDocument("the PDF is damaged: it is cut off before its end")
    with opened(data) as document:
        indexes = options.indexes(len(document))
        if len(indexes) > MAX_PDF_PAGES:
            raise PageTooLarge(f"the PDF has more than {MAX_PDF_PAGES:,} pages; {_TAKE_FEWER}")
        if options.pages and not indexes:
            raise UnreadableDocument(
                f"the PDF ends at page {len(document):,}, and --pdf-pages is {options.pages}"
            )
        ocr = Recognizer(options.ocr, options.ocr_seconds) if options.ocr else None
        return Pdf(
            _pages(document, indexes, ocr),
            _bookmarks(document),
            {key: _declared(document, key) for key in ("Title", "Author", "CreationDate")},
            is_damaged=is_damaged(data, document),
            length=len(document),
        )


def pages_to_read(data: bytes, options: PdfOptions) -> int:
    """Returns 0 for a file that cannot be opened. Reading it will then say why."""
    with suppress(UnreadableDocument), opened(data) as document:
        return min(len(options.indexes(len(document))), MAX_PDF_PAGES)
    return 0


@contextmanager
def opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            why = _LOCKS.get(error.err_code, "damaged and cannot be opened")
            raise UnreadableDocument(f"the PDF is {why}") from None
        with closing(document):
            yield document


def _pages(document: pdfium.PdfDocument, indexes: range, ocr: Recognizer | None) -> list[Page]:
    pages: list[Page] = []
    characters = 0
    for number in indexes:
        try:
            # Closing a page closes its texts too.
            with closing(document[number]) as page:
                text = page.get_textpage()
                characters += text.count_chars()
                if characters > MAX_PDF_CHARACTERS:
                    raise PageTooLarge(
                        f"the PDF has more than {MAX_PDF_CHARACTERS:,} characters; {_TAKE_FEWER}"
                    )
                pages.append(_page(page, text, number, ocr, _stamp_length(pages)))
        except pdfium.PdfiumError:
            pages.append(Page(number, [], DAMAGED))
    return pages


def _page(
    source: pdfium.PdfPage,
    text: pdfium.PdfTextPage,
    number: int,
    ocr: Recognizer | None,
    stamp: int,
) -> Page:
    spans, rotation = read_spans(text), source.get_rotation()
    if spans and (upright := 90 * usual_turn(spans)) != rotation:
        # PDFium orders and spaces text as the viewer has turned it, which only works upright.
        source.set_rotation(upright)
        spans = read_spans(text := source.get_textpage())
        source.set_rotation(rotation)
    spans, trouble = _checked(spans, source, ocr, stamp)
    turn = usual_turn(spans)
    links = read_links(source, text, turn)
    if spans and not spans[0].drawn:
        # The page's own rules, tags and pictures say nothing of where OCR found its words.
        return Page(number, lines_from(spans, number, turn), links=links, is_recognized=True)
    lines = page_lines(source, spans, number, turn) if spans else []
    return Page(number, lines, trouble, turn, links, read_pictures(source, lines, turn))


def _stamp_length(pages: list[Page]) -> int:
    """After a row of scans, returns a little more than the least text on them, and else 0."""
    scans = [page for page in pages[-_ROW_OF_SCANS:] if page.trouble in (SCANNED, OUT_OF_TIME)]
    if len(scans) < _ROW_OF_SCANS:
        return 0
    return 10 + min(sum(len(line.text) + 1 for line in page.lines) for page in scans)


def _checked(
    spans: list[Span], page: pdfium.PdfPage, ocr: Recognizer | None, stamp: int
) -> tuple[list[Span], str | None]:
    """Returns the text that the page shows, and why that is not all of it."""
    drawing = Drawing(page)
    spans = drawing.shown(spans)
    trouble = ILLEGIBLE if mark_illegible(spans) else None
    if not trouble and drawing.shows_more_than(spans, stamp):
        trouble = SCANNED
    # A scanned title page has too few lines to be told from a photograph, except by reading it.
    if not ocr or not (trouble or (not spans and not drawing.has_only_text)):
        return spans, trouble
    try:
        recognized = ocr.spans(page)
    except TimeoutError:
        return spans, OUT_OF_TIME
    # OCR that finds little but a scan's stamp has not read the scan.
    if length_of(recognized) > (1.5 * length_of(spans) if trouble == SCANNED else 0):
        return recognized, None
    return spans, UNRECOGNIZED if trouble == SCANNED else trouble


def _bookmarks(document: pdfium.PdfDocument) -> list[Bookmark]:
    bookmarks = []
    for entry in islice(document.get_toc(), _MAX_BOOKMARKS):
        target = entry.get_dest()
        try:
            title = entry.get_title()
        except UnicodeError:
            continue
        bookmarks.append(Bookmark(title, entry.level + 1, target.get_index() if target else None))
    return bookmarks


def _declared(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return " ".join(document.get_metadata_value(key).replace("\0", "").split())
    except UnicodeError:
        return ""
