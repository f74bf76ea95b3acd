"""Turns web addresses into clean, safe, readable articles."""

from readcrawl.model import Article, PageTooLarge
from readcrawl.version import VERSION as __version__

__all__ = ["Article", "PageTooLarge", "__version__", "extract"]


def extract(
    html: str | bytes,
    url: str | None = None,
    *,
    content_type: str | None = None,
    extractor: str = "auto",
    markdown: bool = False,
) -> Article:
    """The article in a page. Touches no network and applies no minimum length.

    `url` is what relative links resolve against, and `content_type` the HTTP header, whose
    charset decodes bytes. Raises PageTooLarge past the limits in the manual.
    """
    # Imported here, because the crawl's main process and the command line never extract.
    from readcrawl.extraction.stages import run_stages

    article = run_stages(html, url, content_type, extractor, markdown).article
    return article.marked(article.partial)
