"""Turns Page items into articles, and drops those that are none or were seen already."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from readcrawl.crawl.page import Page
from readcrawl.crawl.pool import ExtractionPool
from readcrawl.model import Failure, Outcome
from readcrawl.urls import page_key


class NoArticle(DropItem):
    def __init__(self, failure: Failure) -> None:
        # The report is where these are told; the log would repeat each with its whole page.
        super().__init__(failure.detail, log_level="DEBUG")
        self.failure = failure


class ArticlePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._exported: dict[str, str] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Page):
            return item
        crawler = self._crawler
        result = item.result or await ExtractionPool.of(crawler).extract(item.job(crawler.settings))
        if isinstance(result.value, Failure):
            raise NoArticle(result.value)
        key = page_key(item.url)
        if key in self._exported:
            raise NoArticle(Failure(Outcome.DUPLICATE, f"same page as {self._exported[key]}"))
        self._exported[key] = item.input_url or item.url
        return item.stamp(result.value).to_dict()
