"""What a crawl sends to an extraction worker, and what comes back."""

from dataclasses import dataclass

from readcrawl.extraction.kinds import Verdict
from readcrawl.extraction.pdf_options import DEFAULT_PDF_OPTIONS, PdfOptions
from readcrawl.file_types import PDF_TYPES, is_pdf, media_type
from readcrawl.model import ALL_FIELDS, Article, Failure, Selectors, Source

EXTRACTORS = ("auto", "readability")
MIN_LENGTH = 250
EXTRACT_SECONDS = 20
KEEP_MISSED = "the site's keep rule matched no text, so the model chose"


def holds_pdf(body: bytes | str, content_type: str | None) -> bool:
    # Readers accept a PDF after some stray output of the server's.
    return isinstance(body, bytes) and (
        is_pdf(body) or (media_type(content_type) in PDF_TYPES and b"%PDF-" in body[:1024])
    )


class UnreadableDocument(ValueError):
    """A PDF or a text that gives no article, such as a scan or a log. The message says why."""


class OcrTimeout(UnreadableDocument):
    """OCR read no page of a scan in its time."""


@dataclass(frozen=True, slots=True)
class Job:
    body: bytes | str
    url: str | None = None
    content_type: str | None = None
    extractor: str = "auto"
    min_length: int = MIN_LENGTH
    markdown: bool = False
    # Whether a feed or a sitemap is welcome too.
    sources: bool = False
    # Whether the page's links are wanted.
    links: bool = False
    # Whether the texts that a feed's entries carry are wanted.
    entry_texts: bool = False
    # Whether a PDF's pictures are wanted, in place of placeholders.
    pictures: bool = False
    # Whether the readers' comments are wanted.
    comments: bool = False
    selectors: Selectors | None = None
    # The exported names of the fields that somebody reads. The others may be left empty.
    fields: frozenset[str] = ALL_FIELDS
    pdf: PdfOptions = DEFAULT_PDF_OPTIONS

    @property
    def is_pdf(self) -> bool:
        return holds_pdf(self.body, self.content_type)


@dataclass(frozen=True, slots=True)
class JoinJob:
    """The pages of one article, in order."""

    pages: tuple[Article, ...]


@dataclass(frozen=True, slots=True)
class Links:
    """A page's links as normalized http(s) addresses, each once and in the page's order."""

    # Links in the page's content that are worded or marked up as titles.
    headlines: tuple[str, ...] = ()
    # The other links that open an item of a list in the content.
    items: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    # The feeds and sitemaps that the page advertises.
    sources: tuple[str, ...] = ()
    # The page's robots tag says nofollow, so only `sources` is filled in.
    is_nofollow: bool = False
    # The links of all lists and menus, and the page that is declared to come next.
    contents: tuple[str, ...] = ()
    next: str | None = None

    @property
    def pages(self) -> tuple[str, ...]:
        return (*self.headlines, *self.items, *self.others)


@dataclass(frozen=True, slots=True)
class Pager:
    """What a page shows of its article's other pages."""

    # This may be set without `has_next`, if only an earlier page shows the link to be a pager's.
    next_url: str | None = None
    has_next: bool = False
    has_previous: bool = False
    # The link says "2" or "next page". A mere "next" might lead to another article.
    is_explicit: bool = False
    # This page's number, if its pages are plainly counted, and the highest number that it shows.
    number: int | None = None
    count: int = 0
    # The pager does not stand by the text, so it may belong to a list on the same page.
    is_apart: bool = False
    # If the extracted text ends in comments, this is the text above them.
    above_comments: str | None = None

    @property
    def has_others(self) -> bool:
        return self.has_next or self.has_previous


@dataclass(frozen=True, slots=True)
class Result:
    value: Article | Source | Failure
    # Weighted length of the text, also when it was too short or junk.
    length: int = 0
    # The page is short, or a shell that scripts fill in.
    wants_browser: bool = False
    pager: Pager = Pager()
    # None if the body was no page, or could not be extracted.
    verdict: Verdict | None = None
    links: Links | None = None
    # The body is a PDF or a text, so neither a browser nor a pager can add to it.
    is_document: bool = False
    # What is missing from such a document, and why.
    missing: str | None = None
    # OCR ran out of time, so another try may read more.
    is_unfinished: bool = False
    # The site has a `keep` rule that chose no text.
    keep_missed: bool = False
    # The same page under one caller's selectors. The cache and the browser never go by it.
    for_caller: "Result | None" = None

    @property
    def is_index(self) -> bool:
        return self.verdict is not None and self.verdict.is_index
