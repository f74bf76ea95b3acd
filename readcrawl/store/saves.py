"""A user's saves. Every read on a user's behalf names the user."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVarTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Select,
    bindparam,
    case,
    cast,
    delete,
    exists,
    false,
    func,
    insert,
    literal,
    or_,
    select,
    tuple_,
    update,
)

from readcrawl.store import pages as page_store
from readcrawl.store import revisions as revision_store
from readcrawl.store.schema import (
    Record,
    highlights,
    pages,
    revisions,
    saves,
    subscriptions,
    tags,
    update_stamp,
    versions,
)
from readcrawl.store.tags import key as tag_key
from readcrawl.store.terms import phrases_in, searchable

# While an urgent fetch is due, an earlier result is no ground for calling the page gone.
_IN_HAND = (pages.c.urgency == int(page_store.Urgency.NOW)) & pages.c.due_at.is_not(None)
STATUS = case(
    (saves.c.revision_id.is_not(None), "ready"),
    (saves.c.refresh == "pending", "pending"),
    (saves.c.awaits_version & _IN_HAND & (pages.c.status == "ready"), "pending"),
    (saves.c.gone.is_not(None), "failed"),
    else_=pages.c.status,
)
LISTED = saves.c.deleted_at.is_(None)
LIVE_HIGHLIGHT = highlights.c.deleted_at.is_(None)
# Saved by the user, or an entry of a feed that they have done something with.
OWN = (
    saves.c.subscription_id.is_(None)
    | saves.c.archived
    | saves.c.favorite
    | saves.c.note.is_not(None)
    | exists().where(tags.c.save_id == saves.c.id)
    | exists().where(highlights.c.save_id == saves.c.id)
)
# The save shows what its address led to, and the user has not confirmed that they meant it.
_UNCONFIRMED = (
    saves.c.choice.is_(None)
    & (saves.c.revision_id == pages.c.revision_id)
    & ~exists().where(
        versions.c.save_id == saves.c.id, versions.c.revision_id != saves.c.revision_id
    )
    & ~exists().where(highlights.c.save_id == saves.c.id, highlights.c.made_in.is_not(None))
)
_ITS_FEED = subscriptions.c.id == saves.c.subscription_id
_FEED_TITLE = select(func.coalesce(subscriptions.c.title, subscriptions.c.url)).where(_ITS_FEED)
# The save was deleted with its feed, and comes back with it.
_IS_UNFOLLOWED = exists().where(_ITS_FEED, subscriptions.c.unfollowed_at.is_not(None))
_COLUMNS = (
    *(column for column in saves.c if column.name != "terms"),
    STATUS.label("status"),
    *(pages.c.reason, pages.c.detail, pages.c.cause, pages.c.host),
    pages.c.revision_id.label("latest_id"),
    revisions.c.title.label("found_title"),
    *(revisions.c.site_name, revisions.c.excerpt, revisions.c.image, revisions.c.reading_minutes),
    revisions.c.is_private,
    _FEED_TITLE.scalar_subquery().label("feed_title"),
)
_WITH_CONTENT = saves.join(pages).outerjoin(revisions, revisions.c.id == saves.c.revision_id)
_ROWS = select(*_COLUMNS).select_from(_WITH_CONTENT)
_MINUTES = (
    select(revisions.c.reading_minutes)
    .where(revisions.c.id == saves.c.revision_id)
    .correlate(saves)
    .scalar_subquery()
)

_FLAGS = ("archived", "favorite")
_SHOWN_IN_APPS = {
    *_FLAGS,
    *("revision_id", "title", "own_title", "origin_url", "gone", "note"),
    *("saved_at", "deleted_at", "subscription_id"),
}

_Columns = TypeVarTuple("_Columns")
Ids = Sequence[int] | Select[int]
Order = Literal["newest", "oldest", "shortest", "longest"]
# The highest comes first, but for "oldest". A save without a text has no length, and comes last.
_RANKS: dict[Order, ColumnElement[float]] = {
    "newest": saves.c.saved_at,
    "oldest": saves.c.saved_at,
    "shortest": cast(-func.coalesce(_MINUTES, 10**9), Double),
    "longest": cast(func.coalesce(_MINUTES, -1), Double),
}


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
    only_untouched: bool = False
    # Failed, or being tried again at the user's wish.
    unfetched: bool = False
    site: str | None = None
    min_minutes: int | None = None
    max_minutes: int | None = None
    feed_id: int | None = None
    with_trash: bool = False


def get(db: Connection, user_id: int, save_id: int) -> Record | None:
    """Also finds a save in the trash."""
    return db.execute(_ROWS.where(saves.c.user_id == user_id, saves.c.id == save_id)).first()


def for_page(db: Connection, user_id: int, page_id: int) -> Record | None:
    """Also finds a save in the trash: a user has at most one save of an address."""
    query = _ROWS.add_columns(_IS_UNFOLLOWED.label("is_unfollowed"))
    return db.execute(query.where(saves.c.user_id == user_id, saves.c.page_id == page_id)).first()


def listing(
    db: Connection,
    user_id: int,
    wanted: Filter,
    after: tuple[float, int] | None,
    limit: int,
    order: Order = "newest",
    *,
    is_counted: bool = False,
) -> list[Record]:
    """`after` is the `rank` and id of the last row of the page before.

    If `is_counted`, each row's `remaining` counts this page and those that follow.
    """
    by, is_rising = (_RANKS[order], saves.c.id), order == "oldest"
    chosen = paged(matching(db, user_id, wanted), by, after, is_rising=is_rising).limit(limit)
    found = db.execute(chosen.add_columns(func.count().over() if is_counted else literal(0))).all()
    remaining = literal(found[0][1] if found else 0).label("remaining")
    query = _ROWS.add_columns(_RANKS[order].label("rank"), remaining)
    query = query.where(saves.c.id.in_([row.id for row in found]))
    return list(db.execute(paged(query, by, None, is_rising=is_rising)))


def count(db: Connection, user_id: int, wanted: Filter) -> int:
    query = matching(db, user_id, wanted).with_only_columns(func.count(saves.c.id))
    return int(db.execute(query).scalar_one())


def in_trash(
    db: Connection, user_id: int, after: tuple[float, int] | None, limit: int
) -> list[Record]:
    """The last deleted first."""
    query = _ROWS.where(saves.c.user_id == user_id, ~LISTED, ~_IS_UNFOLLOWED)
    return list(db.execute(paged(query, (saves.c.deleted_at, saves.c.id), after).limit(limit)))


def paged(
    query: Select[*_Columns],
    order: Sequence[ColumnElement[Any]],
    after: Sequence[float] | None,
    *,
    is_rising: bool = False,
) -> Select[*_Columns]:
    """The rows in order, from the one that follows `after`."""
    if after:
        place, last = tuple_(*order), tuple_(*after)
        query = query.where(place > last if is_rising else place < last)
    return query.order_by(*(one.asc() if is_rising else one.desc() for one in order))


def matching(db: Connection, user_id: int, wanted: Filter) -> Select[int]:
    source = saves.join(pages) if wanted.status or wanted.unfetched or wanted.site else saves
    query = select(saves.c.id).select_from(source).where(saves.c.user_id == user_id)
    return query.where(*_conditions(db, wanted)).correlate(None)


def _conditions(db: Connection, wanted: Filter) -> Iterable[ColumnElement[bool]]:
    if not wanted.with_trash:
        yield LISTED
    if wanted.archived is not None:
        yield saves.c.archived == wanted.archived
    if wanted.favorite is not None:
        yield saves.c.favorite == wanted.favorite
    if wanted.ids is not None:
        yield saves.c.id.in_(wanted.ids)
    if wanted.from_feed is not None:
        is_entry = saves.c.subscription_id.is_not(None)
        yield is_entry if wanted.from_feed else ~is_entry
    if wanted.feed_id is not None:
        yield saves.c.subscription_id == wanted.feed_id
    if wanted.only_own:
        yield OWN
    if wanted.only_untouched:
        yield ~OWN
    if wanted.highlighted:
        yield saves.c.id.in_(select(highlights.c.save_id).where(LIVE_HIGHLIGHT))
    if wanted.status:
        yield STATUS.is_not_distinct_from(wanted.status)
    if wanted.unfetched:
        yield saves.c.revision_id.is_(None)
        yield STATUS.is_not_distinct_from("failed") | saves.c.refresh.is_not(None)
    if wanted.tag:
        name = tag_key(" ".join(wanted.tag.split()))
        yield saves.c.id.in_(select(tags.c.save_id).where(tags.c.key == name))
    if wanted.site:
        site = wanted.site.lower().removeprefix("www.")
        yield pages.c.host.in_([site, f"www.{site}"])
    if wanted.min_minutes or wanted.max_minutes is not None:
        most = 10**9 if wanted.max_minutes is None else wanted.max_minutes
        yield _MINUTES.between(wanted.min_minutes or 0, most)
    if wanted.query and wanted.query.strip():
        if not (phrases := phrases_in(wanted.query)):
            yield false()
        for phrase in phrases:
            own = saves.c.terms.like(f"% {phrase}{'' if phrase.is_prefix else ' '}%")
            yield saves.c.revision_id.in_(revision_store.holding(db, phrase)) | own


def new_row(user_id: int, page_id: int, url: str, saved_at: float) -> dict[str, Any]:
    place = {"user_id": user_id, "page_id": page_id, "url": url, "saved_at": saved_at}
    state = {"archived": False, "favorite": False, "progress": 0, "awaits_version": True}
    return {**place, **state, "terms": searchable(url)}


def add(db: Connection, user_id: int, page_id: int, url: str, saved_at: float) -> int:
    values = new_row(user_id, page_id, url, saved_at)
    return int(db.execute(insert(saves).returning(saves.c.id), values).scalar_one())


def change(db: Connection, save_id: int, **values: Any) -> None:
    if values:
        change_all(db, [save_id], **values)
    if values.keys() & {"title", "own_title", "note"}:
        reindex(db, save_id)


def change_all(db: Connection, save_ids: Ids, **values: Any) -> None:
    """Only a real change counts as an update, since an e-reader downloads the save again."""

    def if_changed(names: Iterable[str], column: str) -> ColumnElement[Any]:
        differences = (saves.c[name].is_distinct_from(values[name]) for name in names)
        return case((or_(false(), *differences), update_stamp()), else_=saves.c[column])

    stamps = {f"{name}_at": if_changed([name], f"{name}_at") for name in _FLAGS if name in values}
    if shown := values.keys() & _SHOWN_IN_APPS:
        stamps["updated_at"] = if_changed(sorted(shown), "updated_at")
    db.execute(update(saves).where(saves.c.id.in_(save_ids)).values(stamps | values))


def mark_updated(db: Connection, *save_ids: int) -> None:
    change_all(db, save_ids, updated_at=update_stamp())


def titles_of(save: Record) -> list[str]:
    """The titles that came with the save, newest first."""
    return [save.title, *(save.earlier_titles or ())] if save.title else []


def set_titles(db: Connection, save: Record, titles: Iterable[str | None]) -> None:
    distinct = list(dict.fromkeys(filter(None, titles)))
    if distinct != titles_of(save):
        change(db, save.id, title=distinct[0], earlier_titles=distinct[1:])


def remove(db: Connection, save_id: int) -> None:
    """Deletes for good, with the content that nobody else refers to."""
    kept = db.scalars(select(versions.c.revision_id).where(versions.c.save_id == save_id)).all()
    gone = delete(saves).where(saves.c.id == save_id)
    for row in db.execute(gone.returning(saves.c.page_id, saves.c.revision_id)).all():
        page_store.remove_if_unsaved(db, row.page_id)
        revision_store.remove_unused(db, [row.revision_id, *kept])


def tag_counts(db: Connection, user_id: int, wanted: Filter) -> dict[str, int]:
    chosen = matching(db, user_id, wanted).subquery()
    query = select(tags.c.name, func.count()).join(chosen, chosen.c.id == tags.c.save_id)
    return dict(sorted(db.execute(query.group_by(tags.c.name)), key=lambda one: tag_key(one[0])))


def ids_of(db: Connection, user_id: int) -> list[int]:
    return list(db.scalars(select(saves.c.id).where(saves.c.user_id == user_id)))


def of_page(db: Connection, page_id: int, only: int | None = None) -> list[Record]:
    """Every user's saves of the page, also those in the trash."""
    query = _ROWS.add_columns(_UNCONFIRMED.label("is_unconfirmed"))
    query = query.where(saves.c.page_id == page_id)
    return list(db.execute(query.where(saves.c.id == only) if only else query))


