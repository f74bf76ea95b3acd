"""What a spider for a list does wherever the pages are fetched: check, account, export, report."""

import os
import sqlite3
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
from readcrawl.crawl.exports.extension import Exports, StrictFeedExporter
from readcrawl.crawl.exports.locks import Locks
from readcrawl.crawl.failures import bug
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.run.ledger import Fetched, Keeper, Ledger
from readcrawl.crawl.run.process import cut_short
from readcrawl.crawl.run.report import new_dated_file
from readcrawl.crawl.run.status import job_file
from readcrawl.crawl.spiders.arguments import apply_arguments
from readcrawl.model import Article, Failure, Outcome, UsageError
from readcrawl.sources import read_inputs

# Sent each time an input gets its row.
input_finished = object()


class ListSpider(Spider):
    ledger: Ledger
    _is_closed = False
    _is_settled = False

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
        check_destinations(settings, urls, Locks.of(crawler))
        crawler.signals.connect(spider._dropped, signals.item_dropped)
        crawler.signals.connect(spider._crashed, signals.item_error)
        crawler.signals.connect(spider._crashed, signals.spider_error)
        crawler.signals.connect(spider._settle, signals.engine_stopped)
        crawler.signals.connect(spider._close_at_once, cut_short)
        return spider

    def exports(self) -> Exports:
        exporter = self.crawler.get_extension(StrictFeedExporter)
        return exporter.exports if exporter else Exports()

    def progress(self) -> tuple[int, int]:
        return self.ledger.report.counts.total(), len(self.ledger.report.inputs)

    def open_report(self) -> None:
        path = self.settings["READCRAWL_REPORT"]
        self.ledger.report.open(
            Path(path) if path else new_dated_file(Path("output").absolute(), "report-", ".jsonl"),
            self._counted,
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
        """The exports are stored after this."""
        self._is_closed = True
        self.ledger.close(reason)
        report, exports = self.ledger.report, self.exports()
        is_complete = not report.counts[Outcome.INTERRUPTED]
        has_articles = report.counts[Outcome.OK] or report.counts[Outcome.UNCHANGED]
        exports.is_whole = is_complete and report.did_some_good
        # A CLOSESPIDER_ setting is the end that the user asked for.
        exports.may_replace = (is_complete or reason.startswith("closespider_")) and bool(
            has_articles or not report.failures
        )

    def _close_at_once(self) -> None:
        if not self.ledger.report.path:
            return
        if not self._is_closed:
            ListSpider.closed(self, "shutdown")
        if exporter := self.crawler.get_extension(StrictFeedExporter):
            exporter.close_at_once()
        self._settle()

    def _settle(self) -> None:
        """Makes the report and the history agree with what became of the exports."""
        if self._is_settled:
            return
        self._is_settled = True
        report, stats, exports = self.ledger.report, self.crawler.stats, self.exports()
        if exports.lost_rows:
            report.take_back_ok(f"the export failed: {stats.get_value('feedexport/error')}")
            stats.inc_value(f"outcome/{Outcome.INTERRUPTED}", stats.get_value("outcome/ok", 0))
            stats.get_stats().pop("outcome/ok", None)
        if exports.is_lasting:
            self._remember()
        Locks.of(self.crawler).release_all()
        if exports.held_back:
            stats.set_value("feedexport/held_back", "; ".join(exports.held_back))
        if report.error:
            stats.set_value("report/error", str(report.error))
            self.logger.error("The report could not be written: %s", report.error)
        counts = ", ".join(f"{count} {name}" for name, count in report.counts.most_common())
        self.logger.info("Outcomes: %s. Report: %s", counts, report.path)

    def _remember(self) -> None:
        try:
            self.ledger.remember()
        except sqlite3.Error as error:
            self.crawler.stats.set_value("error", f"only_new will repeat these articles: {error}")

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
