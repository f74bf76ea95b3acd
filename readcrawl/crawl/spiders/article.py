"""`scrapy crawl article`: a list in; articles and a report out."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from http import HTTPStatus
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.http import Response

from readcrawl.crawl.items import as_item
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.crawl.run.resume import resume_if_unfinished
from readcrawl.crawl.shared import Shared
from readcrawl.crawl.spiders.base import ListSpider
from readcrawl.crawl.spiders.tasks import Items, TaskSpider, fetched_from
from readcrawl.model import Article

if TYPE_CHECKING:
    from readcrawl.crawl.run.saved import SavedPages
    from readcrawl.crawl.wayback.dead_links import DeadLinks

_WORTH_EVERY_WORKER = 100


class ArticleSpider(ListSpider, TaskSpider):
    name = "article"
    _saved: "SavedPages | None" = None
    _dead_links: "DeadLinks | None" = None

    async def start(self) -> AsyncIterator[Request]:
        self.open_report()
        if len(self.ledger.report.inputs) >= _WORTH_EVERY_WORKER:
            self.crawler.signals.connect(self._warm_up, signals.response_downloaded)
        resume_if_unfinished(self.crawler, self.ledger.report.inputs)
        self.open_frontier()
        if self.settings.getbool("READCRAWL_WAYBACK"):
            from readcrawl.crawl.wayback.dead_links import DeadLinks

            self._dead_links = DeadLinks(self.crawler, self.ledger)
        self.ledger.begin(self.frontier.add)
        if not self.settings.getbool("READCRAWL_DUE"):
            Shared.of(self.crawler).guard.listed_pages.update(self.ledger.listed)
        if self.ledger.saved:
            # Imported here: most crawls read no file.
            from readcrawl.crawl.run.saved import SavedPages

            self._saved = SavedPages(self.crawler, self.ledger)
            await self._export_all(self._saved.results())
        async for request in self.requests(self.ledger.task):
            yield request
        if self._dead_links:
            await self._export_all(self._dead_links.results())

    def parse(self, response: Response, task: Task | None = None) -> Items:
        """Export the page's article, unless the ledger has a reason not to.

        @sample_page /tide-mill.html
        @returns items 1 1
        @returns requests 0 0
        @scrapes url title content textContent fetchedAt cache rendered
        """
        if task:
            return super().parse(response, task)
        # `scrapy check` has no list.
        value = fetched_from(self.crawler, response).value
        return [as_item(value)] if isinstance(value, Article) else []

    def ended(self, task: Task, fetched: Fetched) -> Items:
        if self._dead_links and self._dead_links.takes(task, fetched):
            return []
        article = self.record(task.index, fetched)
        return [as_item(article)] if article else []

    def progress(self) -> tuple[int, int]:
        done, total = super().progress()
        return done, total + (self._saved.unread if self._saved else 0)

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
