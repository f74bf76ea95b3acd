"""Cookies that last for one input's redirects, which some sites need, and no longer."""

import hashlib
from operator import itemgetter

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from readcrawl.crawl.cache.middleware import CacheMiddleware
from readcrawl.crawl.component import Component
from readcrawl.crawl.download.cookie_jar import CookieJar
from readcrawl.crawl.download.credentials import credentials, own_cookies
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of


class InputCookiesMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._crawler = crawler

    def process_request(self, request: Request) -> None:
        meta, journey = meta_of(request), Journey.of(request)
        journey.opened_by = None
        sent = journey.cookies.pairs_for(request.url) if journey.cookies else []
        if request.cookies or journey.cookies:
            own = [*own_cookies(request), *_given_cookies(request)]
            # A user's cookie that the site sets again is still the user's own.
            journey.added_cookies = frozenset(sent) - frozenset(own)
            request.headers.pop("Cookie", None)
            if pairs := dict.fromkeys(own + sent):
                request.headers["Cookie"] = "; ".join(pairs).encode("latin-1")
        first = meta.get("redirect_urls", [request.url])[0]
        who = f" {hashlib.sha256(given).hexdigest()}" if (given := credentials(request)) else ""
        if "redirect_urls" not in meta:
            # A redirect may drop the login that the site's cookie then stands for.
            journey.opened_as = who
        if first != request.url or who != journey.opened_as:
            journey.opened_by = first + journey.opened_as
            # A cached redirect has lost its cookies, but must still lead to the page they opened.
            if not (sent or self._is_cached(request)):
                journey.opened_by = None

    def process_response(self, request: Request, response: Response) -> Response:
        # A page's cookies are kept too, since it may redirect with a refresh tag.
        for line in response.headers.getlist("Set-Cookie") if response.status < 400 else ():
            journey = Journey.of(request)
            journey.cookies = journey.cookies or CookieJar()
            journey.cookies.take(request.url, line.decode("latin-1"))
        return response

    def _is_cached(self, request: Request) -> bool:
        cache = self._crawler.get_downloader_middleware(CacheMiddleware)
        return bool(cache and cache.storage.get(cache.storage.key(request)))


def _given_cookies(request: Request) -> list[str]:
    given = request.cookies or {}
    pairs = given.items() if isinstance(given, dict) else map(itemgetter("name", "value"), given)
    return [f"{_as_sent(name)}={_as_sent(value)}" for name, value in pairs]


def _as_sent(part: object) -> str:
    return (part if isinstance(part, bytes) else str(part).encode()).decode("latin-1")
