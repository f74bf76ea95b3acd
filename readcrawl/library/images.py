"""Articles' images, fetched through the guarded engine and stored, so that reading is private."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from functools import partial

from readcrawl.formats.pictures import MAX_IMAGE_BYTES, image_addresses, media_type
from readcrawl.library.errors import NotFound
from readcrawl.library.views import owned
from readcrawl.library.workers import SLOW_AFTER, Load
from readcrawl.model import Failure
from readcrawl.store import images, revisions
from readcrawl.store.database import Database
from readcrawl.store.schema import Record

FetchImage = Callable[[str, int], Awaitable[bytes | Failure]]
Picture = tuple[str, bytes]

_RETRY_FAILED_AFTER = 600
_REMEMBERED_FAILURES = 10_000
_DOWNLOADS = 16
_PREFETCHES = 4
# Background work starts only while fewer articles than this are in hand, slow ones included.
_QUIET = 2
# The seconds to wait before each retry of an article's missing pictures.
_PREFETCH_WAITS = (900, 6 * 3600, 24 * 3600)


class Images:
    def __init__(self, database: Database, fetch: FetchImage) -> None:
        self._database = database
        self._fetch = fetch
        self._failed: OrderedDict[str, float] = OrderedDict()
        self._downloads = asyncio.Semaphore(_DOWNLOADS)

    async def get(self, user_id: int, save_id: int, name: str) -> Picture | None:
        """Only an image that the user's own save shows. It is fetched if it is not stored yet."""
        revision_id, stored = await asyncio.to_thread(self._own, user_id, save_id, name)
        if stored:
            return stored
        url = (await asyncio.to_thread(self._addresses, revision_id)).get(name)
        return await self._store(revision_id, name, url) if url else None

    def due(self, load: Load) -> list[Record]:
        """The revisions whose pictures are to be stored while the site still has them."""
        with self._database.reading() as db:
            find = partial(revisions.with_pictures_due, db, time.time(), busy_ids=load.rows)
            wanted = find(load.room(_PREFETCHES), in_background=False)
            return wanted or find(max(0, _QUIET - len(load.rows)), in_background=True)

    async def prefetch(self, revision: Record) -> None:
        """One picture at a time, to leave the host free for a reader."""
        is_whole, renews = True, revision.picture_work == revisions.PictureWork.RENEW
        for name, url in (await asyncio.to_thread(self._addresses, revision.id)).items():
            renewed = renews and await self._download(revision.id, name, url)
            is_whole &= bool(renewed or await self._store(revision.id, name, url))
        waits = () if is_whole else _PREFETCH_WAITS[revision.picture_tries :]
        await asyncio.to_thread(self._note_try, revision, time.time() + waits[0] if waits else None)

    def _note_try(self, revision: Record, again_at: float | None) -> None:
        with self._database.writing() as db:
            revisions.note_picture_try(db, revision, again_at)

    def _own(self, user_id: int, save_id: int, name: str) -> tuple[int, Picture | None]:
        """The save's revision, and its image of that name if that is stored."""
        with self._database.reading() as db:
            if revision_id := owned(db, user_id, save_id).revision_id:
                return revision_id, images.get(db, revision_id, name)
        raise NotFound("no such image")

    def _addresses(self, revision_id: int) -> dict[str, str]:
        with self._database.reading() as db:
            article = revisions.find(db, revision_id)
        return image_addresses(article) if article else {}

    async def _store(self, revision_id: int, name: str, url: str) -> Picture | None:
        if shared := await asyncio.to_thread(self._shared, revision_id, name):
            return shared
        if self._failed.get(name, 0) > time.monotonic():
            return None
        return await self._download(revision_id, name, url)

    async def _download(self, revision_id: int, name: str, url: str) -> Picture | None:
        async with self._downloads:
            download = asyncio.ensure_future(self._fetch(url, MAX_IMAGE_BYTES))
            await asyncio.wait([download], timeout=SLOW_AFTER)
        data = await download
        if isinstance(data, Failure) or not (kind := await asyncio.to_thread(media_type, data)):
            self._failed[name] = time.monotonic() + _RETRY_FAILED_AFTER
            if len(self._failed) > _REMEMBERED_FAILURES:
                self._failed.popitem(last=False)
            return None
        await asyncio.to_thread(self._put, revision_id, name, kind, data)
        return kind, data

    def _shared(self, revision_id: int, name: str) -> Picture | None:
        with self._database.reading() as db:
            if not images.is_known(db, name):
                return None
        with self._database.writing() as db:
            images.share(db, revision_id, [name])
            return images.get(db, revision_id, name)

    def _put(self, revision_id: int, name: str, kind: str, data: bytes) -> None:
        with self._database.writing() as db:
            images.put(db, revision_id, name, kind, data)
