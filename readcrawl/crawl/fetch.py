"""An article's way from its download to its result: extract, render, commit, take later pages."""

import asyncio
import time
from dataclasses import replace
from functools import cached_property

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from readcrawl.crawl.browser.comparing import is_better, wants_browser
from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.cache.middleware import CacheMiddleware
from readcrawl.crawl.component import Component
from readcrawl.crawl.context import Context, Shell
from readcrawl.crawl.download.credentials import headers_for, own_cookies
from readcrawl.crawl.extracting.later_pages import join_later_pages
from readcrawl.crawl.extracting.stored_results import Extracted, extract_once
from readcrawl.crawl.failures import (
    BrokenOff,
    Refusal,
    Unreadable,
    failure_from,
    http_failure,
    is_outage,
    known_failure,
)
from readcrawl.crawl.items import Arrival
from readcrawl.crawl.journey import Journey, context_after, end_journey
from readcrawl.crawl.meta import meta_of
from readcrawl.crawl.shared import Shared
from readcrawl.extraction.job import Result
from readcrawl.model import ALL_FIELDS, Failure, Outcome

_TOO_LATE = Failure(Outcome.TIMEOUT, "no time was left for it")


class FetchMiddleware(Component):
    """A response comes here after its redirects and retries. An outage gets the stored copy."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._shared = crawler, Shared.of(crawler)
        self._extracts = crawler.settings.getbool("READCRAWL_ADDON_BROWSER", True)

    @cached_property
    def _cache(self) -> CacheMiddleware | None:
        return self._crawler.get_downloader_middleware(CacheMiddleware)

    def process_request(self, request: Request) -> None:
        if self._extracts and Context.of(request).is_article:
            journey = Journey.of(request)
            journey.render = journey.render or self._crawler.settings["READCRAWL_RENDER"]

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        context, journey = Context.of(request), Journey.of(request)
        if is_outage(response.status) and (
            stored := journey.for_stored_copy(request, http_failure(response.status))
        ):
            return stored
        if context.shell or context.is_later_page:
            # The fetch that made this further request handles its response.
            return response
        try:
            response, arrival = await self._fetch(request, response)
        finally:
            end_journey(request)
        arrival.attach_to(request)
        page = arrival.page
        if page.is_cut_off and page.result and isinstance(page.result.value, Failure):
            # Nothing of the page came, so this is an outage like any other.
            return journey.for_stored_copy(request, page.result.value) or response
        return response

    async def _fetch(self, request: Request, downloaded: Response) -> tuple[Response, Arrival]:
        response, arrival = await self._page(request, downloaded)

        async def later_page(url: str) -> Result:
            later = context_after(request).for_a_later_page(is_rendered=arrival.page.rendered)
            asked = later.request(url, headers=headers_for(url, request), callback=NO_CALLBACK)
            return await self._in_time(asked, later.deadline)

        if arrival.page.result:
            limit = self._crawler.settings.getint("READCRAWL_MAX_PAGES")
            await join_later_pages(arrival, later_page, self._shared.pool, limit)
        return response, arrival

    async def _page(self, request: Request, response: Response) -> tuple[Response, Arrival]:
        """One page: as it was served, or as the browser shows it if that is better."""
        journey, arrival = Journey.of(request), Arrival.of_download(request, response)
        extracted = await self._extract(request, response, arrival)
        best, plain = (response, arrival), arrival.page.result
        # The browser would show what it has of a cut page, as if that were all.
        may_render = "playwright" not in response.flags and not arrival.page.is_cut_off
        if may_render and wants_browser(journey.render or "never", response.status, plain):
            best = await self._rendered(request, response, arrival) or best
        if self._cache:
            result = best[1].page.result or (extracted and extracted.result)
            self._cache.commit(request, best[0], extracted, result and result.value)
        return best

    async def _extract(
        self, request: Request, response: Response, arrival: Arrival
    ) -> Extracted | None:
        is_article = Context.of(request).is_article
        # Any page is judged before it takes a stored page's place, since it may be a notice.
        replaces = any(one.old for one in Journey.of(request).replacements)
        is_wanted = is_article or (replaces and isinstance(response, HtmlResponse))
        if not (self._extracts and is_wanted and response.status in GOOD_STATUSES):
            return None
        storage = self._cache.storage if self._cache else None
        key = storage.key(request, rendered=arrival.page.rendered) if storage else ""
        job, pool = arrival.page.job(self._crawler.settings), self._shared.pool
        extracted = await extract_once(job, pool, storage, key)
        self._crawler.stats.inc_value(f"extraction/{'reused' if extracted.is_reused else 'done'}")
        result, selectors = extracted.result, Context.of(request).wanted.selectors
        if selectors and not result.is_document:
            # A caller's own selectors get a second extraction, which is not stored.
            own = replace(job, selectors=selectors.over(job.selectors), fields=ALL_FIELDS)
            result = replace(result, for_caller=await pool.extract(own))
        if is_article:
            arrival.page.take(result)
        return extracted

    async def _rendered(
        self, request: Request, response: Response, served: Arrival
    ) -> tuple[Response, Arrival] | None:
        """None if the browser did no better. `served` then has a note that says why."""
        plain, stats = served.page.result, self._crawler.stats
        shell = Shell(response.body, has_article=bool(plain and not plain.wants_browser))
        login = {name: one for name, one in request.headers.items() if name == b"Authorization"}
        context = replace(context_after(request), shell=shell, wants_sources=False)
        asked = context.request(request.url, headers=login, callback=NO_CALLBACK)
        Journey.of(asked).stale_because = served.stale_because
        found = await self._download(asked)
        if isinstance(found, Failure) or not (result := found[1].page.result):
            failure = found if isinstance(found, Failure) else http_failure(found[0].status)
            stats.inc_value("render/failed")
            served.render_note = f"browser: {failure.detail}"
            return None
        # The browser is not given the request's own cookies, so it may have been shown less.
        is_preferred = Journey.of(request).render == "always" and not own_cookies(request)
        if plain and not is_better(result, plain, is_preferred=is_preferred):
            stats.inc_value("render/no_better")
            served.render_note = "the browser found no more"
            return None
        stats.inc_value("render/kept")
        # The render's own context holds the served body and the proxy's login.
        found[1].page.fetch_context = served.page.fetch_context
        arrival = replace(found[1], sitemaps=served.sitemaps, has_login=served.has_login)
        return found[0].replace(request=request), arrival

    async def _in_time(self, request: Request, deadline: float | None) -> Result:
        left = None if deadline is None else deadline - time.monotonic()
        if left is not None and left <= 0:
            return Result(_TOO_LATE)
        self._crawler.stats.inc_value("pager/followed")
        download = asyncio.ensure_future(self._download(request))
        # The download is not cancelled, so the cache will have the page for the next caller.
        await asyncio.wait([download], timeout=left)
        if not download.done():
            download.add_done_callback(lambda done: done.cancelled() or done.exception())
            return Result(_TOO_LATE)
        if isinstance(found := download.result(), Failure):
            return Result(found)
        return found[1].page.result or Result(http_failure(found[0].status))

    async def _download(self, request: Request) -> tuple[Response, Arrival] | Failure:
        """A further request passes all the other middlewares, as the first one did."""
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            failure = failure_from(error)
            # Scrapy leaves the error and request in a reference cycle, which holds a page's body.
            error.__traceback__ = None
            del meta_of(request)["readcrawl_context"]
            if failure.outcome is Outcome.INTERRUPTED:
                raise
            return failure
        assert response.request
        return await self._page(response.request, response)

    def process_exception(
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        if isinstance(exception, BrokenOff):
            # A page that broke off is exported with its mark.
            return exception.response.replace(request=request)
        journey, failure = Journey.of(request), known_failure(exception)
        if isinstance(exception, Unreadable) and journey.may_render:
            # The browser takes over a request whose plain answer could not be parsed.
            journey.unreadable_because, again = exception.failure, request.replace(dont_filter=True)
            meta_of(again).update({"playwright": True, "dont_retry": True})
            return again
        # With no browser to try, such an answer is an outage too.
        is_down = failure and (failure.outage or isinstance(exception, Unreadable))
        if failure and is_down and (stored := journey.for_stored_copy(request, failure)):
            return stored
        end_journey(request)
        first = journey.unreadable_because
        if first and failure and failure.outcome is Outcome.NETWORK_ERROR:
            raise Refusal(failure.outcome, f"{first.detail}; browser: {failure.detail}")
        return None
