"""A user's saves. Every read on a user's behalf names the user."""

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
from readcrawl.store.schema import Record, highlights, pages, revisions, saves, tags, versions
from readcrawl.store.terms import index_terms, query_terms, without_scheme

# While a fetch is at hand, an earlier one is no ground for saying that the page is gone.
_IN_HAND = (pages.c.urgency == int(page_store.Urgency.NOW)) & pages.c.due_at.is_not(None)
_STATUS = case(
    (saves.c.revision_id.is_not(None), "ready"),
    (saves.c.refresh == "pending", "pending"),
    (saves.c.awaits_version & _IN_HAND & (pages.c.status == "ready"), "pending"),
    (saves.c.gone.is_not(None), "failed"),
    else_=pages.c.status,
)
LISTED = saves.c.deleted_at.is_(None)
_LIVE_HIGHLIGHT = highlights.c.deleted_at.is_(None)
# Saved by the user, or an entry of a feed that they have done something with.
OWN = (
    saves.c.subscription_id.is_(None)
    | saves.c.archived
    | saves.c.favorite
    | saves.c.note.is_not(None)
    | exists().where(tags.c.save_id == saves.c.id)
    | exists().where(highlights.c.save_id == saves.c.id)
)
# It shows what its address led to, and the user has given no sign that this is what they meant.
_UNCONFIRMED = (
    saves.c.choice.is_(None)
    & (saves.c.revision_id == pages.c.revision_id)
    & ~exists().where(
        versions.c.save_id == saves.c.id, versions.c.revision_id != saves.c.revision_id
    )
    & ~exists().where(highlights.c.save_id == saves.c.id, highlights.c.made_in.is_not(None))
)
_COLUMNS = (
    *(column for column in saves.c if column.name != "terms"),
    _STATUS.label("status"),
    *(pages.c.reason, pages.c.detail, pages.c.host),
    pages.c.revision_id.label("latest_id"),
    revisions.c.title.label("found_title"),
    *(revisions.c.site_name, revisions.c.excerpt, revisions.c.image, revisions.c.reading_minutes),
    revisions.c.is_private,
)
_WITH_CONTENT = saves.join(pages).outerjoin(revisions, revisions.c.id == saves.c.revision_id)
_ROWS = select(*_COLUMNS).select_from(_WITH_CONTENT)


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
    """Also from the trash."""
    return db.execute(_ROWS.where(saves.c.user_id == user_id, saves.c.id == save_id)).first()


def for_page(db: Connection, user_id: int, page_id: int) -> Record | None:
    """Also from the trash: a user has one save of an address at most."""
    return db.execute(_ROWS.where(saves.c.user_id == user_id, saves.c.page_id == page_id)).first()


def showing_the_same(db: Connection, save: Record, limit: int) -> list[Record]:
    others = (saves.c.user_id == save.user_id, saves.c.id != save.id, LISTED)
    query = select(saves.c.id, saves.c.url).where(saves.c.revision_id == save.revision_id, *others)
    return list(db.execute(query.order_by(saves.c.id).limit(limit))) if save.revision_id else []


def listing(
    db: Connection, user_id: int, wanted: Filter, after: tuple[float, int] | None, limit: int
) -> list[Record]:
    """Newest first. `after` is the saved_at and id of the last row of the page before."""
    chosen = select(saves.c.id).join(pages).where(saves.c.user_id == user_id, LISTED)
    chosen = chosen.where(*_conditions(db, wanted))
    if after:
        chosen = chosen.where(tuple_(saves.c.saved_at, saves.c.id) < tuple_(*after))
    ids = list(db.scalars(_newest_first(chosen).limit(limit)))
    return list(db.execute(_newest_first(_ROWS.where(saves.c.id.in_(ids)))))


def in_trash(
    db: Connection, user_id: int, after: tuple[float, int] | None, limit: int
) -> list[Record]:
    """The last deleted first."""
    query = _ROWS.where(saves.c.user_id == user_id, ~LISTED)
    if after:
        query = query.where(tuple_(saves.c.deleted_at, saves.c.id) < tuple_(*after))
    query = query.order_by(saves.c.deleted_at.desc(), saves.c.id.desc())
    return list(db.execute(query.limit(limit)))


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
        yield saves.c.id.in_(select(highlights.c.save_id).where(_LIVE_HIGHLIGHT))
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
            yield saves.c.revision_id.in_(revision_store.holding(db, term, is_prefix)) | own


