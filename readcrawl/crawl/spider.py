"""`scrapy crawl article`: a list in; articles and a report out."""

import base64
import os
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote_to_bytes, urlsplit

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.arguments import apply_arguments
from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.failures import failure_from, http_failure
from readcrawl.crawl.feeds import check_destinations
from readcrawl.crawl.frontier import Frontier
from readcrawl.crawl.guard import Guard
from readcrawl.crawl.page import Page
from readcrawl.crawl.pipeline import NoArticle
from readcrawl.crawl.pool import ExtractionPool
from readcrawl.crawl.report import Report, dated_report_path
from readcrawl.model import Failure, Outcome, UsageError
from readcrawl.sources import read_inputs
from readcrawl.urls import (
    InvalidUrl,
    host_of,
    mask_password,
    normalize,
    page_key,
    without_credentials,
)

# Sent with `outcome` each time an input gets its row.
input_finished = object()


def typed_request(url: str, meta: dict[str, Any], **options: Any) -> Request:
    """For a normalized address that the operator gave, whose host may therefore be private."""
    parts = urlsplit(url)
    headers = {}
    if parts.username is not None:
        # In a header, so that the password reaches no export, log or cache entry.
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = b"Basic " + base64.b64encode(login)
    meta = {"trusted_host": host_of(url), **meta}
    return Request(
        without_credentials(url), headers=headers, meta=meta, dont_filter=True, **options
    )


class ArticleSpider(Spider):
    name = "article"

    report: Report
    _frontier: Frontier[int]

    @classmethod
    def from_crawler(cls, crawler: Crawler, urls: str = "", **arguments: Any) -> Self:
        """Everything that can be wrong with the command is found here, before any file opens."""
        apply_arguments(arguments, crawler.settings)
        Guard.of(crawler)
        spider = super().from_crawler(
            crawler, **{k: v for k, v in arguments.items() if k[0] == "_"}
        )
        if os.environ.get("SCRAPY_CHECK"):
            spider.report = Report([])
            return spider
        if not urls.strip():
            raise UsageError("give the list of addresses: -a urls=FILE")
        spider.report = Report(read_inputs(urls))
        check_destinations(crawler.settings, source=urls)
        crawler.signals.connect(spider._dropped, signals.item_dropped)
        crawler.signals.connect(spider._crashed, signals.item_error)
        crawler.signals.connect(spider._crashed, signals.spider_error)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        path = self.settings["READCRAWL_REPORT"]
        self.report.open(Path(path) if path else dated_report_path(Path("output").absolute()))
        # Connected after the feed exporter, so that "ok" is written after the article.
        self.crawler.signals.connect(self._exported, signals.item_scraped)
        pool = ExtractionPool.of(self.crawler)
        self._frontier = Frontier(
            total=self.settings.getint("CONCURRENT_REQUESTS") or len(self.report.inputs),
            # Enough to keep the workers busy with one host's cached pages.
            per_host=self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") + pool.size,
            is_congested=lambda: pool.backlog > 4 * pool.size,
        )
        self._queue_distinct_pages()
        async for index in self._frontier:
            text = self.report.inputs[index].text
            url = normalize(text)
            meta = {"article": True, "input_index": index, "input_url": mask_password(text)}
            try:
                request = typed_request(url, meta, callback=self.parse, errback=self._failed)
            except ValueError as error:
                # Scrapy has a parser of its own, and would abandon the rest of the list.
                self._add_row(index, Outcome.INVALID_URL, None, str(error))
                self._frontier.done(host_of(url))
            else:
                yield request

    def parse(self, response: Response) -> Iterator[Page]:
        """Hand the page to the pipeline.

        @sample_page /tide-mill.html
        @returns items 1 1
        @returns requests 0 0
        @scrapes url body content_type fetched_at cache rendered
        """
        if response.status in GOOD_STATUSES:
            yield Page.from_response(response)
        else:
            self._finish(response.meta, http_failure(response.status), response.url)

    def closed(self, reason: str) -> None:
        for index in self.report.unreported():
            self._add_row(index, Outcome.INTERRUPTED, None, f"the crawl ended first ({reason})")
        self.report.close()
        if self.report.error:
            self.crawler.stats.set_value("report/error", str(self.report.error))
            self.logger.error("The report could not be written: %s", self.report.error)
        counts = ", ".join(f"{count} {name}" for name, count in self.report.counts.most_common())
        self.logger.info("Outcomes: %s. Report: %s", counts, self.report.path)

    def _queue_distinct_pages(self) -> None:
        first_lines: dict[str, int] = {}
        for index, source in enumerate(self.report.inputs):
            try:
                url = without_credentials(normalize(source.text))
                key = page_key(url)
            except InvalidUrl as error:
                self._add_row(index, Outcome.INVALID_URL, None, str(error))
                continue
            if key in first_lines:
                self._add_row(
                    index, Outcome.DUPLICATE, url, f"same page as line {first_lines[key]}"
                )
            else:
                first_lines[key] = source.line
                self._frontier.add(host_of(url), index)
        Guard.of(self.crawler).listed_pages.update(first_lines)

    def _failed(self, failure: TwistedFailure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        self._finish(request.meta, failure_from(failure.value or Exception()), request.url)

    def _exported(self, response: Response) -> None:
        error = self.crawler.stats.get_value("feedexport/error")
        failure = Failure(Outcome.INTERRUPTED, f"the export failed: {error}") if error else None
        self._finish(response.meta, failure, response.url)

    def _dropped(self, response: Response, exception: Exception) -> None:
        other = Failure(Outcome.NOT_ARTICLE, f"dropped by a pipeline: {exception}")
        failure = exception.failure if isinstance(exception, NoArticle) else other
        self._finish(response.meta, failure, response.url)

    def _crashed(self, response: Response | None, failure: TwistedFailure) -> None:
        if isinstance(response, Response):
            detail = f"internal error: {failure.value!r}"
            self._finish(response.meta, Failure(Outcome.NOT_ARTICLE, detail), response.url)

    def _finish(self, meta: dict[str, Any], failure: Failure | None, url: str) -> None:
        notes = [failure.detail if failure else None, meta.get("render_note")]
        if meta.get("cache") == "stale":
            notes.append(f"stored copy used: {meta['stale_because']}")
        outcome = failure.outcome if failure else Outcome.OK
        try:
            self._add_row(meta["input_index"], outcome, url, "; ".join(filter(None, notes)) or None)
        finally:
            self._frontier.done(meta["trusted_host"])

    def _add_row(self, index: int, outcome: Outcome, url: str | None, detail: str | None) -> None:
        self.report.add(index, outcome, url, detail)
        self.crawler.stats.inc_value(f"outcome/{outcome}")
        self.crawler.signals.send_catch_log(input_finished, outcome=outcome, detail=detail)
