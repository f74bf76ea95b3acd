"""Fetches the pages that are due, in the background, and records what came of each."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from readcrawl.library.images import Images
from readcrawl.library.recording import record
from readcrawl.model import Article, Failure, Outcome, Wanted
from readcrawl.store import operations, pages, saves, subscriptions
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.store.schema import Record

logger = logging.getLogger(__name__)

Fetch = Callable[[Wanted], Awaitable[Article | Failure]]

# Pages in progress at once, in all and for one host. Background work leaves room for a new save.
_ROOM = {Urgency.NOW: (48, 3), Urgency.IMPORTED: (16, 1), Urgency.ROUTINE: (8, 1)}
_LOOK_AHEAD = 100
# Another process, such as an import, can make pages due.
_POLL = 1.0
_SWEEP_EVERY = 60
UNDO_FOR = 3600
ENTRIES_KEPT_FOR = 30 * 24 * 3600
OPERATIONS_KEPT_FOR = 365 * 24 * 3600


class Upkeep:
    def __init__(
        self,
        database: Database,
        fetch: Fetch,
        images: Images,
        refresh_every: int,
        *,
        only_new_saves: bool = False,
    ) -> None:
        self._database = database
        self._fetch = fetch
        self._images = images
        self._room = {Urgency.NOW: _ROOM[Urgency.NOW]} if only_new_saves else _ROOM
        self._swept_at = 0.0
        self._refresh_every = refresh_every
        self._in_progress: dict[int, str] = {}
        self._loop = asyncio.get_running_loop()
        self._woken = asyncio.Event()

    def wake(self) -> None:
        """From any thread."""
        self._loop.call_soon_threadsafe(self._woken.set)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                self._woken.clear()
                try:
                    due = await asyncio.to_thread(self._due, dict(self._in_progress))
                except Exception:
                    logger.exception("Cannot read which pages are due")
                    due = []
                for page in due:
                    self._in_progress[page.id] = page.host
                    tasks.create_task(self._update(page))
                if not due:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._woken.wait(), _POLL)

    def _due(self, in_progress: dict[int, str]) -> list[Record]:
        now, chosen = time.time(), []
        self._refresh_after_many_saves(now)
        if now - self._swept_at > _SWEEP_EVERY:
            self._sweep(now)
        by_host = Counter(in_progress.values())
        with self._database.reading() as db:
            for urgency, (in_all, for_host) in self._room.items():
                busy = [host for host, count in by_host.items() if count >= for_host]
                is_full = by_host.total() >= in_all
                for page in () if is_full else pages.due(db, urgency, now, busy, _LOOK_AHEAD):
                    has_room = by_host.total() < in_all and by_host[page.host] < for_host
                    if has_room and page.id not in in_progress:
                        by_host[page.host] += 1
                        chosen.append(page)
        return chosen

    def _refresh_after_many_saves(self, now: float) -> None:
        with self._database.reading() as db:
            is_time = 0 < self._refresh_every <= pages.new_saves(db)
        if is_time:
            with self._database.writing() as db:
                pages.make_all_due(db, now)

    def _sweep(self, now: float) -> None:
        self._swept_at = now
        with self._database.writing() as db:
            deleted = saves.deleted_before(db, now - UNDO_FOR, limit=200)
            for save_id in deleted + subscriptions.entries_before(
                db, now - ENTRIES_KEPT_FOR, limit=200
            ):
                saves.remove(db, save_id)
            operations.forget_before(db, now - OPERATIONS_KEPT_FOR)

    async def _update(self, page: Record) -> None:
        wanted = Wanted(
            page.url,
            # A page that was tried before must not come from the cache's memory of that try.
            refresh="force" if page.checked_at else None,
            # Nobody asked for a routine refresh, so it is a crawl.
            obey_robots=page.urgency == Urgency.ROUTINE,
        )
        new = None
        try:
            fetched = await self._fetch(wanted)
            if isinstance(fetched, Article) and fetched.is_personal and not page.revision_id:
                fetched = await self._shareable(fetched, wanted)
            if not (isinstance(fetched, Failure) and fetched.outcome is Outcome.INTERRUPTED):
                new = await asyncio.to_thread(record, self._database, page, fetched, time.time())
        except Exception:
            logger.exception("Cannot update %s", page.url)
            # It is still due; a full disk must not become a stream of downloads.
            await asyncio.sleep(60)
        finally:
            del self._in_progress[page.id]
            self._woken.set()
        # An import's images could fill the disk, so they wait until they are wanted.
        if new and page.urgency == Urgency.NOW:
            try:
                await self._images.prefetch(new)
            except Exception:
                logger.exception("Cannot store the images of %s", page.url)

    async def _shareable(self, article: Article, wanted: Wanted) -> Article:
        """Most cookies change nothing, and then the page is the same for all who go there."""
        direct = await self._fetch(replace(wanted, url=article.url or wanted.url))
        if isinstance(direct, Article) and direct.text_content == article.text_content:
            return direct
        return article
