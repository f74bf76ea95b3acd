"""The articles and highlights that an imported file holds for a save."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from readcrawl.extraction.imported_html import article_from_copy, resanitized
from readcrawl.library.fields import joined_notes
from readcrawl.library.highlights import MOST_HIGHLIGHTS
from readcrawl.library.versions import hold, keep_copy
from readcrawl.model import PageTooLarge
from readcrawl.sources.imports.bookmark import Bookmark, Quote, Version
from readcrawl.store import bulk, highlights, revisions, saves, versions
from readcrawl.store.schema import Record
from readcrawl.store.versions import Kind


def clean_copies(bookmark: Bookmark) -> tuple[list[Version], str | None]:
    """The sanitized versions in the file's order, and the reason if one has no article."""
    given = bookmark.versions() if bookmark.versions else []
    cleaned, trouble = [], None
    for version in given or [Version(None, "copy", None, is_shown=not bookmark.is_copy_flat)]:
        article = None
        try:
            if version.article:
                article = resanitized(version.article)
            elif bookmark.html:
                article = article_from_copy(bookmark.html, bookmark.url, bookmark.title)
        except PageTooLarge as error:
            trouble = str(error)
        usable = article if article and article.text_content else None
        cleaned.append(Version(usable, version.kind, version.kept_at, version.is_shown))
    return cleaned, trouble


def keep_copies(
    db: Connection, save: Record, copies: Sequence[Version], is_new: bool, now: float
) -> list[int | None]:
    """The page may be gone or walled by now. A copy is the user's word, so it stays private.

    Returns the revision of each. A save that was there before goes on showing what it did.
    """
    own = [save.revision_id, *(one.revision_id for one in versions.of_save(db, save.id))]
    by_text = {text: key for key, text in revisions.texts(db, list(filter(None, own))).items()}
    kept: list[int | None] = []
    for copy in copies:
        if copy.article is None:
            kept.append(None)
            continue
        kind, at = Kind.KEPT if copy.kind == "shown" else Kind(copy.kind), copy.kept_at or now
        revision_id = by_text.get(copy.article.text_content)
        revision_id = revision_id or keep_copy(db, save, copy.article, kind, at)
        versions.keep(db, save.id, revision_id, kind, at)
        kept.append(revision_id)
        if copy.is_shown and revision_id != save.revision_id and (is_new or not save.revision_id):
            hold(db, save.id, revision_id)
    revisions.remove_unused(db, [save.revision_id])
    return kept


def add_quotes(
    db: Connection, save_id: int, quotes: Sequence[Quote], origins: Sequence[int | None], now: float
) -> int:
    """Quotes are placed in the text when they are first read. Returns how many were new."""
    existing = highlights.of_save(db, save_id, with_trash=True)
    seen = set()
    rows: list[dict[str, Any]] = []
    for quote in quotes:
        if len(existing) + len(rows) >= MOST_HIGHLIGHTS:
            break
        identity = (quote.text, quote.prefix, quote.note, quote.deleted_at)
        if twin := next((row for row in existing if _is_same(quote, row)), None):
            _add_note(db, twin, quote)
        elif quote.text.strip() and identity not in seen:
            seen.add(identity)
            anchor = {"quote": quote.text, "prefix": quote.prefix, "suffix": quote.suffix}
            origin = dict(enumerate(origins)).get(-1 if quote.made_in is None else quote.made_in)
            place = {"rival": quote.rival, "made_start": quote.start, "made_in": origin}
            own = {"save_id": save_id, "note": quote.note, "created_at": quote.created_at or now}
            rows.append({**anchor, **place, **own, "placed": False, "deleted_at": quote.deleted_at})
    bulk.add_highlights(db, rows)
    if any(row["note"] for row in rows):
        saves.reindex(db, save_id)
    return sum(not row["deleted_at"] for row in rows)


def _add_note(db: Connection, twin: Record, quote: Quote) -> None:
    """Skips a note from an export of this same highlight, which the user may have edited."""
    if quote.note and not quote.deleted_at and int(quote.created_at or 0) != int(twin.created_at):
        current = highlights.get(db, twin.save_id, twin.id) or twin
        highlights.change(db, twin.save_id, twin.id, note=joined_notes(current.note, quote.note))


def _is_same(quote: Quote, row: Record) -> bool:
    """Notes are ignored, as they may have been edited. Placing a quote rewrites its context."""
    if quote.text != row.quote:
        return False
    was_unplaced = quote.rival is None and quote.created_at == int(row.created_at)
    return was_unplaced or quote.prefix in ("", row.prefix)
