"""Has each article page extracted, tries the browser once if need be, and keeps the better."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.cache.storage import cache_key
from readcrawl.crawl.extracting.stored_results import extract_once
from readcrawl.crawl.failures import failure_from, http_failure
from readcrawl.crawl.items import Page
from readcrawl.extraction.job import Result
from readcrawl.model import Article, Outcome

RENDER_MODES = ("auto", "never", "always")

_INHERITED = ("refresh", "trusted_host", "dont_obey_robotstxt", "dont_cache", "request_id")
_OF_THE_COPY = ("cache", "fetched_at", "stale_because")


class RenderMiddleware:
    """For requests with meta["article"]. Leaves meta["extraction"] and meta["render_note"]."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if request.meta.get("article"):
            request.meta["accept_rendered"] = self._mode(request) != "never"

    async def process_response(self, request: Request, response: Response) -> Response:
        forbidden = response.status == 403
        if not request.meta.get("article") or not (forbidden or response.status in GOOD_STATUSES):
            return response
        plain = None if forbidden else await self._extract(request, response)
        request.meta["extraction"] = plain
        mode = self._mode(request)
        if mode == "never" or "playwright" in response.flags:
            return response
        is_page = plain and isinstance(plain.value, Article)
        if plain and not plain.wants_browser and (mode == "auto" or not is_page):
            return response
        return await self._try_browser(request, response, plain)

    def _mode(self, request: Request) -> str:
        return str(request.meta.get("render") or self._crawler.settings["READCRAWL_RENDER"])

    async def _try_browser(
        self, request: Request, response: Response, plain: Result | None
    ) -> Response:
        stats, asked = self._crawler.stats, _render_request(request, response, plain)
        try:
            rendered = await self._crawler.engine.download_async(asked)
        except Exception as error:
            # Scrapy leaves these two in a reference cycle, and both lead to the page's body.
            error.__traceback__ = asked.meta["served_html"] = None
            if failure_from(error).outcome is Outcome.INTERRUPTED:
                raise
            stats.inc_value("render/failed")
            request.meta["render_note"] = f"browser: {failure_from(error).detail}"
            return response
        if rendered.status not in GOOD_STATUSES:
            stats.inc_value("render/failed")
            request.meta["render_note"] = f"browser: {http_failure(rendered.status).detail}"
            return response
        result = await self._extract(request, rendered)
        if plain and not _is_better(result, plain, always=self._mode(request) == "always"):
            stats.inc_value("render/no_better")
            request.meta["render_note"] = "the browser found no more"
            return response
        stats.inc_value("render/kept")
        request.meta["extraction"] = result
        request.meta.update({name: rendered.meta.get(name) for name in _OF_THE_COPY})
        return rendered.replace(request=request)

    async def _extract(self, request: Request, response: Response) -> Result:
        response.request = response.request or request
        job = Page.from_response(response).job(self._crawler.settings)
        key = cache_key(request, rendered="playwright" in response.flags)
        return await extract_once(self._crawler, job, key)


def _render_request(request: Request, response: Response, plain: Result | None) -> Request:
    meta = {name: request.meta[name] for name in _INHERITED if name in request.meta}
    meta.update(playwright=True, dont_retry=True, served_html=response.body)
    meta["has_article"] = plain is not None and not plain.wants_browser
    if "stale_because" in request.meta:
        meta["stale_because"] = request.meta["stale_because"]
    login = request.headers.get("Authorization")
    headers = {"Authorization": login} if login else {}
    return Request(request.url, headers=headers, meta=meta, callback=NO_CALLBACK)


def _is_better(rendered: Result, plain: Result, *, always: bool) -> bool:
    is_article, was_article = (isinstance(one.value, Article) for one in (rendered, plain))
    if is_article != was_article:
        return is_article
    # Scripts that put up a paywall take most of the text away.
    return rendered.length > plain.length * (0.5 if always else 1)
