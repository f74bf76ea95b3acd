"""The keys of `Request.meta` that readcrawl reads or writes.

Under the add-on they lie beside a project's own, so none of ours may be as common a word as `page`.
"""

from typing import Any, TypedDict, cast

from scrapy import Request
from scrapy.http import Response


class Meta(TypedDict, total=False):
    # A project sets these on its own requests. `Context.of` reads them.
    article: bool
    refresh: str | float
    trusted_host: str | None

    # Only context.py, journey.py and items.py touch these, and give them their types.
    readcrawl_context: Any
    readcrawl_journey: Any
    readcrawl_arrival: Any

    # These are Scrapy's and scrapy-playwright's own, with the meaning that their manuals give.
    cache_timestamp: float
    cookiejar: Any
    dont_cache: bool
    dont_obey_robotstxt: bool
    dont_redirect: bool
    dont_retry: bool
    download_latency: float
    download_maxsize: int
    download_slot: str
    download_timeout: float
    download_warnsize: int
    playwright: bool
    proxy: str | None
    redirect_reasons: list[int | str]
    redirect_urls: list[str]
    verbatim_url: bool


def meta_of(message: Request | Response) -> Meta:
    """All other modules use this function, so that mypy checks each key and its type."""
    return cast(Meta, message.meta)
