"""Renders a few pages at a time, each against a deadline, and replaces a browser that died."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from readcrawl.crawl.browser.proxy import VettingProxy
from readcrawl.crawl.browser.session import NoBrowser, Session
from readcrawl.crawl.browser.visit import Visit
from readcrawl.crawl.download.credentials import basic_login
from readcrawl.crawl.download.proxies import Proxies
from readcrawl.crawl.failures import Refusal, Unreachable, is_running
from readcrawl.crawl.shared import Shared
from readcrawl.model import Outcome
from readcrawl.urls import host_of

logger = logging.getLogger(__name__)

# A page that takes longer is mostly waiting for its site, which costs memory but little time.
_SLOW = 2.5
_MOST_TABS_FOR_EACH = 4


@dataclass(eq=False, slots=True)
class _Tab:
    host: str
    turn: asyncio.Future[None]
    opened_at: float = 0


class _Tabs:
    """Whose turn it is. Beyond the limit, a slow page lends its place to a site with none open."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._open: list[_Tab] = []
        self._waiting: list[_Tab] = []

    @asynccontextmanager
    async def one_for(self, host: str) -> AsyncIterator[None]:
        tab = _Tab(host, asyncio.get_running_loop().create_future())
        self._waiting.append(tab)
        self._admit()
        try:
            await asyncio.shield(tab.turn)
            yield
        finally:
            (self._open if tab.turn.done() else self._waiting).remove(tab)
            self._admit()

    def _admit(self) -> None:
        while tab := self._next():
            self._waiting.remove(tab)
            self._open.append(tab)
            tab.opened_at = time.monotonic()
            tab.turn.set_result(None)
            asyncio.get_running_loop().call_later(_SLOW + 0.01, self._admit)

    def _next(self) -> _Tab | None:
        hosts = {tab.host for tab in self._open}
        newcomer = next((tab for tab in self._waiting if tab.host not in hosts), None)
        if len(self._open) < self._limit:
            return newcomer or next(iter(self._waiting), None)
        busy = sum(tab.opened_at > time.monotonic() - _SLOW for tab in self._open)
        has_room = busy < self._limit and len(self._open) < self._limit * _MOST_TABS_FOR_EACH
        return newcomer if has_room else None


class _Mishap(Unreachable):
    """A failure that neither the site, the guard nor the deadline explains."""


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._deadline = crawler.settings.getfloat("READCRAWL_RENDER_TIMEOUT")
        self._tabs = _Tabs(crawler.settings.getint("READCRAWL_RENDER_PAGES"))
        self._proxies = Proxies(crawler.settings)
        self._starting = asyncio.Lock()
        self._session: Session | None = None
        self._no_browser: str | None = None

    async def render(self, request: Request) -> Response:
        async with self._tabs.one_for(host_of(request.url)):
            # A second try, because the browser or a tab can die through no fault of this page.
            with suppress(_Mishap):
                return await self._attempt(request)
            return await self._attempt(request)

    async def close(self) -> None:
        if self._session:
            await self._discard(self._session)

    async def _running_session(self) -> Session:
        async with self._starting:
            if self._session is None and self._no_browser is None:
                try:
                    self._session = await self._start_session()
                except NoBrowser as error:
                    self._no_browser = str(error)
                    logger.warning("Pages that need a browser stay as served: %s", error)
            if self._session is None:
                raise Unreachable(str(self._no_browser))
            return self._session

    async def _start_session(self) -> Session:
        """Tries twice, because a Chromium that was killed as it started looks like a broken one."""
        with suppress(NoBrowser):
            return await Session.start(self._crawler)
        return await Session.start(self._crawler)

    async def _attempt(self, request: Request) -> Response:
        if not is_running(self._crawler):
            raise Refusal(Outcome.INTERRUPTED, "the crawl was stopped")
        session = await self._running_session()
        guard = Shared.of(self._crawler).guard
        trusted_host = host_of(request.url) if guard.rule_for(request).trusted else None
        proxy = await VettingProxy(
            partial(guard.rule_for_host, trusted_host=trusted_host),
            partial(self._upstream, request),
        ).start()
        visit = Visit(request, proxy, self._crawler)
        refusal = None
        try:
            async with asyncio.timeout(self._deadline):
                await session.download_request(visit.playwright_request())
        except TimeoutError:
            detail = f"the page was not ready within {self._deadline:g} s"
            refusal = Refusal(Outcome.TIMEOUT, detail, outage=True)
        except Exception as error:
            # Playwright raises its own errors, or a bare Exception once its driver has died.
            if not (isinstance(error, PlaywrightError | OSError) or type(error) is Exception):
                raise
            refusal = visit.refusal() or _Mishap(str(error).partition("\n")[0][:200])
        finally:
            proxy.close()
            alive = await session.close_context(visit.context_name, has_failed=refusal is not None)
            if not alive:
                await self._discard(session)
        if refusal and not alive:
            self._crawler.stats.inc_value("render/browser_died")
            raise _Mishap("Chromium crashed")
        if refusal:
            raise refusal
        return visit.response()

    def _upstream(self, request: Request, host: str) -> str | None:
        """A tunnel does not show its scheme, so any of the environment's proxies will do."""
        proxy = self._proxies.choose(request, host, "https", "http")
        if proxy and "@" not in proxy and (login := basic_login(request, "Proxy-Authorization")):
            user, password = (quote(one, safe="") for one in login)
            return proxy.replace("://", f"://{user}:{password}@", 1)
        return proxy

    async def _discard(self, session: Session) -> None:
        if self._session is session:
            self._session = None
            await session.stop()
