"""From a task to a request, and from its response or error to what the ledger records."""

import base64
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.download.credentials import credentials
from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.extracting.pool import ExtractionPool
from readcrawl.crawl.failures import failure_from, http_failure
from readcrawl.crawl.meta import Meta, for_scrapy, meta_of
from readcrawl.crawl.run.frontier import Frontier
from readcrawl.crawl.run.ledger import Fetched, FollowedTask, Task
from readcrawl.extraction.job import KEEP_MISSED
from readcrawl.model import Source
from readcrawl.urls import host_of, without_credentials


def typed_request(url: str, meta: Meta, **options: Any) -> Request:
    """For a normalized address. Unless `meta` says otherwise, its host may be private."""
    parts = urlsplit(url)
    headers = {}
    if parts.username is not None:
        # In a header, so that the password reaches no export, log or cache entry.
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = b"Basic " + base64.b64encode(login)
    whole = for_scrapy({"trusted_host": host_of(url), "verbatim_url": True, **meta})
    return Request(
        without_credentials(url), headers=headers, meta=whole, dont_filter=True, **options
    )


def task_request(task: Task, callback: Callable[..., Any], errback: Callable[..., Any]) -> Request:
    """`callback` gets the task as an argument, and `errback` from `fetched_from_error`."""
    meta: Meta = {"article": True, "trusted_host": task.trusted_host, "sources": task.may_be_source}
    if isinstance(task, FollowedTask):
        meta["wants_links"] = True
        if task.site:
            meta["followed_site"] = task.site
        if task.refresh is not None:
            meta["refresh"] = task.refresh
    return typed_request(
        task.url, meta, callback=callback, errback=errback, cb_kwargs={"task": task}
    )


def new_frontier(crawler: Crawler) -> Frontier[int]:
    pool, settings = ExtractionPool.of(crawler), crawler.settings
    slots = [slot.get("concurrency", 0) for slot in settings.getdict("DOWNLOAD_SLOTS").values()]
    return Frontier(
        total=settings.getint("CONCURRENT_REQUESTS") or 10_000,
        # Enough to keep the workers busy with one host's cached pages.
        per_host=max([settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), *slots]) + pool.size,
    )


def fetched_from_error(error: TwistedFailure) -> tuple[Task, Fetched]:
    request: Request = error.request  # type: ignore[attr-defined]
    return request.cb_kwargs["task"], Fetched(request.url, failure_from(error.value or Exception()))


def is_stale(response: Response) -> bool:
    provenance = meta_of(response).get("cache_provenance")
    return provenance is not None and provenance.cache == "stale"


def has_missed_keep(response: Response) -> bool:
    page = meta_of(response).get("extracted_page")
    return bool(page and page.result and page.result.keep_missed)


def fetched_from(crawler: Crawler, response: Response) -> Fetched:
    """For the response to an article's request, which has been extracted on its way here."""
    meta = meta_of(response)
    outage = meta["stale_because"] if is_stale(response) else None
    notes = (
        KEEP_MISSED if has_missed_keep(response) else None,
        meta.get("pager_note"),
        meta.get("render_note"),
        f"stored copy used: {outage.detail}" if outage else None,
    )
    note = "; ".join(filter(None, notes)) or None
    if response.status not in GOOD_STATUSES:
        return Fetched(response.url, http_failure(response.status), note)
    page = meta["extracted_page"]
    assert page.result and response.request
    value = page.result.value
    if outage and isinstance(value, Source):
        # A stored copy would hide that the feed is down.
        return Fetched(response.url, outage)
    anyones_rule = Guard.of(crawler).rule_for_host(host_of(response.url), None)
    is_open = anyones_rule.permits(str(response.ip_address or ""))
    is_private = bool(credentials(response.request)) or page.is_personal or not is_open
    sitemaps = meta.get("robots_sitemaps", ())
    return Fetched(
        response.url, value, note, is_private, page.result.is_index, page.result.links, sitemaps
    )
