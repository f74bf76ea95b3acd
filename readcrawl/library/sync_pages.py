"""Numbered pages of a user's own saves, for an app that keeps a copy of them.

A save that changes between two pages would move the others up, and the app would never see one
of them. So each page leaves a bookmark, and the next goes on from there, even after a restart.
"""

import json
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, delete, func, insert, select, tuple_
from sqlalchemy.exc import OperationalError

from readcrawl.library.accounts import secret_digest
from readcrawl.library.app_logins import device_of
from readcrawl.library.errors import NotFound
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter, matching, paged
from readcrawl.store.schema import operations, saves, tags
from readcrawl.store.tags import key as tag_key

_ORDERS = {
    "created": (saves.c.id,),
    "updated": (saves.c.updated_at, saves.c.id),
    "archived": (func.coalesce(saves.c.archived_at, 0), saves.c.id),
}
# A bookmark is a row of `operations`. Its key is this, a digest of the query, and its values.
_BOOKMARK = "bookmark of a sync"
_KEPT_FOR = 24 * 3600


@dataclass(frozen=True, slots=True)
class Query:
    wanted: Filter
    size: int
    # A save must have all of these.
    tags: tuple[str, ...] = ()
    since: int = 0
    sort: Literal["created", "updated", "archived"] = "created"
    is_rising: bool = False
    without_pending: bool = False


@dataclass(frozen=True, slots=True)
class Page:
    ids: list[int]
    total: int
    pages: int
    # Every change that the sync lacks is stamped later than this whole second.
    as_of: int
    # The sync has just begun, and this page has a change that is stamped later than that.
    is_early: bool


class _Bookmark(NamedTuple):
    client: str
    number: int
    total: int
    as_of: int
    # Places in the order: of the last save before this page, and of the sync's last.
    after: list[float]
    last: list[float]


def page_of(database: Database, user_id: int, token: str, query: Query, number: int) -> Page:
    """Two phones with one app share a login, but each has its own access token."""
    sync = f"{_BOOKMARK} {secret_digest(repr(query))[:20]} "
    client = secret_digest(device_of(token))[:20]
    kept = _bookmarks(database, user_id, sync)
    own = [one for one in kept if one.client == client]
    # A client without bookmarks may have logged in again since its last page.
    used = next((one for one in own or kept if one.number == number), None)
    if used:
        total, as_of, last = used.total, used.as_of, used.last
        with database.reading() as db:
            rows = list(db.execute(_rest(db, user_id, query, used)))
    else:
        # Taking the writers' turn waits for changes that are stamped but not yet committed.
        with database.writing():
            as_of = int(time.time())
        with database.reading() as db:
            rows = list(db.execute(_listed(db, user_id, query, None)))
        total, last = len(rows), list(rows[-1][1:]) if rows else []
        rows = rows[(number - 1) * query.size : number * query.size]
    if number > (pages := max(1, math.ceil(total / query.size))):
        raise NotFound(f"there is no page {number}; the last is {pages}")
    # This page's bookmark stays until the next page is asked for, since its reply may be lost.
    new = [used._replace(client=client)] if used else []
    if number < pages:
        after = list(rows[-1][1:]) if rows else last
        new.append(_Bookmark(client, number + 1, total, as_of, after, last))
    if not new and any(one.number for one in kept):
        # This bookmark leads to no page. It keeps the client from taking up an older sync.
        new.append(_Bookmark(client, 0, 0, 0, [], []))
    if new != own:
        _keep(database, user_id, sync, own, new)
    is_early = not used and any(row.updated_at > as_of for row in rows)
    return Page([row.id for row in rows], total, pages, as_of, is_early)


def _listed(
    db: Connection, user_id: int, query: Query, after: list[float] | None
) -> Select[*tuple[Any, ...]]:
    """Each row has the save's stamp, and then its place in the order."""
    chosen = matching(db, user_id, query.wanted).where(saves.c.updated_at > query.since)
    for name in query.tags:
        chosen = chosen.where(saves.c.id.in_(select(tags.c.save_id).filter_by(key=tag_key(name))))
    if query.without_pending:
        chosen = chosen.where(saves.c.id.not_in(matching(db, user_id, Filter(status="pending"))))
    order = _ORDERS[query.sort]
    chosen = chosen.with_only_columns(saves.c.updated_at, *order)
    return paged(chosen, order, after, is_rising=query.is_rising)


def _rest(db: Connection, user_id: int, query: Query, at: _Bookmark) -> Select[*tuple[Any, ...]]:
    """What has moved past the sync's last save is left to the next sync."""
    place, last = tuple_(*_ORDERS[query.sort]), tuple_(*at.last)
    rest = _listed(db, user_id, query, at.after)
    rest = rest.where(place <= last if query.is_rising else place >= last)
    # The last page takes all that is left, since saves may have joined the list meanwhile.
    return rest.limit(query.size) if at.number * query.size < at.total else rest


def _bookmarks(database: Database, user_id: int, sync: str) -> list[_Bookmark]:
    """Newest first."""
    query = select(operations.c.key).filter_by(user_id=user_id)
    is_recent = operations.c.applied_at > time.time() - _KEPT_FOR
    query = query.where(operations.c.key.startswith(sync), is_recent)
    with database.reading() as db:
        keys = db.scalars(query.order_by(operations.c.applied_at.desc()))
        return [_Bookmark(*json.loads(key.removeprefix(sync))) for key in keys]


def _keep(
    database: Database, user_id: int, sync: str, old: list[_Bookmark], new: list[_Bookmark]
) -> None:
    key, now = operations.c.key, time.time()
    is_expired = key.startswith(_BOOKMARK) & (operations.c.applied_at <= now - _KEPT_FOR)
    is_replaced = key.in_([sync + json.dumps(one) for one in old + new])
    # A full disk must not stop the user from reading.
    with suppress(OperationalError), database.writing() as db:
        db.execute(delete(operations).filter_by(user_id=user_id).where(is_expired | is_replaced))
        for one in new:
            row = {"user_id": user_id, "key": sync + json.dumps(one), "applied_at": now}
            db.execute(insert(operations), row)
