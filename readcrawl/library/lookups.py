"""Looking for archived copies of failed saves: only when asked, and one at a time."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any, Protocol

from sqlalchemy import Connection, func, select, update

from readcrawl.library.versions import show_copy
from readcrawl.library.views import current_view, owned
from readcrawl.library.workers import Load, Workers
from readcrawl.model import Article, Failure, Outcome, UsageError
from readcrawl.store import saves, schema
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter
from readcrawl.store.schema import Record, storable

STATES = ("pending", "found", "none", "withheld", "failed")
_MOST_TRIES = 5
_ROWS_AT_ONCE = 1000
_COLUMN = schema.saves.c


class Archive(Protocol):
    async def copy_of(self, url: str, near: float, titles: Sequence[str]) -> Article | Failure: ...

    async def turn(self) -> None: ...


class Lookups:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ask(self, user_id: int, save_id: int) -> dict[str, Any]:
        with self._database.writing() as db:
            save = owned(db, user_id, save_id)
            if save.status != "failed":
                raise UsageError("an archived copy is looked for only when a save has failed")
            _ask(db, [save.id], is_urgent=True)
            return current_view(db, user_id, save.id)

    def ask_for_all(self, user_id: int) -> dict[str, int]:
        """Skips the saves whose look-up has already had an answer."""
        is_unanswered = _COLUMN.lookup.is_(None) | (_COLUMN.lookup == "failed")
        with self._database.reading() as db:
            failed = saves.matching(db, user_id, Filter(status="failed")).where(is_unanswered)
            batches = list(db.scalars(failed).partitions(_ROWS_AT_ONCE))
        for some in batches:
            with self._database.writing() as db:
                _ask(db, failed.where(_COLUMN.id.in_(some)), is_urgent=False)
        return self.counts(user_id)

    def cancel(self, user_id: int) -> None:
        waiting = update(schema.saves).filter_by(user_id=user_id, lookup="pending")
        with self._database.writing() as db:
            db.execute(waiting.values(lookup=None, lookup_detail=None, lookup_due_at=None))

    def counts(self, user_id: int) -> dict[str, int]:
        """Leaves out the saves whose own page has come back."""
        is_current = (_COLUMN.lookup == "found") | _COLUMN.revision_id.is_(None)
        asked = (_COLUMN.user_id == user_id, _COLUMN.lookup.is_not(None), is_current, saves.LISTED)
        query = select(_COLUMN.lookup, func.count()).where(*asked).group_by(_COLUMN.lookup)
        with self._database.reading() as db:
            return dict.fromkeys(STATES, 0) | dict(db.execute(query).all())

    async def work_through(self, archive: Archive) -> None:
        async def look(due: Record) -> None:
            if save := await asyncio.to_thread(self._still_wanted, due):
                found = await archive.copy_of(save.url, save.saved_at, saves.titles_of(save))
                await asyncio.to_thread(self._record, save, found)
                # Wait before choosing the next save, so that one cancelled meanwhile is not sent.
                await archive.turn()

        await Workers(self._due, look).run()

    def _due(self, load: Load) -> list[Record]:
        due = select(_COLUMN.id, _COLUMN.user_id).where(_COLUMN.lookup_due_at <= time.time())
        # A save that the service keeps failing on must not hold up the rest.
        due = due.order_by(_COLUMN.lookup_is_urgent.desc(), _COLUMN.lookup_tries, _COLUMN.id)
        with self._database.reading() as db:
            return [] if load.rows else list(db.execute(due.where(saves.LISTED).limit(1)))

    def _still_wanted(self, due: Record) -> Record | None:
        """The service is not told of a page that has been fetched in the meantime."""
        with self._database.writing() as db:
            save = saves.get(db, due.user_id, due.id)
            if save and save.revision_id:
                saves.change(db, save.id, lookup=None, lookup_due_at=None)
            return save if save and save.lookup_due_at and not save.revision_id else None

    def _record(self, asked: Record, found: Article | Failure) -> None:
        if isinstance(found, Failure) and found.outcome is Outcome.INTERRUPTED:
            return
        now = time.time()
        with self._database.writing() as db:
            save = saves.get(db, asked.user_id, asked.id)
            if save is None or save.lookup != "pending":
                return
            if isinstance(found, Failure):
                saves.change(db, save.id, **_after_failure(found, save.lookup_tries + 1))
            elif save.revision_id:
                saves.change(db, save.id, lookup=None, lookup_due_at=None)
            else:
                show_copy(db, save, found, now)
                # The report of the last fetch would read as if it were about the copy.
                saves.change(db, save.id, refresh="pending" if save.refresh == "pending" else None)
                saves.change(db, save.id, lookup="found", lookup_detail=None, lookup_due_at=None)


def _ask(db: Connection, save_ids: saves.Ids, *, is_urgent: bool) -> None:
    work = {"lookup_due_at": time.time(), "lookup_tries": 0, "lookup_is_urgent": is_urgent}
    saves.change_all(db, save_ids, lookup="pending", lookup_detail=None, **work)


def _after_failure(failure: Failure, tries: int) -> dict[str, Any]:
    detail = storable(failure.detail)
    if failure.outage and tries < _MOST_TRIES:
        return {"lookup_tries": tries, "lookup_detail": detail}
    answers = {Outcome.INVALID_URL: "withheld", Outcome.NOT_ARTICLE: "none"}
    state = answers.get(failure.outcome, "failed")
    return {"lookup": state, "lookup_detail": detail, "lookup_due_at": None}
