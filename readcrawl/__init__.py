"""Turns web addresses into clean, safe, readable articles."""

from readcrawl.extraction.job import UnreadableDocument
from readcrawl.model import Article, PageTooLarge
from readcrawl.version import VERSION as __version__

__all__ = ["Article", "PageTooLarge", "UnreadableDocument", "__version__", "extract"]


def extract(
    html: str | bytes,
    url: str | None = None,
    *,
    content_type: str | None = None,
    extractor: str = "auto",
    markdown: bool = False,
) -> Article:
    """The article in a page, a PDF or a text. Touches no network and applies no minimum length.

    `url` is what relative links resolve against, and `content_type` the HTTP header, whose
    charset decodes bytes. A PDF is known without it. Raises PageTooLarge past the limits in the
    manual, and UnreadableDocument for a PDF or text that cannot be read.
    """
    # Imported here, because the crawl's main process and the command line never extract.
    from readcrawl.extraction.documents import article_from, convert, document_kind
    from readcrawl.extraction.stages import run_stages

    if kind := document_kind(html, content_type, url):
        return article_from(convert(kind, html, content_type), url, markdown)
    article = run_stages(html, url, content_type, extractor, markdown).article
    return article.marked(article.partial)
