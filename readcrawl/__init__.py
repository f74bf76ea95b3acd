"""Turns web addresses into clean, safe, readable articles."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

from readcrawl.client.results import ReadError, ReadResult
from readcrawl.extraction.job import Job, UnreadableDocument
from readcrawl.model import Article, Outcome, PageTooLarge, Unavailable, UsageError, as_failure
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
        # The client is imported on first use: commands and workers import this package without it.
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
    chunks: int | None = None,
    comments: bool = False,
    sites: str | PathLike[str] | Mapping[str, Any] | None = None,
    strict: bool = False,
) -> Article:
    """The article in a page, a PDF or a text. Touches no network.

    `url` is what relative links resolve against, and `content_type` the HTTP header, whose
    charset decodes bytes. A PDF is known without it. With `fields`, such as ["textContent"], the
    other fields may be left empty to save time. `pdf_pages` is a range such as "1-50", and `ocr`
    reads a PDF's scanned pages. Raises PageTooLarge past the limits in the manual,
    and UnreadableDocument for a PDF or text that cannot be read. With `strict`, whatever a crawl
    would refuse raises ReadError, such as a bot check or a page that is too short.
    """
    # Imported here, because the crawl's main process and the command line never extract.
    from readcrawl.saved.options import Options

    if isinstance(html, str) and not content_type and _is_address(html):
        raise UsageError(
            "extract takes a page's content, not its address or file name;"
            " to fetch an address, call readcrawl.read(url)"
        )
    if sites and not url:
        raise UsageError("sites needs url, which says whose rules apply")
    options = Options.checked(
        extractor=extractor,
        markdown=markdown,
        links=links,
        images=images,
        fields=fields,
        pdf_pages=pdf_pages,
        ocr=ocr,
        ocr_languages=ocr_languages,
        chunks=chunks,
        comments=comments,
        sites=sites or {},
    )
    job = options.job(html, url, content_type)
    article = _judged(job) if strict else _unjudged(job)
    return options.completed(article.marked(article.partial))


def _judged(job: Job) -> Article:
    from readcrawl.extraction.verdict import judge

    if isinstance(value := judge(job).value, Article):
        return value
    failure = as_failure(value)
    raise ReadError(failure.outcome, failure.detail)


def _unjudged(job: Job) -> Article:
    from readcrawl.extraction.documents import article_from, convert, document_kind
    from readcrawl.extraction.stages import run_stages

    if kind := document_kind(job.body, job.content_type, job.url):
        article = article_from(convert(kind, job.body, job.content_type, job.pdf), job.url, False)
        return replace(article, comments="") if job.comments else article
    return run_stages(job).article


def _is_address(text: str) -> bool:
    from readcrawl.urls import InvalidUrl, normalize

    if "<" in text or len(text.split(maxsplit=1)) != 1:
        return False
    try:
        return bool(normalize(text))
    except InvalidUrl:
        return False
