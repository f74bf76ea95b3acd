"""Sequences the cache: look up, revalidate, store, and record which it was.

A site in trouble answers with a notice, an empty page or a redirect to one. So a changed entry
waits in the request's journey until it is committed, after any redirects, extraction and render.
"""

import itertools
import logging
import time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.misc import load_object

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.cache.freshness import REDIRECTS
from readcrawl.crawl.cache.policy import RefreshPolicy
from readcrawl.crawl.cache.storage import SqliteCacheStorage, to_entry
from readcrawl.crawl.component import Component
from readcrawl.crawl.context import Context
from readcrawl.crawl.extracting.stored_results import Extracted, is_failure
from readcrawl.crawl.failures import NotCached, is_outage
from readcrawl.crawl.journey import Journey, Replacement
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.shared import Shared
from readcrawl.model import Cause, Failure
from readcrawl.store.cache import StoredResponse

logger = logging.getLogger(__name__)


class CacheMiddleware(Component):
    """Scrapy's middleware would hide that a copy is stale, and let a redirect replace a page."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        if not settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured
        self.policy: RefreshPolicy = load_object(settings["HTTPCACHE_POLICY"])(settings)
        self.storage: SqliteCacheStorage = load_object(settings["HTTPCACHE_STORAGE"])(settings)
        crawler.signals.connect(self.storage.open_spider, signals.spider_opened)
        crawler.signals.connect(self.storage.close_spider, signals.spider_closed)
        self._crawler, self._guard = crawler, Shared.of(crawler).guard
        self._request_ids = itertools.count(1)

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
        # A redirect back to an earlier address gets no copy: its cookie should change the answer.
        if cached and request.url not in meta_of(request).get("redirect_urls", ()):
            if journey.stale_because:
                return self._reuse(request, cached, "stale")
            unconditional = request.headers.copy()
            if self.policy.is_cached_response_fresh(cached, request):
                return self._reuse(request, cached, "hit")
            if self.policy.may_stand_in(cached, request):
                journey.keep_as_fallback(request, unconditional)
        journey.awaited_key = self.storage.key(request)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        journey, is_merged = Journey.of(request), "merged" in response.flags
        if journey.awaited_key:
            response, journey.cache = self._absorb(request, response, _end_exchange(request))
            self._log(request, "merged" if is_merged else journey.cache)
        if is_outage(response.status):
            # A first redirect that ends in an outage most likely leads to a maintenance page.
            for one in journey.replacements:
                if one.old is None:
                    self.storage.delete(one.key)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if Journey.of(request).awaited_key:
            _end_exchange(request)
            self._log(request, "failed")

    def commit(
        self, request: Request, response: Response, extracted: Extracted | None, value: object
    ) -> None:
        """`extracted` is the download's result. `response` and `value` may be the browser's."""
        journey, storage = Journey.of(request), self.storage
        is_answer = self.policy.is_an_answer(response, request) and response.status not in REDIRECTS
        held_back = set()
        for one in journey.replacements:
            # A cookie's redirect may lead back to its own address, where the page then belongs.
            if not one.old or (one.entry.status in REDIRECTS and one.entry.url == request.url):
                continue
            if not is_answer or journey.stale_because or self._is_worse(value, one.key, request):
                held_back.add(one.key)
            elif one.may_store:
                storage.put(one.key, one.entry)
            else:
                storage.delete(one.key)
        # Until a new entry replaces the old entry, the stored result must stay as it is.
        if extracted and extracted.record and is_answer and extracted.key not in held_back:
            storage.put_extraction(extracted.key, *extracted.record)

    def _is_worse(self, value: object, key: str, request: Request) -> bool:
        if not isinstance(value, Failure):
            return False
        if stored := self.storage.extraction(key):
            return not is_failure(stored)
        # A caller that asks for no article may want a short page, but not an error notice.
        return Context.of(request).is_article or value.cause not in (None, Cause.SCRIPT_SHELL)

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
        if is_change or (stored is None and response.status in REDIRECTS):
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
    return entry.headers["location"] if entry.status in REDIRECTS else entry.body


def _end_exchange(request: Request) -> StoredResponse | None:
    """The entry that the reply updates. A plain reply never updates the browser's copy."""
    journey = Journey.of(request)
    stored, journey.stored, journey.awaited_key = journey.stored, None, None
    # A redirect must not carry this entry's If-None-Match and the like to another address.
    for name in freshness.validators(stored) if stored else ():
        request.headers.pop(name, None)
    is_rendered = bool(meta_of(request).get("playwright"))
    return stored if stored and stored.rendered == is_rendered else None
