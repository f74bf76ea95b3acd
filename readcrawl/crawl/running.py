"""Running one crawl to its end in this process, and judging how it ended."""

import asyncio
from collections.abc import Mapping
from typing import Any

from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.utils.defer import deferred_to_future

from readcrawl.model import Outcome

FAILED = 1
INTERRUPTED = 130


def run_to_end(process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, Any]) -> None:
    """Raises what kept the crawl from starting, which Scrapy would only log."""
    crawl = process.crawl(crawler, **arguments)
    task = crawl if isinstance(crawl, asyncio.Future) else deferred_to_future(crawl)  # type: ignore[arg-type]
    process.start()
    if task.done() and not task.cancelled():
        task.result()


def exit_status(crawler: Crawler) -> int:
    """Pages that failed are in the report. This says whether the report and export are whole."""
    stats = crawler.stats.get_stats()
    reason = stats.get("finish_reason", "shutdown")
    if any(name.startswith(("feedexport/failed_count", "report/error")) for name in stats):
        return FAILED
    if reason == "shutdown":
        return INTERRUPTED
    # Scrapy calls a crawl finished even when an error cut its list short.
    if reason == "finished" and f"outcome/{Outcome.INTERRUPTED}" in stats:
        return FAILED
    return 0 if reason == "finished" or reason.startswith("closespider_") else FAILED
