"""Brings another service's bookmarks into a user's library. Importing twice adds nothing."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.extraction.copies import article_from_copy, resanitized
from readcrawl.library.feeds import Feeds
from readcrawl.library.highlights import MOST_HIGHLIGHTS
from readcrawl.library.saves import LONGEST_TAG, MOST_TAGS, saveable
from readcrawl.model import PageTooLarge
from readcrawl.sources.bookmark import Bookmark, Collection, Quote
from readcrawl.store import bulk, highlights, pages, revisions, saves
from readcrawl.store.database import Database
from readcrawl.store.schema import Record
from readcrawl.urls import InvalidUrl, mask_password, without_tracking

# Small enough that a new save never waits long for its turn to write.
_ROWS_AT_ONCE = 250


@dataclass(slots=True)
class Imported:
    source: str
    added: int = 0
    known: int = 0
    highlights: int = 0
    feeds: int = 0
    # A line for each row that could not be saved.
    skipped: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return (
            f"{self.source}: {self.added:,} added, {self.known:,} already in the library,"
            f" {len(self.skipped):,} skipped, {self.highlights:,} highlights added"
        ) + (f", {self.feeds:,} feeds followed" if self.feeds else "")


def import_collection(database: Database, user_id: int, collection: Collection) -> Imported:
    result, now = Imported(collection.source), time.time()
    result.feeds = Feeds(database).follow(user_id, _usable_feeds(collection.feeds, result))[1]
    distinct = list(_distinct(collection.bookmarks, result, now).items())
    found: list[tuple[int, bool]] = []
    for start in range(0, len(distinct), _ROWS_AT_ONCE):
        with database.writing() as db:
            found += _add(db, user_id, dict(distinct[start : start + _ROWS_AT_ONCE]), result, now)
        # Or this process would take the lock again before a waiting writer woke.
        time.sleep(0.01)
    # Last, because this is the slow part, and the list is usable without it.
    for (save_id, is_new), (_, bookmark) in zip(found, distinct, strict=True):
        if bookmark.html or bookmark.versions:
            _keep_copy(database, user_id, save_id, bookmark, is_new)
    return result


def _usable_feeds(feeds: tuple[str, ...], result: Imported) -> list[str]:
    usable = []
    for number, feed in enumerate(feeds, 1):
        try:
            usable.append(saveable(feed))
        except InvalidUrl as error:
            result.skipped.append(f"feed {number}: {mask_password(feed)[:100]}: {error}")
    return usable


def _distinct(bookmarks: list[Bookmark], result: Imported, now: float) -> dict[str, Bookmark]:
    by_digest: dict[str, Bookmark] = {}
    for number, bookmark in enumerate(bookmarks):
        try:
            url = saveable(bookmark.url)
        except InvalidUrl as error:
            result.skipped.append(f"{bookmark.line}: {mask_password(bookmark.url)[:100]}: {error}")
            continue
        # Without dates, the file's order is kept.
        new = replace(bookmark, url=url, saved_at=bookmark.saved_at or now - number / 1000)
        digest = pages.address_digest(url)
        if old := by_digest.get(digest):
            result.known += 1
            new = _joined(old, new)
        by_digest[digest] = new
    return by_digest


def _joined(first: Bookmark, second: Bookmark) -> Bookmark:
    return replace(
        first,
        title=first.title or second.title,
        tags=first.tags + second.tags,
        archived=first.archived and second.archived,
        favorite=first.favorite or second.favorite,
        note="\n\n".join(dict.fromkeys(filter(None, (first.note, second.note)))) or None,
        quotes=first.quotes + second.quotes,
        html=first.html or second.html,
        versions=first.versions or second.versions,
    )


def _add(
    db: Connection, user_id: int, some: dict[str, Bookmark], result: Imported, now: float
) -> list[tuple[int, bool]]:
    """The id of each bookmark's save, and whether it is new."""
    wanted = {digest: (without_tracking(one.url), _due(one, now)) for digest, one in some.items()}
    page_of = bulk.page_ids(db, wanted)
    save_of = bulk.saved(db, user_id, list(page_of.values()))
    new = {page_of[digest]: one for digest, one in some.items() if page_of[digest] not in save_of}
    rows = [_row(user_id, page_id, one) for page_id, one in new.items()]
    ids = bulk.add_saves(db, rows, [_tags(one) for one in new.values()])
    save_of |= dict(zip(new, ids, strict=True))
    bulk.make_own(db, list(save_of.values()))
    pages.count_new_saves(db, len(new))
    result.added += len(new)
    result.known += len(some) - len(new)
    for digest, bookmark in some.items():
        if bookmark.quotes:
            result.highlights += _add_quotes(db, save_of[page_of[digest]], bookmark.quotes, now)
    return [(save_of[page_of[digest]], page_of[digest] in new) for digest in some]


