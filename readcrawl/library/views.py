"""Finding a user's save, and the fields that they are shown of it."""

from typing import Any

from sqlalchemy import Connection

from readcrawl.library.errors import NotFound
from readcrawl.library.times import iso
from readcrawl.library.troubles import in_plain_words, reason_for, wants_login
from readcrawl.store import saves
from readcrawl.store.schema import Record


def owned(db: Connection, user_id: int, save_id: int, *, with_trash: bool = False) -> Record:
    row = saves.get(db, user_id, save_id)
    if row is None or (row.deleted_at and not with_trash):
        raise NotFound("no such save")
    return row


def current_view(db: Connection, user_id: int, save_id: int) -> dict[str, Any]:
    return view(owned(db, user_id, save_id), saves.tags_of(db, [save_id])[save_id])


def view(row: Record, tags: list[str]) -> dict[str, Any]:
    is_retrying = row.status == "pending" and not row.gone and row.refresh != "pending"
    has_problem = row.status == "failed" or is_retrying
    report = _trouble(row.refresh_reason, row.refresh_detail, row.refresh_cause)
    return {
        "id": row.id,
        "url": row.url,
        **titles(row),
        "status": row.status,
        **(trouble(row) if has_problem else _trouble(None, None, None)),
        "tags": tags,
        "note": row.note,
        "archived": row.archived,
        "favorite": row.favorite,
        "progress": row.progress,
        "savedAt": iso(row.saved_at),
        "siteName": row.site_name or row.host,
        "excerpt": row.excerpt,
        "image": row.image,
        "readingMinutes": row.reading_minutes,
        "revision": row.revision_id,
        "changed": row.changed,
        "refresh": {"state": row.refresh, **report} if row.refresh else None,
        "feed": row.subscription_id,
        "feedTitle": row.feed_title,
        "wayback": {"state": row.lookup, "detail": row.lookup_detail} if row.lookup else None,
    }


def trouble(row: Record) -> dict[str, Any]:
    if row.gone:
        return _trouble(reason_for(row.gone), row.gone, None)
    return _trouble(row.reason, row.detail, row.cause)


def why_no_text(row: Record) -> str:
    said = "Its stored text is damaged" if row.revision_id else trouble(row)["message"]
    return (said or "It has not been fetched yet").rstrip(".")


def _trouble(reason: str | None, detail: str | None, cause: str | None) -> dict[str, Any]:
    return {
        "reason": reason,
        "detail": detail,
        "message": reason and in_plain_words(reason, detail, cause),
        "wantsLogin": wants_login(reason, cause),
    }


def titles(row: Record) -> dict[str, Any]:
    return {
        # An imported title is often cut short, so the page's own comes first.
        "title": row.own_title or row.found_title or row.title,
        "ownTitle": row.own_title,
        "savedTitle": row.title,
        "earlierTitles": row.earlier_titles or [],
    }
