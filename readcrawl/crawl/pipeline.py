"""Turns the Page items of other projects' spiders into articles, and drops those that are none."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from readcrawl.crawl.extracting.pool import ExtractionPool
from readcrawl.crawl.items import Page
from readcrawl.model import Article, as_failure


class ArticlePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Page):
            return item
        crawler = self._crawler
        pool = ExtractionPool.of(crawler)
        result = item.result or item.take(await pool.extract(item.job(crawler.settings)))
        if isinstance(result.value, Article):
            return result.value.to_dict()
        failure = as_failure(result.value)
        crawler.stats.inc_value(f"outcome/{failure.outcome}")
        raise DropItem(f"{failure.outcome}: {failure.detail}")
