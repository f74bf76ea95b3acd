"""Removes what has been kept for as long as was promised."""

from sqlalchemy import delete, exists, select

from readcrawl.library import trash
from readcrawl.store.database import Database
from readcrawl.store.saves import remove
from readcrawl.store.schema import highlights, operations, saves, subscriptions
from readcrawl.store.subscriptions import entries_before

ENTRIES_KEPT_FOR = 30 * 24 * 3600
OPERATIONS_KEPT_FOR = 365 * 24 * 3600
_AT_ONCE = 200


def expire(database: Database, now: float) -> None:
    cutoff = now - trash.KEPT_FOR
    with database.writing() as db:
        deleted = db.scalars(select(saves.c.id).where(saves.c.deleted_at < cutoff).limit(_AT_ONCE))
        for save_id in [*deleted, *entries_before(db, now - ENTRIES_KEPT_FOR, _AT_ONCE)]:
            remove(db, save_id)
        is_empty = ~exists().where(saves.c.subscription_id == subscriptions.c.id)
        db.execute(delete(subscriptions).where(subscriptions.c.unfollowed_at < cutoff, is_empty))
        db.execute(delete(highlights).where(highlights.c.deleted_at < cutoff))
        db.execute(delete(operations).where(operations.c.applied_at < now - OPERATIONS_KEPT_FOR))
