"""`readcrawl dispatch`: the list's account and exports are kept here, and nodes do the fetching."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from readcrawl.crawl.cluster.jobs import JobFailed, NodeJob
from readcrawl.crawl.cluster.node import Node, NodeError
from readcrawl.crawl.cluster.part_spider import encode_task
from readcrawl.crawl.run.frontier import Frontier
from readcrawl.crawl.run.ledger import Fetched, Task
from readcrawl.crawl.site_settings import sites_of
from readcrawl.crawl.spiders.arguments import setting_of
from readcrawl.crawl.spiders.base import ListSpider, input_finished
from readcrawl.model import Failure, Outcome, UsageError
from readcrawl.urls import host_of, without_credentials

# scrapyd passes arguments on a command line, where Linux allows 128 KB for each.
MOST_BYTES = 120_000
_FAILURES_OF_A_NODE = 2
# The arguments that say how to fetch. The rest are about the list, and stay here.
_FOR_NODES = (
    *("refresh", "render", "min_length", "extractor", "markdown", "comments"),
    *("pdf_pages", "ocr", "ocr_languages"),
)
_NOT_FOR_NODES = ("FEED", "LOG_", "READCRAWL_SITES", "READCRAWL_COOKIES")

Results = list[tuple[int, Fetched]]


class DispatchSpider(ListSpider):
    name = "dispatch"

    _nodes: list[Node]
    _options: list[tuple[str, str]]
    _running: dict[asyncio.Task[Results], NodeJob]

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, urls: str | Sequence[str] = "", **arguments: Any
    ) -> Self:
        nodes, pairs = arguments.pop("nodes"), arguments.pop("pairs")
        spider = super().from_crawler(crawler, urls, **arguments)
        if spider.ledger.saved:
            raise UsageError("saved files need no fetching; read them with readcrawl crawl")
        for name in ("follow", "wayback"):
            if crawler.settings.getbool(setting_of(name)):
                raise UsageError(f"{name} is not for dispatch; use readcrawl crawl")
        spider._nodes, spider._running = nodes, {}
        for name in ("markdown", "comments"):
            # An export's fields may have turned this setting on.
            if crawler.settings.getbool(setting_of(name)):
                arguments[name] = True
        spider._options = [(name, str(arguments[name])) for name in _FOR_NODES if name in arguments]
        spider._options += (
            ("setting", pair) for pair in pairs if not pair.startswith(_NOT_FOR_NODES)
        )
        if (sites := sites_of(crawler.settings)).rules:
            if len(rules := sites.to_text()) > MOST_BYTES:
                raise UsageError(f"dispatch takes at most {MOST_BYTES:,} bytes of rules for sites")
            spider._options.append(("rules", rules))
        return spider

    def progress(self) -> tuple[int, int]:
        gathered, total = super().progress()
        return gathered + sum(job.done for job in self._running.values()), total

    async def start(self) -> AsyncIterator[dict[str, Any]]:
        self.open_report()
        # A node keeps its own limits, so these frontiers only let the hosts take turns.
        self._waiting = {
            node: Frontier[int](total=sys.maxsize, per_host=sys.maxsize) for node in self._nodes
        }
        self._failures = dict.fromkeys(self._nodes, 0)
        self.ledger.begin(self._queue)
        while self._start_jobs():
            ended, _ = await asyncio.wait(
                self._running, timeout=1, return_when=asyncio.FIRST_COMPLETED
            )
            self.crawler.signals.send_catch_log(input_finished)
            for running in ended:
                for index, fetched in self._results(running):
                    await self.export(index, fetched)
        # Scrapy wants a generator here.
        return
        yield

    async def closed(self, reason: str) -> None:  # type: ignore[override]
        super().closed(reason)
        for running in self._running:
            running.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _queue(self, host: str, index: int) -> None:
        url = self.ledger.task(index).url
        secrets = sites_of(self.settings).secrets_for(host, is_https=True)
        if secrets or url != without_credentials(url):
            what = "its site has headers or cookies" if secrets else "it holds a password"
            why = f"{what}, which scrapyd would log; use readcrawl crawl"
            self.record(index, Fetched(None, Failure(Outcome.BLOCKED, why)))
            return
        self._waiting[max(self._waiting, key=lambda node: node.affinity(host))].add(host, index)

    def _start_jobs(self) -> bool:
        """Starts one job at a time on each node, to keep each host's pace. False when done."""
        busy = {job.node for job in self._running.values()}
        patience = self.settings.getfloat("READCRAWL_NODE_TIMEOUT")
        for node, waiting in self._waiting.items():
            if waiting.can_take and node not in busy:
                job = NodeJob(node, self._next_part(waiting), self._options, patience)
                self._running[asyncio.create_task(job.run())] = job
        return bool(self._running)

    def _next_part(self, waiting: Frontier[int]) -> list[Task]:
        """One address from each host in turn, since more hosts make a faster job."""
        tasks: list[Task] = []
        size = 0
        while waiting.can_take:
            task = self.ledger.task(waiting.take())
            size += len(encode_task(task)) + 1
            if size > MOST_BYTES and tasks:
                waiting.add(host_of(task.url), task.index)
                break
            tasks.append(task)
        return tasks

    def _results(self, running: asyncio.Task[Results]) -> Results:
        job = self._running.pop(running)
        node, tasks = job.node, job.tasks
        try:
            results = running.result()
        except (JobFailed, NodeError, UsageError) as error:
            self._failures[node] += 1 if isinstance(error, JobFailed) else _FAILURES_OF_A_NODE
            self.logger.warning("%s. Its %d addresses are tried again", error, len(tasks))
            if self._failures[node] >= _FAILURES_OF_A_NODE:
                self._give_up_on(node, str(error))
            for task in tasks:
                self._queue(host_of(task.url), task.index)
            return []
        self._failures[node] = 0
        return results

    def _give_up_on(self, node: Node, why: str) -> None:
        orphans = self._waiting.pop(node)
        if not self._waiting:
            self.crawler.stats.set_value("error", f"no node is left: {why}")
            raise CloseSpider("no node is left")
        while orphans.can_take:
            index = orphans.take()
            self._queue(host_of(self.ledger.task(index).url), index)
