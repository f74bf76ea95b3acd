"""Sequences the cache: look up, revalidate, store, and record which it was."""

import itertools
import logging
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.cache.entries import to_entry
from readcrawl.crawl.component import Component
from readcrawl.crawl.context import Context
from readcrawl.crawl.failures import NotCached, is_outage
from readcrawl.crawl.journey import Journey, Replacement
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.shared import Shared
from readcrawl.store.cache import StoredResponse

logger = logging.getLogger(__name__)


class CacheMiddleware(Component):
    """Scrapy's middleware would hide that a copy is stale, and let a redirect replace a page."""

    def __init__(self, crawler: Crawler) -> None:
        shared = Shared.of(crawler)
        if not shared.cache:
            raise NotConfigured
        self.policy, self.storage = shared.cache.policy, shared.cache.storage
        self._crawler, self._guard, self._request_ids = crawler, shared.guard, itertools.count(1)

    def process_request(self, request: Request) -> Response | None:
        journey = Journey.of(request)
        journey.cache, journey.fetched_at = "miss", None
        if not self.policy.should_cache_request(request):
            return None
        journey.request_id = journey.request_id or next(self._request_ids)
        cached = self._retrieve(request)
        if cached is None and self._crawler.settings.getbool("HTTPCACHE_IGNORE_MISSING"):
            self._log(request, "ignore")
            raise NotCached
        # A redirect back to an earlier address expects another answer, thanks to a cookie.
        if cached is None or request.url in meta_of(request).get("redirect_urls", ()):
            journey.is_awaited = True
            return None
        if journey.stale_because:
            return self._reuse(request, cached, "stale")
        unconditional = request.headers.copy()
        if self.policy.is_cached_response_fresh(cached, request):
            return self._reuse(request, cached, "hit")
        if self.policy.may_stand_in(cached, request):
            journey.keep_as_fallback(request, unconditional)
        journey.is_awaited = True
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        journey, is_merged = Journey.of(request), "merged" in response.flags
        if journey.is_awaited:
            response, journey.cache = self._absorb(request, response, _end_exchange(request))
            self._log(request, "merged" if is_merged else journey.cache)
        if is_outage(response.status):
            # A first redirect that ends in an outage most likely leads to a maintenance page.
            for one in journey.replacements:
                if one.old is None:
                    self.storage.delete(one.key)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if Journey.of(request).is_awaited:
            _end_exchange(request)
            self._log(request, "failed")

    def _retrieve(self, request: Request) -> Response | None:
        cached = self.storage.retrieve_response(self._crawler.spider, request)
        rule = self._guard.rule_for(request)
        if cached is None or not rule.permits(str(cached.ip_address or "")):
            Journey.of(request).stored = None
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
        key, entry = self.storage.key(request), to_entry(request, response)
        # A stored copy is protected even if this request could not use it, as with Vary.
        stored, journey = stored or self.storage.get(key), Journey.of(request)
        if not self.policy.should_cache_response(response, request):
            self._crawler.stats.inc_value("httpcache/uncacheable")
            if stored and self.policy.is_an_answer(response, request):
                journey.replacements += (Replacement(key, entry, stored, may_store=False),)
            return response, "miss"
        self._crawler.stats.inc_value("httpcache/store")
        is_change = stored is not None and _substance(stored) != _substance(entry)
        if not is_change:
            self.storage.store_response(self._crawler.spider, request, response)
        if is_change or (stored is None and response.status in freshness.REDIRECTS):
            journey.replacements += (Replacement(key, entry, stored),)
        return response, "miss"

    def _reuse(self, request: Request, cached: Response, decision: str) -> Response:
        journey = Journey.of(request)
        if journey.stored:
            # RFC 9111, 4 requires Age on an answer that was not revalidated.
            cached.headers["Age"] = int(freshness.current_age(journey.stored, time.time()))
        journey.stored, journey.cache = None, decision
        journey.fetched_at = meta_of(request)["cache_timestamp"]
        self._log(request, decision)
        return cached

    def _log(self, request: Request, decision: str) -> None:
        # robots.txt is counted apart, so that the plain counters are about pages.
        group = "robotstxt/cache" if Context.of(request).is_robots_txt else "httpcache"
        self._crawler.stats.inc_value(f"{group}/{decision}")
        logger.info(
            "[request %s] cache %s (refresh=%s) %s%s",
            Journey.of(request).request_id,
            decision,
            self.policy.refresh(request),
            "rendered " if meta_of(request).get("playwright") else "",
            request.url,
        )


def _substance(entry: StoredResponse) -> object:
    return entry.headers["location"] if entry.status in freshness.REDIRECTS else entry.body


def _end_exchange(request: Request) -> StoredResponse | None:
    """The entry that the reply updates. A plain reply never updates the browser's copy."""
    journey = Journey.of(request)
    stored, journey.stored, journey.is_awaited = journey.stored, None, False
    # A redirect must not carry this entry's If-None-Match and the like to another address.
    for name in freshness.validators(stored) if stored else ():
        request.headers.pop(name, None)
    return (
        stored if stored and stored.rendered == bool(meta_of(request).get("playwright")) else None
    )
