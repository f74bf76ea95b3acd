"""Stops the crawl when an export cannot be written."""

from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter
from scrapy.utils.defer import deferred_from_coro

from readcrawl.model import UsageError


class StrictFeedExporter(FeedExporter):
    """Scrapy logs an item that it could not write, and goes on as if it had."""

    def __init__(self, crawler: Crawler) -> None:
        try:
            super().__init__(crawler)
        except NotConfigured:
            # One feed that Scrapy cannot set up turns them all off.
            if crawler.settings["FEEDS"]:
                raise UsageError("cannot export, for the reason that is logged above") from None
            raise

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
            # The report is about to say "ok", and a kill must not leave half a row to append to.
            for slot in self.slots:
                if slot.file:
                    slot.file.flush()
        except Exception as error:
            self.crawler.stats.inc_value("feedexport/failed_count/item")
            self.crawler.stats.set_value("feedexport/error", str(error))
            spider.logger.error("Stopping, because the export cannot be written: %s", error)
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="export_failed"))
