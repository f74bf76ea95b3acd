"""Deleted saves and highlights, which can be brought back for 30 days."""

from typing import Any

from sqlalchemy import Delete, delete, func, select

from readcrawl.library import cursors
from readcrawl.library.errors import NotFound
from readcrawl.library.times import iso
from readcrawl.library.views import view
from readcrawl.store import saves, schema
from readcrawl.store.database import Database
from readcrawl.store.schema import highlights, revisions

KEPT_FOR = 30 * 24 * 3600
# Few enough that a new save never waits long for its turn to write.
_AT_ONCE = 100


class Trash:
    def __init__(self, database: Database) -> None:
        self._database = database

    def saves(self, user_id: int, cursor: str | None, limit: int) -> dict[str, Any]:
        with self._database.reading() as db:
            rows = saves.in_trash(db, user_id, cursors.after(cursor), limit + 1)
            tags = saves.tags_of(db, [row.id for row in rows])
        items = [view(row, tags[row.id]) | {"deletedAt": iso(row.deleted_at)} for row in rows]
        return {"items": items[:limit], "next": cursors.following(rows, limit, "deleted_at")}

    def highlights(self, user_id: int, cursor: str | None, limit: int) -> dict[str, Any]:
        """The last deleted first. Those of a deleted save come and go with it."""
        save, mark = schema.saves.c, highlights.c
        title = func.coalesce(save.own_title, revisions.c.title, save.title, save.url)
        query = (
            select(highlights, title.label("title"))
            .select_from(highlights.join(schema.saves).outerjoin(revisions))
            .where(save.user_id == user_id, saves.LISTED, ~saves.LIVE_HIGHLIGHT)
        )
        query = saves.paged(query, (mark.deleted_at, mark.id), cursors.after(cursor))
        with self._database.reading() as db:
            rows = db.execute(query.limit(limit + 1)).all()
        items = [
            {
                **{name: getattr(row, name) for name in ("id", "title", "quote", "note")},
                "save": row.save_id,
                "deletedAt": iso(row.deleted_at),
            }
            for row in rows[:limit]
        ]
        return {"items": items, "next": cursors.following(rows, limit, "deleted_at")}

    def purge_save(self, user_id: int, save_id: int) -> None:
        with self._database.writing() as db:
            save = saves.get(db, user_id, save_id)
            if save is None or save.deleted_at is None:
                raise NotFound("no such save in the trash")
            saves.remove(db, save.id)

    def purge_highlight(self, user_id: int, highlight_id: int) -> None:
        with self._database.writing() as db:
            if not db.execute(_purging_highlights(user_id).filter_by(id=highlight_id)).rowcount:
                raise NotFound("no such highlight in the trash")

    def empty(self, user_id: int, before: float) -> None:
        """What was deleted later stays: the user has not seen it there."""
        while True:
            with self._database.writing() as db:
                rows = saves.in_trash(db, user_id, (before, 0), _AT_ONCE)
                for row in rows:
                    saves.remove(db, row.id)
                if not rows:
                    db.execute(_purging_highlights(user_id).where(highlights.c.deleted_at < before))
                    return


def _purging_highlights(user_id: int) -> Delete:
    theirs = select(schema.saves.c.id).filter_by(user_id=user_id)
    return delete(highlights).where(highlights.c.save_id.in_(theirs), ~saves.LIVE_HIGHLIGHT)
