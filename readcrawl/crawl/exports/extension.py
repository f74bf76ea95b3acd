"""Decides what becomes of each export, and stops the crawl when one cannot be written."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import BlockingFeedStorage, FeedExporter, FeedSlot
from scrapy.utils.defer import deferred_from_coro

from readcrawl.crawl.exports.storage import LocalFeedStorage
from readcrawl.crawl.run.report import new_dated_file
from readcrawl.model import UsageError
from readcrawl.urls import mask_password


@dataclass
class Exports:
    """What the spider and this extension tell each other as the crawl ends."""

    # From the spider: whether the crawl may replace an export, or write one that must be whole.
    may_replace: bool = True
    is_whole: bool = True
    # The extension sets the remaining fields.
    places: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)
    # Rows were written that are now in no file.
    lost_rows: bool = False
    # Every row is where it was asked for, and running the crawl again will not remove it.
    is_lasting: bool = True


class StrictFeedExporter(FeedExporter):
    """Scrapy logs an item that it could not write, and stores a feed however the crawl ended."""

    def __init__(self, crawler: Crawler) -> None:
        try:
            super().__init__(crawler)
        except NotConfigured:
            # One feed that Scrapy cannot set up turns them all off.
            if crawler.settings["FEEDS"]:
                raise UsageError("cannot export, for the reason that is logged above") from None
            raise
        self.exports = Exports()
        self._closed: set[FeedSlot] = set()
        self._uploading: set[FeedSlot] = set()

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._has_failed():
            return
        try:
            super().item_scraped(item, spider)
            # The report is about to say "ok".
            for slot in self.slots:
                if slot.file:
                    slot.file.flush()
        except Exception as error:
            self._note_failure(error, spider)
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="export_failed"))

    def close_at_once(self) -> None:
        """For a crawl whose event loop was stopped before it could close."""
        for slot in self.slots:
            if slot in self._uploading:
                self._lose(slot, InterruptedError("the upload was stopped"))
            elif slot not in self._closed:
                self._close_here(slot)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        """The one private method of Scrapy's that is overridden. Nothing public sees a feed end."""
        if slot in self._closed:
            return
        if isinstance(slot.storage, LocalFeedStorage) or self._is_unfit(slot):
            self._close_here(slot)
            await self.crawler.signals.send_catch_log_async(signals.feed_slot_closed, slot=slot)
        else:
            await self._upload(slot, spider)

    async def _upload(self, slot: FeedSlot, spider: Spider) -> None:
        self._closed.add(slot)
        self._uploading.add(slot)
        failures = f"feedexport/failed_count/{type(slot.storage).__name__}"
        try:
            await super()._close_slot(slot, spider)
            if self.crawler.stats.get_value(failures):
                raise OSError(f"{mask_password(slot.uri)} was not stored; see the log")
        except Exception as error:
            self._lose(slot, error)
        else:
            self.exports.places += [mask_password(slot.uri)] if slot.file else []
        self._uploading.remove(slot)

    def _close_here(self, slot: FeedSlot) -> None:
        self._closed.add(slot)
        storage = slot.storage
        if not (slot.itemcount or (slot.store_empty and slot.batch_id == 1)):
            if isinstance(storage, LocalFeedStorage):
                storage.abandon()
            return
        try:
            if self._has_failed() and not getattr(storage, "keeps_each_row", False):
                raise OSError(self.crawler.stats.get_value("feedexport/error"))
            slot.start_exporting()
            slot.finish_exporting()
            file = self._get_file(slot)
            file.flush()
            if isinstance(storage, LocalFeedStorage):
                self._store_local(slot, storage)
            else:
                self._keep_from_upload(slot, file)
        except Exception as error:
            self._lose(slot, error)

    def _store_local(self, slot: FeedSlot, storage: LocalFeedStorage) -> None:
        is_unfit = storage.partial and self._is_unfit(slot)
        if is_unfit and (storage.has_earlier or slot.feed_options.get("whole")):
            if aside := self._hold_back(slot, storage.path.absolute()):
                storage.store_as(aside)
            storage.abandon()
            return
        storage.store()
        # The same command will be run again, and must not skip what it then replaces.
        self.exports.is_lasting &= not is_unfit
        self.exports.places.append(slot.uri)
        self.crawler.stats.inc_value(f"feedexport/success_count/{type(storage).__name__}")
        slot.spider.logger.info(
            "Stored %s feed (%d items) in: %s", slot.format, slot.itemcount, slot.uri
        )

    def _keep_from_upload(self, slot: FeedSlot, file: IO[bytes]) -> None:
        if slot.uri.startswith("stdout:"):
            self.exports.places.append(slot.uri)
            return
        name = Path(urlsplit(slot.uri).path).name or "articles"
        if aside := self._hold_back(slot, Path("output", name).absolute()):
            file.seek(0)
            with aside.open("wb") as copy:
                shutil.copyfileobj(file, copy)

    def _hold_back(self, slot: FeedSlot, beside: Path) -> Path | None:
        """The file for this crawl's articles, if it has any."""
        self.exports.is_lasting = False
        note, aside = f"{mask_password(slot.uri)} is left as it was", None
        if slot.itemcount:
            # Without the export's suffix, so that what collects *.jsonl does not take it.
            aside = new_dated_file(beside.parent, f"{beside.name}.unfinished-", "")
            self.exports.places.append(str(aside))
            note += f", and this crawl's articles are in {aside}"
        self.exports.held_back.append(note)
        return aside

    def _is_unfit(self, slot: FeedSlot) -> bool:
        if not isinstance(slot.storage, LocalFeedStorage | BlockingFeedStorage):
            return False
        # S3 and GCS always replace, and FTP does unless it is told not to.
        replaces = slot.feed_options.get("overwrite") or (
            isinstance(slot.storage, BlockingFeedStorage)
            and getattr(slot.storage, "overwrite", True)
        )
        return bool(
            (replaces and not self.exports.may_replace)
            or (slot.feed_options.get("whole") and not self.exports.is_whole)
        )

    def _lose(self, slot: FeedSlot, error: Exception) -> None:
        if slot.itemcount:
            self.exports.lost_rows, self.exports.is_lasting = True, False
        self._note_failure(error, slot.spider)
        if isinstance(slot.storage, LocalFeedStorage):
            slot.storage.abandon()

    def _has_failed(self) -> bool:
        return self.crawler.stats.get_value("feedexport/error") is not None

    def _note_failure(self, error: Exception, spider: Spider) -> None:
        if not self._has_failed():
            self.crawler.stats.inc_value("feedexport/failed_count/write")
            self.crawler.stats.set_value("feedexport/error", str(error) or repr(error))
            spider.logger.error("Stopping, because the export cannot be written: %s", error)
