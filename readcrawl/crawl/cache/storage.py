"""HTTPCACHE_STORAGE: the cache file, behind the interface of Scrapy's cache storages."""

import hashlib
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.request import RequestFingerprinter, RequestFingerprinterProtocol

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.cache.entries import plain_headers, to_entry, to_response
from readcrawl.crawl.context import Context
from readcrawl.crawl.download.credentials import credentials
from readcrawl.crawl.download.media_types import unwanted_type
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.store.cache import DAMAGE, CacheStore, StoredResponse

logger = logging.getLogger(__name__)


class SqliteCacheStorage:
    """If the file cannot be read or written, the page is downloaded as if it were not stored."""

    def __init__(self, settings: BaseSettings) -> None:
        folder = Path(settings["HTTPCACHE_DIR"]).expanduser().absolute()
        self._store = CacheStore(folder, reset=settings.getbool("READCRAWL_RESET_CACHE"))
        self._folder, self._thread = folder, threading.current_thread()
        self._expiration = settings.getint("HTTPCACHE_EXPIRATION_SECS")
        self._fingerprinter: RequestFingerprinterProtocol | None = None

    def open_spider(self, spider: Spider) -> None:
        # `scrapy shell` downloads in another thread, and a connection serves only its own.
        if threading.current_thread() is not self._thread:
            self._store = CacheStore(self._folder, reset=False)
        logger.info("Cache: %s", self._store.path)
        # Scrapy's default fingerprint sorts the query, which can confuse two pages.
        if type(spider.crawler.request_fingerprinter) is not RequestFingerprinter:
            self._fingerprinter = spider.crawler.request_fingerprinter

    def close_spider(self, spider: Spider) -> None:
        self._store.close()

    def retrieve_response(self, spider: Spider | None, request: Request) -> Response | None:
        journey = Journey.of(request)
        entry = self._usable(self.key(request), request)
        # A site that answers only browsers has left a rendered copy and no plain one.
        if not entry and journey.may_render and not journey.opened_by:
            entry = self._usable(self.key(request, rendered=True), request)
        if entry is None:
            return None
        journey.stored, meta_of(request)["cache_timestamp"] = entry, entry.received_at
        return to_response(entry)

    def store_response(self, spider: Spider | None, request: Request, response: Response) -> None:
        self.put(self.key(request), to_entry(request, response))

    def renew(self, request: Request, old: StoredResponse, not_modified: Response) -> Response:
        """Records a 304 without writing the body again, and returns the page."""
        reply = to_entry(request, not_modified)
        new = freshness.revalidated(old, reply, plain_headers(request.headers))
        with _surviving_damage():
            self._store.renew(self.key(request), old, new)
        return to_response(new, "cached")

    def key(self, request: Request, *, rendered: bool = False) -> str:
        """The key of the request's entry, or with `rendered` of the browser's copy."""
        rendered = rendered or bool(meta_of(request).get("playwright"))
        page = request.url if rendered else request.url.partition("#")[0]
        if self._fingerprinter:
            page = self._fingerprinter.fingerprint(request).hex()
        who = credentials(request)
        # A page that a sign-in link's cookie opened is stored for that link alone.
        # The browser is not given those cookies, so its copy is the same for everyone.
        if not rendered and (link := Journey.of(request).opened_by):
            who += b" via " + link.encode()
        # robots.txt often redirects to a page, so its stored errors need a key of their own.
        kind = 2 if Context.of(request).is_robots_txt else rendered
        return hashlib.sha256(b"%d %b %b" % (kind, page.encode(), who)).hexdigest()

    def get(self, key: str) -> StoredResponse | None:
        with _surviving_damage():
            return self._store.get(key)
        return None

    def put(self, key: str, entry: StoredResponse) -> None:
        with _surviving_damage():
            self._store.put(key, entry)

    def delete(self, key: str) -> None:
        with _surviving_damage():
            self._store.delete(key)

    def extraction(self, key: str, digest: str | None = None) -> bytes | None:
        with _surviving_damage():
            return self._store.extraction(key, digest)
        return None

    def put_extraction(self, key: str, digest: str, result: bytes) -> None:
        with _surviving_damage():
            self._store.put_extraction(key, digest, result)

    def _usable(self, key: str, request: Request) -> StoredResponse | None:
        entry = self.get(key)
        if entry is None or 0 < self._expiration < time.time() - entry.received_at:
            return None
        # `fetch` stores what a crawl would have refused to download.
        if unwanted_type(request, entry.status, entry.headers.get("content-type", [""])[0]):
            return None
        variant = freshness.variant(entry.headers, plain_headers(request.headers))
        return entry if entry.variant == variant else None


@contextmanager
def _surviving_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        logger.warning("Going on without the cache for one request: %s", error)
