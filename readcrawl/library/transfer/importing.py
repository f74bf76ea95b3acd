"""Brings another service's bookmarks into a user's library. Importing twice adds nothing."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.library.feeds import Feeds
from readcrawl.library.fetching.recording import offer_stored_page
from readcrawl.library.fields import LONGEST_TAG, MOST_TAGS, joined_notes, saveable, tag_names
from readcrawl.library.selections import retag
from readcrawl.library.transfer.imported_texts import add_quotes, clean_copies, keep_copies
from readcrawl.sources.imports.bookmark import Bookmark, Collection
from readcrawl.store import bulk, pages, saves, subscriptions, tags
from readcrawl.store.database import Database
from readcrawl.store.schema import Record
from readcrawl.store.terms import searchable
from readcrawl.urls import InvalidUrl, mask_password, page_key

# Small enough that a new save never waits long for its turn to write.
_ROWS_AT_ONCE = 250


@dataclass(slots=True)
class Imported:
    source: str
    added: int = 0
    known: int = 0
    highlights: int = 0
    feeds: int = 0
    # A line for each row, or part of one, that could not be saved.
    skipped: list[str] = field(default_factory=list)
    unread_columns: tuple[str, ...] = ()

    @property
    def is_of_feeds(self) -> bool:
        return self.source == "OPML"

    def summary(self) -> str:
        followed = f"{self.feeds:,} {'feed' if self.feeds == 1 else 'feeds'} followed"
        if self.is_of_feeds:
            return f"{self.source}: {followed}, {len(self.skipped):,} skipped"
        unread = ", ".join(repr(heading[:40]) for heading in self.unread_columns)
        return (
            (
                f"{self.source}: {self.added:,} added, {self.known:,} already in the library,"
                f" {len(self.skipped):,} skipped, {self.highlights:,} highlights added"
            )
            + (f", {followed}" if self.feeds else "")
            + (f". Columns that were not understood, and not imported: {unread}" if unread else "")
        )


def import_collection(database: Database, user_id: int, collection: Collection) -> Imported:
    result, now = Imported(collection.source, unread_columns=collection.unread_columns), time.time()
    urls = _usable_feeds(collection.feeds, result)
    # In one transaction, or a feed could be read before it knows which entries it has met.
    with database.writing() as db:
        _, result.feeds = Feeds(database).follow(
            user_id, urls, map(collection.feed_names.get, urls)
        )
        feeds = _restore_feeds(db, user_id, collection)
    distinct = list(_by_address(collection.bookmarks, result, now).items())
    found: list[tuple[int, bool]] = []
    for start in range(0, len(distinct), _ROWS_AT_ONCE):
        with database.writing() as db:
            some = dict(distinct[start : start + _ROWS_AT_ONCE])
            found += _add(db, user_id, some, feeds, result, now)
        # Without a pause, this process would retake the lock before a waiting writer woke.
        time.sleep(0.01)
    # Last, because this is the slow part, and the list is usable without it.
    for (save_id, is_new), (_, rows) in zip(found, distinct, strict=True):
        for bookmark in filter(_has_copy, rows):
            copies, trouble = clean_copies(bookmark)
            if trouble:
                result.skipped.append(
                    f"{bookmark.line}: the text of {bookmark.url[:100]}: {trouble}"
                )
            with database.writing() as db:
                if save := saves.get(db, user_id, save_id):
                    origins = keep_copies(db, save, copies, is_new, now)
                    result.highlights += add_quotes(db, save_id, bookmark.quotes, origins, now)
                    if is_new and bookmark.gone:
                        # A fetch may have come before the versions that show where it led.
                        saves.change(db, save_id, revision_id=None, gone=bookmark.gone)
                    if is_new and (bookmark.gone or not save.revision_id):
                        offer_stored_page(db, save.page_id, save_id, now)
            is_new = False
    return result


def _restore_feeds(db: Connection, user_id: int, collection: Collection) -> dict[str, int]:
    """The ids of the file's feeds, by their addresses as the file has them."""
    followed = {page_key(row.url): row for row in subscriptions.followed(db, user_id)}
    ids = {}
    for feed in collection.subscriptions:
        with suppress(InvalidUrl):
            if row := followed.get(page_key(saveable(feed.url))):
                seen = " ".join(dict.fromkeys([*(row.seen or "").split(), *feed.seen])) or row.seen
                subscriptions.change(db, row.id, seen=seen, title=row.title or feed.title)
                ids[feed.url] = row.id
    return ids


def _has_copy(bookmark: Bookmark) -> bool:
    return bool(bookmark.html or bookmark.versions)


def _usable_feeds(feeds: tuple[str, ...], result: Imported) -> list[str]:
    usable = []
    for number, feed in enumerate(feeds, 1):
        try:
            saveable(feed)
            usable.append(feed)
        except InvalidUrl as error:
            result.skipped.append(f"feed {number}: {mask_password(feed)[:100]}: {error}")
    return usable


def _by_address(
    bookmarks: list[Bookmark], result: Imported, now: float
) -> dict[str, list[Bookmark]]:
    by_digest: dict[str, list[Bookmark]] = {}
    for number, bookmark in enumerate(bookmarks):
        try:
            url = saveable(bookmark.url)
        except InvalidUrl as error:
            result.skipped.append(f"{bookmark.line}: {mask_password(bookmark.url)[:100]}: {error}")
            continue
        if bookmark.warning:
            result.skipped.append(f"{bookmark.line}: part of {url[:100]}: {bookmark.warning}")
        rows = by_digest.setdefault(pages.address_digest(url), [])
        result.known += bool(rows)
        # Without dates, the file's order is kept.
        rows.append(replace(bookmark, url=url, saved_at=bookmark.saved_at or now - number / 1000))
    return by_digest


