"""Extraction in worker processes. A stuck or dead worker costs its own page and no other."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue

from readcrawl.extraction.job import Job, JoinJob, Result
from readcrawl.workers.processes import Worker, early_workers


class ExtractionPool:
    """Threads feed the workers, which would stand idle whenever the event loop is busy."""

    def __init__(self, size: int, deadline: float) -> None:
        self.size, self._deadline = size, deadline
        self._threads = ThreadPoolExecutor(size)
        self._workers = [early_workers.pop() if early_workers else Worker() for _ in range(size)]
        while early_workers:
            early_workers.pop().stop()
        # Last in, first out: a light load never starts the other workers.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in reversed(self._workers):
            self._idle.put(worker)

    async def extract(self, job: Job | JoinJob) -> Result:
        return await asyncio.wrap_future(self.submit(job))

    def submit(self, job: Job | JoinJob) -> Future[Result]:
        return self._threads.submit(self._run, job)

    def warm_up(self) -> None:
        """Starts every worker and loads its model, while the first downloads are under way."""
        job = Job("<p>Ready.</p>", content_type="text/html", min_length=1)
        for _ in self._workers:
            self.submit(job)

    def close(self) -> None:
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()

    def _run(self, job: Job | JoinJob) -> Result:
        ocr_seconds = 0.0
        if isinstance(job, Job) and job.pdf.ocr and job.is_pdf:
            ocr_seconds = job.pdf.ocr_seconds
        worker = self._idle.get()
        try:
            return worker.run(job, self._deadline + ocr_seconds)
        finally:
            self._idle.put(worker)
