"""Which bodies are worth downloading, by the type that their server declares."""

import re

from scrapy import Request

from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.meta import meta_of

# Servers label HTML with these when they do not know better; the body then decides.
_MAY_BE_HTML = frozenset(
    {
        "text/html",
        "application/xhtml+xml",
        "application/octet-stream",
        "application/xml",
        "text/xml",
    }
)
_MAY_BE_SOURCE = re.compile("^(?!image).*(xml|rss|atom|json|gzip|octet-stream|text/plain)")


def unwanted_type(request: Request, status: int, content_type: str) -> str | None:
    """The media type, if it is not one that an article could have."""
    meta, kind = meta_of(request), re.split(r"[\s,;]", content_type.strip().lower())[0]
    if meta.get("sources") and _MAY_BE_SOURCE.search(kind):
        return None
    wants_html = meta.get("article") and status in GOOD_STATUSES
    return kind if wants_html and "/" in kind and kind not in _MAY_BE_HTML else None
