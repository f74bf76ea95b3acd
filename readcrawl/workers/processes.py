"""The parent's side of a worker process. It imports no Scrapy, so a worker can start first."""

import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from readcrawl.extraction.job import Job, JoinJob, Result
from readcrawl.model import Failure, Outcome

NO_WORKER = Failure(Outcome.INTERNAL_ERROR, "no extraction worker could be started", outage=True)

_START_TIMEOUT = 60
# More early workers would compete with the command for cores, and may not be needed.
_MOST_EARLY = 2
# Workers that were launched before there was a pool to take them.
early_workers: list["Worker"] = []


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def child_environment() -> dict[str, str]:
    return {
        **os.environ,
        # The parent's path may hold an egg that scrapyd activated.
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # glibc would return each page's memory to the system, and fault it in again for the next.
        "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
        "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
        # Arrow's own allocator keeps several row groups' worth.
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }


class Worker:
    """Avoids multiprocessing, whose children would import the parent's script, and so Scrapy."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ready = self._is_dismissed = False
        self._starting = threading.Lock()

    def run(self, job: Job | JoinJob, deadline: float) -> Result:
        # A worker can be killed from outside. The page is to blame only if it happens twice.
        for _ in range(2):
            try:
                return self._ask(job, deadline)
            except (EOFError, pickle.UnpicklingError, OSError) as error:
                self.stop()
                if isinstance(error, TimeoutError) and self._is_ready:
                    detail = f"extraction took over {self._deadline:g} s"
                    return Result(Failure(Outcome.TIMEOUT, detail, outage=True))
        if not self._is_ready:
            return Result(NO_WORKER)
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

    def _ask(self, job: Job | JoinJob, deadline: float) -> Result:
        self._deadline = deadline
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self.launch()
        if not self._is_ready:
            # The worker says when it is ready, so that its start does not count as the page's time.
            self._socket.settimeout(_START_TIMEOUT)
            self._is_ready = bool(pickle.load(self._results))
        self._socket.settimeout(deadline)
        self._socket.sendall(pickle.dumps((job, deadline)))
        answer: Result | float = pickle.load(self._results)
        # For a PDF, the worker first names a deadline that allows for its pages.
        while not isinstance(answer, Result):
            self._deadline = answer
            self._socket.settimeout(answer)
            answer = pickle.load(self._results)
        return answer

    def launch(self) -> None:
        command = [sys.executable, "-P", "-m", "readcrawl.workers.worker"]
        self._is_ready = False
        with self._starting:
            if self._is_dismissed:
                raise EOFError
            self._socket, theirs = socket.socketpair()
            self._results = self._socket.makefile("rb")
            with theirs:
                # A session of its own: Ctrl-C is for the crawl, which lets pages finish.
                self._process = subprocess.Popen(
                    command, stdin=theirs.fileno(), env=child_environment(), start_new_session=True
                )


@contextmanager
def head_start() -> Iterator[None]:
    """Workers load their modules on the other cores while this process loads Scrapy."""
    early_workers.extend(Worker() for _ in range(min(usable_cores(), _MOST_EARLY)))
    try:
        for worker in early_workers:
            worker.launch()
        yield
    finally:
        while early_workers:
            early_workers.pop().stop()
