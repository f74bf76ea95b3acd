"""Scrapy's responses to and from the cache's entries."""

import time
from ipaddress import ip_address

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.meta import meta_of
from readcrawl.store.cache import StoredResponse


def plain_headers(headers: Headers) -> freshness.Headers:
    return {
        name.decode("latin-1").lower(): [line.decode("latin-1") for line in lines]
        for name, lines in headers.items()
        if lines
    }


def to_entry(request: Request, response: Response) -> StoredResponse:
    """The entry for a response that has just arrived."""
    meta, now = meta_of(request), time.time()
    headers = freshness.storable_headers(plain_headers(response.headers))
    return StoredResponse(
        url=response.url,
        rendered=bool(meta.get("playwright")),
        status=response.status,
        headers=headers,
        variant=freshness.variant(headers, plain_headers(request.headers)),
        address=str(response.ip_address or ""),
        requested_at=now - meta.get("download_latency", 0),
        received_at=now,
        body=response.body,
    )


def to_response(entry: StoredResponse, *flags: str) -> Response:
    headers = Headers(entry.headers, encoding="latin-1")
    response_class = responsetypes.from_args(headers=headers, url=entry.url, body=entry.body)
    return response_class(
        entry.url,
        status=entry.status,
        headers=headers,
        body=entry.body,
        flags=[*flags, "playwright"] if entry.rendered else [*flags],
        ip_address=ip_address(entry.address) if entry.address else None,
    )
