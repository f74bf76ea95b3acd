"""The two places where a request meets robots.txt."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from readcrawl.crawl.component import Component
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.shared import Shared


class RobotsMiddleware(Component):
    """Refuses what robots.txt forbids, also if it is in the cache."""

    def __init__(self, crawler: Crawler) -> None:
        if not (robots := Shared.of(crawler).robots):
            raise NotConfigured
        self._robots = robots

    async def process_request(self, request: Request) -> None:
        await self._robots.check(request)


class CrawlDelayMiddleware(RobotsMiddleware):
    """Comes after the cache, because Crawl-delay applies only when the site is asked."""

    async def process_request(self, request: Request) -> None:
        if not meta_of(request).get("dont_obey_robotstxt"):
            Journey.of(request).crawl_delay = await self._robots.crawl_delay(request)
