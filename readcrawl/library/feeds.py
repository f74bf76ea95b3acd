"""Feeds that a user follows. Their entries are saves, kept apart from the unread list."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, insert, select

from readcrawl.library.errors import NotFound
from readcrawl.library.feed_entries import add_entries
from readcrawl.library.feed_finding import FetchFeed, as_feed, find_feeds, in_plain_words
from readcrawl.library.fields import saveable
from readcrawl.library.times import iso
from readcrawl.library.views import owned
from readcrawl.library.workers import Load, Workers
from readcrawl.model import Failure, Outcome, Source, UsageError
from readcrawl.sources.feeds.schemes import web_address
from readcrawl.store import saves, schema, subscriptions
from readcrawl.store.database import Database
from readcrawl.store.schema import Record, storable
from readcrawl.urls import normalize, page_key

MOST_FEEDS = 2000
INTERVAL = 3600
LONGEST_INTERVAL = 24 * 3600
_AT_ONCE = 8
# The reader waits 30 s for a reply, and would then report a slow site as a broken server.
_FIND_WITHIN = 25
_TABLE = schema.subscriptions


class Feeds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, user_id: int) -> list[dict[str, Any]]:
        with self._database.reading() as db:
            return [_view(row) for row in _feeds_of(db, user_id)]

    def get(self, user_id: int, subscription_id: int) -> dict[str, Any]:
        with self._database.reading() as db:
            return _view(_owned(db, user_id, subscription_id))

    async def find(self, user_id: int, address: str, fetch: FetchFeed) -> list[dict[str, Any]]:
        """The feeds that an address is or leads to. Raises UsageError if there is none."""
        try:
            async with asyncio.timeout(_FIND_WITHIN):
                found = await find_feeds(_feed_url(address), fetch)
        except TimeoutError:
            found = Failure(Outcome.TIMEOUT, f"no feed within {_FIND_WITHIN} s")
        if isinstance(found, Failure):
            raise UsageError(in_plain_words(found))
        own = {page_key(one["url"]): one["id"] for one in await asyncio.to_thread(self.of, user_id)}
        return [
            {
                "url": one.moved_to or url,
                "title": one.title,
                "entries": len(one.entries),
                "id": own.get(page_key(one.moved_to or url)) or own.get(page_key(url)),
            }
            for url, one in found.items()
        ]

    def follow(
        self, user_id: int, addresses: Iterable[str], names: Iterable[str | None] = ()
    ) -> tuple[list[int], int]:
        """The subscriptions' ids, and how many of them are new.

        `names` go with `addresses`, and stand in until a feed gives its own title.
        """
        urls = [_feed_url(address) for address in addresses]
        titles = dict(zip(urls, names, strict=False))
        with self._database.writing() as db:
            known = {page_key(row.url): row.id for row in _feeds_of(db, user_id)}
            former = {page_key(row.url): row.id for row in _feeds_of(db, user_id, followed=False)}
            before = len(known)
            for url in urls:
                if (key := page_key(url)) in known:
                    continue
                known[key] = former.get(key) or _add(db, user_id, url, titles.get(url))
                if key in former:
                    row = _owned(db, user_id, known[key], with_unfollowed=True)
                    subscriptions.follow_again(db, row)
                    self.refresh(user_id, row.id)
            if len(known) > MOST_FEEDS:
                raise UsageError(f"a user can follow {MOST_FEEDS:,} feeds")
        return [known[page_key(url)] for url in urls], len(known) - before

    def unfollow(self, user_id: int, subscription_id: int) -> None:
        with self._database.writing() as db:
            subscriptions.unfollow(db, _owned(db, user_id, subscription_id), time.time())

    def restore(self, user_id: int, subscription_id: int) -> dict[str, Any]:
        with self._database.writing() as db:
            row = _owned(db, user_id, subscription_id, with_unfollowed=True)
            (followed_id,), _ = self.follow(user_id, [row.url])
            return self.get(user_id, followed_id)

    def take_back(self, user_id: int, subscription_id: int, save_id: int, dated: float) -> None:
        """Undoes "Keep": the save is the feed's entry again, in its old place."""
        with self._database.writing() as db:
            save, feed = owned(db, user_id, save_id), _owned(db, user_id, subscription_id)
            now = time.time()
            saves.change(
                db, save.id, subscription_id=feed.id, saved_at=min(dated, now), touched_at=now
            )

    def refresh(self, user_id: int, subscription_id: int) -> dict[str, Any]:
        with self._database.writing() as db:
            row = _owned(db, user_id, subscription_id)
            subscriptions.change(db, row.id, due_at=time.time(), is_asked=True)
            return self.get(user_id, row.id)

    async def keep_current(self, fetch: FetchFeed) -> None:
        async def update(subscription: Record) -> None:
            if subscription.is_unread:
                found = await find_feeds(subscription.url, fetch)
                await asyncio.to_thread(self._record_first, subscription.id, found)
            else:
                fetched = as_feed(await fetch(subscription.url))
                await asyncio.to_thread(self.record, subscription.id, fetched, time.time())

        await Workers(self._due, update).run()

    def _due(self, load: Load) -> list[Record]:
        column = _TABLE.c
        due = select(column.id, column.url, column.seen.is_(None).label("is_unread")).where(
            column.due_at <= time.time(), column.id.not_in(load.rows), subscriptions.FOLLOWED
        )
        # What the user has just asked for comes first, and a feed that keeps failing last.
        due = due.order_by(column.is_asked.desc(), column.failures, column.due_at)
        with self._database.reading() as db:
            return list(db.execute(due.limit(load.room(_AT_ONCE))))

    def _record_first(self, subscription_id: int, found: dict[str, Source] | Failure) -> None:
        """Replaces a site's address with its feed's, if the site has exactly one."""
        with self._database.writing() as db:
            if row := _get(db, subscription_id):
                fetched = found if isinstance(found, Failure) else _adopted(db, row, found)
                self.record(row.id, fetched, time.time())

    def record(self, subscription_id: int, fetched: Source | Failure, now: float) -> None:
        if isinstance(fetched, Failure) and fetched.outcome is Outcome.INTERRUPTED:
            return
        with self._database.writing() as db:
            row = _get(db, subscription_id)
            if row is None or row.unfollowed_at is not None:
                return
            if isinstance(fetched, Source) and fetched.moved_to:
                if _follows_elsewhere(db, row, fetched.moved_to):
                    subscriptions.unfollow(db, row, now)
                    return
                subscriptions.change(db, row.id, url=fetched.moved_to)
                row = _owned(db, row.user_id, row.id)
            values: dict[str, Any]
            if isinstance(fetched, Failure):
                wait = min(INTERVAL / 4 * 2 ** min(row.failures, 10), LONGEST_INTERVAL)
                values = {"failures": row.failures + 1, "detail": storable(in_plain_words(fetched))}
            else:
                wait = INTERVAL
                values = {"failures": 0, "detail": None, "read_at": now}
                values["title"] = fetched.title or row.title
                values |= {"note": fetched.note, "seen": add_entries(db, row, fetched, now)}
            subscriptions.change(db, row.id, due_at=now + wait, is_asked=False, **values)


