"""One long-lived Scrapy engine on a running event loop: the crawl's own path, page by page."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.utils.reactor import install_reactor

from readcrawl.crawl.cache.freshness import GOOD_STATUSES, parse_refresh
from readcrawl.crawl.context import Context
from readcrawl.crawl.failures import failure_from, http_failure
from readcrawl.crawl.items import Arrival, pdf_options
from readcrawl.crawl.meta import Meta, meta_of
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.crawl.run.process import raise_if_failed
from readcrawl.crawl.shared import Shared
from readcrawl.crawl.site_settings import sites_of
from readcrawl.crawl.spiders.arguments import apply_arguments
from readcrawl.crawl.spiders.tasks import fetched_from, task_context
from readcrawl.crawl.unsupported import check_stays_open
from readcrawl.extraction.job import Job, Links
from readcrawl.model import Article, Failure, Outcome, Source, Wanted, as_failure
from readcrawl.urls import InvalidUrl, host_of, normalize

T = TypeVar("T")

DEADLINE = 90
_SHUTDOWN_WAIT = 3
_PERMANENT = {301, 308}


class _IdleSpider(Spider):
    name = "server"

    @classmethod
    def from_crawler(cls, crawler: Crawler, **arguments: Any) -> Self:
        apply_arguments(arguments, crawler.settings)
        check_stays_open(crawler.settings)
        spider = super().from_crawler(crawler)
        crawler.signals.connect(spider._stay_open, signals.spider_idle)
        return spider

    def _stay_open(self) -> None:
        raise DontCloseSpider


class EmbeddedEngine:
    """An address here came from a caller, and is not trusted unless its `Wanted` says so."""

    def __init__(self, crawler: Crawler, deadline: float | None) -> None:
        self.crawler, self.sites = crawler, sites_of(crawler.settings)
        self._deadline = deadline
        self._in_progress: dict[Hashable, asyncio.Task[Any]] = {}

    def has_secrets(self, url: str) -> bool:
        return self.sites.secrets_for(host_of(url), is_https=True) is not None

    async def article(self, wanted: Wanted) -> Article | Failure:
        return (await self.fetched(wanted))[0]

    async def fetched(self, wanted: Wanted) -> tuple[Article | Failure, str | None]:
        """The result, with the note that a report would have, such as why pages are missing."""
        context = self._context(wanted)
        if wanted.is_trusted:
            with suppress(InvalidUrl):
                context = replace(context, trusted_host=host_of(normalize(wanted.url)))
        found = await self._shared(wanted, lambda: self._extracted(wanted.url, context))
        if isinstance(found, Failure):
            return found, None
        value = found.explained()
        return (value, found.note) if isinstance(value, Article) else (as_failure(value), None)

    async def visit(self, task: Task, wanted: Wanted) -> Fetched:
        """One page of a followed site. Unlike the other calls, it ends if its caller leaves."""
        task = task if wanted.is_trusted else replace(task, trusted_host=None)
        context = task_context(task, self._context(replace(wanted, obey_robots=True)))
        found = await self._in_time(self._extracted(task.url, context))
        return Fetched(None, found) if isinstance(found, Failure) else found

    async def extract(
        self,
        html: str | bytes,
        url: str | None,
        content_type: str | None,
        wanted: Wanted | None = None,
    ) -> Article | Failure:
        """Extracts HTML that the caller supplies, with no minimum length."""
        wanted, rules = wanted or Wanted(""), self.sites.selectors_for(url)
        extractor = wanted.extractor or self.crawler.settings["READCRAWL_EXTRACTOR"]
        job = Job(html, url, content_type or "text/html", extractor, min_length=1)
        pdf = pdf_options(self.crawler.settings, Context(deadline=self._time_to_answer()))
        rules = wanted.selectors.over(rules) if wanted.selectors else rules
        fields = wanted.fields or job.fields
        job = replace(job, selectors=rules, pdf=pdf, fields=fields, comments=wanted.comments)
        value = (await Shared.of(self.crawler).pool.extract(job)).value
        return value if isinstance(value, Article) else as_failure(value)

    async def feed(self, url: str) -> Source | Links | Failure:
        """A web page gives its links instead, which may name its feeds."""
        context = Context(
            is_article=True,
            wants_sources=True,
            wants_entry_texts=True,
            wants_links=True,
            wanted=Wanted(url, render="never"),
            deadline=time.monotonic(),
            # A stored copy would hide that the feed is down.
            options={"refresh": "force", "dont_obey_robotstxt": True},
        )
        response = await self._shared(("feed", url), lambda: self._download(url, context))
        if isinstance(response, Failure):
            return response
        found = fetched_from(self.crawler, response)
        return found.links or _as_source(found.explained(), response)

    async def resource(self, url: str, max_bytes: int) -> bytes | Failure:
        """Bypasses the HTTP cache, since the caller stores the resource."""
        context = Context(
            options={"dont_cache": True, "dont_obey_robotstxt": True, "download_maxsize": max_bytes}
        )
        headers = {"Accept": "image/*,*/*;q=0.5"}
        found = await self._shared(url, lambda: self._download(url, context, headers=headers))
        if isinstance(found, Failure):
            return found
        return found.body if found.status in GOOD_STATUSES else http_failure(found.status)

    def _context(self, wanted: Wanted) -> Context:
        options: Meta = {"dont_obey_robotstxt": not wanted.obey_robots}
        if wanted.refresh:
            options["refresh"] = parse_refresh(wanted.refresh)
        deadline = self._time_to_answer()
        return Context(is_article=True, wanted=wanted, deadline=deadline, options=options)

    def _time_to_answer(self) -> float | None:
        return self._deadline and time.monotonic() + self._deadline * 2 / 3

    async def _shared(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T | Failure:
        """Simultaneous calls for one thing share a task, which outlives a caller that leaves."""
        if key not in self._in_progress:
            self._in_progress[key] = asyncio.ensure_future(work())
            self._in_progress[key].add_done_callback(lambda _: self._in_progress.pop(key))
        return await self._in_time(asyncio.shield(self._in_progress[key]))

    async def _in_time(self, work: Awaitable[T]) -> T | Failure:
        try:
            async with asyncio.timeout(self._deadline):
                return await work
        except TimeoutError:
            return Failure(Outcome.TIMEOUT, f"no result within {self._deadline} s", outage=True)

    async def _extracted(self, url: str, context: Context) -> Fetched | Failure:
        response = await self._download(url, context)
        return response if isinstance(response, Failure) else fetched_from(self.crawler, response)

    async def _download(self, url: str, context: Context, **arguments: Any) -> Response | Failure:
        try:
            request = context.request(normalize(url), **arguments)
        except ValueError as error:
            return Failure(Outcome.INVALID_URL, str(error))
        try:
            return await self.crawler.engine.download_async(request)
        except Exception as error:
            stopped = Failure(Outcome.INTERRUPTED, "the server is stopping")
            return failure_from(error) if self.crawler.crawling else stopped


def _as_source(value: Article | Source | Failure, response: Response) -> Source | Failure:
    if isinstance(value, Article):
        return Failure(Outcome.UNSUPPORTED_TYPE, "this is a document, not a feed")
    statuses = set(meta_of(response).get("redirect_reasons", ()))
    # An address that a cookie opened may be of no use without it.
    has_moved = statuses and statuses <= _PERMANENT and not Arrival.of(response).page.is_personal
    if has_moved and isinstance(value, Source):
        return replace(value, moved_to=response.url)
    return value


@asynccontextmanager
async def embedded_engine(
    settings: Settings, deadline: float | None = DEADLINE, **arguments: Any
) -> AsyncIterator[EmbeddedEngine]:
    """`arguments` are those of a crawl, and override the settings."""
    install_reactor(settings["TWISTED_REACTOR"])
    from twisted.internet import reactor

    reactor.startRunning(installSignalHandlers=False)
    runner = AsyncCrawlerRunner(settings)
    crawler = runner.create_crawler(_IdleSpider)
    started = asyncio.get_running_loop().create_future()
    crawler.signals.connect(lambda: started.set_result(None), signals.engine_started, weak=False)
    crawl = runner.crawl(crawler, **arguments)
    await asyncio.wait([crawl, started], return_when=asyncio.FIRST_COMPLETED)
    if crawl.done():
        raise_if_failed(crawl, crawler)
    try:
        yield EmbeddedEngine(crawler, deadline)
    finally:
        # Downloads in progress are not worth waiting for: their pages are still due.
        # The browser ends by itself when its pipe closes.
        with suppress(TimeoutError):
            async with asyncio.timeout(_SHUTDOWN_WAIT):
                await asyncio.shield(runner.stop())
        Shared.of(crawler).pool.close()