def _due(bookmark: Bookmark, now: float) -> float:
    """In the past, and so ordered that the newest unread pages are fetched first."""
    age = max(0.0, now - (bookmark.saved_at or now))
    return now - (1 if bookmark.archived else 2) + age / 1e10


def _tags(bookmark: Bookmark) -> list[str]:
    names = (" ".join(tag.split())[:LONGEST_TAG].strip() for tag in bookmark.tags)
    return list(dict.fromkeys(filter(None, names)))[:MOST_TAGS]


def _row(user_id: int, page_id: int, bookmark: Bookmark) -> dict[str, Any]:
    own = ("title", "note", "archived", "favorite", "progress")
    return {
        **saves.new_row(user_id, page_id, bookmark.url, bookmark.saved_at or 0),
        **{name: getattr(bookmark, name) for name in own},
        "terms": saves.own_terms(bookmark.url, bookmark.title, bookmark.note, *bookmark.tags),
    }


def _add_quotes(db: Connection, save_id: int, quotes: tuple[Quote, ...], now: float) -> int:
    """They are placed by their words when they are first read."""
    existing = highlights.of_save(db, save_id)
    seen = set()
    rows: list[dict[str, Any]] = []
    for quote in quotes:
        if len(existing) + len(rows) >= MOST_HIGHLIGHTS:
            break
        identity = (quote.text, quote.prefix, quote.note)
        is_known = identity in seen or any(_is_same(quote, row) for row in existing)
        if quote.text.strip() and not is_known:
            seen.add(identity)
            anchor = {"quote": quote.text, "prefix": quote.prefix, "suffix": quote.suffix}
            place = {"rival": quote.rival, "start_at": quote.start, "placed": False}
            own = {"save_id": save_id, "note": quote.note, "created_at": quote.created_at or now}
            rows.append(anchor | place | own)
    bulk.add_highlights(db, rows)
    if any(row["note"] for row in rows):
        saves.reindex(db, save_id)
    return len(rows)


def _is_same(quote: Quote, row: Record) -> bool:
    """Not by the note, which may have been edited since. Placing a quote rewrites its context."""
    if quote.text != row.quote:
        return False
    was_unplaced = quote.rival is None and quote.created_at == int(row.created_at)
    return was_unplaced or quote.prefix in ("", row.prefix)


def _keep_copy(
    database: Database, user_id: int, save_id: int, bookmark: Bookmark, is_new: bool
) -> None:
    """The page may be gone or walled by now. The copy is the user's word, so it stays private."""
    with database.reading() as db:
        save = saves.get(db, user_id, save_id)
        if save is None or save.private_revision_id or (save.revision_id and not is_new):
            return
        shared = revisions.get(db, save.revision_id) if save.revision_id else None
    versions = bookmark.versions() if bookmark.versions else []
    try:
        if shown := next((one.article for one in versions if one.is_shown), None):
            article = resanitized(shown)
        else:
            article = article_from_copy(bookmark.html or "", bookmark.url, bookmark.title)
    except PageTooLarge:
        return
    if article.text_content and not (shared and shared.text_content == article.text_content):
        with database.writing() as db:
            if (save := saves.get(db, user_id, save_id)) and not save.private_revision_id:
                saves.change(db, save_id, private_revision_id=revisions.add(db, article))
