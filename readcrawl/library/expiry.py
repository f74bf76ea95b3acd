"""Removes what has been kept for as long as was promised."""

from readcrawl.library import trash
from readcrawl.store import highlights, operations, saves, subscriptions
from readcrawl.store.database import Database

ENTRIES_KEPT_FOR = 30 * 24 * 3600
OPERATIONS_KEPT_FOR = 365 * 24 * 3600
_AT_ONCE = 200


def expire(database: Database, now: float) -> None:
    with database.writing() as db:
        deleted = saves.deleted_before(db, now - trash.KEPT_FOR, _AT_ONCE)
        untouched = subscriptions.entries_before(db, now - ENTRIES_KEPT_FOR, _AT_ONCE)
        for save_id in deleted + untouched:
            saves.remove(db, save_id)
        subscriptions.forget_unfollowed_before(db, now - trash.KEPT_FOR)
        highlights.purge_before(db, now - trash.KEPT_FOR)
        operations.forget_before(db, now - OPERATIONS_KEPT_FOR)
