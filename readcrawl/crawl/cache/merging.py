"""Identical requests that are in flight together share one download."""

import asyncio
from collections.abc import Hashable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from readcrawl.crawl.component import Component
from readcrawl.crawl.context import Context
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.shared import Shared


class MergeMiddleware(Component):
    """Comes after the cache, so it sees only the requests that would go to the network."""

    def __init__(self, crawler: Crawler) -> None:
        self._guard = Shared.of(crawler).guard
        self._downloads: dict[Hashable, asyncio.Future[Response | Exception]] = {}
        self._leaders: dict[Request, Hashable] = {}

    async def process_request(self, request: Request) -> Response | None:
        # A request that bypasses the cache shares no download either.
        if not Journey.of(request).awaited_key:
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
        context = Context.of(request)
        return (
            Journey.of(request).awaited_key,
            repr(sorted(request.headers.items())),
            self._guard.rule_for(request).trusted,
            context.is_article,
            context.wants_sources,
            meta_of(request).get("proxy", ""),
        )
