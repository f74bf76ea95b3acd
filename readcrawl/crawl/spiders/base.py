"""What a spider for a list does wherever the pages are fetched: check, account, export, report."""

import asyncio
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, deferred_to_future
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.exports.destinations import check_destinations
from readcrawl.crawl.exports.extension import Exports, StrictFeedExporter
from readcrawl.crawl.exports.fields import needed_fields
from readcrawl.crawl.exports.locks import Locks
from readcrawl.crawl.items import as_item
from readcrawl.crawl.run.ledger import Fetched, Keeper, Ledger, Task
from readcrawl.crawl.run.process import cut_short
from readcrawl.crawl.run.report import new_dated_file
from readcrawl.crawl.run.status import job_file
from readcrawl.crawl.site_settings import sites_of, use_sites
from readcrawl.crawl.spiders.arguments import apply_arguments
from readcrawl.formats.contents import Contents
from readcrawl.model import Article, Failure, Outcome, UsageError, bug
from readcrawl.sites.rules import Sites
from readcrawl.sources import input_files, read_inputs

# Sent each time an input gets its row.
input_finished = object()


class ListSpider(Spider):
    ledger: Ledger
    # The contents are kept only for an export to one Markdown file.
    manual_contents: Contents | None = None
    _is_closed = False
    _is_settled = False

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, urls: str | Sequence[str] = "", **arguments: Any
    ) -> Self:
        """Everything that can be wrong with the command is found here, before any file opens."""
        settings = crawler.settings
        apply_arguments(arguments, settings)
        if "limit" in arguments and not settings.getbool("READCRAWL_FOLLOW"):
            raise UsageError("limit goes with follow; for feeds and sitemaps there is per_source")
        scrapyds = {name: value for name, value in arguments.items() if name.startswith("_")}
        spider = super().from_crawler(crawler, **scrapyds)
        if os.environ.get("SCRAPY_CHECK"):
            spider.ledger = Ledger([], settings, None, typed=True)
            return spider
        beside_log = job_file(settings, arguments, "report.jsonl")
        if beside_log and not settings["READCRAWL_REPORT"]:
            settings.set("READCRAWL_REPORT", str(beside_log), "cmdline")
        names = [one for one in ([urls] if isinstance(urls, str) else urls) if one.strip()]
        spider.ledger = _ledger(crawler, names)
        inputs = spider.ledger.report.inputs
        headings = dict.fromkeys(name for one in inputs for name in one.extra or ())
        settings.set("READCRAWL_EXTRA_COLUMNS", list(headings), "cmdline")
        check_destinations(settings, input_files(names, inputs), Locks.of(crawler))
        settings.set("READCRAWL_NEEDED_FIELDS", sorted(needed_fields(settings)), "cmdline")
        if any(feed["format"] == "md" for feed in settings.getdict("FEEDS").values()):
            spider.manual_contents = Contents()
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
        path, folder = self.settings["READCRAWL_REPORT"], Path("output").absolute()
        self.ledger.report.open(Path(path) if path else new_dated_file(folder, "report-", ".jsonl"))
        self.ledger.report.on_row = self._counted
        # Connected after the feed exporter, so that "ok" is written after the article.
        self.crawler.signals.connect(self._exported, signals.item_scraped)

    def record(self, index: int, fetched: Fetched) -> Article | None:
        try:
            article = self.ledger.record(index, fetched)
        except Exception as error:
            # Only the library or the history can fail here, and they would for every page.
            self.logger.error("Stopping, because a result cannot be recorded: %s", error)
            self.crawler.stats.set_value("error", str(error).partition("\n")[0])
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="recording_failed"))
            return None
        if contents := self.manual_contents:
            line, asked = self.ledger.line_of(index), self.ledger.report.inputs[index].text
            contents.add_page(line, index, asked, fetched.url or asked, fetched.links)
            if article:
                contents.add_article(line, index, article)
        return article

    async def export(self, index: int, fetched: Fetched) -> bool:
        """Exports a result that this crawl did not download. False once the crawl is ending."""
        scraper = self.crawler.engine.scraper
        if scraper.slot is None or scraper.slot.closing:
            return False
        if article := self.record(index, fetched):
            # Sent as a response: Scrapy hangs if it is stopped while it holds an item from `start`.
            task = Task(index, article.url or "about:blank", None, may_be_source=False)
            given = {"task": task, "article": article}
            request = Request(task.url, self._item_of, cb_kwargs=given, meta={"verbatim_url": True})
            response = Response(task.url, request=request)
            # Ctrl-C cancels `start`, and must let this article reach its export.
            await asyncio.shield(deferred_to_future(scraper.enqueue_scrape(response, request)))
        return True

    def _item_of(self, response: Response, task: Task, article: Article) -> list[dict[str, Any]]:
        return [as_item(article)]

    def closed(self, reason: str) -> None:
        """Scrapy stores the exports after this method."""
        self._is_closed = True
        self.ledger.close(reason)
        report, exports = self.ledger.report, self.exports()
        is_complete = not report.counts[Outcome.INTERRUPTED]
        has_articles = report.counts[Outcome.OK] or report.counts[Outcome.UNCHANGED]
        exports.is_whole = is_complete and report.did_some_good
        # A CLOSESPIDER_ setting is the end that the user asked for.
        exports.may_replace = (is_complete or reason.startswith("closespider_")) and bool(
            has_articles or not (report.failures or report.needs_articles)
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
        for remark in self.ledger.remarks():
            self.logger.info("%s", " ".join(remark.split()))

    def _remember(self) -> None:
        try:
            self.ledger.remember()
        except sqlite3.Error as error:
            self.crawler.stats.set_value("error", f"only_new will repeat these articles: {error}")

    def _counted(self, index: int, outcome: Outcome, detail: str | None) -> None:
        self.crawler.stats.inc_value(f"outcome/{outcome}")
        self.crawler.signals.send_catch_log(input_finished)

    def _exported(self, response: object) -> None:
        if error := self.crawler.stats.get_value("feedexport/error"):
            failure = Failure(Outcome.INTERRUPTED, f"the export failed: {error}")
            self._not_exported(response, failure)
        elif (index := _index_of(response)) is not None:
            self.ledger.exported(index)

    def _dropped(self, response: object, exception: Exception) -> None:
        failure = Failure(Outcome.NOT_ARTICLE, f"dropped by a pipeline: {exception}")
        self._not_exported(response, failure)

    def _crashed(self, response: object, failure: TwistedFailure) -> None:
        self._not_exported(response, bug(failure.value or Exception()))

    def _not_exported(self, response: object, failure: Failure) -> None:
        if (index := _index_of(response)) is not None:
            self.ledger.not_exported(index, failure)


def _index_of(response: object) -> int | None:
    """The index of an item's input. The item cannot say: a pipeline may have replaced it."""
    task = response.cb_kwargs.get("task") if isinstance(response, Response) else None
    return task.index if isinstance(task, Task) else None


def _ledger(crawler: Crawler, urls: list[str]) -> Ledger:
    settings, account = crawler.settings, crawler.settings["READCRAWL_SAVE_TO"]
    if settings.getbool("READCRAWL_DUE"):
        if settings.getbool("READCRAWL_FOLLOW"):
            raise UsageError("due refreshes the library's own pages, and takes no follow")
        if urls or account or settings["READCRAWL_ONLY_NEW"]:
            raise UsageError(
                "due takes its list from the library, and no urls, save_to or only_new"
            )
        from readcrawl.crawl.run.library import due_pages

        # Due pages are shown to everyone who saved them, so they get no secrets.
        use_sites(settings, Sites(sites_of(settings).rules))
        due, keep = due_pages()
        return Ledger(due, settings, keep, typed=False)
    if not urls:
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
        from readcrawl.crawl.run.library import into_account

        keeper = into_account(account)
    if settings.getbool("READCRAWL_FOLLOW"):
        from readcrawl.crawl.following.ledger import FollowingLedger

        return FollowingLedger(inputs, settings, keeper)
    return Ledger(inputs, settings, keeper, typed=True)
