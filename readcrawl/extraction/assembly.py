"""The fields of an article, from its kept blocks and its metadata."""

import re
import textwrap
from html import unescape
from itertools import compress

from readcrawl.extraction.blocks.outline import Outline
from readcrawl.extraction.metadata import Metadata
from readcrawl.extraction.output.direction import direction_of
from readcrawl.extraction.output.language import language_of, prose_of
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.extraction.output.text import write_text
from readcrawl.extraction.output.writer import write_article
from readcrawl.extraction.selection.confidence import confidence_of
from readcrawl.extraction.selection.selecting import Selection
from readcrawl.model import ALL_FIELDS, Article

_EXCERPT_LENGTH = 300
_PICTURE = re.compile(r'<(?:p|figure)>(?:<a [^>]*>)?<img src="(http[^"]+)"')


def article_of(
    outline: Outline,
    selection: Selection,
    kept: list[bool],
    metadata: Metadata,
    url: str | None,
    base: str | None,
    page_size: int,
    markdown: bool,
    fields: frozenset[str] = ALL_FIELDS,
) -> Article:
    """A field that takes time, and is not among `fields`, is left empty."""
    markdown = markdown and "markdown" in fields
    if markdown or "content" in fields or ("image" in fields and not metadata.image):
        content, text = write_article(outline, kept, url, base, page_size)
    else:
        content, text = "", write_text(outline, kept)
    blocks = list(compress(outline.blocks, kept))
    scores = selection.scores if "confidence" in fields else None
    language = language_of(prose_of(blocks, text), metadata.lang) if "textLang" in fields else None
    return Article(
        content=content,
        text_content=text,
        title=metadata.title,
        byline=metadata.byline,
        excerpt=(metadata.description or excerpt_of(text)) if "excerpt" in fields else None,
        site_name=metadata.site_name,
        lang=metadata.lang,
        text_lang=language,
        dir=direction_of(blocks, text) if "dir" in fields else None,
        published_time=metadata.published_time,
        url=url,
        input_url=url,
        canonical_url=metadata.canonical_url,
        image=(metadata.image or _first_picture(content)) if "image" in fields else None,
        tags=metadata.tags,
        section=metadata.section,
        markdown=to_markdown(content) if markdown else None,
        page_type=selection.page_type,
        confidence=confidence_of(outline.blocks, scores, kept) if scores else None,
    )


def _first_picture(content: str) -> str | None:
    """The first image that opens a paragraph or figure. An image in a sentence is often an icon."""
    found = _PICTURE.search(content, 0, 5000)
    return unescape(found[1]) if found else None


def excerpt_of(text: str) -> str | None:
    paragraphs = text[: _EXCERPT_LENGTH * 10].split("\n\n")
    first = " ".join(next((one for one in paragraphs if len(one) > 60), paragraphs[0]).split())
    if len(first) <= _EXCERPT_LENGTH:
        return first or None
    return textwrap.wrap(first, _EXCERPT_LENGTH - 1)[0] + "…"
