"""A pool worker. Its standard input is a socket: pickled jobs in, results out, until it closes."""

import gc
import math
import os
import pickle
import resource
import signal
import socket
import sys
from contextlib import suppress

from readcrawl.extraction.completeness.joining import join_pages
from readcrawl.extraction.job import Job, JoinJob, Result
from readcrawl.extraction.limits import SECONDS_FOR_A_PDF_PAGE
from readcrawl.extraction.navigation.survey import with_links
from readcrawl.extraction.verdict import judge
from readcrawl.memory import collect_garbage_rarely
from readcrawl.model import Failure, Outcome
from readcrawl.sources.feeds.parsing import read_source

# A last resort where the limits on tags miss a page that swells as it is parsed.
MAX_MEMORY = 1 << 30


def serve() -> None:
    parent = socket.socket(fileno=0)
    # A library that prints must not corrupt an export on standard output.
    os.dup2(2, 1)
    collect_garbage_rarely()
    _limit_memory()
    with suppress(EOFError, pickle.UnpicklingError, ConnectionError):
        parent.sendall(pickle.dumps("ready"))
        while True:
            job, deadline = pickle.load(sys.stdin.buffer)
            # The parent kills an overdue worker; the alarm does if the parent was killed first.
            signal.alarm(math.ceil(deadline) + 2)
            if more := _time_for_pages(job):
                parent.sendall(pickle.dumps(deadline + more))
                signal.alarm(math.ceil(deadline + more) + 2)
            result = _run(job)
            signal.alarm(0)
            parent.sendall(pickle.dumps(result))
            del job, result
            # The collector counts objects, and a parsed page is one object of many megabytes.
            gc.collect(1)


def _limit_memory() -> None:
    """Linux enforces the limit. Other systems may ignore or refuse it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > MAX_MEMORY:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, hard))


def _time_for_pages(job: Job | JoinJob) -> float:
    """The worker counts a PDF's pages, since a crash in PDFium must not end the parent."""
    if not (isinstance(job, Job) and isinstance(job.body, bytes) and job.is_pdf):
        return 0
    # Most workers never see a PDF, and so never load PDFium.
    from readcrawl.extraction.pdf.reading import pages_to_read

    return SECONDS_FOR_A_PDF_PAGE * pages_to_read(job.body, job.pdf)


def _run(job: Job | JoinJob) -> Result:
    try:
        if isinstance(job, JoinJob):
            return Result(join_pages(job.pages))
        if job.sources and isinstance(job.body, bytes):
            url = job.url or ""
            if source := read_source(job.body, url, job.content_type, with_texts=job.entry_texts):
                return Result(source)
        return with_links(job, judge(job)) if job.links else judge(job)
    except MemoryError:
        # The failure is made below, once the traceback has let go of the page.
        pass
    except Exception as error:
        detail = f"extraction failed: {type(error).__name__}: {error}"
        return Result(Failure(Outcome.NOT_ARTICLE, detail[:300]))
    detail = f"extracting the page takes more than {MAX_MEMORY >> 20:,} MB of memory"
    return Result(Failure(Outcome.TOO_LARGE, detail))


if __name__ == "__main__":
    serve()
