"""robots.txt (RFC 9309), obeyed at any concurrency."""

import asyncio
import time
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

import turbohtml
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.misc import load_object

from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.download.robots_parser import sitemaps_in
from readcrawl.crawl.failures import NotCached, Refusal, Unreadable, failure_from, is_outage
from readcrawl.crawl.meta import Meta, Shell, for_scrapy, meta_of
from readcrawl.model import Failure, Outcome
from readcrawl.urls import host_of

LIFETIME = 24 * 3600
_RETRY_UNAVAILABLE_AFTER = 60
_PARSED_BYTES = 512 * 1024
_REMEMBERED_SITES = 5000


@dataclass(frozen=True, slots=True)
class _Robots:
    expires: float
    rules: RobotParser | None = None
    # Why the site's rules are not known.
    trouble: Failure | None = None
    sitemaps: tuple[str, ...] = ()


class RobotsMiddleware:
    """Refuses what robots.txt forbids, also if it is in the cache."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._crawler = crawler
        self._agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
        self._parser: type[RobotParser] = load_object(settings["ROBOTSTXT_PARSER"])
        # Zero rather than `force`: an outage should still find the stored rules.
        self._refresh = 0 if settings["READCRAWL_REFRESH"] in ("force", "once") else LIFETIME
        self._sites: LocalCache[tuple[str, bool], asyncio.Task[_Robots]]
        self._sites = LocalCache(_REMEMBERED_SITES)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if meta_of(request).get("dont_obey_robotstxt"):
            return
        robots = await self._robots_for(request)
        if meta_of(request).get("wants_links"):
            meta_of(request)["robots_sitemaps"] = robots.sitemaps
        if robots.rules and not robots.rules.allowed(request.url.partition("#")[0], self._agent):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise Refusal(Outcome.ROBOTS, "forbidden by robots.txt")

    async def crawl_delay(self, request: Request) -> float:
        """Raises a Refusal while the site's rules are unknown, since it may not be asked then."""
        robots = await self._robots_for(request)
        if robots.trouble:
            raise Refusal(robots.trouble.outcome, robots.trouble.detail, outage=True)
        return (robots.rules and robots.rules.crawl_delay(self._agent)) or 0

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
        meta: Meta = {
            "dont_obey_robotstxt": True,
            "is_robots_txt": True,
            "refresh": self._refresh,
            "trusted_host": host_of(url) if trusted else None,
        }
        expires = time.monotonic() + LIFETIME
        try:
            response = await self._response(url, meta)
        except Exception as error:
            failure = failure_from(error)
            if failure.outcome is Outcome.INTERRUPTED:
                raise
            if not (failure.outage or isinstance(error, NotCached | Unreadable)):
                # A redirect that cannot be followed counts as no robots.txt.
                return _Robots(expires)
            return _unavailable(failure.outcome, f"{failure.detail} (asking for robots.txt)")
        if is_outage(response.status):
            detail = f"robots.txt answered HTTP {response.status}, so the site's rules are unknown"
            return _unavailable(Outcome.ROBOTS, detail)
        if response.status >= 300:
            return _Robots(expires)
        body = response.body[:_PARSED_BYTES]
        rules = self._parser.from_crawler(self._crawler, body)
        return _Robots(expires, rules, sitemaps=sitemaps_in(body, response.url))

    async def _response(self, url: str, meta: Meta) -> Response:
        def request(given: Meta) -> Request:
            return Request(url, meta=for_scrapy(given), callback=NO_CALLBACK)

        try:
            return await self._crawler.engine.download_async(request(meta))
        except Unreadable:
            if self._crawler.settings["READCRAWL_RENDER"] == "never":
                raise
        # The browser will be reading this site's pages, and it shows a text file as a page too.
        in_browser: Meta = {
            "playwright": True,
            "dont_cache": True,
            "served_shell": Shell(b"", True),
        }
        shown = await self._crawler.engine.download_async(request(meta | in_browser))
        return shown.replace(body=turbohtml.parse(shown.body.decode()).text.encode())


class CrawlDelayMiddleware:
    """The part of robots.txt that is about asking the site. It comes after the cache."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        meta, robots = meta_of(request), self._crawler.get_downloader_middleware(RobotsMiddleware)
        if robots and not meta.get("dont_obey_robotstxt"):
            meta["crawl_delay"] = await robots.crawl_delay(request)


def _unavailable(outcome: Outcome, detail: str) -> _Robots:
    return _Robots(time.monotonic() + _RETRY_UNAVAILABLE_AFTER, trouble=Failure(outcome, detail))
