"""What the local, Slurm and Ray executors have in common."""

from typing import Any

from datatrove.io import DataFolder

from readcrawl.corpus.stage import Stage

# Each job asks its cluster for this much. A worker is limited to 1 GB, and its task needs less.
GIGABYTES = 2


class Executors:
    # What holds the tasks up, for the progress line.
    remark = ""
    # What to tell the operator, if the tasks go on when the command is stopped.
    left_running = ""

    def run(self, stage: Stage, tasks: list[int]) -> None:
        """Returns when all tasks have ended. Only their markers say which succeeded."""
        raise NotImplementedError

    def wait_for_earlier_run(self) -> None:
        """Needed only where tasks are left running."""

    def stop(self) -> None:
        """Called from another thread, before this process ends."""


def arguments_for(stage: Stage) -> dict[str, Any]:
    state = DataFolder(stage.folder.path(stage.state), stage.folder.system)
    return {"pipeline": [stage], "logging_dir": state}


class ChosenTasks:
    """Makes an executor run some tasks, in place of all that have no marker."""

    chosen: list[int]

    def get_incomplete_ranks(self, *_: object, **__: object) -> list[int]:
        return self.chosen
