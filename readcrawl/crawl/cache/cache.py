"""A crawl's cache. A stored page is replaced only once it is known what replaces it.

A site in trouble answers with a notice, an empty page or a redirect to one. So a new entry waits
in the request's journey until it is committed, after any redirects, extraction and browser retry.
"""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import load_object

from readcrawl.crawl.cache.freshness import REDIRECTS
from readcrawl.crawl.cache.policy import RefreshPolicy
from readcrawl.crawl.cache.storage import SqliteCacheStorage
from readcrawl.crawl.context import Context
from readcrawl.crawl.extracting.stored_results import Extracted, is_failure
from readcrawl.crawl.journey import Journey
from readcrawl.model import Cause, Failure


class Cache:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.policy: RefreshPolicy = load_object(settings["HTTPCACHE_POLICY"])(settings)
        self.storage: SqliteCacheStorage = load_object(settings["HTTPCACHE_STORAGE"])(settings)
        crawler.signals.connect(self.storage.open_spider, signals.spider_opened)
        crawler.signals.connect(self.storage.close_spider, signals.spider_closed)

    def commit(
        self,
        request: Request,
        response: Response,
        extracted: Extracted | None,
        value: object,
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
