"""robots.txt (RFC 9309), obeyed at any concurrency."""

import asyncio
import time
from dataclasses import dataclass, replace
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

from readcrawl.crawl.component import Component
from readcrawl.crawl.context import Context, Shell
from readcrawl.crawl.download.robots_parser import sitemaps_in
from readcrawl.crawl.failures import NotCached, Refusal, Unreadable, failure_from, is_outage
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import Meta, meta_of
from readcrawl.crawl.shared import Shared
from readcrawl.model import Failure, Outcome
from readcrawl.urls import host_of

LIFETIME = 24 * 3600
_RETRY_UNAVAILABLE_AFTER = 60
_PARSED_BYTES = 512 * 1024
_REMEMBERED_SITES = 5000


@dataclass(frozen=True, slots=True)
class _Rules:
    expires: float
    rules: RobotParser | None = None
    crawl_delay: float = 0
    # Why the site's rules are not known.
    trouble: Failure | None = None
    sitemaps: tuple[str, ...] = ()


class RobotsMiddleware(Component):
    """Refuses what robots.txt forbids, also if it is in the cache."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._crawler, self._guard = crawler, Shared.of(crawler).guard
        self._agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
        self._parser: type[RobotParser] = load_object(settings["ROBOTSTXT_PARSER"])
        # Zero rather than `force`: an outage should still find the stored rules.
        self._refresh = 0 if settings["READCRAWL_REFRESH"] in ("force", "once") else LIFETIME
        self._sites: LocalCache[tuple[str, bool], asyncio.Task[_Rules]]
        self._sites = LocalCache(_REMEMBERED_SITES)

    async def process_request(self, request: Request) -> None:
        if meta_of(request).get("dont_obey_robotstxt"):
            return
        robots, journey = await self._robots_for(request), Journey.of(request)
        if robots.rules and not robots.rules.allowed(request.url.partition("#")[0], self._agent):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise Refusal(Outcome.ROBOTS, "forbidden by robots.txt")
        journey.crawl_delay, journey.robots_trouble = robots.crawl_delay, robots.trouble
        if Context.of(request).wants_links:
            journey.sitemaps = robots.sitemaps

    async def _robots_for(self, request: Request) -> _Rules:
        parts = urlsplit(request.url)
        trusted = self._guard.rule_for(request).trusted
        site = (f"{parts.scheme}://{parts.netloc}/robots.txt", trusted)
        task = self._sites.get(site)
        if task is None or (task.done() and task.result().expires < time.monotonic()):
            context = self._context(request, trusted)
            task = self._sites[site] = asyncio.create_task(self._download(site[0], context))
        # Everyone waits for the one download, and nobody's cancellation ends it for the rest.
        return await asyncio.shield(task)

    def _context(self, asker: Request, trusted: bool) -> Context:
        """One robots.txt serves all inputs, so it keeps only the first input's proxy and trust."""
        theirs = Context().like(asker)
        options: Meta = {"dont_obey_robotstxt": True, "refresh": self._refresh}
        if "proxy" in theirs.options:
            options["proxy"] = theirs.options["proxy"]
        host = host_of(asker.url) if trusted else None
        return replace(theirs, is_robots_txt=True, trusted_host=host, options=options)

    async def _download(self, url: str, context: Context) -> _Rules:
        expires = time.monotonic() + LIFETIME
        try:
            response = await self._response(url, context)
        except Exception as error:
            failure = failure_from(error)
            if failure.outcome is Outcome.INTERRUPTED:
                raise
            if not (failure.outage or isinstance(error, NotCached | Unreadable)):
                # A redirect that cannot be followed counts as no robots.txt.
                return _Rules(expires)
            return _unavailable(failure.outcome, f"{failure.detail} (asking for robots.txt)")
        if is_outage(response.status):
            detail = f"robots.txt answered HTTP {response.status}, so the site's rules are unknown"
            return _unavailable(Outcome.ROBOTS, detail)
        if response.status >= 300:
            return _Rules(expires)
        body = response.body[:_PARSED_BYTES]
        rules = self._parser.from_crawler(self._crawler, body)
        delay = rules.crawl_delay(self._agent) or 0
        return _Rules(expires, rules, delay, sitemaps=sitemaps_in(body, response.url))

    async def _response(self, url: str, context: Context) -> Response:
        download = self._crawler.engine.download_async
        try:
            return await download(context.request(url, callback=NO_CALLBACK))
        except Unreadable:
            if self._crawler.settings["READCRAWL_RENDER"] == "never":
                raise
        # The browser will be reading this site's pages, and it shows a text file as a page too.
        options = context.options | {"dont_cache": True}
        in_browser = replace(context, shell=Shell(b"", has_article=True), options=options)
        shown = await download(in_browser.request(url, callback=NO_CALLBACK))
        return shown.replace(body=turbohtml.parse(shown.body.decode()).text.encode())


class UnknownRulesMiddleware:
    """Comes after the cache: while a site's rules are unknown, only its stored pages are used."""

    def process_request(self, request: Request) -> None:
        if trouble := Journey.of(request).robots_trouble:
            raise Refusal(trouble.outcome, trouble.detail, outage=True)


def _unavailable(outcome: Outcome, detail: str) -> _Rules:
    return _Rules(time.monotonic() + _RETRY_UNAVAILABLE_AFTER, trouble=Failure(outcome, detail))
