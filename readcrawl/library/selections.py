"""Changing many saves in one step. A save that is gone, or another user's, is passed over."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from readcrawl.library.errors import NotFound
from readcrawl.library.fields import clean_tags, tag_names
from readcrawl.model import UsageError
from readcrawl.store import saves, schema, tags
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter

MOST_AT_ONCE = 1000


class Selections:
    def __init__(self, database: Database) -> None:
        self._database = database

    def matching(self, user_id: int, wanted: Filter) -> list[dict[str, Any]]:
        """Every matching save, with the fields needed to undo a change to it."""
        column = schema.saves.c
        with self._database.reading() as db:
            chosen = saves.matching(db, user_id, wanted)
            names = saves.tags_of(db, chosen)
            rows = db.execute(
                chosen.add_columns(column.archived, column.favorite).order_by(column.id)
            )
            return [{**row._asdict(), "tags": names[row.id]} for row in rows]

    def change(self, user_id: int, save_ids: Sequence[int], changes: dict[str, Any]) -> None:
        if changes.keys() - {"archived", "favorite"}:
            raise UsageError("only `archived` and `favorite` can be changed for several saves")
        self._set(user_id, save_ids, **changes, touched_at=time.time())

    def delete(self, user_id: int, save_ids: Sequence[int]) -> None:
        self._set(user_id, save_ids, deleted_at=time.time())

    def undelete(self, user_id: int, save_ids: Sequence[int]) -> None:
        with self._database.writing() as db:
            chosen = saves.matching(db, user_id, Filter(ids=tuple(save_ids), with_trash=True))
            deleted = chosen.where(~saves.LISTED)
            saves.change_all(db, deleted, deleted_at=None, touched_at=time.time())

    def retag(
        self,
        user_id: int,
        save_ids: Sequence[int],
        *,
        added: Sequence[str] = (),
        removed: Sequence[str] = (),
        with_trash: bool = False,
    ) -> None:
        with self._database.writing() as db:
            chosen = saves.matching(db, user_id, Filter(ids=tuple(save_ids), with_trash=with_trash))
            retag(db, user_id, db.scalars(chosen.order_by("id")).all(), added, removed)

    def rename_tag(self, user_id: int, name: str, new_name: str) -> None:
        """Renaming a tag to the name of another merges the two."""
        if not (new := clean_tags([new_name])):
            raise UsageError("a tag needs a name")
        with self._database.writing() as db:
            _replace_tag(db, user_id, name, new)
            tags.respell(db, user_id, new[0])

    def delete_tag(self, user_id: int, name: str) -> None:
        with self._database.writing() as db:
            _replace_tag(db, user_id, name, [])

    def _set(self, user_id: int, save_ids: Sequence[int], **values: Any) -> None:
        with self._database.writing() as db:
            saves.change_all(db, saves.matching(db, user_id, Filter(ids=tuple(save_ids))), **values)


def retag(
    db: Connection,
    user_id: int,
    save_ids: Sequence[int],
    added: Sequence[str],
    removed: Sequence[str] = (),
) -> None:
    before = saves.tags_of(db, save_ids)
    tags.remove(db, save_ids, tag_names(removed))
    held = saves.tags_of(db, save_ids)
    new = {one: clean_tags([*held[one], *added])[len(held[one]) :] for one in save_ids}
    tags.add(db, user_id, new)
    saves.reindex(db, *save_ids)
    after = saves.tags_of(db, save_ids)
    saves.mark_updated(db, *(one for one in save_ids if after[one] != before[one]))
    saves.change_all(db, save_ids, touched_at=time.time())


def _replace_tag(db: Connection, user_id: int, name: str, new: list[str]) -> None:
    tagged = saves.matching(db, user_id, Filter(tag=name, with_trash=True))
    batches = list(db.scalars(tagged).partitions(MOST_AT_ONCE)) if name.strip() else []
    if not batches:
        raise NotFound("no such tag")
    for some in batches:
        retag(db, user_id, some, new, [name])
