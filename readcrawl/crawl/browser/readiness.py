"""Waiting until a page's text has stopped changing.

`load` comes before timers and fetches have filled the page, and `networkidle` never comes on a
page that polls.
"""

import asyncio
import time
from contextlib import suppress

import turbohtml
from playwright.async_api import Error, Page, Request

from readcrawl.crawl.context import Shell

_POLL = 0.1
_QUIET_WITH_TEXT = 0.8
_QUIET_WITHOUT_TEXT = 3.5
# Shorter requests are polling, and longer ones are open channels.
_LOADING_FROM, _LOADING_UNTIL = 0.2, 6.0
_NEW_TEXT = 200
_TEXT_LENGTH = "() => document.body ? document.body.innerText.replace(/\\s+/g, '').length : 0"


class Readiness:
    def __init__(self, shell: Shell, patience: float) -> None:
        self._enough = 0 if shell.has_article else _text_length(shell.html) + _NEW_TEXT
        self._patience = patience
        self._pending: dict[Request, float] = {}

    def watch(self, page: Page) -> None:
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    async def wait(self, page: Page) -> None:
        started = changed = time.monotonic()
        length = 0
        while (now := time.monotonic()) - started < self._patience:
            previous = length
            # A page that is navigating has no document to ask.
            with suppress(Error):
                length = await page.evaluate(_TEXT_LENGTH)
            if page.is_closed():
                return
            ages = (now - since for since in self._pending.values())
            if abs(length - previous) > 10 or any(_LOADING_FROM < a < _LOADING_UNTIL for a in ages):
                changed = time.monotonic()
            quiet = _QUIET_WITH_TEXT if length >= self._enough else _QUIET_WITHOUT_TEXT
            if now - changed > quiet:
                return
            await asyncio.sleep(_POLL)

    def _started(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "fetch", "xhr"):
            self._pending[request] = time.monotonic()

    def _ended(self, request: Request) -> None:
        self._pending.pop(request, None)


def _text_length(html: bytes) -> int:
    document = turbohtml.parse(html, positions=False).remove("head, script, style, noscript")
    return len("".join(document.text.split()))
