"""HTTPCACHE_STORAGE: the cache file, behind the interface of Scrapy's cache storages."""

import hashlib
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path

from scrapy import Request, Spider
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings
from scrapy.utils.request import RequestFingerprinter, RequestFingerprinterProtocol

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.context import Context
from readcrawl.crawl.download.credentials import credentials
from readcrawl.crawl.download.media_types import unwanted_type
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.store.cache import DAMAGE, CacheStore, StoredResponse

logger = logging.getLogger(__name__)


@contextmanager
def _surviving_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        logger.warning("Going on without the cache for one request: %s", error)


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
        return _to_response(entry)

    def store_response(self, spider: Spider | None, request: Request, response: Response) -> None:
        self.put(self.key(request), to_entry(request, response))

    def renew(self, request: Request, old: StoredResponse, not_modified: Response) -> Response:
        """Records a 304 without writing the body again, and returns the page."""
        reply = to_entry(request, not_modified)
        new = freshness.revalidated(old, reply, _plain_headers(request.headers))
        with _surviving_damage():
            self._store.renew(self.key(request), old, new)
        return _to_response(new, "cached")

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

    @_surviving_damage()
    def get(self, key: str) -> StoredResponse | None:
        return self._store.get(key)

    @_surviving_damage()
    def put(self, key: str, entry: StoredResponse) -> None:
        self._store.put(key, entry)

    @_surviving_damage()
    def delete(self, key: str) -> None:
        self._store.delete(key)

    @_surviving_damage()
    def extraction(self, key: str, digest: str | None = None) -> bytes | None:
        return self._store.extraction(key, digest)

    @_surviving_damage()
    def put_extraction(self, key: str, digest: str, result: bytes) -> None:
        self._store.put_extraction(key, digest, result)

    def _usable(self, key: str, request: Request) -> StoredResponse | None:
        entry = self.get(key)
        if entry is None or 0 < self._expiration < time.time() - entry.received_at:
            return None
        # `fetch` stores what a crawl would have refused to download.
        if unwanted_type(request, entry.status, entry.headers.get("content-type", [""])[0]):
            return None
        variant = freshness.variant(entry.headers, _plain_headers(request.headers))
        return entry if entry.variant == variant else None


def _plain_headers(headers: Headers) -> freshness.Headers:
    return {
        name.decode("latin-1").lower(): [line.decode("latin-1") for line in lines]
        for name, lines in headers.items()
        if lines
    }


def to_entry(request: Request, response: Response) -> StoredResponse:
    """The entry for a response that has just arrived."""
    meta, now = meta_of(request), time.time()
    headers = freshness.storable_headers(_plain_headers(response.headers))
    return StoredResponse(
        url=response.url,
        rendered=bool(meta.get("playwright")),
        status=response.status,
        headers=headers,
        variant=freshness.variant(headers, _plain_headers(request.headers)),
        address=str(response.ip_address or ""),
        requested_at=now - meta.get("download_latency", 0),
        received_at=now,
        body=response.body,
    )


def _to_response(entry: StoredResponse, *flags: str) -> Response:
    headers = Headers(entry.headers, encoding="latin-1")
    response_class = responsetypes.from_args(headers=headers, url=entry.url, body=entry.body)
    return response_class(
        entry.url,
        status=entry.status,
        headers=headers,
        body=entry.body,
        flags=[*flags, "playwright"] if entry.rendered else [*flags],
        ip_address=ip_address(entry.address) if entry.address else None,
    )
