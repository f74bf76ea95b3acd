"""Stops the crawl when an export cannot be written."""

from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.utils.defer import deferred_from_coro

from readcrawl.crawl.exports.storage import LocalFeedStorage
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
            self._note_failure(error, spider)
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="export_failed"))

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        """Scrapy does not count a failure to write a document's end, which is all of Atom's.

        This is the one private method of Scrapy's that is overridden. Nothing public sees that end.
        """
        try:
            await super()._close_slot(slot, spider)
        except Exception as error:
            self._note_failure(error, spider)
            if isinstance(slot.storage, LocalFeedStorage):
                slot.storage.abandon()

    def _note_failure(self, error: Exception, spider: Spider) -> None:
        self.crawler.stats.inc_value("feedexport/failed_count/write")
        self.crawler.stats.set_value("feedexport/error", str(error))
        spider.logger.error("Stopping, because the export cannot be written: %s", error)