def _joined(rows: list[Bookmark]) -> Bookmark:
    """Merges a file's rows for one address. Rows with copies add their quotes later."""
    titles = tuple(dict.fromkeys(title for row in rows for title in _titles(row)))
    return replace(
        rows[0],
        title=titles[0] if titles else None,
        earlier_titles=titles[1:],
        tags=tuple(tag for row in rows for tag in row.tags),
        archived=all(row.archived for row in rows),
        favorite=any(row.favorite for row in rows),
        progress=max(row.progress for row in rows),
        note=joined_notes(*(row.note for row in rows)),
        quotes=tuple(quote for row in rows if not _has_copy(row) for quote in row.quotes),
    )


def _add(
    db: Connection,
    user_id: int,
    rows: dict[str, list[Bookmark]],
    feeds: dict[str, int],
    result: Imported,
    now: float,
) -> list[tuple[int, bool]]:
    """The id of each address's save, and whether it is new to the user's own saves."""
    some = {digest: _joined(rows[digest]) for digest in rows}
    page_of = bulk.obtain_pages(db, {key: (one.url, _due(one, now)) for key, one in some.items()})
    pages.want_unfetched(db, list(some), now)
    known = bulk.saved(db, user_id, [page.id for page in page_of.values()])
    new = {digest: one for digest, one in some.items() if page_of[digest].id not in known}
    values = [_row(user_id, page_of[digest].id, one, feeds, now) for digest, one in new.items()]
    ids = bulk.add_saves(db, values)
    added = dict(zip(new, ids, strict=True))
    tags.add(db, user_id, {added[digest]: _tags(one.tags) for digest, one in new.items()})
    pages.count_new_saves(db, len(new))
    found = []
    for digest, bookmark in some.items():
        page, is_aside = page_of[digest], bool(bookmark.deleted_at or bookmark.feed in feeds)
        if old := known.get(page.id):
            if not bookmark.deleted_at:
                _update(db, old, bookmark, feeds.get(bookmark.feed or ""))
            found.append((old.id, bool(old.subscription_id) and not is_aside))
        else:
            found.append((added[digest], True))
            if page.revision_id and not bookmark.versions:
                offer_stored_page(db, page.id, added[digest], now)
        is_known = old is not None and (is_aside or not (old.subscription_id or old.deleted_at))
        result.known += is_known
        result.added += not is_known
        if bookmark.quotes:
            result.highlights += add_quotes(db, found[-1][0], bookmark.quotes, (), now)
    return found


def _update(db: Connection, save: Record, bookmark: Bookmark, feed_id: int | None) -> None:
    """A save that is in the user's list keeps its date and state, and gains the file's words."""
    if feed_id and save.subscription_id and abs(save.saved_at - (bookmark.saved_at or 0)) >= 1:
        flags = {name: True for name in ("favorite", "archived") if getattr(bookmark, name)}
        saves.change(db, save.id, **flags)
    if not feed_id and (save.subscription_id or save.deleted_at):
        saves.set_titles(db, save, [*_titles(bookmark), *saves.titles_of(save)])
        saves.change(
            db,
            save.id,
            subscription_id=None,
            deleted_at=None,
            saved_at=bookmark.saved_at,
            archived=bookmark.archived or (save.archived and not save.deleted_at),
            favorite=bookmark.favorite or save.favorite,
            progress=max(bookmark.progress, save.progress),
        )
    else:
        saves.set_titles(db, save, [*saves.titles_of(save), *_titles(bookmark)])
        # The same date marks an old export of this save, so removed tags and notes stay away.
        if abs(save.saved_at - (bookmark.saved_at or 0)) < 1 or not (
            bookmark.tags or bookmark.note
        ):
            return
    saves.change(db, save.id, note=joined_notes(save.note, bookmark.note))
    held = saves.tags_of(db, [save.id])[save.id]
    retag(db, save.user_id, [save.id], _tags([*held, *bookmark.tags]))


def _due(bookmark: Bookmark, now: float) -> float:
    """A due time in the past, ordered so that the newest unread pages are fetched first."""
    age = max(0.0, now - (bookmark.saved_at or now))
    return now - (1 if bookmark.archived else 2) + age / 1e10


def _titles(bookmark: Bookmark) -> list[str]:
    return [title for title in (bookmark.title, *bookmark.earlier_titles) if title]


def _tags(names: Iterable[str]) -> list[str]:
    return tag_names(name[:LONGEST_TAG] for name in tag_names(names))[:MOST_TAGS]


def _row(
    user_id: int, page_id: int, bookmark: Bookmark, feeds: dict[str, int], now: float
) -> dict[str, Any]:
    own = ("title", "earlier_titles", "note", "archived", "favorite", "progress", "place")
    return {
        **saves.new_row(user_id, page_id, bookmark.url, bookmark.saved_at or 0),
        **{name: getattr(bookmark, name) for name in (*own, "own_title", "origin_url")},
        "deleted_at": bookmark.deleted_at and min(bookmark.deleted_at, now),
        "subscription_id": feeds.get(bookmark.feed or ""),
        # A feed's entry is kept for 30 days from now.
        "touched_at": now,
        "gone": bookmark.gone,
        # The file's own versions hold the page as it was saved.
        "awaits_version": not bookmark.versions,
        "terms": searchable(
            bookmark.url, bookmark.note, bookmark.own_title, *_titles(bookmark), *bookmark.tags
        ),
    }
