"""Saves for which the user has asked for an archived copy, and which of them is next."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select, update

from readcrawl.store.saves import LISTED
from readcrawl.store.schema import Record, saves

_WAITING = saves.c.lookup_due_at.is_not(None)


def ask(db: Connection, save_ids: Sequence[int], now: float, *, is_urgent: bool) -> None:
    work = {"lookup_due_at": now, "lookup_tries": 0, "lookup_is_urgent": is_urgent}
    chosen = update(saves).where(saves.c.id.in_(save_ids))
    db.execute(chosen.values(lookup="pending", lookup_detail=None, **work))


def next_due(db: Connection, now: float) -> list[Record]:
    query = select(saves.c.id, saves.c.user_id).where(saves.c.lookup_due_at <= now, LISTED)
    # A save that the service keeps failing on must not hold up the rest.
    order = (saves.c.lookup_is_urgent.desc(), saves.c.lookup_tries, saves.c.id)
    return list(db.execute(query.order_by(*order).limit(1)))


def cancel(db: Connection, user_id: int) -> None:
    waiting = update(saves).where(saves.c.user_id == user_id, _WAITING)
    db.execute(waiting.values(lookup=None, lookup_detail=None, lookup_due_at=None))


def counts(db: Connection, user_id: int) -> dict[str, int]:
    """Leaves out the saves whose own page has come back."""
    is_current = (saves.c.lookup == "found") | saves.c.revision_id.is_(None)
    asked = (saves.c.user_id == user_id, saves.c.lookup.is_not(None), is_current, LISTED)
    query = select(saves.c.lookup, func.count()).where(*asked).group_by(saves.c.lookup)
    return {row[0]: row[1] for row in db.execute(query)}
