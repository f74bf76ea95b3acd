"""`scrapy crawl article`: a list in; articles and a report out."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.items import as_item
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.crawl.run.resume import resume_if_unfinished
from readcrawl.crawl.shared import Shared
from readcrawl.crawl.spiders.base import ListSpider
from readcrawl.crawl.spiders.tasks import (
    fetched_from,
    fetched_from_error,
    new_frontier,
    task_request,
)
from readcrawl.crawl.spiders.watchdog import Watchdog
from readcrawl.model import Article, Failure, Outcome
from readcrawl.urls import host_of, normalize

if TYPE_CHECKING:
    from readcrawl.crawl.run.saved import SavedPages
    from readcrawl.crawl.wayback.dead_links import DeadLinks

_WORTH_EVERY_WORKER = 100


class ArticleSpider(ListSpider):
    name = "article"
    _saved: "SavedPages | None" = None
    _dead_links: "DeadLinks | None" = None

    async def start(self) -> AsyncIterator[Request]:
        self.open_report()
        if len(self.ledger.report.inputs) >= _WORTH_EVERY_WORKER:
            self.crawler.signals.connect(self._warm_up, signals.response_downloaded)
        resume_if_unfinished(self.crawler, self.ledger.report.inputs)
        self._frontier = new_frontier(self.crawler)
        self._watchdog = Watchdog(self.crawler, self._frontier, self._finish)
        if self.settings.getbool("READCRAWL_WAYBACK"):
            from readcrawl.crawl.wayback.dead_links import DeadLinks

            self._dead_links = DeadLinks(self.crawler, self.ledger)
        self.ledger.begin(self._frontier.add)
        if not self.settings.getbool("READCRAWL_DUE"):
            Shared.of(self.crawler).guard.listed_pages.update(self.ledger.listed)
        if self.ledger.saved:
            await self._export_saved_pages()
        async for index in self._frontier:
            task = self.ledger.task(index)
            self._watchdog.watch(task)
            feed = self.ledger.report.inputs[index].feed
            is_secure = bool(feed and normalize(feed).startswith("https:"))
            try:
                request = task_request(task, self.parse, self._failed, came_by_https=is_secure)
            except ValueError as error:
                # Scrapy's own URL parser refused the address. The rest of the list must go on.
                self._finish(task, Fetched(None, Failure(Outcome.INVALID_URL, str(error))))
            else:
                yield request
        if self._dead_links:
            await self._export_all(self._dead_links.results())

    def parse(self, response: Response, task: Task | None = None) -> list[dict[str, Any]]:
        """Export the page's article, unless the ledger has a reason not to.

        @sample_page /tide-mill.html
        @returns items 1 1
        @returns requests 0 0
        @scrapes url title content textContent fetchedAt cache rendered
        """
        fetched = fetched_from(self.crawler, response)
        # `scrapy check` has no list.
        article = self._finish(task, fetched) if task else fetched.value
        return [as_item(article)] if isinstance(article, Article) else []

    def progress(self) -> tuple[int, int]:
        done, total = super().progress()
        return done, total + (self._saved.unread if self._saved else 0)

    async def _export_saved_pages(self) -> None:
        # Imported here: most crawls read no file.
        from readcrawl.crawl.run.saved import SavedPages

        self._saved = SavedPages(self.crawler, self.ledger)
        await self._export_all(self._saved.results())

    async def _export_all(self, results: AsyncGenerator[tuple[int, Fetched], None]) -> None:
        async with aclosing(results):
            async for index, fetched in results:
                if not await self.export(index, fetched):
                    return

    def _warm_up(self, response: Response) -> None:
        # A crawl of unchanged pages needs no worker.
        if response.status != HTTPStatus.NOT_MODIFIED:
            self.crawler.signals.disconnect(self._warm_up, signals.response_downloaded)
            Shared.of(self.crawler).pool.warm_up()

    def _failed(self, failure: TwistedFailure) -> None:
        self._finish(*fetched_from_error(failure))

    def _finish(self, task: Task, fetched: Fetched) -> Article | None:
        if not self._watchdog.release(task):
            return None
        waits = self._dead_links and self._dead_links.takes(task, fetched)
        # A source adds its entries first, so that the frontier is never empty in between.
        article = None if waits else self.record(task.index, fetched)
        self._frontier.done(host_of(task.url))
        return article
