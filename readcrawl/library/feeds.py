"""Feeds that a user follows. Their entries are saves, kept apart from the unread list."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from sqlalchemy import Connection

from readcrawl.library.errors import NotFound
from readcrawl.library.fetching.showing import offer_stored_page
from readcrawl.library.fields import saveable
from readcrawl.library.workers import Load, Workers
from readcrawl.model import Entry, Failure, Outcome, Source, UsageError
from readcrawl.sources.feeds.dates import earliest
from readcrawl.store import pages, saves, subscriptions
from readcrawl.store.database import Database
from readcrawl.store.schema import Record, storable
from readcrawl.urls import InvalidUrl, normalize, page_key

FetchFeed = Callable[[str], Awaitable[Source | Failure]]

MOST_FEEDS = 2000
INTERVAL = 3600
LONGEST_INTERVAL = 24 * 3600
FIRST_ENTRIES = 20
ENTRIES_AT_ONCE = 200
_REMEMBERED_ENTRIES = 5000
_AT_ONCE = 8


class Feeds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, user_id: int) -> list[dict[str, Any]]:
        with self._database.reading() as db:
            rows = subscriptions.of_user(db, user_id)
        return [
            {"id": row.id, "url": row.url, "title": row.title, "detail": row.detail} for row in rows
        ]

    def follow(self, user_id: int, addresses: Iterable[str]) -> tuple[list[int], int]:
        """The subscriptions' ids, and how many of them are new."""
        urls = [normalize(saveable(address)) for address in addresses]
        with self._database.writing() as db:
            known = {page_key(row.url): row.id for row in subscriptions.of_user(db, user_id)}
            before = len(known)
            for url in urls:
                if page_key(url) not in known:
                    known[page_key(url)] = subscriptions.add(db, user_id, url, time.time())
            if len(known) > MOST_FEEDS:
                raise UsageError(f"a user can follow {MOST_FEEDS:,} feeds")
        return [known[page_key(url)] for url in urls], len(known) - before

    def unfollow(self, user_id: int, subscription_id: int) -> None:
        with self._database.writing() as db:
            subscriptions.remove(db, _owned(db, user_id, subscription_id))

    def refresh(self, user_id: int, subscription_id: int) -> None:
        with self._database.writing() as db:
            subscriptions.change(db, _owned(db, user_id, subscription_id).id, due_at=time.time())

    async def keep_current(self, fetch: FetchFeed) -> None:
        async def update(subscription: Record) -> None:
            fetched = await fetch(subscription.url)
            await asyncio.to_thread(self.record, subscription.id, fetched, time.time())

        await Workers(self._due, update).run()

    def _due(self, load: Load) -> list[Record]:
        with self._database.reading() as db:
            return subscriptions.due(db, time.time(), load.room(_AT_ONCE), load.rows)

    def record(self, subscription_id: int, fetched: Source | Failure, now: float) -> None:
        if isinstance(fetched, Source) and fetched.is_index:
            fetched = Failure(Outcome.UNSUPPORTED_TYPE, "this is an index of sitemaps, not a feed")
        with self._database.writing() as db:
            row = subscriptions.get(db, subscription_id)
            if row is None or (
                isinstance(fetched, Failure) and fetched.outcome is Outcome.INTERRUPTED
            ):
                return
            if isinstance(fetched, Failure):
                wait = min(INTERVAL / 4 * 2 ** min(row.failures, 10), LONGEST_INTERVAL)
                detail = storable(fetched.detail)
                subscriptions.change(
                    db, row.id, due_at=now + wait, failures=row.failures + 1, detail=detail
                )
            else:
                seen = _add_entries(db, row, fetched, now)
                fine = {"failures": 0, "detail": None, "title": fetched.title}
                subscriptions.change(db, row.id, due_at=now + INTERVAL, seen=seen, **fine)


def _owned(db: Connection, user_id: int, subscription_id: int) -> Record:
    row = subscriptions.get(db, subscription_id)
    if row is None or row.user_id != user_id:
        raise NotFound("no such feed")
    return row


def _add_entries(db: Connection, subscription: Record, feed: Source, now: float) -> str:
    """Returns the digests to remember."""
    current: dict[str, tuple[str, Entry]] = {}
    newest = sorted(feed.entries, key=earliest, reverse=True)
    for entry in newest[:_REMEMBERED_ENTRIES]:
        try:
            url = saveable(entry.url)
        except InvalidUrl:
            continue
        digest = pages.address_digest(url)
        current.setdefault(subscriptions.entry_key(digest), (url, entry))
        if entry.fragment:
            part = hashlib.sha256(f"{digest}#{entry.fragment}".encode()).hexdigest()
            current.setdefault(subscriptions.entry_key(part), (url, entry))
    seen = dict.fromkeys((subscription.seen or "").split())
    # A user has one save of a page, and the newest of its entries stands for it.
    new: dict[str, tuple[str, Entry]] = {}
    for key, (url, entry) in current.items():
        if key not in seen:
            new.setdefault(page_key(url), (url, entry))
    most = FIRST_ENTRIES if subscription.seen is None else ENTRIES_AT_ONCE
    for number, (url, entry) in enumerate(list(new.values())[:most]):
        page = pages.obtain(db, url)
        pages.want_unfetched(db, [page.digest], now)
        save = saves.for_page(db, subscription.user_id, page.id)
        if save is None:
            save_id = saves.add(db, subscription.user_id, page.id, url, now - number / 1000)
            saves.change(db, save_id, subscription_id=subscription.id, title=entry.title)
            offer_stored_page(db, page.id, save_id, now)
        elif entry.fragment and save.subscription_id == subscription.id:
            # The page has grown by an entry, so it is news again.
            saves.change(db, save.id, saved_at=now - number / 1000)
            pages.change(db, page.id, due_at=min(page.due_at or now, now))
    return " ".join(list(dict.fromkeys([*current, *seen]))[:_REMEMBERED_ENTRIES])
