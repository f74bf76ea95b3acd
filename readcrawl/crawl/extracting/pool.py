"""Extraction in worker processes. A stuck or dead worker costs its own page and no other."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from typing import ClassVar
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler

from readcrawl.extraction.job import Job, JoinJob, Result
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
        self._process: subprocess.Popen[bytes] | None = None
        self._is_dismissed = False
        self._starting = threading.Lock()

    def run(self, job: Job | JoinJob) -> Result:
        # A worker can be killed from outside. The page is to blame only if it happens twice.
        for _ in range(2):
            try:
                return self._ask(job)
            except (EOFError, pickle.UnpicklingError, OSError) as error:
                self.stop()
                if isinstance(error, TimeoutError):
                    detail = f"extraction took over {self._deadline:g} s"
                    return Result(Failure(Outcome.TIMEOUT, detail, outage=True))
        detail = "the extraction worker died on this page"
        return Result(Failure(Outcome.NOT_ARTICLE, detail, outage=True))

    def dismiss(self) -> None:
        """From any thread: ends the job in progress, and starts no other."""
        with self._starting:
            self._is_dismissed = True
            if process := self._process:
                process.kill()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            self._results.close()
            self._socket.close()

    def _ask(self, job: Job | JoinJob) -> Result:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._start()
        self._socket.sendall(pickle.dumps(job))
        result: Result = pickle.load(self._results)
        return result

    def _start(self) -> None:
        command = [
            sys.executable,
            "-P",
            "-m",
            "readcrawl.crawl.extracting.worker",
            str(self._deadline),
        ]
        environment = {
            **os.environ,
            # The parent's path may hold an egg that scrapyd activated.
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        with self._starting:
            if self._is_dismissed:
                raise EOFError
            self._socket, theirs = socket.socketpair()
            self._results = self._socket.makefile("rb")
            with theirs:
                # A session of its own: Ctrl-C is for the crawl, which lets pages finish.
                self._process = subprocess.Popen(
                    command, stdin=theirs.fileno(), env=environment, start_new_session=True
                )
        # It says when it is ready, so that its start is not the page's time.
        self._socket.settimeout(_START_TIMEOUT)
        pickle.load(self._results)
        self._socket.settimeout(self._deadline)


class ExtractionPool:
    """Threads feed the workers, which would stand idle whenever the event loop is busy."""

    _by_crawler: ClassVar["WeakKeyDictionary[Crawler, ExtractionPool]"] = WeakKeyDictionary()

    def __init__(self, size: int, deadline: float) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size)
        self._workers = [_Worker(deadline) for _ in range(size)]
        # Last in, first out: a light load never starts the other workers.
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    @classmethod
    def of(cls, crawler: Crawler) -> "ExtractionPool":
        if crawler not in cls._by_crawler:
            size = crawler.settings.getint("READCRAWL_WORKERS") or usable_cores()
            pool = cls(size, crawler.settings.getfloat("READCRAWL_EXTRACT_TIMEOUT"))
            crawler.signals.connect(pool.close, signals.spider_closed)
            cls._by_crawler[crawler] = pool
        return cls._by_crawler[crawler]

    async def extract(self, job: Job | JoinJob) -> Result:
        return await asyncio.wrap_future(self._threads.submit(self._run, job))

    def warm_up(self) -> None:
        """Starts every worker and loads its model, while the first downloads are under way."""
        job = Job("<p>Ready.</p>", None, "text/html", "auto", 1, markdown=False)
        for _ in self._workers:
            self._threads.submit(self._run, job)

    def close(self) -> None:
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()

    def _run(self, job: Job | JoinJob) -> Result:
        worker = self._idle.get()
        try:
            return worker.run(job)
        finally:
            self._idle.put(worker)
