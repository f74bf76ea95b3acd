"""Ends the tasks whose request reached neither its callback nor its errback.

A middleware can drop or replace a request, and the frontier would wait for it for ever.
"""

import logging
from collections.abc import Callable

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.run.frontier import Frontier
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.model import Failure, Outcome, bug
from readcrawl.urls import without_credentials

logger = logging.getLogger(__name__)

_LOST = Failure(Outcome.INTERNAL_ERROR, "a middleware dropped the request or its callback", True)


class Watchdog:
    def __init__(
        self, crawler: Crawler, frontier: Frontier[int], finish: Callable[[Task, Fetched], object]
    ) -> None:
        self._crawler, self._frontier, self._finish = crawler, frontier, finish
        self._open: set[Task] = set()
        self._open_when_idle: set[Task] = set()
        self._timer = create_looping_call(self._check)
        self._timer.start(0.5, now=False)
        crawler.signals.connect(self._timer.stop, signals.spider_closed)
        crawler.signals.connect(self._callback_failed, signals.spider_error)

    def watch(self, task: Task) -> None:
        self._open.add(task)

    def release(self, task: Task) -> bool:
        """False if the task has had its outcome already."""
        was_open = task in self._open
        self._open.discard(task)
        return was_open

    def _callback_failed(self, failure: TwistedFailure, response: object) -> None:
        if isinstance(response, Response) and (task := response.cb_kwargs.get("task")):
            self._finish(task, Fetched(response.url, bug(failure.value or Exception())))

    def _check(self) -> None:
        # Twice in a row, because a request may be on its way from one part of Scrapy to the next.
        now = set(self._open) if self._is_idle() else set()
        lost, self._open_when_idle = now & self._open_when_idle, now
        for task in lost:
            logger.error("%s: %s", without_credentials(task.url), _LOST.detail)
            self._finish(task, Fetched(None, _LOST))

    def _is_idle(self) -> bool:
        """Scrapy sends no spider_idle signal while the spider's `start` is running."""
        engine = self._crawler.engine
        assert engine.scheduler is not None and engine.scraper.slot
        return (
            self._frontier.is_waiting
            and self._crawler.crawling
            and engine.scraper.slot.is_idle()
            and not (engine.downloader.active or engine.scheduler.has_pending_requests())
        )
