"""Cookies that last for one input's redirects, which some sites need, and no longer."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from readcrawl.crawl.cache.middleware import CacheMiddleware
from readcrawl.crawl.meta import meta_of


class InputCookiesMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        meta = meta_of(request)
        meta.pop("opened_by", None)
        if has_jar := "redirect_cookies" in meta:
            request.headers.pop("Cookie", None)
            meta["redirect_cookies"].add_cookie_header(request)
        first = meta.get("redirect_urls", [request.url])[0]
        if first != request.url:
            meta["opened_by"] = first
            # A cached redirect has lost its cookies, but must still lead to the page they opened.
            if not ((has_jar and "Cookie" in request.headers) or self._is_cached(request)):
                del meta["opened_by"]

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers and 300 <= response.status < 400:
            jar = meta_of(request).setdefault("redirect_cookies", CookieJar())
            jar.extract_cookies(response, request)
        return response

    def _is_cached(self, request: Request) -> bool:
        cache = self._crawler.get_downloader_middleware(CacheMiddleware)
        return bool(cache and cache.storage.get(cache.storage.key(request)))
