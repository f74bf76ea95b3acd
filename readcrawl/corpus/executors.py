"""What the local, Slurm and Ray executors have in common."""

from typing import Any, Protocol

from datatrove.io import DataFolder

from readcrawl.corpus.stage import Stage

# Each job asks its cluster for this much. A worker is limited to 1 GB, and its task needs less.
GIGABYTES = 2


class Executors(Protocol):
    # What holds the tasks up, for the progress line.
    remark: str

    def wait_for_earlier_run(self) -> None: ...

    def run(self, stage: Stage, tasks: list[int], count: int) -> None:
        """Returns when all tasks have ended. Only their markers say which succeeded."""

    def stop(self) -> str | None:
        """Called from another thread. Returns a message if some work goes on regardless."""


def arguments_for(stage: Stage, count: int) -> dict[str, Any]:
    state = DataFolder(stage.folder.path(stage.state), stage.folder.system)
    return {"pipeline": [stage], "tasks": count, "logging_dir": state}


class ChosenTasks:
    """Makes an executor run some tasks, in place of all that have no marker."""

    chosen: list[int]

    def get_incomplete_ranks(self, *_: object, **__: object) -> list[int]:
        return self.chosen
