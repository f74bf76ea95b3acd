"""A user's saves. Every read of them names the user."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    case,
    delete,
    exists,
    false,
    func,
    insert,
    select,
    tuple_,
    update,
)

from readcrawl.store import pages as page_store
from readcrawl.store import revisions as revision_store
from readcrawl.store.schema import Record, highlights, pages, revisions, saves, tags
from readcrawl.store.terms import index_terms, query_terms, without_scheme

_REVISION = func.coalesce(saves.c.private_revision_id, pages.c.revision_id)
_STATUS = case((_REVISION.is_not(None), "ready"), else_=pages.c.status)
LISTED = saves.c.same_as.is_(None) & saves.c.deleted_at.is_(None)
# Saved by the user, or an entry of a feed that they have done something with.
OWN = (
    saves.c.subscription_id.is_(None)
    | saves.c.archived
    | saves.c.favorite
    | saves.c.note.is_not(None)
    | exists().where(tags.c.save_id == saves.c.id)
    | exists().where(highlights.c.save_id == saves.c.id)
)
_COLUMNS = (
    *(column for column in saves.c if column.name != "terms"),
    _REVISION.label("revision_id"),
    _STATUS.label("status"),
    *(pages.c.reason, pages.c.detail, pages.c.host),
    revisions.c.title.label("found_title"),
    *(revisions.c.site_name, revisions.c.excerpt, revisions.c.image, revisions.c.reading_minutes),
)
_WITH_CONTENT = saves.join(pages).outerjoin(revisions, revisions.c.id == _REVISION)


@dataclass(frozen=True, slots=True)
class Filter:
    archived: bool | None = None
    favorite: bool | None = None
    tag: str | None = None
    status: str | None = None
    query: str | None = None
    ids: tuple[int, ...] | None = None
    highlighted: bool = False
    from_feed: bool | None = None
    only_own: bool = False


def get(db: Connection, user_id: int, save_id: int) -> Record | None:
    query = select(*_COLUMNS).select_from(_WITH_CONTENT).where(saves.c.user_id == user_id)
    row = db.execute(query.where(saves.c.id == save_id, saves.c.deleted_at.is_(None))).first()
    return get(db, user_id, row.same_as) if row and row.same_as else row


def id_for_page(db: Connection, user_id: int, page_id: int) -> int | None:
    query = select(saves.c.id).where(saves.c.page_id == page_id, saves.c.user_id == user_id, LISTED)
    found: int | None = db.scalar(query.order_by(saves.c.id).limit(1))
    return found


def listing(
    db: Connection, user_id: int, wanted: Filter, after: tuple[float, int] | None, limit: int
) -> list[Record]:
    """Newest first. `after` is the saved_at and id of the last row of the page before."""
    chosen = select(saves.c.id).join(pages).where(saves.c.user_id == user_id, LISTED)
    chosen = chosen.where(*_conditions(db, wanted))
    if after:
        chosen = chosen.where(tuple_(saves.c.saved_at, saves.c.id) < tuple_(*after))
    ids = list(db.scalars(_newest_first(chosen).limit(limit)))
    rows = select(*_COLUMNS).select_from(_WITH_CONTENT).where(saves.c.id.in_(ids))
    return list(db.execute(_newest_first(rows)))


def _newest_first(query: Select[Any]) -> Select[Any]:
    return query.order_by(saves.c.saved_at.desc(), saves.c.id.desc())


def _conditions(db: Connection, wanted: Filter) -> Iterable[ColumnElement[bool]]:
    if wanted.archived is not None:
        yield saves.c.archived == wanted.archived
    if wanted.favorite is not None:
        yield saves.c.favorite == wanted.favorite
    if wanted.ids is not None:
        yield saves.c.id.in_(wanted.ids)
    if wanted.from_feed is not None:
        yield (
            saves.c.subscription_id.is_not(None)
            if wanted.from_feed
            else saves.c.subscription_id.is_(None)
        )
    if wanted.only_own:
        yield OWN
    if wanted.highlighted:
        yield saves.c.id.in_(select(highlights.c.save_id))
    if wanted.status:
        yield _STATUS.is_not_distinct_from(wanted.status)
    if wanted.tag:
        yield exists().where(tags.c.save_id == saves.c.id, tags.c.name == wanted.tag)
    if wanted.query and wanted.query.strip():
        terms = query_terms(wanted.query)
        if not terms:
            yield false()
        for term, is_prefix in terms:
            own = saves.c.terms.like(f"% {term}{'' if is_prefix else ' '}%")
            yield _REVISION.in_(revision_store.holding(db, term, is_prefix)) | own


def new_row(user_id: int, page_id: int, url: str, saved_at: float) -> dict[str, Any]:
    place = {"user_id": user_id, "page_id": page_id, "url": url, "saved_at": saved_at}
    return place | {"archived": False, "favorite": False, "progress": 0, "terms": own_terms(url)}


def add(db: Connection, user_id: int, page_id: int, url: str, saved_at: float) -> int:
    values = new_row(user_id, page_id, url, saved_at)
    return int(db.execute(insert(saves).returning(saves.c.id), values).scalar_one())


def change(db: Connection, save_id: int, **values: Any) -> None:
    if values:
        db.execute(update(saves).where(saves.c.id == save_id).values(values))
    if "title" in values or "note" in values:
        reindex(db, save_id)


def remove(db: Connection, save_id: int) -> None:
    """With the content that nobody else refers to."""
    gone = delete(saves).where(saves.c.id == save_id)
    for row in db.execute(gone.returning(saves.c.page_id, saves.c.private_revision_id)).all():
        revision_store.remove(db, row.private_revision_id)
        page_store.remove_if_unsaved(db, row.page_id)


def undelete(db: Connection, user_id: int, save_id: int) -> bool:
    query = update(saves).where(saves.c.user_id == user_id, saves.c.id == save_id)
    return db.execute(query.values(deleted_at=None)).rowcount > 0


def deleted_before(db: Connection, moment: float, limit: int) -> list[int]:
    return list(db.scalars(select(saves.c.id).where(saves.c.deleted_at < moment).limit(limit)))


def status_counts(db: Connection, user_id: int) -> dict[str, int]:
    statuses = select(_STATUS.label("status")).select_from(saves.join(pages))
    each = statuses.where(saves.c.user_id == user_id, LISTED).subquery()
    query = select(each.c.status, func.count()).group_by(each.c.status)
    return {row[0]: row[1] for row in db.execute(query)}


def ids_of(db: Connection, user_id: int) -> list[int]:
    return list(db.scalars(select(saves.c.id).where(saves.c.user_id == user_id)))


def of_page(db: Connection, page_id: int) -> list[Record]:
    has_highlights = exists().where(highlights.c.save_id == saves.c.id).label("has_highlights")
    query = select(saves, has_highlights).where(saves.c.page_id == page_id, LISTED)
    return list(db.execute(query.order_by(saves.c.id)))


def tags_of(db: Connection, save_ids: Sequence[int]) -> defaultdict[int, list[str]]:
    found = defaultdict(list)
    for save_id, name in sorted(db.execute(select(tags).where(tags.c.save_id.in_(save_ids)))):
        found[save_id].append(name)
    return found


def set_tags(db: Connection, save_id: int, names: Iterable[str]) -> None:
    db.execute(delete(tags).where(tags.c.save_id == save_id))
    if rows := [{"save_id": save_id, "name": name} for name in set(names)]:
        db.execute(insert(tags), rows)
    reindex(db, save_id)


def tag_counts(db: Connection, user_id: int) -> dict[str, int]:
    query = select(tags.c.name, func.count()).join(saves).where(saves.c.user_id == user_id, LISTED)
    return dict(sorted((name, count) for name, count in db.execute(query.group_by(tags.c.name))))


def own_terms(*texts: str | None) -> str:
    return f" {index_terms(*(without_scheme(text) for text in texts if text))} "


def reindex(db: Connection, save_id: int) -> None:
    own = db.execute(
        select(saves.c.url, saves.c.title, saves.c.note).where(saves.c.id == save_id)
    ).one()
    notes = db.scalars(select(highlights.c.note).where(highlights.c.save_id == save_id)).all()
    change(db, save_id, terms=own_terms(*own, *tags_of(db, [save_id])[save_id], *notes))
