"""A pool worker: jobs on standard input, results on standard output, until the pipe closes."""

import math
import os
import pickle
import signal
import sys

from readcrawl.extraction.job import FRAME, Job, Result
from readcrawl.extraction.verdict import judge
from readcrawl.memory import collect_garbage_rarely
from readcrawl.model import Failure, Outcome


def serve(deadline: float) -> None:
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    # A library that prints must not corrupt the pipe.
    os.dup2(2, 1)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    collect_garbage_rarely()
    while header := jobs.read(FRAME.size):
        (size,) = FRAME.unpack(header)
        message = jobs.read(size)
        if len(message) < size:
            return
        # The parent kills an overdue worker; the alarm does if the parent was killed first.
        signal.alarm(math.ceil(deadline) + 2)
        answer = message and pickle.dumps(_run(pickle.loads(message)))
        signal.alarm(0)
        results.write(FRAME.pack(len(answer)) + answer)
        results.flush()


def _run(job: Job) -> Result:
    try:
        return judge(job)
    except Exception as error:
        detail = f"extraction failed: {type(error).__name__}: {error}"
        return Result(Failure(Outcome.NOT_ARTICLE, detail[:300]))


if __name__ == "__main__":
    serve(float(sys.argv[1]))
