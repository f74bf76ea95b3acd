"""A crawl that was killed, when it is run again, trusts what it had already downloaded."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from scrapy import signals
from scrapy.crawler import Crawler

from readcrawl.crawl.cache.middleware import CacheMiddleware
from readcrawl.sources import Input

WITHIN = 24 * 3600


def resume_if_unfinished(crawler: Crawler, inputs: list[Input]) -> None:
    """Leaves a mark in the cache's folder until this list has been crawled to its end."""
    cache = crawler.get_downloader_middleware(CacheMiddleware)
    if cache is None:
        return
    digest = hashlib.sha256("\n".join(one.text for one in inputs).encode(errors="replace"))
    mark = Path(crawler.settings["HTTPCACHE_DIR"], f"unfinished-{digest.hexdigest()[:16]}")
    with suppress(OSError):
        for old in mark.parent.glob("unfinished-" + "[0-9a-f]" * 16):
            if old.stat().st_mtime < time.time() - WITHIN:
                old.unlink()
        if mark.exists():
            cache.policy.resumes_from = mark.stat().st_mtime
        else:
            mark.touch()

    def unmark(reason: str) -> None:
        if reason == "finished":
            mark.unlink(missing_ok=True)

    crawler.signals.connect(unmark, signals.spider_closed, weak=False)