def new_row(user_id: int, page_id: int, url: str, saved_at: float) -> dict[str, Any]:
    place = {"user_id": user_id, "page_id": page_id, "url": url, "saved_at": saved_at}
    state = {"archived": False, "favorite": False, "progress": 0, "awaits_version": True}
    return {**place, **state, "terms": own_terms(url)}


def add(db: Connection, user_id: int, page_id: int, url: str, saved_at: float) -> int:
    values = new_row(user_id, page_id, url, saved_at)
    return int(db.execute(insert(saves).returning(saves.c.id), values).scalar_one())


def change(db: Connection, save_id: int, **values: Any) -> None:
    if values:
        db.execute(update(saves).where(saves.c.id == save_id).values(values))
    if "title" in values or "note" in values:
        reindex(db, save_id)


def titles_of(save: Record) -> list[str]:
    """All that came with it, newest first."""
    return [save.title, *(save.earlier_titles or ())] if save.title else []


def set_titles(db: Connection, save: Record, titles: Iterable[str | None]) -> None:
    distinct = list(dict.fromkeys(filter(None, titles)))
    if distinct != titles_of(save):
        change(db, save.id, title=distinct[0], earlier_titles=distinct[1:])


def remove(db: Connection, save_id: int) -> None:
    """For good, with the content that nobody else refers to."""
    kept = db.scalars(select(versions.c.revision_id).where(versions.c.save_id == save_id)).all()
    gone = delete(saves).where(saves.c.id == save_id)
    for row in db.execute(gone.returning(saves.c.page_id, saves.c.revision_id)).all():
        page_store.remove_if_unsaved(db, row.page_id)
        revision_store.remove_unused(db, [row.revision_id, *kept])


def deleted_before(db: Connection, moment: float, limit: int) -> list[int]:
    return list(db.scalars(select(saves.c.id).where(saves.c.deleted_at < moment).limit(limit)))


def status_counts(db: Connection, user_id: int) -> dict[str, int]:
    statuses = select(_STATUS.label("status")).select_from(saves.join(pages))
    each = statuses.where(saves.c.user_id == user_id, LISTED).subquery()
    query = select(each.c.status, func.count()).group_by(each.c.status)
    return {row[0]: row[1] for row in db.execute(query)}


def ids_of(db: Connection, user_id: int) -> list[int]:
    return list(db.scalars(select(saves.c.id).where(saves.c.user_id == user_id)))


def of_page(db: Connection, page_id: int, only: int | None = None) -> list[Record]:
    """Of every user, and from the trash too, for telling them what a fetch found."""
    query = _ROWS.add_columns(_UNCONFIRMED.label("is_unconfirmed"))
    query = query.where(saves.c.page_id == page_id)
    return list(db.execute(query.where(saves.c.id == only) if only else query))


def landing_at(db: Connection, user_id: int, landing: str, limit: int) -> list[Record]:
    """Some of the user's saves whose addresses lead there."""
    # Starting from the pages, and in no order, so that a large library is not read each time.
    theirs = exists().where(saves.c.page_id == pages.c.id, saves.c.user_id == user_id)
    ids = db.scalars(select(pages.c.id).where(pages.c.landing == landing, theirs).limit(limit))
    query = _ROWS.add_columns(_UNCONFIRMED.label("is_unconfirmed"))
    return list(db.execute(query.where(saves.c.user_id == user_id, saves.c.page_id.in_(ids.all()))))


def earlier_revision_shown(db: Connection, page: Record) -> int | None:
    """The newest public one that somebody is shown in place of the page's latest."""
    query = select(func.max(revisions.c.id)).join(saves, saves.c.revision_id == revisions.c.id)
    held_back = (saves.c.page_id == page.id, revisions.c.id != page.revision_id)
    found: int | None = db.scalar(query.where(*held_back, ~revisions.c.is_private))
    return found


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
    save = db.execute(select(saves).where(saves.c.id == save_id)).one()
    notes = db.scalars(
        select(highlights.c.note).where(highlights.c.save_id == save_id, _LIVE_HIGHLIGHT)
    ).all()
    texts = (save.url, save.note, *titles_of(save), *tags_of(db, [save_id])[save_id], *notes)
    change(db, save_id, terms=own_terms(*texts))
