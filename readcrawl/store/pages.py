"""Pages, one for each address that somebody has saved, and which are due."""

import hashlib
from collections.abc import Collection
from enum import IntEnum
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select, update

from readcrawl.store import revisions
from readcrawl.store.schema import Record, counters, pages, saves
from readcrawl.urls import host_of, page_key, without_tracking

_NEW_SAVES = "new saves since the last refresh"
_FRESH_START = {"failures": 0, "reason": None, "detail": None, "cause": None}
_FAILURE_HOLDS_FOR = 24 * 3600


class Urgency(IntEnum):
    # Somebody is waiting for it.
    NOW = 0
    IMPORTED = 1
    ROUTINE = 2


def get(db: Connection, page_id: int) -> Record:
    return db.execute(select(pages).where(pages.c.id == page_id)).one()


def at(db: Connection, url: str) -> Record | None:
    return db.execute(select(pages).where(pages.c.digest == address_digest(url))).first()


def obtain(db: Connection, url: str) -> Record:
    """A new page is not due. It starts with what a redirect to its address found, if one did."""
    if page := at(db, url):
        return page
    values = new_row(url, None, Urgency.ROUTINE)
    leading_here = select(pages).where(pages.c.final_digest == values["digest"])
    if other := db.execute(leading_here.order_by(pages.c.checked_at.desc()).limit(1)).first():
        taken = ("revision_id", "due_at", "interval", "checked_at")
        values |= {"status": "ready", **{name: getattr(other, name) for name in taken}}
    return db.execute(insert(pages).returning(*pages.c), values).one()


def new_row(url: str, due_at: float | None, urgency: Urgency) -> dict[str, Any]:
    # One user's tracking parameters can identify them, and others will see this address.
    place = {"url": without_tracking(url), "digest": address_digest(url), "host": host_of(url)}
    work = {"due_at": due_at, "urgency": int(urgency), "failures": 0, "interval": 0}
    return {**place, **work, "status": "pending"}


def change(db: Connection, page_id: int, **values: Any) -> None:
    db.execute(update(pages).where(pages.c.id == page_id).values(values))


def hurry(db: Connection, page: Record, now: float) -> None:
    """Makes the page due ahead of other work, and forgets its failed tries."""
    status = "ready" if page.revision_id else "pending"
    change(db, page.id, status=status, due_at=now, urgency=int(Urgency.NOW), **_FRESH_START)


def want_unfetched(db: Connection, digests: Collection[str], now: float) -> None:
    """Makes pages without text due, if they were never fetched or last failed over a day ago."""
    is_idle = pages.c.revision_id.is_(None) & pages.c.due_at.is_(None)
    is_untried = pages.c.checked_at.is_(None) | (pages.c.checked_at < now - _FAILURE_HOLDS_FOR)
    work = {"status": "pending", "due_at": now, "urgency": int(Urgency.IMPORTED), **_FRESH_START}
    db.execute(update(pages).where(pages.c.digest.in_(digests), is_idle, is_untried).values(work))


def remove_if_unsaved(db: Connection, page_id: int) -> None:
    if not db.scalar(select(exists().where(saves.c.page_id == page_id))):
        gone = delete(pages).where(pages.c.id == page_id).returning(pages.c.revision_id)
        revisions.remove_unused(db, db.scalars(gone).all())


def due(
    db: Connection,
    urgency: Urgency,
    now: float,
    limit: int,
    busy_hosts: Collection[str] = (),
    busy_ids: Collection[int] = (),
) -> list[Record]:
    is_asked_again = exists().where(saves.c.page_id == pages.c.id, saves.c.refresh == "pending")
    query = select(pages, is_asked_again.label("is_asked_again")).where(
        pages.c.urgency == int(urgency),
        pages.c.due_at <= now,
        pages.c.host.not_in(busy_hosts),
        pages.c.id.not_in(busy_ids),
    )
    # A new save must not wait behind a heap of somebody else's slow pages.
    order = pages.c.due_at.desc() if urgency is Urgency.NOW else pages.c.due_at.asc()
    return list(db.execute(query.order_by(order).limit(limit)))


def count_new_saves(db: Connection, count: int) -> None:
    added = (
        update(counters).where(counters.c.name == _NEW_SAVES).values(value=counters.c.value + count)
    )
    if not db.execute(added).rowcount:
        db.execute(insert(counters), {"name": _NEW_SAVES, "value": count})


def new_saves(db: Connection) -> int:
    return db.scalar(select(counters.c.value).where(counters.c.name == _NEW_SAVES)) or 0


def make_all_due(db: Connection, now: float) -> None:
    """Makes every page that has content due, and resets the count of new saves."""
    waiting = (pages.c.revision_id.is_not(None), pages.c.due_at > now)
    db.execute(update(pages).where(*waiting).values(due_at=now, urgency=int(Urgency.ROUTINE)))
    db.execute(delete(counters).where(counters.c.name == _NEW_SAVES))


def address_digest(url: str) -> str:
    # An address can be longer than PostgreSQL indexes.
    return hashlib.sha256(page_key(url).encode()).hexdigest()[:40]
