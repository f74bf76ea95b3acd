"""The parts that a crawl has once, and that its middlewares, spiders and pipelines all use."""

from functools import cached_property
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from readcrawl.crawl.component import Component
from readcrawl.crawl.download.guard import Guard
from readcrawl.workers.pool import ExtractionPool
from readcrawl.workers.processes import usable_cores


class Shared(Component):
    """A Scrapy extension, so that the crawler owns it. Each part is made when it is first used."""

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        shared = crawler.get_extension(cls)
        assert shared
        return shared

    @cached_property
    def guard(self) -> Guard:
        return Guard.from_settings(self._crawler.settings)

    @cached_property
    def pool(self) -> ExtractionPool:
        settings = self._crawler.settings
        size = settings.getint("READCRAWL_WORKERS") or usable_cores()
        pool = ExtractionPool(size, settings.getfloat("READCRAWL_EXTRACT_TIMEOUT"))
        self._crawler.signals.connect(pool.close, signals.spider_closed)
        return pool
