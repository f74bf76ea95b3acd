"""One pass over a corpus, as a datatrove step with numbered tasks."""

import time
import traceback
from abc import abstractmethod
from contextlib import suppress
from typing import Any, ClassVar

from datatrove.pipeline.base import PipelineStep
from datatrove.utils.logging import logger

from readcrawl.corpus.folder import STATE, Folder, numbered
from readcrawl.corpus.plan import Plan, stored_plan
from readcrawl.model import Unavailable, UsageError

_NOTE_SECONDS_ON_A_DISK, _NOTE_SECONDS_IN_S3 = 2, 30


class Stage(PipelineStep):  # type: ignore[misc]
    """A task's result depends only on the plan and its number, so it can safely run again."""

    type = "readcrawl"
    name: ClassVar[str]
    # The stage's name in the progress line.
    activity: ClassVar[str]
    # How many extraction workers a task may have.
    workers = 1

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder, self.state = folder, f"{STATE}/{self.name}"
        self._noted_at = 0.0

    @abstractmethod
    def work(self, plan: Plan, task: int) -> None: ...

    def finished(self) -> set[int]:
        """The tasks for which datatrove has written a completion marker."""
        return self.folder.tasks_in(f"{self.state}/completions")

    def reopen(self, task: int) -> None:
        self.folder.remove(numbered(f"{self.state}/completions", task, ""))

    def run(self, data: object, rank: int = 0, world_size: int = 1) -> None:
        try:
            if not (plan := stored_plan(self.folder)):
                raise Unavailable(f"{self.folder.root} is missing on this task's machine")
            self.note(rank, share=0)
            self.work(plan, rank)
        except Exception as error:
            is_ours = isinstance(error, Unavailable | UsageError)
            message = str(error) if is_ours else f"{type(error).__name__}: {error}"
            with suppress(Exception):
                self.folder.write_json(self._note(rank), {"error": message})
            # datatrove's log would show each frame's values, and so a signed address.
            logger.error(traceback.format_exc())
            raise Unavailable(message) from None
        self.folder.remove(self._note(rank))

    def note(self, task: int, **progress: float) -> None:
        """Writes to the folder, which is all that a cluster's task shares with the command."""
        pause = _NOTE_SECONDS_ON_A_DISK if self.folder.is_local else _NOTE_SECONDS_IN_S3
        if time.time() - self._noted_at >= pause:
            self._noted_at = time.time()
            with suppress(Exception):
                self.folder.write_json(self._note(task), progress)

    def notes(self) -> dict[int, dict[str, Any]]:
        """The notes of the tasks that are in progress or have failed."""
        tasks = sorted(self.folder.tasks_in(f"{self.state}/notes"))
        return {task: one for task in tasks if (one := self.folder.read_json(self._note(task)))}

    def _note(self, task: int) -> str:
        return numbered(f"{self.state}/notes", task, ".json")
