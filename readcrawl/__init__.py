"""Turns web addresses into clean, safe, readable articles."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from readcrawl.client.results import ReadError, ReadResult
from readcrawl.extraction.job import UnreadableDocument
from readcrawl.extraction.pdf_options import PdfOptions
from readcrawl.model import (
    ALL_FIELDS,
    Article,
    Outcome,
    PageTooLarge,
    Unavailable,
    UsageError,
    chosen_fields,
)
from readcrawl.version import VERSION as __version__

__all__ = [
    "Article",
    "Outcome",
    "PageTooLarge",
    "ReadError",
    "ReadResult",
    "Unavailable",
    "UnreadableDocument",
    "UsageError",
    "__version__",
    "aread",
    "aread_many",
    "extract",
    "read",
    "read_many",
    "read_saved",
]

if TYPE_CHECKING:
    from readcrawl.client.calls import aread, aread_many, read, read_many, read_saved
else:

    def __getattr__(name: str) -> object:
        # Every command and worker imports this package, and none of them needs these.
        if name in __all__:
            from readcrawl.client import calls

            return getattr(calls, name)
        raise AttributeError(f"module 'readcrawl' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


def extract(
    html: str | bytes,
    url: str | None = None,
    *,
    content_type: str | None = None,
    extractor: str = "auto",
    markdown: bool = False,
    links: bool = True,
    images: bool = True,
    fields: Iterable[str] | None = None,
    pdf_pages: str | int | None = None,
    ocr: bool = False,
    ocr_languages: str | None = None,
) -> Article:
    """The article in a page, a PDF or a text. Touches no network and applies no minimum length.

    `url` is what relative links resolve against, and `content_type` the HTTP header, whose
    charset decodes bytes. A PDF is known without it. With `fields`, such as ["textContent"], the
    other fields may be left empty to save time. `pdf_pages` is a range such as "1-50", and `ocr`
    reads a PDF's scanned pages. Raises PageTooLarge past the limits in the manual,
    and UnreadableDocument for a PDF or text that cannot be read.
    """
    # Imported here, because the crawl's main process and the command line never extract.
    from readcrawl.extraction.documents import article_from, convert, document_kind
    from readcrawl.extraction.stages import run_stages
    from readcrawl.formats.documents import with_markdown

    if isinstance(html, str) and not content_type and _is_address(html):
        raise UsageError(
            "extract takes a page's content, not its address or file name;"
            " to fetch an address, call readcrawl.read(url)"
        )
    chosen = ALL_FIELDS if fields is None else frozenset(chosen_fields(fields))
    names_markdown = fields is not None and "markdown" in chosen
    if markdown := markdown or names_markdown or not (links and images):
        chosen |= {"content"}
    pdf = PdfOptions.checked(pdf_pages, ocr, ocr_languages)
    if kind := document_kind(html, content_type, url):
        article = article_from(convert(kind, html, content_type, pdf), url, False)
    else:
        article = run_stages(html, url, content_type, extractor, False, fields=chosen).article
        article = article.marked(article.partial)
    return with_markdown(article, links=links, images=images) if markdown else article


def _is_address(text: str) -> bool:
    from readcrawl.urls import InvalidUrl, normalize

    if "<" in text or len(text.split(maxsplit=1)) != 1:
        return False
    try:
        return bool(normalize(text))
    except InvalidUrl:
        return False
