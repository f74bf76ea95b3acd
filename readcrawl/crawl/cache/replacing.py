"""A stored page is replaced only once it is known what replaces it.

A site in trouble answers with a notice, an empty page or a redirect to one. So a new entry waits
until the request has ended, after any redirects, extraction and browser retry.
"""

import json
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from readcrawl.crawl.cache.freshness import REDIRECTS
from readcrawl.crawl.cache.middleware import CacheMiddleware
from readcrawl.crawl.cache.storage import SqliteCacheStorage
from readcrawl.crawl.meta import Replacement, meta_of
from readcrawl.model import Failure


class ReplaceMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        meta = meta_of(request)
        waiting = meta.pop("cache_replacements", ())
        cache = self._crawler.get_downloader_middleware(CacheMiddleware) if waiting else None
        if not cache or "stale_because" in meta or response.status in REDIRECTS:
            return response
        result = meta["extracted_page"].result if "extracted_page" in meta else None
        if not (result or cache.policy.is_an_answer(response, request)):
            return response
        is_junk = result is not None and isinstance(result.value, Failure)
        for one in waiting:
            # A cookie's redirect may lead back to its own address, where the page then belongs.
            is_passed = one.entry.status in REDIRECTS and one.entry.url == request.url
            if one.old and not is_passed and not (is_junk and _was_good(cache.storage, one)):
                _replace(cache.storage, one)
        return response


def _replace(storage: SqliteCacheStorage, one: Replacement) -> None:
    if not one.may_store:
        return storage.delete(one.key)
    storage.put(one.key, one.entry)
    if one.extraction:
        storage.put_extraction(one.key, *one.extraction)
    return None


def _was_good(storage: SqliteCacheStorage, one: Replacement) -> bool:
    """Unless it is known to have been junk as well."""
    result = storage.extraction(one.key)
    return not (result and "outcome" in json.loads(result)["value"])
