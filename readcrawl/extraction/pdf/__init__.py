"""From a PDF's bytes to a document: read, drop running heads, cut, find headings, join, write."""

from collections import Counter
from functools import partial

from readcrawl.extraction.converted import Converted
from readcrawl.extraction.job import OcrTimeout, UnreadableDocument
from readcrawl.extraction.pdf.flow import joined
from readcrawl.extraction.pdf.front_matter import creation_date, front_matter
from readcrawl.extraction.pdf.headings import with_headings
from readcrawl.extraction.pdf.hyphens import Hyphens
from readcrawl.extraction.pdf.layout import Page, Style, usual_style
from readcrawl.extraction.pdf.legibility import ILLEGIBLE, OUT_OF_TIME, is_scrambled
from readcrawl.extraction.pdf.listings import mark_fixed_fonts
from readcrawl.extraction.pdf.marks import with_marks
from readcrawl.extraction.pdf.markup import to_html
from readcrawl.extraction.pdf.order import top_to_bottom
from readcrawl.extraction.pdf.passages import Cutter
from readcrawl.extraction.pdf.reading import Pdf, read_pdf
from readcrawl.extraction.pdf.running_heads import remove_running_heads
from readcrawl.extraction.pdf_options import PdfOptions

_PROSE_LINE = 40
_PART_OF_A_PAGE = 1000


def from_pdf(data: bytes, options: PdfOptions) -> Converted:
    pdf = read_pdf(data, options)
    missing = "; ".join(filter(None, (_what_is_missing(pdf), _what_was_left_out(pdf)))) or None
    mark_fixed_fonts(pdf.pages)
    body = _body_style(pdf.pages)
    created = creation_date(pdf.pages, pdf.declared)
    remove_running_heads(pdf.pages, body)
    for page in pdf.pages:
        page.lines = top_to_bottom(page.lines)
    lines = [line for page in pdf.pages for line in page.lines]
    if not lines:
        raise UnreadableDocument("the PDF has no text but its running heads")
    if is_scrambled(" ".join(line.text for line in lines)):
        raise UnreadableDocument(f"the PDF's pages are {ILLEGIBLE}")
    cutter, hyphens = Cutter(pdf.pages, body), Hyphens(lines)
    passages = [passage for page in pdf.pages for passage in cutter.passages(page)]
    first = pdf.pages[0]
    has_first_page = first.number == 0 and (not first.trouble or _is_readable(first))
    front = front_matter(passages, pdf.declared, body, hyphens, has_first_page=has_first_page)
    passages = [passage for passage in passages if passage not in front.title_passages]
    passages = joined(with_headings(passages, pdf.bookmarks, body, front.beside_title), body)
    return Converted(
        to_html(passages, hyphens),
        front.title,
        front.byline,
        front.published_time or created,
        missing,
        with_marks=partial(with_marks, passages, pdf.pages, data),
        ocr=any(page.is_recognized for page in pdf.pages),
        is_unfinished=any(page.trouble == OUT_OF_TIME for page in pdf.pages),
    )


def _what_is_missing(pdf: Pdf) -> str | None:
    """Raises UnreadableDocument if most of the pages are unreadable."""
    troubles = Counter(page.trouble for page in pdf.pages if page.trouble)
    readable = sum(_is_readable(page) for page in pdf.pages)
    if not troubles:
        if readable:
            return "a part of the PDF is damaged" if pdf.is_damaged else None
        if pdf.is_damaged:
            raise UnreadableDocument("the PDF is damaged")
        raise UnreadableDocument("the PDF has no text; if it shows any, it needs OCR (--ocr)")
    missing = "; ".join(
        f"{count:,} of the PDF's {len(pdf.pages):,} pages are {trouble}"
        for trouble, count in troubles.most_common()
    )
    trouble, count = troubles.most_common(1)[0]
    if OUT_OF_TIME in troubles:
        # What took minutes to read is worth keeping, however little it is.
        if not readable:
            raise OcrTimeout(missing)
    elif count == len(pdf.pages) and not readable:
        raise UnreadableDocument(f"the PDF's pages are {trouble}")
    elif sum(bool(page.trouble) and not _is_readable(page) for page in pdf.pages) > readable:
        raise UnreadableDocument(missing)
    return missing


def _what_was_left_out(pdf: Pdf) -> str | None:
    if len(pdf.pages) == pdf.length:
        return None
    first, last = pdf.pages[0].number + 1, pdf.pages[-1].number + 1
    return f"--pdf-pages chose {first}-{last} of {pdf.length:,} pages"


def _is_readable(page: Page) -> bool:
    return sum(len(line.text) for line in page.lines) > (_PART_OF_A_PAGE if page.trouble else 0)


def _body_style(pages: list[Page]) -> Style:
    """References and tables can outweigh the text, but have more digits and stops."""
    lines = [line for page in pages for line in page.lines]
    prose = [
        line
        for line in lines
        if len(line.text) > _PROSE_LINE
        and sum(map(line.text.count, ".,;(012")) < len(line.text) / 15
    ]
    # Listings can outweigh the text too.
    proportional = [line for line in prose if not line.style.font.is_fixed]
    if len(proportional) > max(len(prose) / 3, 2):
        return usual_style(span for line in proportional for span in line.spans)
    return usual_style(span for line in (prose if len(prose) > 5 else lines) for span in line.spans)
