"""Fetches the pages that are due, in the background, and records what came of each."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace

from readcrawl.library.expiry import expire
from readcrawl.library.fetching.recording import record
from readcrawl.library.fetching.subscriber import Subscriber
from readcrawl.library.images import Images
from readcrawl.library.workers import Load, Workers
from readcrawl.model import Article, Failure, Wanted
from readcrawl.store import pages
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.store.schema import Record

Fetch = Callable[[Wanted], Awaitable[Article | Failure]]

# Pages in progress at once, in all and for one host. Background work leaves room for a new save.
_ROOM = {Urgency.NOW: (48, 3), Urgency.IMPORTED: (16, 1), Urgency.ROUTINE: (8, 1)}
_MOST_SLOW_BEFORE_BACKGROUND_WAITS = 64
_LOOK_AHEAD = 100
_EXPIRE_EVERY = 60


class Upkeep:
    def __init__(
        self,
        database: Database,
        fetch: Fetch,
        images: Images,
        refresh_every: int,
        *,
        only_new_saves: bool = False,
        subscriber: Subscriber | None = None,
    ) -> None:
        self._database = database
        self._fetch = fetch
        self._subscriber = subscriber
        self._urgencies = [Urgency.NOW] if only_new_saves else list(Urgency)
        self._expired_at = 0.0
        self._refresh_every = refresh_every
        self._pages = Workers(self._due, self._update)
        self._pictures = Workers(images.due, images.prefetch)

    def wake(self) -> None:
        """Safe to call from any thread."""
        self._pages.wake()
        self._pictures.wake()

    async def run(self) -> None:
        await asyncio.gather(self._pages.run(), self._pictures.run())

    def _due(self, load: Load) -> list[Record]:
        now = time.time()
        self._refresh_after_many_saves(now)
        if now - self._expired_at > _EXPIRE_EVERY:
            self._expired_at = now
            expire(self._database, now)
        by_host = Counter(page.host for page in load.rows.values())
        is_crowded = len(load.rows) >= _MOST_SLOW_BEFORE_BACKGROUND_WAITS
        chosen: list[Record] = []
        with self._database.reading() as db:
            for urgency in [Urgency.NOW] if is_crowded else self._urgencies:
                in_all, for_host = _ROOM[urgency]
                if len(chosen) >= load.room(in_all):
                    continue
                busy = [host for host, count in by_host.items() if count >= for_host]
                for page in pages.due(db, urgency, now, _LOOK_AHEAD, busy, load.rows):
                    if len(chosen) < load.room(in_all) and by_host[page.host] < for_host:
                        by_host[page.host] += 1
                        chosen.append(page)
        return chosen

    def _refresh_after_many_saves(self, now: float) -> None:
        with self._database.reading() as db:
            is_time = 0 < self._refresh_every <= pages.new_saves(db)
        if is_time:
            with self._database.writing() as db:
                pages.make_all_due(db, now)

    async def _update(self, page: Record) -> None:
        wanted = Wanted(
            page.url,
            # A retry must not be answered from the cache with the earlier try's response.
            refresh="force" if page.checked_at or page.is_asked_again else None,
            # Nobody asked for a routine refresh, so it is a crawl.
            obey_robots=page.urgency == Urgency.ROUTINE,
            pictures=True,
        )
        fetched = await self._fetch(wanted)
        if isinstance(fetched, Article) and fetched.is_personal:
            fetched = await self._shareable(fetched, wanted)
        if self._subscriber and page.urgency == Urgency.NOW:
            await self._subscriber.get_copy(page, wanted, fetched)
        await asyncio.to_thread(record, self._database, page, fetched, time.time())
        self._pictures.wake()

    async def _shareable(self, article: Article, wanted: Wanted) -> Article:
        """Most cookies change nothing, and then the page is the same for all who go there."""
        direct = await self._fetch(replace(wanted, url=article.url or wanted.url))
        if isinstance(direct, Article) and direct.text_content == article.text_content:
            return direct
        return article
