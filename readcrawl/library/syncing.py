"""The library as apps see it: numbered pages of whole saves, and what changed since a moment."""

import hashlib
import hmac
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from readcrawl.library.errors import NotFound
from readcrawl.library.fields import saveable
from readcrawl.library.highlights import Highlights
from readcrawl.model import Article
from readcrawl.store import highlights, pages, revisions, saves, syncing
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter
from readcrawl.store.schema import Record
from readcrawl.store.syncing import Query
from readcrawl.store.tags import key as tag_key
from readcrawl.urls import InvalidUrl

logger = logging.getLogger(__name__)

_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class Listing:
    ids: list[int]
    # Every change that the listing lacks is stamped later than this whole second.
    as_of: int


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

    def listing(self, user_id: int, query: Query) -> Listing:
        # Taking the writers' turn waits for changes that are stamped but not yet committed.
        with self._database.writing():
            as_of = int(time.time())
        with self._database.reading() as db:
            return Listing(syncing.ids(db, user_id, query), as_of)

    def last_update(self, save_ids: Sequence[int]) -> float:
        with self._database.reading() as db:
            return max((syncing.last_update(db, some) for some in _batches(save_ids)), default=0)

    def whole(self, user_id: int, save_ids: Sequence[int]) -> Iterator[WholeSave]:
        """The saves in the order given, except deleted ones. A damaged save has no text."""
        with self._database.reading() as db:
            tag_ids = syncing.ids_of_tags(db, user_id)
        for some in _batches(save_ids):
            with self._database.reading() as db:
                wanted = Filter(ids=tuple(some))
                rows = {row.id: row for row in saves.listing(db, user_id, wanted, None, len(some))}
                names, marked = saves.tags_of(db, some), highlights.of_saves(db, list(some))
                stored = revisions.stored(db, [row.revision_id for row in rows.values()])
                if any(tag_key(name) not in tag_ids for own in names.values() for name in own):
                    tag_ids = syncing.ids_of_tags(db, user_id)
            for row in filter(None, map(rows.get, some)):
                tags = {tag_ids[tag_key(name)]: name for name in names[row.id]}
                try:
                    article = row.revision_id and revisions.decoded(stored[row.revision_id])
                    marks = self._highlights.of(user_id, row.id) if marked[row.id] else []
                except NotFound:
                    continue
                except (ValueError, TypeError, KeyError):
                    logger.exception("The stored text of save %s cannot be read", row.id)
                    article, marks = None, []
                yield WholeSave(row, article, tags, marks)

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
        with self._database.reading() as db:
            try:
                page = pages.at(db, saveable(url))
            except InvalidUrl:
                return None
            save = page and saves.for_page(db, user_id, page.id)
            own = Filter(ids=(save.id,), only_own=True) if save else None
            return save.id if save and own and saves.count(db, user_id, own) else None

    def ids_by_hash(self, user_id: int) -> dict[str, int]:
        """By SHA-1. Clients hash an address as it is, and wallabag decodes it first."""
        with self._database.reading() as db:
            rows = syncing.addresses(db, user_id)
        return {sha1(url): row.id for row in rows for url in {row.url, unquote(row.url)}}

    def tags(self, user_id: int) -> list[tuple[int, str, int]]:
        """Each tag's id and name, and how many saves have it."""
        with self._database.reading() as db:
            counts, ids = saves.tag_counts(db, user_id, Filter()), syncing.ids_of_tags(db, user_id)
        return [(ids[tag_key(name)], name, count) for name, count in counts.items()]

    def tags_with_commas(self, user_id: int) -> list[str]:
        """Longest first, since one tag's name may contain another's."""
        with self._database.reading() as db:
            return sorted(syncing.tags_with_commas(db, user_id), key=len, reverse=True)

    def save_of_highlight(self, highlight_id: int) -> int:
        """The caller must still check that the save is the user's."""
        with self._database.reading() as db:
            return syncing.save_of_highlight(db, highlight_id)

    def picture_key(self, user_id: int) -> bytes:
        with self._database.reading() as db:
            if key := syncing.picture_key(db, user_id):
                return key.encode()
        raise NotFound("no such image")


def picture_signature(key: bytes, save_id: int, name: str) -> str:
    """An app's pictures load without a login, so their addresses must not be guessable."""
    return hmac.new(key, f"{save_id} {name}".encode(errors="replace"), "sha256").hexdigest()[:32]


def sha1(url: str) -> str:
    return hashlib.sha1(url.encode(errors="replace"), usedforsecurity=False).hexdigest()


def _batches(save_ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (save_ids[at : at + _AT_ONCE] for at in range(0, len(save_ids), _AT_ONCE))
