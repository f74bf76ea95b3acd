"""A user's own saves, as an app that keeps a copy of them asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, func, select

from readcrawl.store.saves import Filter, matching
from readcrawl.store.schema import Record, highlights, saves, tag_ids, tags, users
from readcrawl.store.tags import key as tag_key

Sort = Literal["created", "updated", "archived"]

_SORTS = {
    "created": (),
    "updated": (saves.c.updated_at,),
    "archived": (func.coalesce(saves.c.archived_at, 0),),
}


@dataclass(frozen=True, slots=True)
class Query:
    wanted: Filter
    # A save must have all of these.
    tags: tuple[str, ...] = ()
    since: int = 0
    sort: Sort = "created"
    is_rising: bool = False
    without_pending: bool = False


def ids(db: Connection, user_id: int, query: Query) -> list[int]:
    chosen = matching(db, user_id, query.wanted).where(saves.c.updated_at > query.since)
    for name in query.tags:
        tagged = select(tags.c.save_id).where(tags.c.key == tag_key(name))
        chosen = chosen.where(saves.c.id.in_(tagged))
    if query.without_pending:
        chosen = chosen.where(
            saves.c.id.not_in(matching(db, user_id, Filter(status="pending")).correlate(None))
        )
    columns = (*_SORTS[query.sort], saves.c.id)
    return list(db.scalars(chosen.order_by(*(c if query.is_rising else c.desc() for c in columns))))


def last_update(db: Connection, save_ids: Sequence[int]) -> float:
    return db.scalar(select(func.max(saves.c.updated_at)).where(saves.c.id.in_(save_ids))) or 0


def addresses(db: Connection, user_id: int) -> list[Record]:
    return list(db.execute(matching(db, user_id, Filter(only_own=True)).add_columns(saves.c.url)))


def ids_of_tags(db: Connection, user_id: int) -> dict[str, int]:
    query = select(tag_ids.c.key, tag_ids.c.id).where(tag_ids.c.user_id == user_id)
    return {row.key: row.id for row in db.execute(query)}


def tags_with_commas(db: Connection, user_id: int) -> list[str]:
    keys = select(tag_ids.c.key).where(tag_ids.c.user_id == user_id, tag_ids.c.key.contains(","))
    query = select(tags.c.name).join(saves).where(tags.c.key.in_(keys), saves.c.user_id == user_id)
    return list(db.scalars(query.distinct()))


def save_of_highlight(db: Connection, highlight_id: int) -> int:
    return db.scalar(select(highlights.c.save_id).where(highlights.c.id == highlight_id)) or 0


def picture_key(db: Connection, user_id: int) -> str:
    return db.scalar(select(users.c.picture_key).where(users.c.id == user_id)) or ""
