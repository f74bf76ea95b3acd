"""Looking for archived copies of failed saves: only when asked, and one at a time."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any, Protocol

from readcrawl.library.versions import show_copy
from readcrawl.library.views import current_view, owned
from readcrawl.library.workers import Load, Workers
from readcrawl.model import Article, Failure, Outcome, UsageError
from readcrawl.store import lookups, saves
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter
from readcrawl.store.schema import Record, storable

STATES = ("pending", "found", "none", "withheld", "failed")
_MOST_TRIES = 5
_ROWS_AT_ONCE = 1000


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
            lookups.ask(db, [save.id], time.time(), is_urgent=True)
            return current_view(db, user_id, save.id)

    def ask_for_all(self, user_id: int) -> dict[str, int]:
        """Skips the saves whose look-up has already had an answer."""
        after = None
        while True:
            with self._database.writing() as db:
                rows = saves.listing(db, user_id, Filter(status="failed"), after, _ROWS_AT_ONCE)
                ids = [row.id for row in rows if row.lookup in (None, "failed")]
                lookups.ask(db, ids, time.time(), is_urgent=False)
            if len(rows) < _ROWS_AT_ONCE:
                return self.counts(user_id)
            after = rows[-1].saved_at, rows[-1].id

    def cancel(self, user_id: int) -> None:
        with self._database.writing() as db:
            lookups.cancel(db, user_id)

    def counts(self, user_id: int) -> dict[str, int]:
        with self._database.reading() as db:
            return dict.fromkeys(STATES, 0) | lookups.counts(db, user_id)

    async def work_through(self, archive: Archive) -> None:
        async def look(due: Record) -> None:
            if save := await asyncio.to_thread(self._still_wanted, due):
                found = await archive.copy_of(save.url, save.saved_at, saves.titles_of(save))
                await asyncio.to_thread(self._record, save, found)
                # Wait before choosing the next save, so that one cancelled meanwhile is not sent.
                await archive.turn()

        await Workers(self._due, look).run()

    def _due(self, load: Load) -> list[Record]:
        with self._database.reading() as db:
            return [] if load.rows else lookups.next_due(db, time.time())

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


def _after_failure(failure: Failure, tries: int) -> dict[str, Any]:
    detail = storable(failure.detail)
    if failure.outage and tries < _MOST_TRIES:
        return {"lookup_tries": tries, "lookup_detail": detail}
    answers = {Outcome.INVALID_URL: "withheld", Outcome.NOT_ARTICLE: "none"}
    state = answers.get(failure.outcome, "failed")
    return {"lookup": state, "lookup_detail": detail, "lookup_due_at": None}
