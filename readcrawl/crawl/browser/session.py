"""One Playwright driver and its Chromium, started together and thrown away together."""

import asyncio
import os
from contextlib import suppress
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from readcrawl.crawl.browser.executable import HOW_TO_INSTALL, find_chromium
from readcrawl.crawl.browser.proxy import VettingProxy
from readcrawl.crawl.download.guard import Rule
from readcrawl.hosts import AllowedHosts
from readcrawl.model import UsageError

_CLOSE_TIMEOUT = 10
_NOT_TEXT = ("image", "font", "media")
_ARGUMENTS = [
    # A SOCKS proxy carries TCP only; these flags keep other traffic off the network.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--blink-settings=imagesEnabled=false",
]


class NoBrowser(Exception):
    """Chromium cannot be started here. The message says what to do."""


class Session(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    _dead_end: VettingProxy

    @classmethod
    async def start(cls, crawler: Crawler) -> Self:
        session = cls(crawler)
        # Each page has a proxy of its own. This one refuses Chromium's background requests.
        nothing = Rule(False, AllowedHosts((), public=False))
        session._dead_end = await VettingProxy(lambda _: nothing).start()
        try:
            await session._start(crawler.settings)
        except Exception as error:
            await session.stop()
            raise NoBrowser(_advice(error)) from error
        return session

    async def _start(self, settings: Settings) -> None:
        # Under the add-on, scrapy-playwright's settings are for the project's own browser.
        given = Settings() if settings["READCRAWL_DISPLACED_HANDLERS"] else settings
        options = given.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
        self.config = Config.from_settings(Settings())
        self.config.launch_options = {
            "executable_path": find_chromium(settings["READCRAWL_CHROMIUM"]),
            # Playwright turns the sandbox off unless told; as root it cannot be on.
            "chromium_sandbox": settings.getbool("READCRAWL_BROWSER_SANDBOX") and os.geteuid() != 0,
            "handle_sigint": False,
            "timeout": 60_000,
            **options,
            "proxy": self._dead_end.playwright_option,
            "args": [*options.get("args", ()), *_ARGUMENTS],
        }
        if "channel" in options and "executable_path" not in options:
            del self.config.launch_options["executable_path"]
        self.browser_provider_cls = PlaywrightBrowserProvider
        # After a crash the renderer starts a new session, so this one need not recover.
        self.config.target_closed_max_retries = 0
        self.config.restart_disconnected_browser = False
        self.config.download_timeout_secs = 1
        # The browser sends its own headers.
        self.process_request_headers = None
        is_unwanted = load_object(given.get("PLAYWRIGHT_ABORT_REQUEST") or (lambda _: False))
        self.abort_request = lambda asked: asked.resource_type in _NOT_TEXT or is_unwanted(asked)
        await self._launch()
        await self._maybe_launch_browser()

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
                async with asyncio.timeout(_CLOSE_TIMEOUT):
                    await step()


def _advice(error: Exception) -> str:
    message = str(error)
    if isinstance(error, UsageError):
        return message
    if "Executable doesn't exist" in message:
        return f"Chromium was not found; {HOW_TO_INSTALL}"
    if "sandboxing failed" in message.lower() or "no usable sandbox" in message.lower():
        return "Chromium's sandbox does not work here; READCRAWL_BROWSER_SANDBOX=0 runs without it"
    return f"Chromium did not start: {message.splitlines()[0] if message else repr(error)}"
