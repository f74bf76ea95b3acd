"""Has each article page extracted as it arrives, so that the browser retry can judge it."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.extracting.stored_results import extract_once
from readcrawl.crawl.items import Page
from readcrawl.crawl.meta import meta_of


class ExtractionMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = meta_of(request)
        # A spider may have copied the meta of the page that linked here.
        meta.pop("extracted_page", None)
        if meta.get("article") and response.status in GOOD_STATUSES:
            page = meta["extracted_page"] = Page.downloaded(request, response)
            page.take(await extract_once(self._crawler, request, page))
        return response
