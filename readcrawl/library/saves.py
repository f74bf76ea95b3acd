"""Saving, listing and changing. A save is one user's address, whatever that leads to."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, func, select

from readcrawl.library import cursors
from readcrawl.library.fetching.recording import offer_stored_page
from readcrawl.library.fetching.refresh import FIRST_INTERVAL
from readcrawl.library.fields import clean_tags, saveable
from readcrawl.library.selections import Selections, retag
from readcrawl.library.snippets import snippet
from readcrawl.library.times import iso
from readcrawl.library.troubles import stored_failure
from readcrawl.library.versions import choose, show_copy
from readcrawl.library.views import current_view, owned, view
from readcrawl.model import Article
from readcrawl.store import pages, revisions, saves, schema, versions
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.store.saves import Filter, Order
from readcrawl.store.schema import Record
from readcrawl.store.versions import Kind

_MOST_SAME = 10


class Saves:
    def __init__(self, database: Database, on_new_work: Callable[[], None] = lambda: None) -> None:
        self._database = database
        # A caller whose own transaction holds a new save calls this once that is committed.
        self.announce_work = on_new_work
        self.many = Selections(database)

    def add(
        self,
        user_id: int,
        url: str,
        *,
        tags: Iterable[str] = (),
        title: str | None = None,
        private: Article | None = None,
    ) -> tuple[dict[str, Any], bool]:
        """The save, and whether it is new to the list. Saving again adds to the save there is."""
        url, names, now = saveable(url), clean_tags(tags), time.time()
        with self._database.writing() as db:
            page = pages.obtain(db, url)
            was_deleted = bool((old := saves.for_page(db, user_id, page.id)) and old.deleted_at)
            save, is_new = enter(db, user_id, page, url, now)
            saves.change(db, save.id, archived=False)
            saves.set_titles(db, save, [title, *saves.titles_of(save)])
            if names:
                retag(db, user_id, [save.id], names)
            if private:
                show_copy(db, save, private, now)
            else:
                # Deleting and saving again is how people ask for a fresh copy.
                _get_page(db, page, save, now, afresh=was_deleted or bool(save.gone))
            added = current_view(db, user_id, save.id)
            has_pictures_due = revisions.want_pictures(db, added["revision"], now)
            has_work = has_pictures_due or pages.get(db, page.id).due_at == now
        if has_work:
            self.announce_work()
        return added, is_new

    def saved_since(self, user_id: int, url: str) -> str | None:
        """When the user saved the address. None if they have not, or it is only a feed's entry."""
        with self._database.reading() as db:
            page = pages.at(db, saveable(url))
            save = page and saves.for_page(db, user_id, page.id)
        if save and not (save.deleted_at or save.subscription_id):
            return iso(save.saved_at)
        return None

    def get(self, user_id: int, save_id: int) -> dict[str, Any]:
        with self._database.reading() as db:
            row = owned(db, user_id, save_id)
            article = revisions.find(db, row.revision_id)
            return {
                **view(row, saves.tags_of(db, [row.id])[row.id]),
                "place": row.place,
                "sameAs": _showing_the_same(db, row) if row.revision_id else [],
                "article": article and replace(article, input_url=row.url).to_dict(),
            }

    def listing(
        self, user_id: int, wanted: Filter, cursor: str | None, limit: int, order: Order = "newest"
    ) -> dict[str, Any]:
        with self._database.reading() as db:
            after = cursors.after(cursor)
            rows = saves.listing(db, user_id, wanted, after, limit + 1, order, is_counted=not after)
            # A first page brings its count, so that a search is not made twice.
            total = saves.count(db, user_id, wanted) if after else rows[0].remaining if rows else 0
            tags = saves.tags_of(db, [row.id for row in rows])
            items = [view(row, tags[row.id]) for row in rows[:limit]]
            if wanted.query:
                texts = revisions.texts(db, (row.revision_id for row in rows))
                for item, row in zip(items, rows, strict=False):
                    item["snippet"] = snippet(texts.get(row.revision_id, ""), wanted.query)
        return {"items": items, "next": cursors.following(rows, limit, "rank"), "total": total}

    def change(self, user_id: int, save_id: int, changes: dict[str, Any]) -> dict[str, Any]:
        """`changes` has a save's columns, its `tags`, a `revision` to show or a private `copy`."""
        others = ("tags", "revision", "copy")
        values = {name: one for name, one in changes.items() if name not in others}
        now = time.time()
        if "progress" in values:
            values["progress_at"] = now
        with self._database.writing() as db:
            save = owned(db, user_id, save_id)
            saves.change(db, save.id, **values, touched_at=now)
            if "tags" in changes:
                held = saves.tags_of(db, [save.id])[save.id]
                retag(db, user_id, [save.id], changes["tags"], held)
            if "revision" in changes:
                choose(db, save, changes["revision"], now)
            if "copy" in changes:
                show_copy(db, save, changes["copy"], now)
            return current_view(db, user_id, save.id)

    def read_to(
        self, user_id: int, save_id: int, progress: float, at: float, place: str | None = None
    ) -> None:
        """A position that was queued on one device must not undo later reading on another."""
        at = min(at, now := time.time())
        with self._database.writing() as db:
            save = owned(db, user_id, save_id)
            if at >= (save.progress_at or 0):
                saves.change(
                    db, save.id, progress=progress, place=place, progress_at=at, touched_at=now
                )

    def add_tags(self, user_id: int, save_id: int, tags: list[str]) -> None:
        with self._database.writing() as db:
            retag(db, user_id, [owned(db, user_id, save_id).id], tags)

    def remove_tags(self, user_id: int, save_id: int, tags: list[str]) -> None:
        with self._database.writing() as db:
            retag(db, user_id, [owned(db, user_id, save_id).id], [], tags)

    def delete(self, user_id: int, save_id: int) -> None:
        with self._database.writing() as db:
            saves.change(db, owned(db, user_id, save_id).id, deleted_at=time.time())

    def undelete(self, user_id: int, save_id: int) -> dict[str, Any]:
        with self._database.writing() as db:
            save = owned(db, user_id, save_id, with_trash=True)
            saves.change(db, save.id, deleted_at=None, touched_at=time.time())
            return current_view(db, user_id, save.id)

    def status_counts(self, user_id: int) -> dict[str, int]:
        with self._database.reading() as db:
            listed = saves.matching(db, user_id, Filter()).join(schema.pages)
            each = listed.with_only_columns(saves.STATUS.label("status")).subquery()
            return dict(db.execute(select(each.c.status, func.count()).group_by("status")).all())

    def refresh(self, user_id: int, save_id: int) -> dict[str, Any]:
        """Has the page fetched again, or a failed one tried again, ahead of other work."""
        with self._database.writing() as db:
            save = owned(db, user_id, save_id)
            # A second tap must not turn the first one's "updated" into "unchanged".
            if save.refresh != "pending":
                pages.hurry(db, pages.get(db, save.page_id), time.time())
                saves.change(db, save.id, refresh="pending", **stored_failure(None, "refresh_"))
            shown = current_view(db, user_id, save_id)
        self.announce_work()
        return shown

    def hurry(self, user_id: int, save_id: int) -> None:
        """Fetches a pending save next, such as one far down an import that an app asks for."""
        with self._database.writing() as db:
            page = pages.get(db, owned(db, user_id, save_id).page_id)
            if page.urgency != Urgency.NOW and page.status == "pending":
                pages.hurry(db, page, time.time())
        self.announce_work()

    def tags(self, user_id: int, wanted: Filter | None = None) -> dict[str, int]:
        with self._database.reading() as db:
            return saves.tag_counts(db, user_id, wanted or Filter())

    def sites(self, user_id: int, wanted: Filter | None = None) -> dict[str, int]:
        page, found = schema.pages.c, Counter[str]()
        with self._database.reading() as db:
            chosen = saves.matching(db, user_id, wanted or Filter())
            saved = chosen.add_columns(schema.saves.c.page_id).subquery()
            query = select(page.host, func.count()).join(saved, saved.c.page_id == page.id)
            for host, number in db.execute(query.group_by(page.host)):
                found[host.removeprefix("www.")] += number
        return dict(sorted(found.items()))


