"""Highlights. They are reached through a save that has been checked to be the user's."""

import time
from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, select, update

from readcrawl.store import saves
from readcrawl.store.schema import Record, highlights


def get(db: Connection, save_id: int, highlight_id: int) -> Record | None:
    """Also finds a highlight in the trash."""
    which = (highlights.c.save_id == save_id, highlights.c.id == highlight_id)
    return db.execute(select(highlights).where(*which)).first()


def of_save(db: Connection, save_id: int, *, with_trash: bool = False) -> list[Record]:
    return of_saves(db, [save_id], with_trash=with_trash)[save_id]


def of_saves(
    db: Connection, save_ids: list[int], *, with_trash: bool = False
) -> defaultdict[int, list[Record]]:
    found = defaultdict(list)
    query = select(highlights).where(highlights.c.save_id.in_(save_ids))
    query = query if with_trash else query.where(saves.LIVE_HIGHLIGHT)
    for row in db.execute(query.order_by(highlights.c.id)):
        found[row.save_id].append(row)
    return found


def change(db: Connection, save_id: int, highlight_id: int, **values: Any) -> None:
    which = (highlights.c.save_id == save_id, highlights.c.id == highlight_id)
    db.execute(update(highlights).where(*which).values(updated_at=time.time(), **values))
    saves.mark_updated(db, save_id)
    if "note" in values or "deleted_at" in values:
        saves.reindex(db, save_id)
