"""From bytes or text to the tree that a browser would build."""

import turbohtml
from turbohtml import Document

from readcrawl.extraction.limits import MAX_SIZE, MAX_TAGS
from readcrawl.model import PageTooLarge
from readcrawl.sources.decoding import page_text
from readcrawl.urls import resolve


def parse(html: str | bytes, content_type: str | None = None) -> Document:
    if len(html) > MAX_SIZE:
        raise PageTooLarge(f"the page is larger than {MAX_SIZE >> 20} MB")
    text = page_text(html, content_type) if isinstance(html, bytes) else html
    if len(text) > MAX_TAGS and text.count("<") > MAX_TAGS:
        raise PageTooLarge(f"the page has more than {MAX_TAGS:,} tags")
    text = text.removeprefix("\ufeff")
    return turbohtml.parse(text, positions=False, allow_declarative_shadow_roots=False)


def base_url(document: Document, url: str | None) -> str | None:
    base = document.select_one("base[href]")
    declared = resolve(url, base.attr("href") or "") if base else None
    return declared if declared and declared.lower().startswith(("http:", "https:")) else url
