"""Saving, listing and changing. A save refers to a page, which is stored once for everyone."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.formats.pictures import image_addresses
from readcrawl.library.errors import NotFound
from readcrawl.library.snippets import snippet
from readcrawl.library.times import iso
from readcrawl.model import Article, UsageError
from readcrawl.store import images, pages, revisions, saves
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.store.saves import Filter
from readcrawl.store.schema import Record
from readcrawl.urls import (
    MAX_URL_LENGTH,
    InvalidUrl,
    normalize,
    without_credentials,
    without_tracking,
)

MOST_TAGS = 100
LONGEST_TAG = 100


class Saves:
    def __init__(self, database: Database, on_new_work: Callable[[], None] = lambda: None) -> None:
        self._database = database
        self._on_new_work = on_new_work

    def add(
        self,
        user_id: int,
        url: str,
        *,
        tags: Iterable[str] = (),
        title: str | None = None,
        private: Article | None = None,
    ) -> tuple[dict[str, Any], bool]:
        """The save, and whether it is new. Saving a page again adds to the save that exists."""
        url, names, now = saveable(url), clean_tags(tags), time.time()
        with self._database.writing() as db:
            page_id, has_work = _page_for(db, url, now, fetch=private is None)
            existing = saves.id_for_page(db, user_id, page_id)
            save_id = existing or saves.add(db, user_id, page_id, url, now)
            if existing:
                saves.change(db, save_id, archived=False, subscription_id=None)
            else:
                pages.count_new_saves(db, 1)
            if title:
                saves.change(db, save_id, title=title)
            if private:
                keep_private(db, owned(db, user_id, save_id), private)
            if names:
                _add_tags(db, save_id, names)
            added = _current(db, user_id, save_id)
        if has_work:
            self._on_new_work()
        return added, not existing

    def get(self, user_id: int, save_id: int) -> dict[str, Any]:
        with self._database.reading() as db:
            row = owned(db, user_id, save_id)
            article = revisions.get(db, row.revision_id) if row.revision_id else None
            shown = _shown(row, saves.tags_of(db, [row.id])[row.id])
        return {**shown, "article": article and replace(article, input_url=row.url).to_dict()}

    def listing(
        self, user_id: int, wanted: Filter, cursor: str | None, limit: int
    ) -> dict[str, Any]:
        with self._database.reading() as db:
            rows = saves.listing(db, user_id, wanted, _after(cursor), limit + 1)
            tags = saves.tags_of(db, [row.id for row in rows])
            items = [_shown(row, tags[row.id]) for row in rows[:limit]]
            if wanted.query:
                texts = revisions.texts(db, [row.revision_id for row in rows if row.revision_id])
                for item, row in zip(items, rows, strict=False):
                    item["snippet"] = snippet(texts.get(row.revision_id, ""), wanted.query)
        last = rows[limit - 1] if len(rows) > limit else None
        return {"items": items, "next": f"{last.saved_at!r}_{last.id}" if last else None}

    def change(self, user_id: int, save_id: int, changes: dict[str, Any]) -> dict[str, Any]:
        """`changes` has any of tags, note, archived, favorite and progress."""
        values = {name: value for name, value in changes.items() if name != "tags"}
        if "progress" in values:
            values["progress_at"] = time.time()
        with self._database.writing() as db:
            save_id = owned(db, user_id, save_id).id
            saves.change(db, save_id, **values)
            if "tags" in changes:
                saves.set_tags(db, save_id, clean_tags(changes["tags"]))
            return _current(db, user_id, save_id)

    def remove(self, user_id: int, save_id: int) -> None:
        with self._database.writing() as db:
            saves.remove(db, owned(db, user_id, save_id).id)

    def read_to(self, user_id: int, save_id: int, progress: float, at: float) -> None:
        """A position that was queued on one device must not undo later reading on another."""
        at = min(at, time.time())
        with self._database.writing() as db:
            save = owned(db, user_id, save_id)
            if at >= (save.progress_at or 0):
                saves.change(db, save.id, progress=progress, progress_at=at)

    def add_tags(self, user_id: int, save_id: int, tags: list[str]) -> None:
        with self._database.writing() as db:
            _add_tags(db, owned(db, user_id, save_id).id, tags)

    def discard(self, user_id: int, save_id: int) -> None:
        """Like `remove`, but it can be undone until the server clears it away."""
        with self._database.writing() as db:
            saves.change(db, owned(db, user_id, save_id).id, deleted_at=time.time())

    def undelete(self, user_id: int, save_id: int) -> None:
        with self._database.writing() as db:
            if not saves.undelete(db, user_id, save_id):
                raise NotFound("no such save")

    def status_counts(self, user_id: int) -> dict[str, int]:
        with self._database.reading() as db:
            return saves.status_counts(db, user_id)

    def refresh(self, user_id: int, save_id: int) -> dict[str, Any]:
        """Has the page fetched again, or a failed one tried again, ahead of other work."""
        with self._database.writing() as db:
            _hurry(db, pages.get(db, owned(db, user_id, save_id).page_id), time.time())
            shown = _current(db, user_id, save_id)
        self._on_new_work()
        return shown

    def tags(self, user_id: int) -> dict[str, int]:
        with self._database.reading() as db:
            return saves.tag_counts(db, user_id)


def owned(db: Connection, user_id: int, save_id: int) -> Record:
    if row := saves.get(db, user_id, save_id):
        return row
    raise NotFound("no such save")


def keep_private(db: Connection, save: Record, article: Article) -> None:
    """As the save's own revision, in place of any that it had."""
    revision_id = revisions.add(db, article)
    images.share(db, revision_id, image_addresses(article))
    saves.change(db, save.id, private_revision_id=revision_id)
    revisions.remove(db, save.private_revision_id)


