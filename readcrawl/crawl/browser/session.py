"""One Playwright driver and its Chromium, started together and thrown away together."""

import asyncio
import os
from contextlib import suppress
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from readcrawl.crawl.browser.executable import HOW_TO_INSTALL, find_chromium
from readcrawl.crawl.browser.proxy import VettingProxy
from readcrawl.crawl.download.guard import Rule
from readcrawl.model import UsageError

_CLOSE_TIMEOUT = 10
_ARGUMENTS = [
    # A SOCKS proxy carries TCP only; these keep everything else off the network.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--blink-settings=imagesEnabled=false",
]


class NoBrowser(Exception):
    """Chromium cannot be started here. The message says what to do."""


class Session(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    @classmethod
    async def start(cls, crawler: Crawler) -> Self:
        session = cls(crawler)
        # Outside a page's own context nothing is announced, so nothing gets through.
        session._dead_end = await VettingProxy(lambda _: Rule(False, (), False)).start()
        try:
            await session._start(crawler)
        except Exception as error:
            await session.stop()
            raise NoBrowser(_advice(error)) from error
        return session

    _dead_end: VettingProxy

    async def _start(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.config.launch_options = {
            "executable_path": find_chromium(settings["READCRAWL_CHROMIUM"]),
            "proxy": self._dead_end.playwright_option,
            "args": _ARGUMENTS,
            # Playwright turns the sandbox off unless told; as root it cannot be on.
            "chromium_sandbox": settings.getbool("READCRAWL_BROWSER_SANDBOX") and os.geteuid() != 0,
            "handle_sigint": False,
            "timeout": 60_000,
        }
        # The renderer starts a new session instead, and sends the browser's own headers.
        self.config.target_closed_max_retries = 0
        self.config.restart_disconnected_browser = False
        self.config.download_timeout_secs = 1
        self.process_request_headers = None
        self.abort_request = lambda request: request.resource_type in ("image", "font", "media")
        await self._launch()
        await self._maybe_launch_browser()

    async def visit(self, request: Request) -> Response:
        response: Response = await self.download_request(request)
        return response

    async def close_context(self, name: str, *, has_failed: bool) -> bool:
        """False when the browser or its driver no longer works."""
        try:
            async with asyncio.timeout(_CLOSE_TIMEOUT):
                if wrapper := self.context_wrappers.get(name):
                    await wrapper.context.close()
                await (await self.browser.new_browser_cdp_session()).detach()
                if has_failed:
                    # Without one of its helper processes, Chromium answers but opens no page.
                    await (await self.browser.new_page()).close()
        except Exception:
            return False
        return True

    async def stop(self) -> None:
        self._dead_end.close()
        steps = [self.browser.close] if hasattr(self, "browser") else []
        if hasattr(self, "browser_provider"):
            # Ending the driver also kills a Chromium that did not close.
            steps.append(self.browser_provider.close)
        for step in steps:
            with suppress(Exception):
                await asyncio.wait_for(step(), _CLOSE_TIMEOUT)


def _advice(error: Exception) -> str:
    message = str(error)
    if isinstance(error, UsageError):
        return message
    if "Executable doesn't exist" in message:
        return f"Chromium was not found; {HOW_TO_INSTALL}"
    if "sandboxing failed" in message.lower() or "no usable sandbox" in message.lower():
        return "Chromium's sandbox does not work here; READCRAWL_BROWSER_SANDBOX=0 runs without it"
    return f"Chromium did not start: {message.splitlines()[0] if message else repr(error)}"
