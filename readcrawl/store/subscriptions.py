"""Users' feeds, and the saves that came from them."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from readcrawl.store import saves
from readcrawl.store.schema import Record, subscriptions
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


def due(db: Connection, now: float, busy: Collection[int], limit: int) -> list[Record]:
    query = select(subscriptions.c.id, subscriptions.c.url).order_by(subscriptions.c.due_at)
    return list(
        db.execute(
            query.where(subscriptions.c.due_at <= now, subscriptions.c.id.not_in(busy)).limit(limit)
        )
    )


def remove(db: Connection, subscription_id: int) -> None:
    """Entries that the user has made their own become ordinary saves."""
    its = save_table.c.subscription_id == subscription_id
    for save_id in db.scalars(select(save_table.c.id).where(its, ~saves.OWN)).all():
        saves.remove(db, save_id)
    db.execute(update(save_table).where(its).values(subscription_id=None))
    db.execute(delete(subscriptions).where(subscriptions.c.id == subscription_id))


def entries_before(db: Connection, moment: float, limit: int) -> list[int]:
    old = (save_table.c.subscription_id.is_not(None), save_table.c.saved_at < moment, ~saves.OWN)
    return list(db.scalars(select(save_table.c.id).where(*old).limit(limit)))
