"""Cookies that last for one input's redirects, which some sites need, and no longer."""

import hashlib

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.python import to_bytes

from readcrawl.crawl.component import Component
from readcrawl.crawl.download.cookie_jar import CookieJar
from readcrawl.crawl.download.credentials import credentials, own_cookies
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.shared import Shared


class InputCookiesMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._cache = Shared.of(crawler).cache

    def process_request(self, request: Request) -> None:
        meta, journey = meta_of(request), Journey.of(request)
        journey.opened_by = None
        if request.cookies:
            _send(request, [*own_cookies(request), *_given_cookies(request)])
        sent = _add_cookies(request, journey.cookies) if journey.cookies else []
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
        cache = self._cache
        return bool(cache and cache.storage.get(cache.storage.key(request)))


def _add_cookies(request: Request, jar: CookieJar) -> list[str]:
    """Sends the user's cookies and the jar's for this address, and returns the jar's."""
    own, pairs = own_cookies(request), jar.pairs_for(request.url)
    # A user's cookie that the site sets again is still the user's own.
    Journey.of(request).added_cookies = frozenset(pairs) - frozenset(own)
    _send(request, own + pairs)
    return pairs


def _given_cookies(request: Request) -> list[str]:
    given = request.cookies
    pairs = (
        given.items() if isinstance(given, dict) else ((one["name"], one["value"]) for one in given)
    )
    return [
        b"=".join(to_bytes(one if isinstance(one, bytes) else str(one)) for one in pair).decode(
            "latin-1"
        )
        for pair in pairs
    ]


def _send(request: Request, pairs: list[str]) -> None:
    request.headers.pop("Cookie", None)
    if pairs:
        request.headers["Cookie"] = "; ".join(dict.fromkeys(pairs)).encode("latin-1")
