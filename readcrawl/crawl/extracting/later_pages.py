"""Follows an article's pager, and puts the joined article in place of its first page."""

import asyncio
import time
from dataclasses import dataclass, replace
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from readcrawl.crawl.download.credentials import own_cookies
from readcrawl.crawl.extracting.pool import ExtractionPool
from readcrawl.crawl.failures import failure_from, http_failure
from readcrawl.crawl.items import Page
from readcrawl.crawl.meta import SECRETS_SO_FAR, for_scrapy, meta_of, only
from readcrawl.extraction.completeness.continuation import Relation, adds_little, relation
from readcrawl.extraction.job import JoinJob, Result
from readcrawl.model import MISSING_PAGES, PAYWALL, Article, Failure, Outcome, as_failure
from readcrawl.urls import host_of, page_key

_INHERITED = (
    *("refresh", "render", "trusted_host", "dont_obey_robotstxt", "dont_cache", "request_id"),
    *("download_maxsize", "download_timeout", "proxy", "is_default_proxy", "wanted_extractor"),
    *SECRETS_SO_FAR,
    # Scrapy's own, in a project that has the add-on.
    *("_auth_proxy", "cookiejar"),
)
# The article's `cache` is the first of these that any of its pages has.
_CACHE_ORDER = ("stale", "miss", "revalidated", "hit")


@dataclass(frozen=True, slots=True)
class _Ending:
    """Why no further page was joined."""

    partial: str | None = None
    note: str | None = None


class LaterPagesMiddleware:
    """Each later page passes all the other middlewares, and so arrives extracted."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = meta_of(request)
        meta.pop("pager_note", None)
        page = meta.get("extracted_page")
        if not (page and page.result) or "is_later_page" in meta or "served_shell" in meta:
            return response
        first = page.result.value
        if not isinstance(first, Article) or first.partial != MISSING_PAGES:
            return response
        if page.result.missing:
            meta["pager_note"] = page.result.missing
            return response
        if page.wants_links and page.result.is_index:
            # Its pager is followed as links are.
            page.result = replace(page.result, value=first.marked(MISSING_PAGES))
            return response
        if page.result.has_previous_page:
            meta["pager_note"] = "this is not the article's first page"
            page.result = replace(page.result, value=first.marked(MISSING_PAGES))
            return response
        articles = [first]
        ending = await self._follow(request, page, page.result, articles)
        assert page.result
        joined = await self._joined(articles)
        if isinstance(joined, Failure):
            ending = _Ending(MISSING_PAGES, f"joining its pages: {joined.detail}")
            joined = first
        page.result = replace(page.result, value=joined.marked(ending.partial))
        page.is_personal = joined.is_personal
        if ending.note:
            meta["pager_note"] = ending.note
        return response

    async def _follow(
        self, request: Request, first: Page, result: Result, articles: list[Article]
    ) -> _Ending:
        """Adds each page that continues the article to `articles`."""
        limit = self._crawler.settings.getint("READCRAWL_MAX_PAGES")
        while result.next_page:
            number = len(articles) + 1
            if number > limit:
                return _Ending(MISSING_PAGES, f"READCRAWL_MAX_PAGES is {limit}")
            asked = _page_request(request, result.next_page, first)
            found = await self._fetched(asked, meta_of(request).get("pager_deadline"))
            article = found.value
            if not isinstance(article, Article):
                return _Ending(MISSING_PAGES, f"page {number}: {as_failure(article).detail}")
            if _has_strayed(article, articles):
                return _Ending(MISSING_PAGES, f"page {number} redirects elsewhere")
            match relation(articles, article):
                case Relation.REPEATS if number == 2 and adds_little(articles, article):
                    return _Ending()
                case Relation.REPEATS:
                    return _Ending(MISSING_PAGES, f"page {number} repeats the one before")
                case Relation.UNRELATED if result.is_pager_explicit:
                    return _Ending(MISSING_PAGES, f"page {number} seems to be another article")
                case Relation.UNRELATED:
                    return _Ending()
            articles.append(article)
            if found.keep_missed and first.result:
                first.result = replace(first.result, keep_missed=True)
            if article.partial == PAYWALL:
                return _Ending(PAYWALL)
            result = found
        return _Ending()

    async def _fetched(self, request: Request, deadline: float | None) -> Result:
        too_late = Result(Failure(Outcome.TIMEOUT, "no time was left for it"))
        left = None if deadline is None else deadline - time.monotonic()
        if left is not None and left <= 0:
            return too_late
        self._crawler.stats.inc_value("pager/followed")
        download = asyncio.ensure_future(self._download(request))
        # It is not cancelled: the cache will have the page for the next caller.
        await asyncio.wait([download], timeout=left)
        if not download.done():
            download.add_done_callback(lambda done: done.cancelled() or done.exception())
            return too_late
        return download.result()

    async def _download(self, request: Request) -> Result:
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            failure = failure_from(error)
            # Or it would hold the pages so far in a reference cycle.
            error.__traceback__ = None
            if failure.outcome is Outcome.INTERRUPTED:
                raise
            return Result(failure)
        page = meta_of(response).get("extracted_page")
        return page.result if page and page.result else Result(http_failure(response.status))

    async def _joined(self, articles: list[Article]) -> Article | Failure:
        if len(articles) == 1:
            return articles[0]
        joined = (await ExtractionPool.of(self._crawler).extract(JoinJob(tuple(articles)))).value
        if not isinstance(joined, Article):
            return as_failure(joined)
        decisions = {one.cache for one in articles}
        return replace(
            joined,
            cache=next((one for one in _CACHE_ORDER if one in decisions), None),
            fetched_at=min(filter(None, (one.fetched_at for one in articles)), default=None),
            rendered=any(one.rendered for one in articles),
            is_personal=any(one.is_personal for one in articles),
        )


def _page_request(request: Request, url: str, first: Page) -> Request:
    meta = only(meta_of(request), *_INHERITED)
    meta |= {"article": True, "is_later_page": True, "verbatim_url": True}
    if first.rendered:
        meta["render"] = "always"
    # A script may have taken the browser to another site, which must not get the user's headers.
    is_same_origin = url.split("/")[:3] == request.url.split("/")[:3]
    headers = {
        name: lines
        for name, lines in request.headers.items()
        if is_same_origin and not name.startswith((b"If-", b"Cookie"))
    }
    # Not those that the input's redirects set: the cache would share the page that they open.
    if is_same_origin and (cookies := own_cookies(request)):
        headers[b"Cookie"] = ["; ".join(cookies).encode("latin-1")]
    return Request(url, headers=headers, meta=for_scrapy(meta), callback=NO_CALLBACK)


def _has_strayed(page: Article, earlier: list[Article]) -> bool:
    """Whether a redirect led to another site, or back to a page that is joined already."""
    here, start = (host_of(one.url or "").removeprefix("www.") for one in (page, earlier[0]))
    return here != start or page_key(page.url or "") in {page_key(one.url or "") for one in earlier}
