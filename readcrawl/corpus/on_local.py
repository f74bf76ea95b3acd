"""Tasks on this machine, each in a process of its own: datatrove's pool hangs when one dies."""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from datatrove.executor.local import LocalPipelineExecutor

from readcrawl.corpus.executors import Executors, arguments_for
from readcrawl.corpus.stage import Stage
from readcrawl.workers.processes import child_environment, usable_cores


class Local(Executors):
    def __init__(self, workers: int | None) -> None:
        self._workers = workers or usable_cores()
        # Nothing is written to this pipe. The tasks end when it closes, so also on a kill.
        self._lifeline, self._own_end = os.pipe()
        self._is_stopped = False

    def run(self, stage: Stage, tasks: list[int]) -> None:
        # With few tasks, each has several extraction workers.
        stage.workers = max(1, self._workers // len(tasks))
        with ThreadPoolExecutor(self._workers) as threads:
            list(threads.map(partial(self._run_task, stage), tasks))

    def stop(self) -> None:
        self._is_stopped = True
        os.close(self._own_end)

    def _run_task(self, stage: Stage, task: int) -> None:
        if not self._is_stopped:
            # datatrove's log of the task has all that it would print.
            subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=pickle.dumps((stage, task, self._lifeline)),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=child_environment(),
                pass_fds=[self._lifeline],
                start_new_session=True,
            )


def _end_with_the_command(lifeline: int) -> None:
    with suppress(OSError):
        os.read(lifeline, 1)
    os._exit(1)


def _main() -> None:
    stage, task, lifeline = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_command, args=[lifeline], daemon=True).start()
    # `run` would also start a manager process, and list every marker for each task.
    LocalPipelineExecutor(**arguments_for(stage), workers=1)._run_for_rank(task)


if __name__ == "__main__":
    _main()
