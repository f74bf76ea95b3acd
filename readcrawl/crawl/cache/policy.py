"""HTTPCACHE_POLICY: the refresh modes, applied to Scrapy's requests."""

import time

from scrapy import Request
from scrapy.settings import BaseSettings

from readcrawl.crawl.cache import freshness
from readcrawl.crawl.cache.storage import plain_headers
from readcrawl.crawl.download.transport import unwanted_type
from readcrawl.sources.feeds.parsing import source_kind
from readcrawl.store.cache import StoredResponse


class RefreshPolicy:
    def __init__(self, settings: BaseSettings) -> None:
        self._default = freshness.parse_refresh(settings["READCRAWL_REFRESH"])
        self._run_started = time.time()
        # When the run began that this one repeats, if that was cut short.
        self.resumes_from: float | None = None

    def refresh(self, request: Request) -> freshness.Refresh:
        asked = request.meta.get("refresh")
        return self._default if asked is None else freshness.parse_refresh(asked)

    def should_cache_request(self, request: Request) -> bool:
        return request.method == "GET" and not request.meta.get("dont_cache")

    def answers(self, entry: StoredResponse, request: Request) -> bool:
        # `fetch` stores what a crawl would have refused to download.
        if unwanted_type(request, entry.status, entry.headers.get("content-type", [""])[0]):
            return False
        return entry.variant == freshness.variant(entry.headers, plain_headers(request.headers))

    def is_fresh(self, entry: StoredResponse, request: Request) -> bool:
        # A feed is where news of new pages comes from, so it is asked in every mode.
        if request.meta.get("sources") and not entry.rendered and source_kind(entry.body):
            return False
        refresh = self.refresh(request)
        if self.resumes_from and refresh != "force" and entry.received_at >= self.resumes_from:
            return True
        return freshness.is_fresh(entry, refresh, time.time(), self._run_started)

    def is_an_answer(self, entry: StoredResponse, request: Request) -> bool:
        """False for errors, which are neither stored nor allowed to displace anything."""
        if entry.status in freshness.REDIRECTS:
            return "location" in entry.headers
        also = request.meta.get("cache_statuses", ())
        return entry.status in freshness.GOOD_STATUSES or entry.status in also

    def may_store(self, entry: StoredResponse) -> bool:
        return "no-store" not in freshness.directives(entry.headers)
