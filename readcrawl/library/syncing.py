"""The library as apps see it: whole saves, numbered tags and signed pictures."""

import hashlib
import hmac
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from sqlalchemy import Select, select

from readcrawl.library.errors import NotFound
from readcrawl.library.fields import saveable
from readcrawl.library.highlights import Highlights
from readcrawl.model import Article
from readcrawl.store import highlights, pages, revisions, saves, schema
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter
from readcrawl.store.schema import Record, tag_ids, tags, users
from readcrawl.store.tags import key as tag_key
from readcrawl.urls import InvalidUrl

_AT_ONCE = 100
_OWN = Filter(only_own=True)


@dataclass(frozen=True, slots=True)
class WholeSave:
    row: Record
    article: Article | None
    # Tag names by id.
    tags: dict[int, str]
    highlights: list[dict[str, object]]


class Syncing:
    def __init__(self, database: Database) -> None:
        self._database, self._highlights = database, Highlights(database)

    def whole(self, user_id: int, save_ids: Sequence[int]) -> Iterator[WholeSave]:
        """The saves in the order given, except deleted ones. A damaged save has no text."""
        for start in range(0, len(save_ids), _AT_ONCE):
            some = tuple(save_ids[start : start + _AT_ONCE])
            with self._database.reading() as db:
                listed = saves.listing(db, user_id, Filter(ids=some), None, len(some))
                rows, names = {row.id: row for row in listed}, saves.tags_of(db, some)
                used = tag_ids.c.key.in_(select(tags.c.key).where(tags.c.save_id.in_(some)))
                ids = dict(db.execute(_numbered_tags(user_id).where(used)).all())
                articles = revisions.articles(db, (row.revision_id for row in listed))
                marked = highlights.of_saves(db, list(some))
            for row in filter(None, map(rows.get, some)):
                article = articles.get(row.revision_id)
                has_marks = marked[row.id] and (article or not row.revision_id)
                try:
                    marks = self._highlights.of(user_id, row.id) if has_marks else []
                except NotFound:
                    continue
                numbered = {ids[tag_key(name)]: name for name in names[row.id]}
                yield WholeSave(row, article, numbered, marks)

    def one(self, user_id: int, save_id: int) -> WholeSave:
        for found in self.whole(user_id, [save_id]):
            return found
        raise NotFound("no such save")

    def is_waiting(self, user_id: int, save_id: int) -> bool:
        """Whether the save awaits its first fetch, or a refresh that the user asked for."""
        with self._database.reading() as db:
            row = saves.get(db, user_id, save_id)
        return row is not None and "pending" in (row.status, row.refresh)

    def id_at(self, user_id: int, url: str) -> int | None:
        try:
            digest = pages.address_digest(saveable(url))
        except InvalidUrl:
            return None
        with self._database.reading() as db:
            own = saves.matching(db, user_id, _OWN).join(schema.pages).filter_by(digest=digest)
            return db.execute(own).scalar_one_or_none()

    def ids_by_hash(self, user_id: int) -> dict[str, int]:
        """By SHA-1. Clients hash an address as it is, and wallabag decodes it first."""
        with self._database.reading() as db:
            own = saves.matching(db, user_id, _OWN)
            rows = db.execute(own.add_columns(schema.saves.c.url)).all()
        return {sha1(url): row.id for row in rows for url in {row.url, unquote(row.url)}}

    def tags(self, user_id: int) -> list[tuple[int, str, int]]:
        """Each tag's id and name, and how many saves have it."""
        with self._database.reading() as db:
            counts = saves.tag_counts(db, user_id, Filter())
            ids = dict(db.execute(_numbered_tags(user_id)).all())
        return [(ids[tag_key(name)], name, count) for name, count in counts.items()]

    def tags_with_commas(self, user_id: int) -> list[str]:
        """Longest first, since one tag's name may contain another's."""
        keys = select(tag_ids.c.key).filter_by(user_id=user_id).where(tag_ids.c.key.contains(","))
        names = select(tags.c.name).join(schema.saves).filter_by(user_id=user_id).distinct()
        with self._database.reading() as db:
            return sorted(db.scalars(names.where(tags.c.key.in_(keys))), key=len, reverse=True)

    def save_of_highlight(self, highlight_id: int) -> int:
        """The caller must still check that the save is the user's."""
        with self._database.reading() as db:
            return db.scalar(select(schema.highlights.c.save_id).filter_by(id=highlight_id)) or 0

    def picture_key(self, user_id: int) -> bytes:
        with self._database.reading() as db:
            if key := db.scalar(select(users.c.picture_key).filter_by(id=user_id)):
                return str(key).encode()
        raise NotFound("no such image")


def _numbered_tags(user_id: int) -> Select[str, int]:
    return select(tag_ids.c.key, tag_ids.c.id).filter_by(user_id=user_id)


def picture_signature(key: bytes, save_id: int, name: str) -> str:
    """An app's pictures load without a login, so their addresses must not be guessable."""
    return hmac.new(key, f"{save_id} {name}".encode(errors="replace"), "sha256").hexdigest()[:32]


def sha1(url: str) -> str:
    return hashlib.sha1(url.encode(errors="replace"), usedforsecurity=False).hexdigest()