def landing_at(db: Connection, user_id: int, landing: str, limit: int) -> list[Record]:
    """Up to `limit` of the user's saves whose addresses redirect to this landing page."""
    # Starting from the pages, and in no order, so that a large library is not read each time.
    theirs = exists().where(saves.c.page_id == pages.c.id, saves.c.user_id == user_id)
    ids = db.scalars(select(pages.c.id).where(pages.c.landing == landing, theirs).limit(limit))
    query = _ROWS.add_columns(_UNCONFIRMED.label("is_unconfirmed"))
    return list(db.execute(query.where(saves.c.user_id == user_id, saves.c.page_id.in_(ids.all()))))


def earlier_revision_shown(db: Connection, page: Record) -> int | None:
    """The newest public revision that some save shows in place of the page's latest."""
    query = select(func.max(revisions.c.id)).join(saves, saves.c.revision_id == revisions.c.id)
    held_back = (saves.c.page_id == page.id, revisions.c.id != page.revision_id)
    found: int | None = db.scalar(query.where(*held_back, ~revisions.c.is_private))
    return found


def tags_of(db: Connection, save_ids: Ids) -> defaultdict[int, list[str]]:
    found = defaultdict(list)
    query = select(tags.c.key, tags.c.save_id, tags.c.name).where(tags.c.save_id.in_(save_ids))
    for _, save_id, name in sorted(db.execute(query)):
        found[save_id].append(name)
    return found


def reindex(db: Connection, *save_ids: int) -> None:
    texts = tags_of(db, save_ids)
    notes = select(highlights.c.save_id, highlights.c.note).where(LIVE_HIGHLIGHT)
    for save_id, note in db.execute(notes.where(highlights.c.save_id.in_(save_ids))):
        texts[save_id].append(note)
    rows = []
    for one in db.execute(select(saves).where(saves.c.id.in_(save_ids))):
        own = (one.url, one.note, one.own_title, *titles_of(one), *texts[one.id])
        rows.append({"save": one.id, "terms": searchable(*own)})
    if rows:
        db.execute(update(saves).where(saves.c.id == bindparam("save")), rows)
