"""Renders a few pages at a time, each against a deadline, and replaces a browser that died."""

import asyncio
import logging
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from readcrawl.crawl.browser.proxy import VettingProxy
from readcrawl.crawl.browser.session import NoBrowser, Session
from readcrawl.crawl.browser.visit import Visit
from readcrawl.crawl.failures import Refusal
from readcrawl.crawl.guard import Guard
from readcrawl.model import Outcome
from readcrawl.urls import host_of

logger = logging.getLogger(__name__)


class _BrowserDied(Exception):
    pass


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._deadline = crawler.settings.getfloat("READCRAWL_RENDER_TIMEOUT")
        self._tabs = asyncio.Semaphore(crawler.settings.getint("READCRAWL_RENDER_PAGES"))
        self._starting = asyncio.Lock()
        self._session: Session | None = None
        self._no_browser: str | None = None

    async def render(self, request: Request) -> Response:
        async with self._tabs:
            # A second try, because the page that brought the browser down may be another one.
            for _ in range(2):
                if not self._crawler.crawling:
                    raise Refusal(Outcome.INTERRUPTED, "the crawl was stopped")
                session = await self._running_session()
                try:
                    return await self._visit(session, request)
                except _BrowserDied:
                    self._crawler.stats.inc_value("render/browser_died")
        raise Refusal(Outcome.NETWORK_ERROR, "Chromium crashed", outage=True)

    async def close(self) -> None:
        if self._session:
            await self._discard(self._session)

    async def _running_session(self) -> Session:
        async with self._starting:
            if self._session is None and self._no_browser is None:
                try:
                    self._session = await Session.start(self._crawler)
                except NoBrowser as error:
                    self._no_browser = str(error)
                    logger.warning("Pages that need a browser stay as served: %s", error)
            if self._session is None:
                raise Refusal(Outcome.NETWORK_ERROR, str(self._no_browser), outage=True)
            return self._session

    async def _visit(self, session: Session, request: Request) -> Response:
        guard = Guard.of(self._crawler)
        trusted_host = host_of(request.url) if guard.rule_for(request).trusted else None
        proxy = await VettingProxy(partial(guard.rule_for_host, trusted_host=trusted_host)).start()
        visit = Visit(request, proxy, self._crawler)
        refusal = None
        try:
            await asyncio.wait_for(session.visit(visit.playwright_request()), self._deadline)
        except TimeoutError:
            detail = f"the page was not ready within {self._deadline:g} s"
            refusal = Refusal(Outcome.TIMEOUT, detail, outage=True)
        except Exception as error:
            refusal = visit.refusal(str(error).partition("\n")[0][:200])
        finally:
            proxy.close()
            alive = await session.close_context(visit.context_name, has_failed=refusal is not None)
            if not alive:
                await self._discard(session)
        if refusal:
            raise refusal if alive else _BrowserDied
        return visit.response()

    async def _discard(self, session: Session) -> None:
        if self._session is session:
            self._session = None
            await session.stop()
