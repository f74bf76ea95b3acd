"""What a node runs for `readcrawl dispatch`: fetch each task, and say what came of it."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.cluster.parts import decode_tasks, to_item
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.crawl.site_settings import use_sites
from readcrawl.crawl.spiders.arguments import apply_arguments
from readcrawl.crawl.spiders.tasks import (
    fetched_from,
    fetched_from_error,
    new_frontier,
    task_request,
)
from readcrawl.crawl.spiders.watchdog import Watchdog
from readcrawl.model import Failure, Outcome
from readcrawl.sites.rules import Sites
from readcrawl.urls import host_of


class PartSpider(Spider):
    name = "part"
    tasks: list[Task]

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, tasks: str = "?", rules: str = "{}", **arguments: Any
    ) -> Self:
        # The node's own secrets must not open pages for whoever dispatches.
        crawler.settings.setdict({"READCRAWL_SITES": None, "READCRAWL_COOKIES": None}, "cmdline")
        apply_arguments(arguments, crawler.settings)
        use_sites(crawler.settings, Sites.from_text(rules))
        return super().from_crawler(crawler, tasks=decode_tasks(tasks))

    async def start(self) -> AsyncIterator[Request | dict[str, Any]]:
        self._frontier = new_frontier(self.crawler)
        self._watchdog = Watchdog(self.crawler, self._frontier, self._item)
        for number, task in enumerate(self.tasks):
            self._frontier.add(host_of(task.url), number)
        async for number in self._frontier:
            self._watchdog.watch(self.tasks[number])
            try:
                request = task_request(self.tasks[number], self._answered, self._failed)
            except ValueError as error:
                yield self._item(
                    self.tasks[number], Fetched(None, Failure(Outcome.INVALID_URL, str(error)))
                )
            else:
                yield request

    def _answered(self, response: Response, task: Task) -> Iterator[dict[str, Any]]:
        yield self._item(task, fetched_from(self.crawler, response))

    def _failed(self, failure: TwistedFailure) -> Iterator[dict[str, Any]]:
        yield self._item(*fetched_from_error(failure))

    def _item(self, task: Task, fetched: Fetched) -> dict[str, Any]:
        if self._watchdog.release(task):
            self._frontier.done(host_of(task.url))
            outcome = fetched.value.outcome if isinstance(fetched.value, Failure) else "fetched"
            self.crawler.stats.inc_value(f"outcome/{outcome}")
        return to_item(task.index, fetched)
