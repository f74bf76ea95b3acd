"""The revisions that a save keeps for as long as it exists."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import Connection, exists, insert, select

from readcrawl.store.schema import Record, revisions, versions


class Kind(StrEnum):
    # The page as it was when the user saved it.
    SAVED = "saved"
    # What the user sent or imported.
    COPY = "copy"
    # A later one that the user chose or highlighted.
    KEPT = "kept"


def keep(db: Connection, save_id: int, revision_id: int, kind: Kind, now: float) -> None:
    which = (versions.c.save_id == save_id, versions.c.revision_id == revision_id)
    if not db.scalar(select(exists().where(*which))):
        row = {"save_id": save_id, "revision_id": revision_id, "kind": kind.value, "kept_at": now}
        db.execute(insert(versions), row)


def of_save(db: Connection, save_id: int) -> list[Record]:
    return of_saves(db, [save_id])[save_id]


def of_saves(db: Connection, save_ids: Sequence[int]) -> defaultdict[int, list[Record]]:
    """Oldest first, each with its revision's digest."""
    query = (
        select(versions, revisions.c.digest).join(revisions).where(versions.c.save_id.in_(save_ids))
    )
    found = defaultdict(list)
    for row in db.execute(query.order_by(versions.c.kept_at, versions.c.revision_id)):
        found[row.save_id].append(row)
    return found
