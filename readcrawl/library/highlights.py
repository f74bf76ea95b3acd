"""A save's highlights, anchored anew the first time they are read after the page has changed."""

import time
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.library.anchoring import Anchor, Text
from readcrawl.library.errors import NotFound
from readcrawl.library.saves import owned
from readcrawl.library.times import iso
from readcrawl.model import UsageError
from readcrawl.store import highlights, revisions
from readcrawl.store.database import Database
from readcrawl.store.schema import Record

MOST_HIGHLIGHTS = 2000


class Highlights:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, user_id: int, save_id: int, only: int | None = None) -> list[dict[str, Any]]:
        with self._database.reading() as db:
            save = owned(db, user_id, save_id)
            rows = [row for row in highlights.of_save(db, save.id) if only in (None, row.id)]
            text = _text(db, save) if rows else Text("")
        # Outside any transaction: a long text with many highlights takes a while.
        moved = {
            row.id: _placement(text, save.revision_id, _anchor(row))
            for row in rows
            if row.anchored_in != save.revision_id
        }
        if moved:
            with self._database.writing() as db:
                for row in rows:
                    if row.id in moved:
                        highlights.reanchor(db, row, moved[row.id])
        return [_shown({**row._asdict(), **moved.get(row.id, {})}, text) for row in rows]

    def fingerprints(self, save_ids: list[int]) -> dict[int, str]:
        """For saves that are known to be the caller's: text that changes when a highlight does."""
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
    ) -> dict[str, Any]:
        placement = self._place(user_id, save_id, anchor, offset)
        with self._database.writing() as db:
            save = owned(db, user_id, save_id)
            if len(highlights.of_save(db, save.id)) >= MOST_HIGHLIGHTS:
                raise UsageError(f"a save can have {MOST_HIGHLIGHTS:,} highlights")
            added = highlights.add(db, save.id, note=note, created_at=time.time(), **placement)
        return self.get(user_id, save_id, added)

    def get(self, user_id: int, save_id: int, highlight_id: int) -> dict[str, Any]:
        if found := self.of(user_id, save_id, only=highlight_id):
            return found[0]
        raise NotFound("no such highlight")

    def change(
        self, user_id: int, save_id: int, highlight_id: int, changes: dict[str, Any]
    ) -> dict[str, Any]:
        """`changes` has a `note`, an `anchor` with its `offset`, or both.

        An anchor without a quote is a new place for the quote that the highlight has.
        """
        values = {"note": changes["note"]} if "note" in changes else {}
        if anchor := changes.get("anchor"):
            quote = anchor.quote or self.get(user_id, save_id, highlight_id)["quote"]
            anchor = replace(anchor, quote=quote)
            values |= self._place(user_id, save_id, anchor, changes.get("offset"))
        if values:
            with self._database.writing() as db:
                highlights.change(db, owned(db, user_id, save_id).id, highlight_id, **values)
        return self.get(user_id, save_id, highlight_id)

    def remove(self, user_id: int, save_id: int, highlight_id: int) -> None:
        with self._database.writing() as db:
            if not highlights.remove(db, owned(db, user_id, save_id).id, highlight_id):
                raise NotFound("no such highlight")

    def _place(
        self, user_id: int, save_id: int, anchor: Anchor, offset: int | None
    ) -> dict[str, Any]:
        with self._database.reading() as db:
            save = owned(db, user_id, save_id)
            text = _text(db, save)
        if offset is not None:
            anchor = replace(anchor, start=text.position(offset))
        return _placement(text, save.revision_id, anchor)


def _text(db: Connection, save: Record) -> Text:
    return Text(revisions.get(db, save.revision_id).text_content if save.revision_id else "")


def _anchor(row: Record) -> Anchor:
    return Anchor(row.quote, row.prefix, row.suffix, row.rival, row.start_at)


def _placement(text: Text, revision_id: int | None, anchor: Anchor) -> dict[str, Any]:
    """An unplaced highlight keeps its anchor, and comes back if its text does."""
    place = text.place(anchor)
    kept = place.anchor if place else anchor
    return {
        **{name: getattr(kept, name) for name in ("quote", "prefix", "suffix", "rival")},
        "anchored_in": revision_id,
        "placed": place is not None,
        "start_at": place.start if place else anchor.start,
        "end_at": place.end if place else None,
    }


def _shown(row: dict[str, Any], text: Text) -> dict[str, Any]:
    start, end = (row["start_at"], row["end_at"]) if row["placed"] else (None, None)
    return {
        **{name: row[name] for name in ("id", "quote", "note", "placed", "prefix", "suffix")},
        "start": start,
        "end": end,
        "offset": None if start is None else text.offset(start),
        "endOffset": None if end is None else text.offset(end),
        "createdAt": iso(row["created_at"]),
    }
