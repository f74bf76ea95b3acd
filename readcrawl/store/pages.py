"""Pages, the addresses that lead to them, and which are due."""

import hashlib
from collections.abc import Collection
from enum import IntEnum
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from readcrawl.store import revisions
from readcrawl.store.schema import Record, addresses, counters, pages, saves
from readcrawl.urls import host_of, page_key

_NEW_SAVES = "new saves since the last refresh"


class Urgency(IntEnum):
    # Somebody is waiting for it.
    NOW = 0
    IMPORTED = 1
    ROUTINE = 2


def get(db: Connection, page_id: int) -> Record | None:
    return db.execute(select(pages).where(pages.c.id == page_id)).first()


def at(db: Connection, url: str) -> Record | None:
    query = select(pages).join(addresses).where(addresses.c.digest == address_digest(url))
    return db.execute(query).first()


def add(db: Connection, url: str, due_at: float | None, urgency: Urgency) -> int:
    values = new_row(url, due_at, urgency)
    page_id = int(db.execute(insert(pages).returning(pages.c.id), values).scalar_one())
    add_address(db, page_id, url)
    return page_id


def new_row(url: str, due_at: float | None, urgency: Urgency) -> dict[str, Any]:
    place = {"url": url, "host": host_of(url), "status": "pending"}
    return place | {"due_at": due_at, "urgency": int(urgency), "failures": 0, "interval": 0}


def add_address(db: Connection, page_id: int, url: str) -> None:
    db.execute(insert(addresses), {"digest": address_digest(url), "page_id": page_id})


def change(db: Connection, page_id: int, **values: Any) -> None:
    db.execute(update(pages).where(pages.c.id == page_id).values(values))


def merge(db: Connection, page_id: int, into: int) -> None:
    for table in (addresses, saves):
        db.execute(update(table).where(table.c.page_id == page_id).values(page_id=into))
    remove_if_unsaved(db, page_id)


def remove_if_unsaved(db: Connection, page_id: int) -> None:
    if db.execute(select(saves.c.id).where(saves.c.page_id == page_id).limit(1)).first() is None:
        gone = delete(pages).where(pages.c.id == page_id).returning(pages.c.revision_id)
        revisions.remove(db, db.scalar(gone))


def due(
    db: Connection, urgency: Urgency, now: float, busy_hosts: Collection[str], limit: int
) -> list[Record]:
    query = select(pages).where(
        pages.c.urgency == int(urgency), pages.c.due_at <= now, pages.c.host.not_in(busy_hosts)
    )
    return list(db.execute(query.order_by(pages.c.due_at).limit(limit)))


def count_new_saves(db: Connection, count: int) -> None:
    added = (
        update(counters).where(counters.c.name == _NEW_SAVES).values(value=counters.c.value + count)
    )
    if not db.execute(added).rowcount:
        db.execute(insert(counters), {"name": _NEW_SAVES, "value": count})


def new_saves(db: Connection) -> int:
    return db.scalar(select(counters.c.value).where(counters.c.name == _NEW_SAVES)) or 0


def make_all_due(db: Connection, now: float) -> None:
    """Every page that has content, and starts the count of new saves again."""
    waiting = (pages.c.revision_id.is_not(None), pages.c.due_at > now)
    db.execute(update(pages).where(*waiting).values(due_at=now, urgency=int(Urgency.ROUTINE)))
    db.execute(delete(counters).where(counters.c.name == _NEW_SAVES))


def address_digest(url: str) -> str:
    # An address can be longer than PostgreSQL indexes.
    return hashlib.sha256(page_key(url).encode()).hexdigest()[:40]