def _feed_url(address: str) -> str:
    return normalize(saveable(web_address(address)))


def _add(db: Connection, user_id: int, url: str, title: str | None) -> int:
    new = insert(_TABLE).values(user_id=user_id, url=url, title=title or None, failures=0)
    new = new.values(due_at=time.time(), is_asked=True)
    return int(db.execute(new.returning(_TABLE.c.id)).scalar_one())


def _get(db: Connection, subscription_id: int) -> Record | None:
    return db.execute(select(_TABLE).filter_by(id=subscription_id)).first()


def _feeds_of(db: Connection, user_id: int, *, followed: bool = True) -> list[Record]:
    """Without their large columns."""
    shown = (column for column in _TABLE.c if column.name not in ("seen", "former_entries"))
    query = select(*shown).filter_by(user_id=user_id).order_by(_TABLE.c.id)
    return list(
        db.execute(query.where(subscriptions.FOLLOWED if followed else ~subscriptions.FOLLOWED))
    )


def _owned(
    db: Connection, user_id: int, subscription_id: int, *, with_unfollowed: bool = False
) -> Record:
    row = _get(db, subscription_id)
    if row is None or row.user_id != user_id or (row.unfollowed_at and not with_unfollowed):
        raise NotFound("no such feed")
    return row


def _adopted(db: Connection, row: Record, found: dict[str, Source]) -> Source | Failure:
    if len(found) > 1:
        detail = f"this page has several feeds; follow one of {', '.join(found)}"
        return Failure(Outcome.UNSUPPORTED_TYPE, detail)
    ((url, feed),) = found.items()
    if url == row.url:
        return feed
    if _follows_elsewhere(db, row, url := feed.moved_to or url):
        return Failure(Outcome.UNSUPPORTED_TYPE, f"you follow this page's feed already: {url}")
    return replace(feed, moved_to=url)


def _follows_elsewhere(db: Connection, row: Record, url: str) -> bool:
    others = (page_key(one.url) for one in _feeds_of(db, row.user_id) if one.id != row.id)
    return page_key(url) in others


def _view(row: Record) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in ("id", "url", "title", "detail", "note")},
        "status": "pending" if row.is_asked else "failed" if row.failures else "ready",
        "readAt": row.read_at and iso(row.read_at),
    }
