"""robots.txt (RFC 9309), obeyed at any concurrency."""

import asyncio
import time
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.datatypes import LocalCache

from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.failures import Refusal, failure_from, is_outage
from readcrawl.model import Outcome
from readcrawl.urls import host_of

LIFETIME = 24 * 3600
_RETRY_UNAVAILABLE_AFTER = 60
_PARSED_BYTES = 512 * 1024
_REMEMBERED_SITES = 5000
_NO_RULES = tuple(status for status in range(400, 500) if not is_outage(status))


@dataclass(frozen=True, slots=True)
class _Robots:
    expires: float
    rules: Protego | None = None
    unavailable: Refusal | None = None


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._crawler = crawler
        self._agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
        # Zero rather than `force`: an outage should still find the stored rules.
        self._refresh = 0 if settings["READCRAWL_REFRESH"] in ("force", "once") else LIFETIME
        self._sites: LocalCache[tuple[str, bool], asyncio.Task[_Robots]]
        self._sites = LocalCache(_REMEMBERED_SITES)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        robots = await self._robots_for(request)
        # The download handler raises this, so that the cache can still answer.
        request.meta["robots_unavailable"] = robots.unavailable
        request.meta["crawl_delay"] = 0
        if robots.rules is None:
            return
        if not robots.rules.can_fetch(request.url.partition("#")[0], self._agent):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise Refusal(Outcome.ROBOTS, "forbidden by robots.txt")
        request.meta["crawl_delay"] = robots.rules.crawl_delay(self._agent) or 0

    async def _robots_for(self, request: Request) -> _Robots:
        parts = urlsplit(request.url)
        trusted = Guard.of(self._crawler).rule_for(request).trusted
        site = (f"{parts.scheme}://{parts.netloc}/robots.txt", trusted)
        task = self._sites.get(site)
        if task is None or (task.done() and task.result().expires < time.monotonic()):
            task = self._sites[site] = asyncio.create_task(self._download(*site))
        # Everyone waits for the one download, and nobody's cancellation ends it for the rest.
        return await asyncio.shield(task)

    async def _download(self, url: str, trusted: bool) -> _Robots:
        meta = {
            "dont_obey_robotstxt": True,
            "is_robots_txt": True,
            "refresh": self._refresh,
            "cache_statuses": _NO_RULES,
            "trusted_host": host_of(url) if trusted else None,
        }
        expires = time.monotonic() + LIFETIME
        try:
            request = Request(url, meta=meta, callback=NO_CALLBACK)
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            failure = failure_from(error)
            if failure.outcome is Outcome.INTERRUPTED:
                raise
            if isinstance(error, Refusal) and not error.outage:
                # A redirect that cannot be followed counts as no robots.txt.
                return _Robots(expires)
            return _unavailable(failure.outcome, f"{failure.detail} (asking for robots.txt)")
        if is_outage(response.status):
            detail = f"robots.txt answered HTTP {response.status}, so the site's rules are unknown"
            return _unavailable(Outcome.ROBOTS, detail)
        if response.status >= 300:
            return _Robots(expires)
        text = response.body[:_PARSED_BYTES].decode("utf-8-sig", errors="replace")
        return _Robots(expires, Protego.parse(text))


def _unavailable(outcome: Outcome, detail: str) -> _Robots:
    refusal = Refusal(outcome, detail, outage=True)
    return _Robots(time.monotonic() + _RETRY_UNAVAILABLE_AFTER, unavailable=refusal)
