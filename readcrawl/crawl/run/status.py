"""How a scrapyd job is doing, in a file beside its log. scrapyd calls every job "finished"."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import create_looping_call

SUFFIX = "status.json"


def job_file(settings: BaseSettings, arguments: Mapping[str, Any], suffix: str) -> Path | None:
    """scrapyd serves the log's folder, so a client can fetch what lies in it."""
    log = settings["LOG_FILE"]
    return Path(log).absolute().with_suffix(f".{suffix}") if log and "_job" in arguments else None


class JobStatus:
    def __init__(self, crawler: Crawler, path: Path) -> None:
        self._crawler, self._path = crawler, path
        self._timer = create_looping_call(self.write, "running")
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._timer.stop, signals.spider_closed)

    def write(self, state: str, error: str | None = None) -> None:
        stats = (
            self._crawler.stats.get_stats() if state == "running" or self._crawler.spider else {}
        )
        outcomes = {name[8:]: count for name, count in stats.items() if name.startswith("outcome/")}
        partial = self._path.with_suffix(".part")
        # A job with no status counts as failed, which is then the truth.
        with suppress(OSError):
            partial.write_text(json.dumps({"state": state, "error": error, "outcomes": outcomes}))
            partial.replace(self._path)

    def _start(self) -> None:
        self._timer.start(1)
