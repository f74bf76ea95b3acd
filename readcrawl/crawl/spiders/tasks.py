"""From a task to a request, and from its response or error to what the ledger records."""

from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.context import Context
from readcrawl.crawl.failures import failure_from, http_failure
from readcrawl.crawl.items import Arrival
from readcrawl.crawl.meta import Meta
from readcrawl.crawl.run.frontier import Frontier
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.crawl.shared import Shared
from readcrawl.crawl.spiders.watchdog import Watchdog
from readcrawl.extraction.job import KEEP_MISSED
from readcrawl.model import Failure, Outcome, Source
from readcrawl.urls import host_of

Items = list[dict[str, Any]]


class TaskSpider(Spider):
    """Downloads the tasks in its frontier, and calls `ended` exactly once for each."""

    def open_frontier(self) -> None:
        self.frontier = new_frontier(self.crawler)
        self._watchdog = Watchdog(self.crawler, self.frontier, self._finish)

    def ended(self, task: Task, fetched: Fetched) -> Items:
        raise NotImplementedError

    async def requests(self, task_at: Callable[[int], Task]) -> AsyncIterator[Any]:
        """What `start` should yield: a request for each task, or the items of one that has none."""
        async for index in self.frontier:
            self._watchdog.watch(task := task_at(index))
            context = task_context(task, Context(is_article=True))
            try:
                request = context.request(
                    task.url, callback=self.parse, errback=self._failed, cb_kwargs={"task": task}
                )
            except ValueError as error:
                # Scrapy's own URL parser refused the address. The rest of the list must go on.
                invalid = Fetched(None, Failure(Outcome.INVALID_URL, str(error)))
                for item in self._finish(task, invalid):
                    yield item
            else:
                yield request

    def parse(self, response: Response, task: Task) -> Items:
        return self._finish(task, fetched_from(self.crawler, response))

    def _failed(self, error: TwistedFailure) -> Items:
        request: Request = error.request  # type: ignore[attr-defined]
        failure = failure_from(error.value or Exception())
        return self._finish(request.cb_kwargs["task"], Fetched(request.url, failure))

    def _finish(self, task: Task, fetched: Fetched) -> Items:
        if not self._watchdog.release(task):
            return []
        # A source adds its entries first, so that the frontier is never empty in between.
        items = self.ended(task, fetched)
        self.frontier.done(host_of(task.url))
        return items


def task_context(task: Task, base: Context) -> Context:
    """A refresh mode in `base` overrides the task's."""
    refresh: Meta = {} if task.refresh is None else {"refresh": task.refresh}
    return replace(
        base,
        wants_sources=task.may_be_source,
        wants_links=task.wants_links,
        trusted_host=task.trusted_host,
        followed_site=task.site,
        came_by_https=task.came_by_https,
        options=refresh | base.options,
    )


def new_frontier(crawler: Crawler) -> Frontier[int]:
    pool, settings = Shared.of(crawler).pool, crawler.settings
    slots = [slot.get("concurrency", 0) for slot in settings.getdict("DOWNLOAD_SLOTS").values()]
    return Frontier(
        total=settings.getint("CONCURRENT_REQUESTS") or 10_000,
        # Enough to keep the workers busy with one host's cached pages.
        per_host=max([settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), *slots]) + pool.size,
    )


def fetched_from(crawler: Crawler, response: Response) -> Fetched:
    """For the response to an article's request, which has been extracted on its way here."""
    arrival = Arrival.of(response)
    page, outage = arrival.page, arrival.stale_because
    notes = (
        KEEP_MISSED if page.result and page.result.keep_missed else None,
        arrival.pager_note,
        arrival.render_note,
        f"stored copy used: {outage.detail}" if outage else None,
    )
    note = "; ".join(filter(None, notes)) or None
    if response.status not in GOOD_STATUSES:
        return Fetched(response.url, http_failure(response.status), note)
    assert page.result
    value = page.result.value
    if outage and isinstance(value, Source):
        # A stored copy would hide that the feed is down.
        return Fetched(response.url, outage)
    anyones_rule = Shared.of(crawler).guard.rule_for_host(host_of(response.url), None)
    is_open = anyones_rule.permits(str(response.ip_address or ""))
    is_private = arrival.has_login or page.is_personal or not is_open
    is_index, links = page.result.is_index, page.result.links
    return Fetched(response.url, value, note, is_private, is_index, links, arrival.sitemaps)
