"""One page in a browser context of its own, behind a proxy of its own."""

import itertools
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Page, Route
from playwright.async_api import Request as BrowserRequest
from playwright.async_api import Response as BrowserResponse
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response
from scrapy_playwright.page import PageMethod

from readcrawl.crawl.browser.proxy import VettingProxy
from readcrawl.crawl.browser.readiness import Readiness
from readcrawl.crawl.browser.secrets import lend_secrets
from readcrawl.crawl.context import Context, Shell
from readcrawl.crawl.download.credentials import basic_login
from readcrawl.crawl.download.robots import RobotsMiddleware
from readcrawl.crawl.failures import Refusal, Unreachable
from readcrawl.crawl.journey import Journey, context_after
from readcrawl.hosts import is_public
from readcrawl.model import Outcome
from readcrawl.urls import InvalidUrl, host_of, normalize, without_credentials

_numbers = itertools.count(1)
_NO_PEER_CONNECTIONS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection"


class Visit:
    def __init__(self, request: Request, proxy: VettingProxy, crawler: Crawler) -> None:
        self.context_name = f"visit-{next(_numbers)}"
        self._request, self._proxy, self._crawler = request, proxy, crawler
        self._settings = settings = crawler.settings
        self._forbidden: Refusal | None = None
        shell = Context.of(request).shell or Shell(b"", has_article=False)
        self._readiness = Readiness(shell, settings.getfloat("READCRAWL_RENDER_TIMEOUT") / 2)
        # Scripts may navigate on: the last document is the one that is read.
        self._last_document: BrowserResponse | None = None
        self._last_host = host_of(request.url)
        self._url, self._html = request.url, ""

    def playwright_request(self) -> Request:
        self._proxy.announce(self._request.url)
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context": self.context_name,
            "playwright_context_kwargs": self._context_options(),
            "playwright_include_page": True,
            "playwright_page_init_callback": self._prepare,
            # Not `load`: one advert that never arrives would hold back the whole page.
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "playwright_page_methods": [PageMethod(self._read)],
        }
        return Request(self._request.url, meta=meta)

    def response(self) -> Response:
        if self._forbidden:
            raise self._forbidden
        try:
            url = without_credentials(normalize(self._url))
        except InvalidUrl:
            detail = "the page went to an address that failed to load"
            raise self.refusal() or Unreachable(detail) from None
        body = self._html.encode(errors="replace")
        if len(body) > (limit := self._settings.getint("DOWNLOAD_MAXSIZE")) > 0:
            raise Refusal(Outcome.TOO_LARGE, f"the rendered page is larger than {limit:,} bytes")
        document = self._last_document
        # Chromium shows whatever part of a document has come.
        if document and (problem := document.request.failure):
            raise Unreachable(f"the page did not load whole: {problem}")
        headers = Headers({"Content-Type": "text/html; charset=utf-8"})
        for name in ("cache-control", "expires", "date", "age", "last-modified", "retry-after"):
            if document and name in document.headers:
                headers[name] = document.headers[name].split("\n")
        return HtmlResponse(
            url,
            status=document.status if document else 200,
            headers=headers,
            body=body,
            flags=["playwright"],
            ip_address=self._most_private_address(),
        )

    def refusal(self) -> Refusal | None:
        """The proxy's reason where it has one, since the browser only sees a failed connection."""
        return self._forbidden or self._proxy.refusals.get(self._last_host)

    def _context_options(self) -> dict[str, Any]:
        options = {
            "proxy": self._proxy.playwright_option,
            "user_agent": self._settings["USER_AGENT"],
            "service_workers": "block",
            "accept_downloads": False,
            "ignore_https_errors": not self._settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
        }
        if login := basic_login(self._request, "Authorization"):
            user, password = login
            parts = urlsplit(self._request.url)
            options["http_credentials"] = {
                "username": user.decode(errors="replace"),
                "password": password.decode(errors="replace"),
                "origin": f"{parts.scheme}://{parts.netloc}",
            }
        return options

    async def _prepare(self, page: Page, _: Request) -> None:
        def note_request(request: BrowserRequest) -> None:
            self._proxy.announce(request.url)
            if _navigates(page, request):
                self._last_host = host_of(request.url)

        def note_response(response: BrowserResponse) -> None:
            if _navigates(page, response.request):
                self._last_document = response

        page.on("request", note_request)
        page.on("response", note_response)
        page.on("websocket", lambda socket: self._proxy.announce(socket.url))
        # Playwright can hold back its event for a redirect until the connection is made.
        devtools = await page.context.new_cdp_session(page)
        devtools.on(
            "Network.requestWillBeSent", lambda e: self._proxy.announce(e["request"]["url"])
        )
        await devtools.send("Network.enable")
        if secrets := Journey.of(self._request).secrets:
            await lend_secrets(devtools, secrets)
        self._readiness.watch(page)
        await page.context.add_init_script(_NO_PEER_CONNECTIONS)
        await page.route("**", partial(self._check_navigation, page))

    async def _check_navigation(self, page: Page, route: Route) -> None:
        """robots.txt also governs where a script sends the page."""
        asked, robots = route.request, self._crawler.get_downloader_middleware(RobotsMiddleware)
        if robots and _navigates(page, asked) and asked.url != self._request.url:
            try:
                await robots.process_request(context_after(self._request).request(asked.url))
            except Refusal as refusal:
                self._forbidden = refusal
                return await route.abort()
        return await route.fallback()

    async def _read(self, page: Page) -> None:
        await self._readiness.wait(page)
        self._url, self._html = page.url, await page.content()
        # scrapy-playwright waits for `load` after a page method, and an empty page has loaded.
        await page.goto("about:blank")

    def _most_private_address(self) -> IPv4Address | IPv6Address | None:
        """None also if an upstream proxy resolved a name, since its address is then unknown."""
        if "" in self._proxy.reached:
            return None
        return min(map(ip_address, self._proxy.reached), key=is_public, default=None)


def _navigates(page: Page, request: BrowserRequest) -> bool:
    return request.is_navigation_request() and request.frame == page.main_frame
