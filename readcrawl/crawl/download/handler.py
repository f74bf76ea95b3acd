"""The one download handler: wait for the host's turn, then use the network or the browser."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from readcrawl.crawl.component import Component
from readcrawl.crawl.context import Context
from readcrawl.crawl.download.pacing import Pacer
from readcrawl.crawl.failures import is_running
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.shared import Shared
from readcrawl.urls import host_of

if TYPE_CHECKING:
    from readcrawl.crawl.browser.renderer import Renderer


class _RenderingHandler(Component):
    _renderer: "Renderer | None" = None

    async def _render(self, request: Request) -> Response:
        # Importing Playwright is slow, and most crawls never need it.
        from readcrawl.crawl.browser.renderer import Renderer

        self._renderer = self._renderer or Renderer(self._crawler)
        return await self._renderer.render(request)

    async def close(self) -> None:
        if self._renderer:
            await self._renderer.close()


class DownloadHandler(_RenderingHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        # Imported here: Scrapy makes the handler at the first download, so cache hits skip it.
        from readcrawl.crawl.download.transport import HttpClient

        settings = crawler.settings
        self._crawler, self._guard = crawler, Shared.of(crawler).guard
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._pacer = Pacer(settings.getfloat("READCRAWL_MAX_WAIT"), lambda: is_running(crawler))
        self._http = HttpClient(settings)
        # Names are looked up in these threads; a few dead name servers must not take them all.
        threads = settings.getint("CONCURRENT_REQUESTS") or None
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(threads))

    async def download_request(self, request: Request) -> Response:
        host = host_of(request.url)
        await self._pacer.wait_for_turn(host, self._gap(request))
        if meta_of(request).get("playwright"):
            response = await self._render(request)
        else:
            response = await self._http.fetch(request, self._guard.rule_for(request))
        self._pacer.heed(host, response)
        return response

    async def close(self) -> None:
        await self._http.close()
        await super().close()

    def _gap(self, request: Request) -> float:
        """Scrapy spaces a host's requests, but those that wait out a pause would start together."""
        slot = self._crawler.engine.downloader.slots[meta_of(request)["download_slot"]]
        journey = Journey.of(request)
        delay = self._delay if journey.site_delay is None else journey.site_delay
        return max(min(delay, slot.delay) * (1 - slot.jitter), journey.crawl_delay)


class BrowserOnlyHandler(_RenderingHandler):
    """For other projects: our own renders go to the browser, and all else to their handlers."""

    # A displaced handler may listen for engine_started, so it must exist by then.
    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        displaced = crawler.settings.getdict("READCRAWL_DISPLACED_HANDLERS")
        self._theirs = {
            name: build_from_crawler(load_object(path), crawler) for name, path in displaced.items()
        }

    async def download_request(self, request: Request) -> Response:
        if Context.of(request).shell:
            return await self._render(request)
        theirs = self._theirs[request.url.partition(":")[0]]
        response: Response = await theirs.download_request(request)
        return response

    async def close(self) -> None:
        await super().close()
        for handler in self._theirs.values():
            await handler.close()
