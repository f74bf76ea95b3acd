"""One run of the command: settle the plan, and run each stage's unfinished tasks."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from datatrove.utils.logging import logger
from filelock import FileLock, Timeout

from readcrawl.corpus.copies import NEEDED_FIELDS, Mark, Match, Sketch, copies_found, forget_matches
from readcrawl.corpus.executors import Executors
from readcrawl.corpus.folder import STATE, Folder
from readcrawl.corpus.plan import SIGNED, check_is_free, settled_plan, signed_addresses
from readcrawl.corpus.progress import run_with_progress
from readcrawl.corpus.reading import ARTICLES, REPORT, Read
from readcrawl.corpus.stage import Stage
from readcrawl.corpus.summary import Summary
from readcrawl.home import home
from readcrawl.model import UsageError
from readcrawl.saved.options import Options
from readcrawl.sources.archives import find_files
from readcrawl.sources.remote.resuming import patience_seconds


class Run:
    def __init__(self, out: str, on: str, workers: int | None, show: Callable[[str], None]) -> None:
        # datatrove's console log is not needed: each task has a log file, and we print a summary.
        logger.remove()
        # A bad READCRAWL_PATIENCE is refused here, and not by each task.
        patience_seconds()
        self.folder, self._show = Folder.named(out), show
        self.executors = _executors(on, self.folder, workers)

    def build(
        self, names: list[str], base: str | None, options: Options, *, near_copies: bool
    ) -> Summary:
        if near_copies and not set(NEEDED_FIELDS) <= set(options.fields):
            raise UsageError(f"--near-copies needs the fields {' and '.join(NEEDED_FIELDS)}")
        folder = self.folder
        check_is_free(folder)
        files = find_files(names, base, except_in=folder.root)
        with _locked(folder):
            summary = Summary(folder, settled_plan(folder, files, options, names, base))
            with self._lending(signed_addresses(files)):
                del files
                self._read(summary)
            if near_copies and (tasks := summary.tasks_read):
                stages = ((Sketch(folder), tasks), (Match(folder), {0}), (Mark(folder), tasks))
                all(self._complete(stage, wanted, summary) for stage, wanted in stages)
            summary.copies = copies_found(folder, summary.tasks_read)
            summary.write_card()
        return summary

    @contextmanager
    def _lending(self, signed: dict[str, str]) -> Iterator[None]:
        """The folder has the signed addresses only while a task may need them."""
        may_be_running = bool(self.executors.left_running)
        try:
            if signed:
                self.folder.write_json(SIGNED, signed)
            yield
            may_be_running = False
        finally:
            if signed and not may_be_running:
                self.folder.remove(SIGNED)

    def _read(self, summary: Summary) -> None:
        folder, read, tasks = self.folder, Read(self.folder), set(range(summary.plan.tasks))
        self._watch(self.executors.wait_for_earlier_run, read, len(tasks))
        folder.remove(f"{STATE}/scratch")
        finished = read.finished()
        summary.add(finished & folder.whole_tables_in(ARTICLES) & folder.whole_tables_in(REPORT))
        # A task whose files have been deleted or cut short is read again.
        for task in finished - summary.tasks_read:
            read.reopen(task)
        if unread := tasks - summary.tasks_read:
            forget_matches(folder, unread)
            summary.write_card()
            self._complete(read, tasks, summary)
            summary.add(read.finished())

    def _complete(self, stage: Stage, tasks: set[int], summary: Summary) -> bool:
        """Tries the unfinished tasks again for as long as some of them finish."""
        left, is_first = tasks - stage.finished(), True
        while left:
            self.folder.remove(f"{stage.state}/notes")
            self._watch(partial(self.executors.run, stage, sorted(left)), stage, len(tasks))
            before, left = left, left - stage.finished()
            # A killed task deserves another try, unlike a task that ended in an error.
            was_killed = left - {task for task, one in stage.notes().items() if "error" in one}
            if left == before and not (is_first and was_killed):
                break
            is_first = False
        notes, logs = stage.notes(), self.folder.path(stage.state)
        for task in sorted(left):
            why = notes.get(task, {}).get("error") or f"it was killed or never ran; see {logs}"
            summary.failures.append(f"{stage.activity}, task {task}: {why}")
        return not left

    def _watch(self, work: Callable[[], None], stage: Stage, count: int) -> None:
        for line in run_with_progress(work, stage, count, self.executors):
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
        return Ray(workers)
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
