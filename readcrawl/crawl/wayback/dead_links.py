"""The `wayback` argument: a crawl's dead links wait until the rest is done, and get a copy."""

import time
from collections.abc import AsyncGenerator
from dataclasses import replace

from scrapy.crawler import Crawler

from readcrawl.crawl.run.ledger import Fetched, Ledger, Task
from readcrawl.crawl.wayback.client import Wayback
from readcrawl.library.fetching.destinations import Destination, Saved
from readcrawl.model import Article, Cause, Entry, Failure, Obstacle, Outcome
from readcrawl.sources.feeds.dates import earliest

_DEAD = (Outcome.HTTP_ERROR, Outcome.NETWORK_ERROR, Outcome.TIMEOUT, Outcome.NOT_ARTICLE)
# With these answers the site is alive, and has refused us.
_REFUSALS = (401, 402, 403, 407, 429, 451, Obstacle.ASKED_FOR_PAUSE)
_WALLS = (Cause.LOGIN_WALL, Cause.DENIED, Cause.BOT_CHECK, Cause.CONSENT_WALL, Cause.SCRIPT_SHELL)
_TRIES = 3
# Without this limit, a service that is down would cost minutes for each link.
_MOST_FAILURES_IN_A_ROW = 2 * _TRIES


class DeadLinks:
    def __init__(self, crawler: Crawler, ledger: Ledger) -> None:
        self._ledger = ledger
        self._wayback = Wayback(crawler, obeys_robots=True, most_doublings=2)
        self._waiting: list[tuple[Task, Entry, Fetched, str]] = []

    def takes(self, task: Task, fetched: Fetched) -> bool:
        """If the link is taken, its result comes later from `results`."""
        origin = self._ledger.origin(task.index)
        why = None if origin and origin.is_sitemap else _why_dead(task.url, fetched)
        if why:
            self._waiting.append((task, origin.entry if origin else Entry(task.url), fetched, why))
        return bool(why)

    async def results(self) -> AsyncGenerator[tuple[int, Fetched], None]:
        for task, entry, fetched, why in sorted(self._waiting, key=lambda one: one[0].index):
            found = await self._copy_of(task.url, entry)
            if isinstance(found, Article):
                # Private, so that `save_to` does not give it to others as the page.
                yield task.index, Fetched(found.url, found, f"the page: {why}", is_private=True)
            elif found.outcome is Outcome.INTERRUPTED:
                return
            else:
                notes = (fetched.note, f"no archived copy: {found.detail}")
                yield task.index, replace(fetched, note="; ".join(filter(None, notes)))

    async def _copy_of(self, url: str, entry: Entry) -> Article | Failure:
        found: Article | Failure
        found = Failure(Outcome.NETWORK_ERROR, "the Wayback Machine has stopped answering")
        titles = [entry.title] if entry.title else []
        for _ in range(min(_TRIES, _MOST_FAILURES_IN_A_ROW - self._wayback.failures_in_a_row)):
            found = await self._wayback.copy_of(url, earliest(entry) or time.time(), titles)
            if not (isinstance(found, Failure) and found.outage):
                break
        return found


def _why_dead(url: str, fetched: Fetched) -> str | None:
    value = fetched.value
    if isinstance(value, Failure):
        is_refused = (value.status or value.obstacle) in _REFUSALS or value.cause in _WALLS
        return value.detail if value.outcome in _DEAD and not is_refused else None
    if isinstance(value, Article) and value.url != url:
        return Destination(value).why_gone(Saved(url))
    return None
