"""Identical requests that are in flight together share one download."""

import asyncio
from collections.abc import Hashable
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from readcrawl.crawl.cache.middleware import CacheMiddleware
from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.meta import meta_of


class MergeMiddleware:
    """It comes after the cache, so it sees only the requests that would go to the network."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._downloads: dict[Hashable, asyncio.Future[Response | Exception]] = {}
        self._leaders: dict[Request, Hashable] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        # What the cache would not share is not shared here either.
        if "stored_entry" not in meta_of(request):
            return None
        identity = self._identity(request)
        if identity not in self._downloads:
            self._downloads[identity] = asyncio.get_running_loop().create_future()
            self._leaders[request] = identity
            return None
        result = await asyncio.shield(self._downloads[identity])
        if isinstance(result, Exception):
            raise result
        return result.replace(request=request, flags=[*result.flags, "merged"])

    def process_response(self, request: Request, response: Response) -> Response:
        self._share(request, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._share(request, exception)

    def _share(self, request: Request, result: Response | Exception) -> None:
        if identity := self._leaders.pop(request, None):
            self._downloads.pop(identity).set_result(result)

    def _identity(self, request: Request) -> Hashable:
        meta, cache = meta_of(request), self._crawler.get_downloader_middleware(CacheMiddleware)
        assert cache
        return (
            cache.storage.key(request),
            repr(sorted(request.headers.items())),
            Guard.of(self._crawler).rule_for(request).trusted,
            *(bool(meta.get(name)) for name in ("article", "sources")),
            meta.get("proxy"),
        )
