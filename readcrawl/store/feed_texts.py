"""What a user's feed gave as an entry's text, kept until it is known whether the page is read."""

from sqlalchemy import Connection, delete, insert, select

from readcrawl.store.schema import Record, feed_texts, pages, saves


def put(db: Connection, save_id: int, **values: str | None) -> None:
    db.execute(insert(feed_texts), {"save_id": save_id, **values})


def around(db: Connection, page: Record) -> list[Record]:
    """The feed texts of the page's saves, and of gone saves with the same landing page."""
    its = select(feed_texts, saves.c.user_id).select_from(feed_texts.join(saves).join(pages))
    found = list(db.execute(its.where(saves.c.page_id == page.id)))
    if page.landing:
        crowd = (pages.c.landing == page.landing, pages.c.id != page.id, saves.c.gone.is_not(None))
        found += db.execute(its.where(*crowd))
    return found


def remove(db: Connection, save_id: int) -> None:
    db.execute(delete(feed_texts).where(feed_texts.c.save_id == save_id))
