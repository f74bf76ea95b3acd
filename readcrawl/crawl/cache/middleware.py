"""Sequences the cache: look up, share a download, revalidate, store, and record which it was."""

import asyncio
import itertools
import logging
import time
from dataclasses import dataclass
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Response

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.cache.policy import RefreshPolicy
from readcrawl.crawl.cache.storage import (
    SqliteCacheStorage,
    cache_key,
    plain_headers,
    to_entry,
    to_response,
)
from readcrawl.crawl.download.cookies import link_to
from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.failures import is_outage
from readcrawl.store.cache import StoredResponse

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Download:
    """One request on its way to the site, and the result that identical requests wait for."""

    key: str
    twins: tuple[object, ...]
    stored: StoredResponse | None
    started: float
    result: asyncio.Future[tuple[Response, str, float] | Exception]


class CacheMiddleware(HttpCacheMiddleware):
    """Sets meta["cache"] to miss, hit, revalidated or stale, and meta["fetched_at"]."""

    policy: RefreshPolicy
    storage: SqliteCacheStorage
    _downloads: dict[tuple[object, ...], _Download]
    _request_ids: "itertools.count[int]"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._downloads = {}
        middleware._request_ids = itertools.count(1)
        return middleware

    async def process_request(self, request: Request) -> Response | None:  # type: ignore[override]
        if not self.policy.should_cache_request(request):
            return None
        if "request_id" not in request.meta:
            request.meta["request_id"] = next(self._request_ids)
        self._recall_cookies(request)
        stored = self._stored(request, rendered=bool(request.meta.get("playwright")))
        # A site that answers only browsers has left a rendered copy and no plain one.
        accepts_rendered = request.meta.get("accept_rendered") and "opened_by" not in request.meta
        usable = stored or (accepts_rendered and self._stored(request, rendered=True))
        # A redirect back to an earlier address expects another answer, thanks to a cookie.
        if usable and request.url not in request.meta.get("redirect_urls", ()):
            if "stale_because" in request.meta:
                return self._reuse(request, usable, "stale")
            if self.policy.is_fresh(usable, request):
                return self._reuse(request, usable, "hit")
            if self.policy.refresh(request) != "force":
                request.meta["stale_fallback"] = request.replace(headers=request.headers.copy())
        return await self._ask(request, stored)

    def process_response(self, request: Request, response: Response) -> Response:  # type: ignore[override]
        if download := self._finish(request):
            try:
                response, decision = self._absorb(request, response, download)
            except Exception as error:
                download.result.set_result(error)
                raise
            self._record(request, decision, time.time())
            download.result.set_result((response, decision, request.meta["fetched_at"]))
        self._settle_redirects(request, response.status)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:  # type: ignore[override]
        if download := self._finish(request):
            self._log(request, "failed")
            download.result.set_result(exception)

    def _recall_cookies(self, request: Request) -> None:
        """A stored redirect has lost its cookies, but must still lead to the page they opened."""
        if "opened_by" not in request.meta and (link := link_to(request)):
            request.meta["opened_by"] = link
            if self.storage.get(cache_key(request, rendered=False)) is None:
                del request.meta["opened_by"]

    def _stored(self, request: Request, rendered: bool) -> StoredResponse | None:
        entry = self.storage.get(cache_key(request, rendered=rendered))
        if entry is None or not self.policy.answers(entry, request):
            return None
        return entry if Guard.of(self.crawler).rule_for(request).permits(entry.address) else None

    async def _ask(self, request: Request, stored: StoredResponse | None) -> Response | None:
        key = cache_key(request, rendered=bool(request.meta.get("playwright")))
        twins = (
            key,
            repr(sorted(request.headers.items())),
            Guard.of(self.crawler).rule_for(request).trusted,
            request.meta.get("article"),
            request.meta.get("sources"),
        )
        if twins in self._downloads:
            self._log(request, "merged")
            result = await asyncio.shield(self._downloads[twins].result)
            if isinstance(result, Exception):
                raise result
            response, request.meta["cache"], request.meta["fetched_at"] = result
            return response.replace(request=request)
        future = asyncio.get_running_loop().create_future()
        download = _Download(key, twins, stored, time.time(), future)
        self._downloads[twins] = request.meta["_cache_download"] = download
        if stored:
            for name, value in freshness.validators(stored).items():
                request.headers[name] = value.encode("latin-1")
        return None

    def _finish(self, request: Request) -> _Download | None:
        download: _Download | None = request.meta.pop("_cache_download", None)
        if download:
            del self._downloads[download.twins]
            # They are this entry's: a redirect must not carry them to another address.
            for name in freshness.validators(download.stored) if download.stored else ():
                del request.headers[name]
        return download

    def _absorb(
        self, request: Request, response: Response, download: _Download
    ) -> tuple[Response, str]:
        entry, stored = to_entry(request, response, download.started), download.stored
        if entry.status == 304 and stored:
            entry = freshness.revalidated(stored, entry, plain_headers(request.headers))
            if self.policy.may_store(entry):
                self.storage.renew(download.key, stored, entry)
            else:
                self.storage.delete(download.key)
            return to_response(entry), "revalidated"
        if not self.policy.is_an_answer(entry, request):
            self.stats.inc_value("httpcache/uncacheable")
        elif entry.status in freshness.REDIRECTS and not _leads_to_same(stored, entry):
            # It may lead to a maintenance page, so the good copy stays until the end is known.
            held = request.meta.get("_held_redirects", ())
            request.meta["_held_redirects"] = (*held, (download.key, entry, stored is None))
            if stored is None:
                self._store(download.key, entry)
        else:
            self._store(download.key, entry)
        return response, "miss"

    def _settle_redirects(self, request: Request, status: int) -> None:
        """New redirects are kept if they end in a page, and forgotten if they end in an outage."""
        is_page = status in (*freshness.GOOD_STATUSES, *request.meta.get("cache_statuses", ()))
        if is_page and request.meta.get("cache") != "stale":
            for key, entry, _ in request.meta.pop("_held_redirects", ()):
                if entry.url != request.url:
                    self._store(key, entry)
        elif is_outage(status):
            for key, _, is_first in request.meta.get("_held_redirects", ()):
                if is_first:
                    self.storage.delete(key)

    def _store(self, key: str, entry: StoredResponse) -> None:
        if self.policy.may_store(entry):
            self.stats.inc_value("httpcache/store")
            self.storage.put(key, entry)
        else:
            self.stats.inc_value("httpcache/uncacheable")
            self.storage.delete(key)

    def _reuse(self, request: Request, entry: StoredResponse, decision: str) -> Response:
        self._record(request, decision, entry.received_at)
        return to_response(entry)

    def _record(self, request: Request, decision: str, fetched_at: float) -> None:
        request.meta["cache"], request.meta["fetched_at"] = decision, fetched_at
        self._log(request, decision)

    def _log(self, request: Request, decision: str) -> None:
        # robots.txt is counted apart, so that the plain counters are about pages.
        group = "robotstxt/cache" if request.meta.get("is_robots_txt") else "httpcache"
        self.stats.inc_value(f"{group}/{decision}")
        logger.info(
            "[request %s] cache %s (refresh=%s) %s%s",
            request.meta["request_id"],
            decision,
            self.policy.refresh(request),
            "rendered " if request.meta.get("playwright") else "",
            request.url,
        )


def _leads_to_same(stored: StoredResponse | None, redirect: StoredResponse) -> bool:
    if stored is None or stored.status not in freshness.REDIRECTS:
        return False
    return stored.headers["location"] == redirect.headers["location"]
