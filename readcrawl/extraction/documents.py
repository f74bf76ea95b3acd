"""PDFs, Markdown and plain text. All of such a document is the article, so nothing is selected."""

import re
from dataclasses import replace
from typing import Literal

from readcrawl.extraction.converted import Converted
from readcrawl.extraction.imported_html import article_from_copy
from readcrawl.extraction.job import holds_pdf
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.sanitizer import sanitize
from readcrawl.extraction.pdf_options import PdfOptions
from readcrawl.file_types import MARKDOWN_TYPES, media_type
from readcrawl.model import MISSING_PAGES, Article

DocumentKind = Literal["pdf", "markdown", "text"]

_MARKDOWN_ADDRESS = re.compile(r"[^?#]*/[^?#]*\.(?:md|markdown)(?:[?#]|$)", re.I)
_MARKUP = re.compile(r"\W{0,3}?\s*<(?:[!?]|[a-z][\w:-]*(?:\s|/?>))", re.I)


def document_kind(
    body: bytes | str, content_type: str | None, url: str | None
) -> DocumentKind | None:
    """Returns None for HTML, and for what cannot be read at all."""
    if not isinstance(body, str | bytes):
        raise TypeError(f"the page must be str or bytes, not {type(body).__name__}")
    declared = media_type(content_type)
    head = body[:1024] if isinstance(body, str) else body[:1024].decode(errors="replace")
    if holds_pdf(body, content_type):
        return "pdf"
    if declared in MARKDOWN_TYPES:
        return "markdown"
    if declared != "text/plain":
        return None
    if _MARKDOWN_ADDRESS.match(url or ""):
        return "markdown"
    return None if _MARKUP.match(head) else "text"


def convert(
    kind: DocumentKind, body: bytes | str, content_type: str | None, pdf: PdfOptions
) -> Converted:
    """Raises UnreadableDocument or PageTooLarge."""
    # Imported here, so that HTML does not wait for these libraries to load.
    if kind == "pdf":
        from readcrawl.extraction.pdf import from_pdf

        assert isinstance(body, bytes)
        return from_pdf(body, pdf)
    from readcrawl.extraction.text import from_text

    return from_text(body, content_type, is_markdown=kind == "markdown")


def article_from(
    converted: Converted, url: str | None, markdown: bool, *, pictures: bool = False
) -> Article:
    article = article_from_copy(converted.html, url, converted.title)
    if converted.with_marks:
        marked = converted.with_marks(article.content, pictures)
        article = replace(article, content=sanitize(marked))
    return replace(
        article,
        byline=converted.byline,
        published_time=converted.published_time,
        input_url=url,
        markdown=to_markdown(article.content) if markdown else None,
        page_type="article",
        ocr=converted.ocr,
    ).marked(MISSING_PAGES if converted.missing else None)
