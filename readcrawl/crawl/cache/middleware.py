"""Sequences the cache: look up, revalidate, store, and record which it was."""

import itertools
import logging
import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Response

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.cache.entries import to_entry
from readcrawl.crawl.cache.policy import RefreshPolicy
from readcrawl.crawl.cache.storage import SqliteCacheStorage
from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.failures import NotCached, is_outage
from readcrawl.crawl.meta import Provenance, Replacement, meta_of
from readcrawl.store.cache import StoredResponse

logger = logging.getLogger(__name__)


class CacheMiddleware(HttpCacheMiddleware):
    """Scrapy's own would hide that a copy is stale, and let any redirect replace a good page."""

    policy: RefreshPolicy
    storage: SqliteCacheStorage
    _request_ids: "itertools.count[int]"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._request_ids = itertools.count(1)
        return middleware

    def process_request(self, request: Request) -> Response | None:  # type: ignore[override]
        meta = meta_of(request)
        meta.pop("cache_provenance", None)
        if not self.policy.should_cache_request(request):
            return None
        if "request_id" not in meta:
            meta["request_id"] = next(self._request_ids)
        cached = self._retrieve(request)
        if cached is None and self.ignore_missing:
            del meta["stored_entry"]
            self._log(request, "ignore")
            raise NotCached
        # A redirect back to an earlier address expects another answer, thanks to a cookie.
        if cached is None or request.url in meta.get("redirect_urls", ()):
            return None
        if "stale_because" in meta:
            return self._reuse(request, cached, "stale")
        unconditional = request.headers.copy()
        if self.policy.is_cached_response_fresh(cached, request):
            return self._reuse(request, cached, "hit")
        if self.policy.may_stand_in(cached, request):
            meta["stale_fallback"] = request.replace(headers=unconditional)
            del meta_of(meta["stale_fallback"])["stored_entry"]
        return None

    def process_response(self, request: Request, response: Response) -> Response:  # type: ignore[override]
        meta, is_merged = meta_of(request), "merged" in response.flags
        if "stored_entry" in meta:
            response, decision = self._absorb(request, response, _end_exchange(request))
            meta["cache_provenance"] = Provenance(decision, time.time())
            self._log(request, "merged" if is_merged else decision)
        if is_outage(response.status):
            # A first redirect that ends in an outage most likely leads to a maintenance page.
            for one in meta.get("cache_replacements", ()):
                if one.old is None:
                    self.storage.delete(one.key)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:  # type: ignore[override]
        if "stored_entry" in meta_of(request):
            _end_exchange(request)
            self._log(request, "failed")

    def _retrieve(self, request: Request) -> Response | None:
        cached = self.storage.retrieve_response(self.crawler.spider, request)
        rule = Guard.of(self.crawler).rule_for(request)
        if cached is None or not rule.permits(str(cached.ip_address or "")):
            meta_of(request)["stored_entry"] = None
            return None
        cached.flags.insert(0, "cached")
        return cached

    def _absorb(
        self, request: Request, response: Response, stored: StoredResponse | None
    ) -> tuple[Response, str]:
        if stored and response.status == 304:
            renewed = self.storage.renew(request, stored, response)
            if not self.policy.should_cache_response(renewed, request):
                self.storage.delete(self.storage.key(request))
            return renewed, "revalidated"
        # A copy that this request could not use, such as another variant, is as worth keeping.
        stored = stored or self.storage.get(self.storage.key(request))
        if not self.policy.should_cache_response(response, request):
            self.stats.inc_value("httpcache/uncacheable")
            if stored and self.policy.is_an_answer(response, request):
                _hold(
                    request,
                    Replacement(
                        self.storage.key(request),
                        to_entry(request, response),
                        stored,
                        may_store=False,
                    ),
                )
            return response, "miss"
        self.stats.inc_value("httpcache/store")
        is_change = stored is not None and _substance(stored) != _substance(
            to_entry(request, response)
        )
        if not is_change:
            self.storage.store_response(self.crawler.spider, request, response)
        if is_change or (stored is None and response.status in freshness.REDIRECTS):
            _hold(
                request, Replacement(self.storage.key(request), to_entry(request, response), stored)
            )
        return response, "miss"

    def _reuse(self, request: Request, cached: Response, decision: str) -> Response:
        meta = meta_of(request)
        del meta["stored_entry"]
        meta["cache_provenance"] = Provenance(decision, meta["cache_timestamp"])
        self._log(request, decision)
        return cached

    def _log(self, request: Request, decision: str) -> None:
        meta = meta_of(request)
        # robots.txt is counted apart, so that the plain counters are about pages.
        group = "robotstxt/cache" if meta.get("is_robots_txt") else "httpcache"
        self.stats.inc_value(f"{group}/{decision}")
        logger.info(
            "[request %s] cache %s (refresh=%s) %s%s",
            meta["request_id"],
            decision,
            self.policy.refresh(request),
            "rendered " if meta.get("playwright") else "",
            request.url,
        )


def _hold(request: Request, replacement: Replacement) -> None:
    meta = meta_of(request)
    meta["cache_replacements"] = (*meta.get("cache_replacements", ()), replacement)


def _substance(entry: StoredResponse) -> object:
    return entry.headers["location"] if entry.status in freshness.REDIRECTS else entry.body


def _end_exchange(request: Request) -> StoredResponse | None:
    """The entry that the reply updates. A plain reply never updates the browser's copy."""
    meta = meta_of(request)
    stored = meta.pop("stored_entry")
    # A redirect must not carry this entry's If-None-Match and the like to another address.
    for name in freshness.validators(stored) if stored else ():
        request.headers.pop(name, None)
    return stored if stored and stored.rendered == bool(meta.get("playwright")) else None