def saveable(typed: str) -> str:
    # Twice, because escaping can take an address past the limit on its length.
    url = normalize(normalize(typed))
    if url != without_credentials(url):
        raise InvalidUrl("an address with a password cannot be saved, because pages are shared")
    # The fragment is the reader's place in the page, and stays in their own link.
    fragment = typed.strip().partition("#")[2]
    is_usable = fragment.isprintable() and len(url) + len(fragment) < MAX_URL_LENGTH
    return f"{url}#{fragment}" if fragment and is_usable and "#" not in url else url


def clean_tags(tags: Iterable[str]) -> list[str]:
    names = list(dict.fromkeys(filter(None, (" ".join(tag.split()) for tag in tags))))
    if len(names) > MOST_TAGS or any(len(name) > LONGEST_TAG for name in names):
        raise UsageError(f"a save can have {MOST_TAGS} tags of {LONGEST_TAG} characters")
    return names


def _add_tags(db: Connection, save_id: int, tags: list[str]) -> None:
    saves.set_tags(db, save_id, clean_tags([*saves.tags_of(db, [save_id])[save_id], *tags]))


def _page_for(db: Connection, url: str, now: float, *, fetch: bool) -> tuple[int, bool]:
    """The page's id, and whether it is now to be fetched."""
    page = pages.at(db, url)
    if page is None:
        # One user's tracking parameters can identify them, and others will see this address.
        return pages.add(db, without_tracking(url), now if fetch else None, Urgency.NOW), fetch
    is_in_hand = page.status == "pending" and page.urgency == Urgency.NOW and page.due_at
    if fetch and page.revision_id is None and not is_in_hand:
        _hurry(db, page, now)
        return page.id, True
    return page.id, False


def _hurry(db: Connection, page: Record | None, now: float) -> None:
    if page:
        status = "ready" if page.revision_id else "pending"
        fresh_start = {"failures": 0, "reason": None, "detail": None}
        pages.change(
            db, page.id, status=status, due_at=now, urgency=int(Urgency.NOW), **fresh_start
        )


def _after(cursor: str | None) -> tuple[float, int] | None:
    if not cursor:
        return None
    found = re.fullmatch(r"(-?[0-9]{1,12}\.[0-9]{1,20})_([0-9]{1,9})", cursor)
    if not found:
        raise UsageError("the cursor must be the `next` of an earlier reply")
    return float(found[1]), int(found[2])


def _current(db: Connection, user_id: int, save_id: int) -> dict[str, Any]:
    row = owned(db, user_id, save_id)
    return _shown(row, saves.tags_of(db, [row.id])[row.id])


def _shown(row: Record, tags: list[str]) -> dict[str, Any]:
    has_problem = row.status != "ready"
    return {
        "id": row.id,
        "url": row.url,
        # An imported title is often cut short, so the page's own comes first.
        "title": row.found_title or row.title,
        "status": row.status,
        "reason": row.reason if has_problem else None,
        "detail": row.detail if has_problem else None,
        "tags": tags,
        "note": row.note,
        "archived": row.archived,
        "favorite": row.favorite,
        "progress": row.progress,
        "savedAt": iso(row.saved_at),
        "siteName": row.site_name or row.host,
        "excerpt": row.excerpt,
        "image": row.image,
        "readingMinutes": row.reading_minutes,
        "revision": row.revision_id,
        "feed": row.subscription_id,
    }
