"""Many saves at once, for imports."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, insert, select

from readcrawl.store import pages
from readcrawl.store.schema import Record, highlights
from readcrawl.store.schema import pages as page_table
from readcrawl.store.schema import saves as save_table


def obtain_pages(db: Connection, wanted: dict[str, tuple[str, float]]) -> dict[str, Record]:
    """`wanted` maps digests to an address and a due time. Adds the pages that are new."""
    among = page_table.c.digest.in_(wanted)
    known = set(db.scalars(select(page_table.c.digest).where(among)))
    new = [wanted[digest] for digest in wanted if digest not in known]
    _append(db, page_table, [pages.new_row(*one, pages.Urgency.IMPORTED) for one in new])
    return {page.digest: page for page in db.execute(select(page_table).where(among))}


def saved(db: Connection, user_id: int, page_ids: Sequence[int]) -> dict[int, Record]:
    """The user's saves by their pages' ids, those in the trash too."""
    query = select(save_table).where(
        save_table.c.user_id == user_id, save_table.c.page_id.in_(page_ids)
    )
    return {row.page_id: row for row in db.execute(query)}


def add_saves(db: Connection, rows: list[dict[str, Any]]) -> list[int]:
    query = insert(save_table).returning(save_table.c.id, sort_by_parameter_order=True)
    return list(db.scalars(query, rows)) if rows else []


def add_highlights(db: Connection, rows: list[dict[str, Any]]) -> None:
    _append(db, highlights, rows)


def _append(db: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        db.execute(insert(table), rows)
