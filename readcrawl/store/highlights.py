"""Highlights. They are reached through a save that has been checked to be the user's."""

import time
from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, tuple_, update

from readcrawl.store import saves
from readcrawl.store.schema import Record, highlights, revisions
from readcrawl.store.schema import saves as save_table

_LIVE = highlights.c.deleted_at.is_(None)
_TITLES = (save_table.c.own_title, revisions.c.title, save_table.c.title)


def get(db: Connection, save_id: int, highlight_id: int) -> Record | None:
    """Also finds a highlight in the trash."""
    which = (highlights.c.save_id == save_id, highlights.c.id == highlight_id)
    return db.execute(select(highlights).where(*which)).first()


def of_save(db: Connection, save_id: int, *, with_trash: bool = False) -> list[Record]:
    query = select(highlights).where(highlights.c.save_id == save_id).order_by(highlights.c.id)
    return list(db.execute(query if with_trash else query.where(_LIVE)))


def of_saves(
    db: Connection, save_ids: list[int], *, with_trash: bool = False
) -> defaultdict[int, list[Record]]:
    found = defaultdict(list)
    query = select(highlights).where(highlights.c.save_id.in_(save_ids))
    query = query if with_trash else query.where(_LIVE)
    for row in db.execute(query.order_by(highlights.c.id)):
        found[row.save_id].append(row)
    return found


def add(db: Connection, save_id: int, **values: Any) -> int:
    query = insert(highlights).values(save_id=save_id, **values).returning(highlights.c.id)
    highlight_id = int(db.execute(query).scalar_one())
    saves.mark_updated(db, save_id)
    if values.get("note"):
        saves.reindex(db, save_id)
    return highlight_id


def change(db: Connection, save_id: int, highlight_id: int, **values: Any) -> None:
    which = (highlights.c.save_id == save_id, highlights.c.id == highlight_id)
    db.execute(update(highlights).where(*which).values(updated_at=time.time(), **values))
    saves.mark_updated(db, save_id)
    if "note" in values or "deleted_at" in values:
        saves.reindex(db, save_id)


def reanchor(db: Connection, row: Record, placement: dict[str, Any]) -> None:
    """Does nothing if the user has changed the highlight since `row` was read."""
    names = ("anchored_in", "quote", "made_start")
    unchanged = (highlights.c[name].is_not_distinct_from(getattr(row, name)) for name in names)
    db.execute(update(highlights).where(highlights.c.id == row.id, *unchanged).values(placement))


def in_trash(
    db: Connection, user_id: int, after: tuple[float, int] | None, limit: int
) -> list[Record]:
    """The last deleted first. Those of a deleted save come and go with it."""
    title = func.coalesce(*_TITLES, save_table.c.url).label("title")
    query = (
        select(highlights, title)
        .join(save_table, save_table.c.id == highlights.c.save_id)
        .outerjoin(revisions, revisions.c.id == save_table.c.revision_id)
        .where(save_table.c.user_id == user_id, saves.LISTED, ~_LIVE)
    )
    if after:
        query = query.where(tuple_(highlights.c.deleted_at, highlights.c.id) < tuple_(*after))
    query = query.order_by(highlights.c.deleted_at.desc(), highlights.c.id.desc())
    return list(db.execute(query.limit(limit)))


def purge(db: Connection, user_id: int, highlight_id: int) -> bool:
    """Returns whether the highlight was in the user's trash."""
    query = delete(highlights).where(_of_user(user_id), ~_LIVE, highlights.c.id == highlight_id)
    return bool(db.execute(query).rowcount)


def purge_before(db: Connection, moment: float, user_id: int | None = None) -> None:
    query = delete(highlights).where(highlights.c.deleted_at < moment)
    db.execute(query if user_id is None else query.where(_of_user(user_id)))


def _of_user(user_id: int) -> ColumnElement[bool]:
    return highlights.c.save_id.in_(select(save_table.c.id).where(save_table.c.user_id == user_id))
