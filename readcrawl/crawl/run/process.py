"""Running one crawl to its end in this process, and judging how it ended."""

import asyncio
from collections.abc import Mapping
from typing import Any

from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.utils.defer import deferred_to_future

from readcrawl.crawl.exports.fields import keeps_pages
from readcrawl.memory import collect_garbage_rarely
from readcrawl.model import STOPPED_STATUS, Outcome, UsageError

FAILED = 1
_STOPPED = "the crawl was stopped"

# Sent when a second Ctrl-C has stopped the event loop under a crawl. Nothing can be awaited then.
cut_short = object()


def run_to_end(process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, Any]) -> None:
    """Raises what kept the crawl from starting, which Scrapy would only log."""
    crawl = process.crawl(crawler, **arguments)
    task = crawl if isinstance(crawl, asyncio.Future) else deferred_to_future(crawl)  # type: ignore[arg-type]
    collect_garbage_rarely()
    process.start()
    if not task.done() or task.cancelled():
        crawler.signals.send_catch_log(cut_short)
    else:
        raise_if_failed(task, crawler)


def raise_if_failed(crawl: asyncio.Future[Any], crawler: Crawler) -> None:
    try:
        crawl.result()
    except ModuleNotFoundError as error:
        if keeps_pages(crawler.settings):
            raise UsageError(f"{error}; for the library, run: readcrawl install server") from error
        raise UsageError(f"{error}; check the classes that your settings name") from error


def trouble(crawler: Crawler) -> str | None:
    """Pages that failed are in the report. This says why the report or an export is not whole."""
    stats = crawler.stats.get_stats()
    return "; ".join(filter(None, (_cause(stats), stats.get("feedexport/held_back")))) or None


def exit_status(crawler: Crawler) -> int:
    if _cause(crawler.stats.get_stats()) == _STOPPED:
        return STOPPED_STATUS
    return FAILED if trouble(crawler) else 0


def _cause(stats: Mapping[str, Any]) -> str | None:
    reason = stats.get("finish_reason", "shutdown")
    if any(name.startswith("feedexport/failed_count") for name in stats):
        return f"the export failed: {stats.get('feedexport/error', 'see the log')}"
    if error := stats.get("report/error") or stats.get("error"):
        return str(error)
    if bugs := stats.get(f"outcome/{Outcome.INTERNAL_ERROR}"):
        return f"{bugs:,} of the addresses failed because of a bug; see the log"
    if reason == "shutdown":
        return _STOPPED
    # Scrapy calls a crawl finished even when an error cut its list short.
    if reason == "finished" and f"outcome/{Outcome.INTERRUPTED}" in stats:
        return "an error cut the list short; see the log"
    return None if reason == "finished" or reason.startswith("closespider_") else str(reason)
