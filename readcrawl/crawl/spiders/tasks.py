"""From a task to a request, and from what comes back to a result."""

import base64
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from readcrawl.crawl.cache.freshness import GOOD_STATUSES
from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.extracting.pool import ExtractionPool
from readcrawl.crawl.failures import failure_from, http_failure
from readcrawl.crawl.items import Page
from readcrawl.crawl.run.frontier import Frontier
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.model import Article, Source
from readcrawl.urls import host_of, without_credentials


def typed_request(url: str, meta: dict[str, Any], **options: Any) -> Request:
    """For a normalized address. Unless `meta` says otherwise, its host may be private."""
    parts = urlsplit(url)
    headers = {}
    if parts.username is not None:
        # In a header, so that the password reaches no export, log or cache entry.
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = b"Basic " + base64.b64encode(login)
    meta = {"trusted_host": host_of(url), **meta}
    return Request(
        without_credentials(url), headers=headers, meta=meta, dont_filter=True, **options
    )


def task_request(task: Task, callback: Callable[..., Any], errback: Callable[..., Any]) -> Request:
    meta = {
        "article": True,
        "task": task,
        "trusted_host": task.trusted_host,
        "sources": task.may_be_source,
    }
    return typed_request(task.url, meta, callback=callback, errback=errback)


def new_frontier(crawler: Crawler) -> Frontier[int]:
    pool = ExtractionPool.of(crawler)
    return Frontier(
        total=crawler.settings.getint("CONCURRENT_REQUESTS") or 10_000,
        # Enough to keep the workers busy with one host's cached pages.
        per_host=crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") + pool.size,
    )


def fetched_from_error(error: TwistedFailure) -> tuple[Task, Fetched]:
    request: Request = error.request  # type: ignore[attr-defined]
    return request.meta["task"], Fetched(request.url, failure_from(error.value or Exception()))


def fetched_from(crawler: Crawler, response: Response) -> Fetched:
    meta = response.meta
    notes = [meta.get("render_note")]
    if meta.get("cache") == "stale":
        notes.append(f"stored copy used: {meta['stale_because'].detail}")
    note = "; ".join(filter(None, notes)) or None
    if response.status not in GOOD_STATUSES:
        return Fetched(response.url, http_failure(response.status), note)
    page = Page.from_response(response)
    assert page.result and response.request
    if isinstance(page.result.value, Source) and meta.get("cache") == "stale":
        # A stored copy would hide that the feed is down.
        return Fetched(response.url, meta["stale_because"])
    value = page.result.value
    if isinstance(value, Article):
        value = page.stamp(value)
    anyones_rule = Guard.of(crawler).rule_for_host(host_of(response.url), None)
    is_open = anyones_rule.permits(str(response.ip_address or ""))
    is_private = "Authorization" in response.request.headers or page.is_personal or not is_open
    return Fetched(response.url, value, note, is_private)
