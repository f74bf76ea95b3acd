"""Tasks on a Ray cluster that is running already. Starting one would ask cloud metadata hosts."""

import logging
import os
from typing import Any

import datatrove.executor.ray as datatroves
import ray

from readcrawl.corpus.executors import GIGABYTES, ChosenTasks, Executors, arguments_for
from readcrawl.corpus.plan import stored_plan
from readcrawl.corpus.stage import Stage
from readcrawl.model import Unavailable, UsageError


class _Actor(datatroves.RankWorker):  # type: ignore[misc]
    def run_for_rank(self, executor: Any, ranks: list[int], *_: object) -> None:
        """datatrove's method starts a pool that hangs if its process dies. Ray retries an actor."""
        for rank in ranks:
            executor._run_for_rank(rank)


class _Executor(ChosenTasks, datatroves.RayPipelineExecutor):  # type: ignore[misc]
    pass


class Ray(Executors):
    """Ray ends the tasks when this process ends."""

    def __init__(self, workers: int | None) -> None:
        address = os.environ.get("RAY_ADDRESS") or "auto"
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except ConnectionError:
            raise UsageError("no Ray cluster answers; start one, or set RAY_ADDRESS") from None
        self._workers = workers or max(1, int(ray.cluster_resources().get("CPU", 1)))
        datatroves.RankWorker = _Actor

    def run(self, stage: Stage, tasks: list[int]) -> None:
        # datatrove would wait for ever for an actor that cannot start.
        try:
            plan = ray.get(ray.remote(stored_plan).remote(stage.folder))
        except ray.exceptions.RayError as error:
            why = str(error).strip().splitlines()[-1]
            raise Unavailable(f"a Ray node cannot run readcrawl: {why}") from None
        if not plan:
            raise UsageError(f"Ray's nodes do not see {stage.folder.root}; use a shared folder")
        # At the end, datatrove reads the statistics of `tasks` tasks, and fails on one missing.
        arguments = arguments_for(stage) | {"tasks": 0, "mem_per_cpu_gb": GIGABYTES}
        executor = _Executor(**arguments, workers=self._workers)
        executor.chosen = tasks
        executor.run()
