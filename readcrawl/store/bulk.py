"""Many saves at once, for imports."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, insert, select, update

from readcrawl.store import pages, saves
from readcrawl.store.schema import addresses, highlights, tags
from readcrawl.store.schema import pages as page_table
from readcrawl.store.schema import saves as save_table


def page_ids(db: Connection, wanted: dict[str, tuple[str, float]]) -> dict[str, int]:
    """For address digests, each with its address and due time. Adds the pages that are new."""
    query = select(addresses).where(addresses.c.digest.in_(wanted))
    found = {row.digest: row.page_id for row in db.execute(query)}
    new = [digest for digest in wanted if digest not in found]
    rows = [pages.new_row(*wanted[digest], pages.Urgency.IMPORTED) for digest in new]
    added = dict(zip(new, _insert(db, page_table, rows), strict=True))
    _append(db, addresses, [{"digest": digest, "page_id": added[digest]} for digest in added])
    # Those that were only ever saved with their HTML have never been fetched.
    unfetched = (
        page_table.c.id.in_(found.values()),
        page_table.c.status == "pending",
        page_table.c.due_at.is_(None),
    )
    db.execute(
        update(page_table).where(*unfetched).values(due_at=0, urgency=int(pages.Urgency.IMPORTED))
    )
    return found | added


def saved(db: Connection, user_id: int, among: Sequence[int]) -> dict[int, int]:
    """From page ids to the ids of the user's saves."""
    query = select(save_table.c.page_id, save_table.c.id).where(
        save_table.c.user_id == user_id, save_table.c.page_id.in_(among), saves.LISTED
    )
    return {row.page_id: row.id for row in db.execute(query.order_by(save_table.c.id.desc()))}


def add_saves(db: Connection, rows: list[dict[str, Any]], names: list[Sequence[str]]) -> list[int]:
    ids = _insert(db, save_table, rows)
    pairs = zip(ids, names, strict=True)
    _append(
        db, tags, [{"save_id": save_id, "name": name} for save_id, own in pairs for name in own]
    )
    return ids


def make_own(db: Connection, save_ids: list[int]) -> None:
    """Those that were only entries of a feed."""
    entries = (save_table.c.id.in_(save_ids), save_table.c.subscription_id.is_not(None))
    db.execute(update(save_table).where(*entries).values(subscription_id=None))


def add_highlights(db: Connection, rows: list[dict[str, Any]]) -> None:
    _append(db, highlights, rows)


def _insert(db: Connection, table: Table, rows: list[dict[str, Any]]) -> list[int]:
    query = insert(table).returning(table.c.id, sort_by_parameter_order=True)
    return list(db.scalars(query, rows)) if rows else []


def _append(db: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        db.execute(insert(table), rows)
