"""Which bodies are worth downloading, by the type that their server declares."""

import re

from scrapy import Request

from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.context import Context
from readcrawl.file_types import MARKDOWN_TYPES, PDF_TYPES, media_type

_MAY_BE_ARTICLE = frozenset(
    {
        "text/html",
        "application/xhtml+xml",
        "text/plain",
        *MARKDOWN_TYPES,
        *PDF_TYPES,
        # Servers send these types when they do not know better; the body then decides.
        "application/octet-stream",
        "binary/octet-stream",
        "application/download",
        "application/force-download",
        "application/x-download",
        "application/xml",
        "text/xml",
    }
)
_MAY_BE_SOURCE = re.compile("^(?!image).*(xml|rss|atom|json|gzip|octet-stream|text/plain)")


def unwanted_type(request: Request, status: int, content_type: str) -> str | None:
    context, kind = Context.of(request), media_type(content_type)
    if context.wants_sources and _MAY_BE_SOURCE.search(kind):
        return None
    wants_article = context.is_article and status in GOOD_STATUSES
    return kind if wants_article and "/" in kind and kind not in _MAY_BE_ARTICLE else None
