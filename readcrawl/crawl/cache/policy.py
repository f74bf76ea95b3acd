"""HTTPCACHE_POLICY: the refresh modes, behind the interface of Scrapy's cache policies."""

import time
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.cache.storage import to_entry
from readcrawl.crawl.context import Context
from readcrawl.crawl.failures import is_cut_off, is_outage
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.sources.feeds.parsing import source_kind
from readcrawl.store.cache import StoredResponse


class RefreshPolicy:
    def __init__(self, settings: BaseSettings) -> None:
        self._default = freshness.parse_refresh(settings.get("READCRAWL_REFRESH", "default"))
        self._ignored_schemes = settings.getlist("HTTPCACHE_IGNORE_SCHEMES")
        self._ignored_statuses = {*map(int, settings.getlist("HTTPCACHE_IGNORE_HTTP_CODES"))}
        self._ignored_directives = {
            name.lower() for name in settings.getlist("HTTPCACHE_IGNORE_RESPONSE_CACHE_CONTROLS")
        }
        self._run_started = time.time()
        # When the killed run began, if this run repeats one.
        self.resumes_from: float | None = None

    def should_cache_request(self, request: Request) -> bool:
        is_ignored = request.url.partition(":")[0] in self._ignored_schemes
        return request.method == "GET" and not (is_ignored or meta_of(request).get("dont_cache"))

    def should_cache_response(self, response: Response, request: Request) -> bool:
        return self.is_an_answer(response, request) and "no-store" not in self._directives(response)

    def is_cached_response_fresh(self, cachedresponse: Response, request: Request) -> bool:
        """For a stale response, also makes the request conditional, as Scrapy's policies do."""
        meta = meta_of(request)
        # Scrapy's own storages give no entry, only the response and when it was stored.
        entry = Journey.of(request).stored or replace(
            to_entry(request, cachedresponse),
            requested_at=meta["cache_timestamp"],
            received_at=meta["cache_timestamp"],
        )
        if self._is_fresh(entry, request):
            return True
        for name, value in freshness.validators(entry).items():
            request.headers[name] = value.encode("latin-1")
        return False

    def is_cached_response_valid(
        self, cachedresponse: Response, response: Response, request: Request
    ) -> bool:
        return response.status == 304

    def may_stand_in(self, cachedresponse: Response, request: Request) -> bool:
        """Whether the stored copy may be used while its site is down (RFC 9111, 4.2.4)."""
        refresh = self.refresh(request)
        is_forbidden = self._directives(cachedresponse).keys() & {"must-revalidate", "no-cache"}
        return refresh != "force" and not (refresh == "default" and is_forbidden)

    def refresh(self, request: Request) -> freshness.Refresh:
        asked = meta_of(request).get("refresh")
        return self._default if asked is None else freshness.parse_refresh(asked)

    def is_an_answer(self, response: Response, request: Request) -> bool:
        """False for errors and cut pages, which are not stored and displace nothing."""
        status = response.status
        if status in self._ignored_statuses or is_cut_off(response):
            return False
        if status in freshness.REDIRECTS:
            return "Location" in response.headers
        # That a site has no robots.txt is worth remembering.
        is_absent = Context.of(request).is_robots_txt and status >= 400
        return status in freshness.GOOD_STATUSES or bool(is_absent and not is_outage(status))

    def _directives(self, response: Response) -> dict[str, str]:
        lines = [line.decode("latin-1") for line in response.headers.getlist("Cache-Control")]
        return freshness.directives({"cache-control": lines}, self._ignored_directives)

    def _is_fresh(self, entry: StoredResponse, request: Request) -> bool:
        # A feed is where news of new pages comes from, so it is asked in every mode.
        if Context.of(request).wants_sources and not entry.rendered and source_kind(entry.body):
            return False
        refresh = self.refresh(request)
        if self.resumes_from and refresh != "force" and entry.received_at >= self.resumes_from:
            return True
        return freshness.is_fresh(
            entry, refresh, time.time(), self._run_started, self._ignored_directives
        )
