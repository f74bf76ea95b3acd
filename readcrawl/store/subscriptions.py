"""Users' feeds, and the saves that came from them."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from readcrawl.store import saves
from readcrawl.store.schema import Record, pages, subscriptions
from readcrawl.store.schema import saves as save_table


def of_user(db: Connection, user_id: int) -> list[Record]:
    shown = (column for column in subscriptions.c if column.name != "seen")
    query = select(*shown).where(subscriptions.c.user_id == user_id)
    return list(db.execute(query.order_by(subscriptions.c.id)))


def get(db: Connection, subscription_id: int) -> Record | None:
    return db.execute(select(subscriptions).where(subscriptions.c.id == subscription_id)).first()


def add(db: Connection, user_id: int, url: str, now: float) -> int:
    values = {"user_id": user_id, "url": url, "due_at": now, "failures": 0}
    return int(db.execute(insert(subscriptions).returning(subscriptions.c.id), values).scalar_one())


def change(db: Connection, subscription_id: int, **values: Any) -> None:
    db.execute(update(subscriptions).where(subscriptions.c.id == subscription_id).values(values))


def due(db: Connection, now: float, limit: int, busy_ids: Collection[int]) -> list[Record]:
    query = select(subscriptions.c.id, subscriptions.c.url).where(
        subscriptions.c.due_at <= now, subscriptions.c.id.not_in(busy_ids)
    )
    # A feed that has just been followed comes first, and one that keeps failing last.
    order = (subscriptions.c.failures, subscriptions.c.seen.is_not(None), subscriptions.c.due_at)
    return list(db.execute(query.order_by(*order).limit(limit)))


def entry_key(address_digest: str) -> str:
    """What `seen` holds for an entry."""
    return address_digest[:16]


def remove(db: Connection, subscription: Record) -> None:
    """Entries stay if the user has made them their own, or follows another feed that has them."""
    db.execute(delete(subscriptions).where(subscriptions.c.id == subscription.id))
    its = save_table.c.subscription_id == subscription.id
    untouched = select(pages.c.digest, save_table.c.id).join(pages).where(its, ~saves.OWN)
    orphans = {entry_key(row.digest): row.id for row in db.execute(untouched.where(saves.LISTED))}
    others = select(subscriptions).where(subscriptions.c.user_id == subscription.user_id)
    for other in db.execute(others).all() if orphans else ():
        for key in orphans.keys() & (other.seen or "").split():
            saves.change(db, orphans.pop(key), subscription_id=other.id)
    for save_id in orphans.values():
        saves.remove(db, save_id)
    db.execute(update(save_table).where(its).values(subscription_id=None))


def entries_before(db: Connection, moment: float, limit: int) -> list[int]:
    """Counted from the last change, so that taking a tag off by mistake does not remove one."""
    last_change = func.coalesce(save_table.c.touched_at, save_table.c.saved_at)
    old = (save_table.c.subscription_id.is_not(None), last_change < moment, ~saves.OWN)
    return list(db.scalars(select(save_table.c.id).where(*old, saves.LISTED).limit(limit)))
