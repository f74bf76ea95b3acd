"""HTTPCACHE_STORAGE: Scrapy's requests and responses to and from the cache file."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path

from scrapy import Request, Spider
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings

from readcrawl.crawl.cache import freshness
from readcrawl.store.cache import DAMAGE, CacheStore, StoredResponse

logger = logging.getLogger(__name__)


class SqliteCacheStorage:
    """A cache that cannot be read or written costs downloads, never pages."""

    def __init__(self, settings: BaseSettings) -> None:
        folder = Path(settings["HTTPCACHE_DIR"]).expanduser().absolute()
        self._store = CacheStore(folder, reset=settings.getbool("READCRAWL_RESET_CACHE"))

    def open_spider(self, spider: Spider) -> None:
        logger.info("Cache: %s", self._store.path)

    def close_spider(self, spider: Spider) -> None:
        self._store.close()

    def get(self, key: str) -> StoredResponse | None:
        with _surviving_damage():
            return self._store.get(key)
        return None

    def put(self, key: str, entry: StoredResponse) -> None:
        with _surviving_damage():
            self._store.put(key, entry)

    def renew(self, key: str, old: StoredResponse, new: StoredResponse) -> None:
        with _surviving_damage():
            self._store.renew(key, old, new)

    def extraction(self, key: str, digest: str) -> bytes | None:
        with _surviving_damage():
            return self._store.extraction(key, digest)
        return None

    def put_extraction(self, key: str, digest: str, result: bytes) -> None:
        with _surviving_damage():
            self._store.put_extraction(key, digest, result)

    def delete(self, key: str) -> None:
        with _surviving_damage():
            self._store.delete(key)


@contextmanager
def _surviving_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        logger.warning("Going on without the cache for one request: %s", error)


def cache_key(request: Request, *, rendered: bool) -> str:
    url = request.url if rendered else request.url.partition("#")[0]
    who = request.headers.get("Authorization") or b""
    # A sign-in link's cookie makes the answer that link's own. The browser is given no cookies.
    if not rendered and (link := request.meta.get("opened_by")):
        who += b" via " + link.encode()
    # robots.txt often redirects to a page, and the errors stored for it must not reach that page.
    kind = 2 if request.meta.get("is_robots_txt") else rendered
    return hashlib.sha256(b"%d %b %b" % (kind, url.encode(), who)).hexdigest()


def plain_headers(headers: Headers) -> freshness.Headers:
    return {
        name.decode("latin-1").lower(): [line.decode("latin-1") for line in lines]
        for name, lines in headers.items()
        if lines
    }


def to_entry(request: Request, response: Response, requested_at: float) -> StoredResponse:
    headers = freshness.storable_headers(plain_headers(response.headers))
    return StoredResponse(
        url=response.url,
        rendered=bool(request.meta.get("playwright")),
        status=response.status,
        headers=headers,
        variant=freshness.variant(headers, plain_headers(request.headers)),
        address=str(response.ip_address or ""),
        requested_at=requested_at,
        received_at=time.time(),
        body=response.body,
    )


def to_response(entry: StoredResponse) -> Response:
    headers = Headers(entry.headers, encoding="latin-1")
    response_class = responsetypes.from_args(headers=headers, url=entry.url, body=entry.body)
    return response_class(
        entry.url,
        status=entry.status,
        headers=headers,
        body=entry.body,
        flags=["cached", "playwright"] if entry.rendered else ["cached"],
        ip_address=ip_address(entry.address) if entry.address else None,
    )
