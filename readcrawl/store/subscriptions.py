"""Users' feeds, and the saves that came from them."""

from typing import Any

from sqlalchemy import Connection, func, select, update

from readcrawl.store import saves
from readcrawl.store.schema import Record, pages, subscriptions
from readcrawl.store.schema import saves as save_table

FOLLOWED = subscriptions.c.unfollowed_at.is_(None)


def followed(db: Connection, user_id: int) -> list[Record]:
    query = select(subscriptions).where(subscriptions.c.user_id == user_id, FOLLOWED)
    return list(db.execute(query.order_by(subscriptions.c.id)))


def change(db: Connection, subscription_id: int, **values: Any) -> None:
    db.execute(update(subscriptions).where(subscriptions.c.id == subscription_id).values(values))


def entry_key(address_digest: str) -> str:
    """What `seen` holds for an entry."""
    return address_digest[:16]


def unfollow(db: Connection, subscription: Record, now: float) -> None:
    """Entries stay if the user has made them their own, or follows another feed that has them.

    The rest are deleted, but keep the feed's id, by which the trash knows to leave them out.
    """
    its = save_table.c.subscription_id == subscription.id
    former = db.scalars(select(save_table.c.id).where(its)).all()
    change(db, subscription.id, unfollowed_at=now, former_entries=former)
    db.execute(
        update(save_table).where(its, saves.OWN | ~saves.LISTED).values(subscription_id=None)
    )
    untouched = select(pages.c.digest, save_table.c.id).join(pages).where(its)
    orphans = {entry_key(row.digest): row.id for row in db.execute(untouched)}
    for other in followed(db, subscription.user_id) if orphans else ():
        for key in orphans.keys() & (other.seen or "").split():
            saves.change(db, orphans.pop(key), subscription_id=other.id)
    db.execute(update(save_table).where(its).values(deleted_at=now))


def follow_again(db: Connection, subscription: Record) -> None:
    """Restores the feed and its entries, except those that the user has saved since."""
    if subscription.unfollowed_at is None:
        return
    its = save_table.c.subscription_id == subscription.id
    db.execute(update(save_table).where(its).values(deleted_at=None))
    not_saved_since = save_table.c.saved_at <= subscription.unfollowed_at
    for save_id in subscription.former_entries:
        former = update(save_table).where(save_table.c.id == save_id, not_saved_since)
        db.execute(former.values(subscription_id=subscription.id))
    change(db, subscription.id, unfollowed_at=None, former_entries=None)


def entries_before(db: Connection, moment: float, limit: int) -> list[int]:
    """Age counts from the last change, so that removing a tag by mistake removes no entry."""
    last_change = func.coalesce(save_table.c.touched_at, save_table.c.saved_at)
    old = (save_table.c.subscription_id.is_not(None), last_change < moment, ~saves.OWN)
    return list(db.scalars(select(save_table.c.id).where(*old, saves.LISTED).limit(limit)))
