"""One run of the command: settle the plan, and run each stage's unfinished tasks."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from datatrove.utils.logging import logger
from filelock import FileLock, Timeout

from readcrawl.corpus.card import write_card
from readcrawl.corpus.copies import NEEDED_FIELDS, Mark, Match, Sketch, forget_matches
from readcrawl.corpus.executors import Executors
from readcrawl.corpus.folder import STATE, Folder
from readcrawl.corpus.plan import Plan, check_is_free, settled_plan
from readcrawl.corpus.progress import in_background, progress_lines
from readcrawl.corpus.reading import Read
from readcrawl.corpus.stage import Stage
from readcrawl.corpus.summary import Summary
from readcrawl.home import home
from readcrawl.model import UsageError
from readcrawl.saved.options import Options
from readcrawl.sources.archives import find_files
from readcrawl.sources.local.record import shown
from readcrawl.sources.remote import shown_address
from readcrawl.sources.remote.resuming import patience_seconds


class Run:
    def __init__(self, out: str, on: str, workers: int | None, show: Callable[[str], None]) -> None:
        # datatrove's console log is not needed: each task has a log file, and we print a summary.
        logger.remove()
        patience_seconds()
        self.folder, self._show = Folder.named(out), show
        self.executors = _executors(on, self.folder, workers)
        self._failures: list[str] = []

    def build(
        self, names: list[str], base: str | None, options: Options, *, near_copies: bool
    ) -> Summary:
        if near_copies and not set(NEEDED_FIELDS) <= set(options.fields):
            raise UsageError(f"--near-copies needs the fields {' and '.join(NEEDED_FIELDS)}")
        folder, read = self.folder, Read(self.folder)
        check_is_free(folder)
        files = find_files(names, base, except_in=folder.root)
        with _locked(folder):
            inputs = [shown(shown_address(name)) for name in names]
            plan = settled_plan(folder, files, options, inputs, base)
            del files
            self._watch(self.executors.wait_for_earlier_run, read, plan.tasks)
            folder.remove(f"{STATE}/scratch")
            read.reopen_incomplete()
            if unread := sorted(set(range(plan.tasks)) - read.finished()):
                forget_matches(folder, unread)
                write_card(Summary.of(folder, plan, []))
            self._complete(read, plan, set(range(plan.tasks)))
            if near_copies and (tasks := read.finished()):
                stages = ((Sketch(folder), tasks), (Match(folder), {0}), (Mark(folder), tasks))
                all(self._complete(stage, plan, wanted) for stage, wanted in stages)
            write_card(summary := Summary.of(folder, plan, self._failures))
        return summary

    def _complete(self, stage: Stage, plan: Plan, tasks: set[int]) -> bool:
        """Tries the unfinished tasks again for as long as some of them finish."""
        left, count, is_first = tasks - stage.finished(), stage.task_count(plan), True
        while left:
            self.folder.remove(f"{stage.state}/notes")
            self._watch(partial(self.executors.run, stage, sorted(left), count), stage, count)
            before, left = left, left - stage.finished()
            # A killed task deserves another try, unlike a task that ended in an error.
            was_killed = left - {task for task, one in stage.notes().items() if "error" in one}
            if left == before and not (is_first and was_killed):
                break
            is_first = False
        notes, logs = stage.notes(), self.folder.path(stage.state)
        for task in sorted(left):
            why = notes.get(task, {}).get("error") or f"it was killed or never ran; see {logs}"
            self._failures.append(f"{stage.activity}, task {task}: {why}")
        return not left

    def _watch(self, work: Callable[[], None], stage: Stage, count: int) -> None:
        for line in progress_lines(in_background(work), stage, count, self.executors):
            self._show(line)


def _executors(on: str, folder: Folder, workers: int | None) -> Executors:
    if on == "slurm":
        from readcrawl.corpus.on_slurm import Slurm

        return Slurm(folder, workers)
    if on == "ray":
        try:
            from readcrawl.corpus.on_ray import Ray
        except ModuleNotFoundError:
            raise UsageError("--on ray needs the package ray, in your cluster's version") from None
        return Ray(folder, workers)
    from readcrawl.corpus.on_local import Local

    return Local(workers)


@contextmanager
def _locked(folder: Folder) -> Iterator[None]:
    """S3 has no locks, so for S3 this keeps out only other commands on this machine."""
    path = folder.path(f"{STATE}/lock")
    if not folder.is_local:
        path = str(home() / "locks" / hashlib.sha256(folder.root.encode()).hexdigest())
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        lock = FileLock(path).acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another `readcrawl corpus` is writing to {folder.root}") from None
    with lock:
        yield
