"""Highlights. They are reached only through a save, which has been checked to be the user's."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from readcrawl.store import saves
from readcrawl.store.schema import Record, highlights


def of_save(db: Connection, save_id: int) -> list[Record]:
    query = select(highlights).where(highlights.c.save_id == save_id)
    return list(db.execute(query.order_by(highlights.c.id)))


def of_saves(db: Connection, save_ids: list[int]) -> defaultdict[int, list[Record]]:
    found = defaultdict(list)
    query = select(highlights).where(highlights.c.save_id.in_(save_ids))
    for row in db.execute(query.order_by(highlights.c.id)):
        found[row.save_id].append(row)
    return found


def add(db: Connection, save_id: int, **values: Any) -> int:
    query = insert(highlights).values(save_id=save_id, **values).returning(highlights.c.id)
    highlight_id = int(db.execute(query).scalar_one())
    if values.get("note"):
        saves.reindex(db, save_id)
    return highlight_id


def change(db: Connection, save_id: int, highlight_id: int, **values: Any) -> None:
    which = (highlights.c.save_id == save_id, highlights.c.id == highlight_id)
    db.execute(update(highlights).where(*which).values(values))
    if "note" in values:
        saves.reindex(db, save_id)


def remove(db: Connection, save_id: int, highlight_id: int) -> bool:
    which = (highlights.c.save_id == save_id, highlights.c.id == highlight_id)
    removed = db.execute(delete(highlights).where(*which)).rowcount > 0
    saves.reindex(db, save_id)
    return removed


def reanchor(db: Connection, row: Record, placement: dict[str, Any]) -> None:
    """Unless the user has changed it since `row` was read."""
    unchanged = highlights.c.anchored_in.is_not_distinct_from(row.anchored_in)
    db.execute(update(highlights).where(highlights.c.id == row.id, unchanged).values(placement))
