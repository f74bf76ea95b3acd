"""Extraction in worker processes. A stuck or dead worker costs its own page and no other."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from typing import ClassVar
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler

from readcrawl.extraction.job import FRAME, Job, Result
from readcrawl.model import Failure, Outcome

_START_TIMEOUT = 60


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Worker:
    """Not multiprocessing's: its children would import the parent's script, and so Scrapy."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._process: asyncio.subprocess.Process | None = None

    async def run(self, job: Job) -> Result:
        # A worker can be killed from outside. The page is to blame only if it happens twice.
        for _ in range(2):
            try:
                return await self._attempt(job)
            except TimeoutError:
                detail = f"extraction took over {self._deadline:g} s"
                return Result(Failure(Outcome.TIMEOUT, detail, outage=True))
            except (asyncio.IncompleteReadError, OSError):
                continue
        detail = "the extraction worker died on this page"
        return Result(Failure(Outcome.NOT_ARTICLE, detail, outage=True))

    async def _attempt(self, job: Job) -> Result:
        try:
            await self._ensure_started()
            async with asyncio.timeout(self._deadline):
                result: Result = pickle.loads(await self._exchange(pickle.dumps(job)))
                return result
        except BaseException:
            # Even when only cancelled: its answer would reach the next caller.
            await self.stop()
            raise

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _ensure_started(self) -> None:
        if self._process and self._process.returncode is None:
            return
        environment = {
            **os.environ,
            # The parent's path may hold an egg that scrapyd activated.
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "readcrawl.extraction.worker", str(self._deadline)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=environment,
            # Ctrl-C is for the crawl, which lets pages in progress finish.
            start_new_session=True,
        )
        # An empty frame is answered once the worker is ready; its start is not the page's time.
        await asyncio.wait_for(self._exchange(b""), _START_TIMEOUT)

    async def _exchange(self, message: bytes) -> bytes:
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(FRAME.pack(len(message)) + message)
        (size,) = FRAME.unpack(await self._process.stdout.readexactly(FRAME.size))
        return await self._process.stdout.readexactly(size)


class ExtractionPool:
    _by_crawler: ClassVar["WeakKeyDictionary[Crawler, ExtractionPool]"] = WeakKeyDictionary()

    def __init__(self, size: int, deadline: float) -> None:
        self.size = size
        # Pages being extracted or waiting for it.
        self.backlog = 0
        self._workers = [_Worker(deadline) for _ in range(size)]
        self._warming: list[asyncio.Task[Result]] = []
        # Last in, first out: a light load never starts the other workers.
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        for worker in self._workers:
            self._idle.put_nowait(worker)

    @classmethod
    def of(cls, crawler: Crawler) -> "ExtractionPool":
        if crawler not in cls._by_crawler:
            size = crawler.settings.getint("READCRAWL_WORKERS") or usable_cores()
            pool = cls(size, crawler.settings.getfloat("READCRAWL_EXTRACT_TIMEOUT"))
            crawler.signals.connect(pool.close, signals.spider_closed)
            cls._by_crawler[crawler] = pool
        return cls._by_crawler[crawler]

    async def extract(self, job: Job) -> Result:
        self.backlog += 1
        try:
            worker = await self._idle.get()
            try:
                return await worker.run(job)
            finally:
                self._idle.put_nowait(worker)
        finally:
            self.backlog -= 1

    def warm_up(self) -> None:
        """Starts every worker and loads its model, while the first downloads are under way."""
        job = Job("<p>Ready.</p>", None, "text/html", "auto", 1, markdown=False)
        self._warming = [asyncio.create_task(self.extract(job)) for _ in self._workers]

    async def close(self) -> None:
        for task in self._warming:
            task.cancel()
        await asyncio.gather(*self._warming, return_exceptions=True)
        await asyncio.gather(*(worker.stop() for worker in self._workers))
