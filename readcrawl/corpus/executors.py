"""What the three places that tasks run in have in common."""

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
        """Returns when all have ended, well or not. Only their markers say which."""

    def stop(self) -> str | None:
        """From another thread. It says what goes on regardless."""


def arguments_for(stage: Stage, count: int) -> dict[str, Any]:
    """Those that each of datatrove's executors takes."""
    state = DataFolder(stage.folder.path(stage.state), stage.folder.system)
    return {"pipeline": [stage], "tasks": count, "logging_dir": state}


class ChosenTasks:
    """Makes an executor run some tasks, in place of all that have no marker."""

    chosen: list[int]

    def get_incomplete_ranks(self, *_: object, **__: object) -> list[int]:
        return self.chosen
