"""What a spider for a list does wherever the pages are fetched: check, account, export, report."""

import os
from pathlib import Path
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.exports.destinations import check_destinations
from readcrawl.crawl.failures import bug
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.run.ledger import Fetched, Keeper, Ledger
from readcrawl.crawl.run.report import dated_report_path
from readcrawl.crawl.run.status import job_file
from readcrawl.crawl.spiders.arguments import apply_arguments
from readcrawl.model import Article, Failure, Outcome, UsageError
from readcrawl.sources import read_inputs

# Sent each time an input gets its row.
input_finished = object()


class ListSpider(Spider):
    ledger: Ledger

    @classmethod
    def from_crawler(cls, crawler: Crawler, urls: str = "", **arguments: Any) -> Self:
        """Everything that can be wrong with the command is found here, before any file opens."""
        settings = crawler.settings
        apply_arguments(arguments, settings)
        Guard.of(crawler)
        spider = super().from_crawler(
            crawler, **{k: v for k, v in arguments.items() if k[0] == "_"}
        )
        if os.environ.get("SCRAPY_CHECK"):
            spider.ledger = Ledger([], settings, None, typed=True)
            return spider
        if not settings["READCRAWL_REPORT"] and (
            beside_log := job_file(settings, arguments, "report.jsonl")
        ):
            settings.set("READCRAWL_REPORT", str(beside_log), "cmdline")
        spider.ledger = _ledger(crawler, urls)
        check_destinations(settings, source=urls)
        crawler.signals.connect(spider._dropped, signals.item_dropped)
        crawler.signals.connect(spider._crashed, signals.item_error)
        crawler.signals.connect(spider._crashed, signals.spider_error)
        crawler.signals.connect(spider._remember_exported, signals.engine_stopped)
        return spider

    def progress(self) -> tuple[int, int]:
        return self.ledger.report.counts.total(), len(self.ledger.report.inputs)

    def open_report(self) -> None:
        path = self.settings["READCRAWL_REPORT"]
        self.ledger.report.open(
            Path(path) if path else dated_report_path(Path("output").absolute()), self._counted
        )
        # Connected after the feed exporter, so that "ok" is written after the article.
        self.crawler.signals.connect(self._exported, signals.item_scraped)

    def record(self, index: int, fetched: Fetched) -> Article | None:
        try:
            return self.ledger.record(index, fetched)
        except Exception as error:
            # Only the library or the history can fail here, and they would for every page.
            self.logger.error("Stopping, because a result cannot be recorded: %s", error)
            self.crawler.stats.set_value("error", str(error).partition("\n")[0])
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="recording_failed"))
            return None

    def closed(self, reason: str) -> None:
        report, stats = self.ledger.report, self.crawler.stats
        self.ledger.close(reason)
        if report.error:
            stats.set_value("report/error", str(report.error))
            self.logger.error("The report could not be written: %s", report.error)
        # Read by exports that must be whole. They are stored after this.
        stats.set_value(
            "list/incomplete", bool(report.counts[Outcome.INTERRUPTED]) or not report.did_some_good
        )
        counts = ", ".join(f"{count} {name}" for name, count in report.counts.most_common())
        self.logger.info("Outcomes: %s. Report: %s", counts, report.path)

    def has_written_exports(self) -> bool:
        unwritten = ("feedexport/failed_count", "feedexport/discarded")
        return not any(name.startswith(unwritten) for name in self.crawler.stats.get_stats())

    def _remember_exported(self) -> None:
        if self.has_written_exports():
            self.ledger.remember()

    def _counted(self, outcome: Outcome) -> None:
        self.crawler.stats.inc_value(f"outcome/{outcome}")
        self.crawler.signals.send_catch_log(input_finished)

    def _exported(self, item: Any, response: object) -> None:
        if not (url := _take_url(item, response)):
            return
        if error := self.crawler.stats.get_value("feedexport/error"):
            self.ledger.not_exported(
                url, Failure(Outcome.INTERRUPTED, f"the export failed: {error}")
            )
        else:
            self.ledger.exported(url)

    def _dropped(self, item: Any, response: object, exception: Exception) -> None:
        if url := _take_url(item, response):
            failure = Failure(Outcome.NOT_ARTICLE, f"dropped by a pipeline: {exception}")
            self.ledger.not_exported(url, failure)

    def _crashed(self, response: object, failure: TwistedFailure, item: Any = None) -> None:
        if url := _take_url(item, response):
            self.ledger.not_exported(url, bug(failure.value or Exception()))


def _take_url(item: Any, response: object) -> str | None:
    """Of the article that awaits its row. A pipeline may have changed or removed the item's own."""
    if isinstance(response, Response):
        return meta_of(response).pop("exporting_url", None)
    # The dispatcher's articles come from no response.
    return ItemAdapter(item).get("url") if item else None


def _ledger(crawler: Crawler, urls: str) -> Ledger:
    settings, account = crawler.settings, crawler.settings["READCRAWL_SAVE_TO"]
    if settings.getbool("READCRAWL_DUE"):
        if urls or account or settings["READCRAWL_ONLY_NEW"]:
            raise UsageError(
                "due takes its list from the library, and no urls, save_to or only_new"
            )
        from readcrawl.crawl.run.library import DuePages

        due = DuePages()
        return Ledger(due.inputs(), settings, due, typed=False)
    if not urls.strip():
        raise UsageError("give the list of addresses: -a urls=FILE")
    if settings["READCRAWL_ONLY_NEW"] and not (account or settings.getdict("FEEDS")):
        raise UsageError(
            "only_new needs an export, or articles would count as exported and be lost"
        )
    if settings.getbool("READCRAWL_CHANGED") and not settings["READCRAWL_ONLY_NEW"]:
        raise UsageError("changed goes with only_new")
    inputs = read_inputs(urls)
    keeper: Keeper | None = None
    if account:
        # Imported here: a plain crawl does without the server's packages.
        from readcrawl.crawl.run.library import IntoAccount

        keeper = IntoAccount(account)
    return Ledger(inputs, settings, keeper, typed=True)