def enter(db: Connection, user_id: int, page: Record, url: str, now: float) -> tuple[Record, bool]:
    """The user's own save of the page, and whether it is new to their list.

    One from the trash comes back with all that it had, and a feed's entry becomes their own.
    """
    old = saves.for_page(db, user_id, page.id)
    if old is None:
        save_id = saves.add(db, user_id, page.id, url, now)
        pages.count_new_saves(db, 1)
    else:
        save_id = old.id
        is_new_here = old.deleted_at or old.subscription_id
        back = {"deleted_at": None, "saved_at": now} if is_new_here else {}
        saves.change(db, save_id, subscription_id=None, **back)
    return owned(db, user_id, save_id), old is None or bool(old.deleted_at)


def _showing_the_same(db: Connection, save: Record) -> list[dict[str, Any]]:
    column = schema.saves.c
    others = select(column.id, column.url).where(column.id != save.id, saves.LISTED)
    same = others.filter_by(user_id=save.user_id, revision_id=save.revision_id)
    return [row._asdict() for row in db.execute(same.order_by(column.id).limit(_MOST_SAME))]


def _get_page(db: Connection, page: Record, save: Record, now: float, *, afresh: bool) -> None:
    """Gives the save the page as it is stored, and has the page fetched unless that is recent."""
    is_in_hand = page.urgency == Urgency.NOW and page.due_at is not None and page.status != "failed"
    is_recent = (page.checked_at or 0) > now - FIRST_INTERVAL
    if not is_in_hand and (afresh or not is_recent or not revisions.find(db, page.revision_id)):
        pages.hurry(db, page, now)
    if save.revision_id:
        versions.keep(db, save.id, save.revision_id, Kind.SAVED, now)
    saves.change(db, save.id, awaits_version=True)
    offer_stored_page(db, page.id, save.id, now)
