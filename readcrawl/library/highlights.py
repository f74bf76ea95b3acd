"""A save's highlights, anchored anew the first time they are read in another version."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

from sqlalchemy import Connection, insert, update

from readcrawl.library.anchoring.placement import Anchor, Text
from readcrawl.library.errors import NotFound
from readcrawl.library.fields import joined_notes
from readcrawl.library.times import iso
from readcrawl.library.versions import is_version_of
from readcrawl.library.views import owned
from readcrawl.model import UsageError
from readcrawl.store import highlights, revisions, saves, schema, versions
from readcrawl.store.database import Database
from readcrawl.store.schema import Record
from readcrawl.store.versions import Kind

MOST_HIGHLIGHTS = 2000


class Highlights:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, user_id: int, save_id: int, only: int | None = None) -> list[dict[str, Any]]:
        with self._database.reading() as db:
            save = owned(db, user_id, save_id)
            rows = [row for row in highlights.of_save(db, save.id) if only in (None, row.id)]
            stale = [row for row in rows if row.anchored_in != save.revision_id]
            is_origin_sought = save.revision_id and any(not row.made_in for row in stale)
            kept = versions.of_save(db, save.id) if is_origin_sought else []
            kept_ids = [version.revision_id for version in kept]
            needed = {save.revision_id, *kept_ids, *(row.made_in for row in stale)} if rows else ()
            texts = revisions.texts(db, needed)
        # Outside any transaction: a long text with many highlights takes a while.
        text_of = cache(lambda revision_id: Text(texts.get(revision_id, "")))
        text = text_of(save.revision_id)
        moved = {row.id: _moved(row, save.revision_id, kept_ids, text_of) for row in stale}
        if moved:
            with self._database.writing() as db:
                for row in stale:
                    if _keep_origin(db, user_id, save.id, moved[row.id]):
                        _reanchor(db, row, moved[row.id])
        words = texts.get(save.revision_id, "")
        return [_shown({**row._asdict(), **moved.get(row.id, {})}, text, words) for row in rows]

    def fingerprints(self, save_ids: list[int]) -> dict[int, str]:
        """For each save, text that changes when its highlights do. The caller checks ownership."""
        with self._database.reading() as db:
            rows = highlights.of_saves(db, save_ids)
        return {one: repr([(row.id, row.quote, row.note) for row in rows[one]]) for one in save_ids}

    def add(
        self,
        user_id: int,
        save_id: int,
        anchor: Anchor,
        note: str | None,
        offset: int | None = None,
        revision_id: int | None = None,
        *,
        once: bool = False,
    ) -> dict[str, Any]:
        """`revision_id` is the version in which the words were selected, if not the one shown.

        With `once`, the same words in the same place with the same note are not added again.
        """
        placement = self._place(user_id, save_id, anchor, offset, revision_id)
        with self._database.writing() as db:
            save = owned(db, user_id, save_id)
            new = (placement["quote"], placement["made_start"], note)
            had = highlights.of_save(db, save.id) if once else []
            added = next((one.id for one in had if (one.quote, one.made_start, one.note) == new), 0)
            if not added:
                _check_room(db, save.id)
                if not _keep_origin(db, user_id, save.id, placement):
                    placement["made_in"] = None
                row = insert(schema.highlights).values(save_id=save.id, note=note, **placement)
                row = row.values(created_at=time.time())
                added = db.execute(row.returning(schema.highlights.c.id)).scalar_one()
                saves.mark_updated(db, save.id)
                if note:
                    saves.reindex(db, save.id)
        return self.get(user_id, save_id, added)

    def get(self, user_id: int, save_id: int, highlight_id: int) -> dict[str, Any]:
        if found := self.of(user_id, save_id, only=highlight_id):
            return found[0]
        raise NotFound("no such highlight")

    def change(
        self, user_id: int, save_id: int, highlight_id: int, changes: dict[str, Any]
    ) -> dict[str, Any]:
        """`changes` has a `note`, an `anchor` with its `offset` and `revision`, or both.

        An anchor without a quote is a new place for the quote that the highlight has. `was` is the
        note that the user saw: what has been written since is kept beside theirs.
        """
        values: dict[str, Any] = {}
        if anchor := changes.get("anchor"):
            quote = anchor.quote or self.get(user_id, save_id, highlight_id)["quote"]
            place = (changes.get("offset"), changes.get("revision"))
            values = self._place(user_id, save_id, replace(anchor, quote=quote), *place)
        with self._database.writing() as db:
            row = _owned(db, user_id, save_id, highlight_id)
            if not _keep_origin(db, user_id, save_id, values):
                values["made_in"] = None
            if "note" in changes:
                unseen = row.note if changes.get("was", row.note) != row.note else None
                note = changes["note"]
                values["note"] = joined_notes(unseen, note) if unseen else note
            if values:
                highlights.change(db, save_id, highlight_id, **values)
        return self.get(user_id, save_id, highlight_id)

    def delete(self, user_id: int, save_id: int, highlight_id: int) -> None:
        with self._database.writing() as db:
            _owned(db, user_id, save_id, highlight_id)
            highlights.change(db, save_id, highlight_id, deleted_at=time.time())

    def undelete(self, user_id: int, save_id: int, highlight_id: int) -> dict[str, Any]:
        with self._database.writing() as db:
            if _owned(db, user_id, save_id, highlight_id, with_trash=True).deleted_at:
                _check_room(db, save_id)
                highlights.change(db, save_id, highlight_id, deleted_at=None)
        return self.get(user_id, save_id, highlight_id)

    def _place(
        self, user_id: int, save_id: int, anchor: Anchor, offset: int | None, wanted: int | None
    ) -> dict[str, Any]:
        with self._database.reading() as db:
            save = owned(db, user_id, save_id)
            is_known = wanted is None or is_version_of(db, save, wanted)
            revision_id = wanted if wanted and is_known else save.revision_id
            article = revisions.find(db, revision_id)
        text = Text(article.text_content if article else "")
        if not is_known:
            # A position in another text says nothing about this one.
            anchor = replace(anchor, start=None)
        elif offset is not None:
            anchor = replace(anchor, start=text.position(offset))
        return {"made_in": None, **_placement(text, revision_id, anchor, None)}


def _owned(
    db: Connection, user_id: int, save_id: int, highlight_id: int, *, with_trash: bool = False
) -> Record:
    row = highlights.get(db, owned(db, user_id, save_id).id, highlight_id)
    if row is None or (row.deleted_at and not with_trash):
        raise NotFound("no such highlight")
    return row


def _check_room(db: Connection, save_id: int) -> None:
    if len(highlights.of_save(db, save_id)) >= MOST_HIGHLIGHTS:
        raise UsageError(f"a save can have {MOST_HIGHLIGHTS:,} highlights")


def _keep_origin(db: Connection, user_id: int, save_id: int, placement: dict[str, Any]) -> bool:
    """Keeps the version in which a highlight was made. False if that has been removed."""
    if not (origin := placement.get("made_in")):
        return True
    save = saves.get(db, user_id, save_id)
    if save is None or not is_version_of(db, save, origin):
        return False
    versions.keep(db, save_id, origin, Kind.KEPT, time.time())
    return True


def _reanchor(db: Connection, row: Record, placement: dict[str, Any]) -> None:
    """Does nothing if the user has changed the highlight since `row` was read."""
    unchanged = {name: getattr(row, name) for name in ("id", "anchored_in", "quote", "made_start")}
    db.execute(update(schema.highlights).filter_by(**unchanged).values(placement))


def _moved(
    row: Record, shown: int | None, kept: list[int], text_of: Callable[[int | None], Text]
) -> dict[str, Any]:
    """An imported highlight counts as made in the oldest version that has its words."""
    anchor = Anchor(row.quote, row.prefix, row.suffix, row.rival, row.made_start)
    text = text_of(shown)
    if row.made_in:
        return _placement(text, shown, anchor, text_of(row.made_in))
    for older in takewhile(lambda one: one != shown, kept):
        origin = text_of(older)
        if place := origin.place(anchor):
            made = _placement(origin, older, anchor, None)
            return made | _placement(text, shown, place.anchor, origin)
        if origin.has(anchor.quote) and not (anchor.prefix or anchor.suffix):
            # The quote occurred twice there, so a single match now may be the wrong one.
            return _placement(Text(""), shown, anchor, None)
    return _placement(text, shown, anchor, None)


def _placement(
    text: Text, revision_id: int | None, anchor: Anchor, origin: Text | None
) -> dict[str, Any]:
    """An unplaced highlight keeps its anchor, and comes back if its text does."""
    place = text.place(anchor, origin)
    values: dict[str, Any] = {
        "anchored_in": revision_id,
        "placed": place is not None,
        "start_at": place and place.start,
        "end_at": place and place.end,
        "is_changed": bool(place and place.is_changed),
    }
    if origin is None:
        if place:
            anchor, values["made_in"] = place.anchor, revision_id
        values |= {name: getattr(anchor, name) for name in ("quote", "prefix", "suffix", "rival")}
        values["made_start"] = anchor.start
    return values


def _shown(row: dict[str, Any], text: Text, words: str) -> dict[str, Any]:
    start, end = (row["start_at"], row["end_at"]) if row["placed"] else (None, None)
    return {
        **{name: row[name] for name in ("id", "quote", "note", "placed", "prefix", "suffix")},
        "start": start,
        "end": end,
        "offset": None if start is None else text.offset(start),
        "endOffset": None if end is None else text.offset(end),
        "changed": row["is_changed"],
        "current": words[start:end] if row["is_changed"] else None,
        "revision": row["made_in"],
        "createdAt": iso(row["created_at"]),
        "updatedAt": iso(row["updated_at"] or row["created_at"]),
    }
