"""Tasks as a Slurm job array. datatrove only submits, so we ask the queue when they have ended."""

import getpass
import hashlib
import math
import os
import shlex
import shutil
import subprocess
import sys
import time
from typing import Any

from datatrove.executor.slurm import SlurmPipelineExecutor

from readcrawl.corpus.executors import GIGABYTES, ChosenTasks, Executors, arguments_for
from readcrawl.corpus.folder import Folder
from readcrawl.corpus.stage import Stage
from readcrawl.model import Unavailable, UsageError
from readcrawl.sources.remote.resuming import patience_seconds

# Slurm's default limit on an array. With more tasks, each job has several.
_MOST_JOBS = 1000
_LONGEST_PAUSE = 30


class _Executor(ChosenTasks, SlurmPipelineExecutor):  # type: ignore[misc]
    def launch_merge_stats(self) -> None:
        """datatrove's job for merging statistics would wait for ever after a failed task."""

    def get_launch_file_contents(self, sbatch_args: dict[str, Any], _: str) -> str:
        """datatrove's script quotes no path, and needs its own commands on the PATH."""
        del sbatch_args["partition"], sbatch_args["error"]
        sbatch_args["output"] = f"{self.slurm_logs_folder.replace('%', '%%')}/%A_%a.out"
        options = (
            f"#SBATCH --{name}" + (f"={shlex.quote(str(value))}" if value else "")
            for name, value in sbatch_args.items()
        )
        pickled = self.logging_dir.resolve_paths("executor.pik")
        command = [sys.executable, "-P", "-m", "datatrove.tools.launch_pickled_pipeline", pickled]
        return "\n".join(["#!/bin/sh", *options, f"exec {shlex.join(command)}", ""])


class Slurm(Executors):
    def __init__(self, folder: Folder, workers: int | None) -> None:
        if not (shutil.which("sbatch") and shutil.which("squeue")):
            raise UsageError("--on slurm needs Slurm's commands sbatch and squeue on this machine")
        self._workers = workers
        # A later run finds this one's jobs by their name.
        self._name = f"readcrawl-{hashlib.sha256(os.fsencode(folder.root)).hexdigest()[:12]}"
        self.left_running = f"Slurm's jobs go on. To end them, run: scancel --name {self._name}"

    def wait_for_earlier_run(self) -> None:
        pause, answered_at = 0.5, time.monotonic()
        command = ["squeue", "-h", "-u", getpass.getuser(), "-n", self._name, "-o", "%t %r"]
        while True:
            reply = subprocess.run(command, capture_output=True, text=True)
            if not reply.returncode:
                if not (jobs := reply.stdout.splitlines()):
                    break
                answered_at = time.monotonic()
                is_waiting = all(job.startswith("PD") for job in jobs)
                self.remark = f"waiting in Slurm's queue: {jobs[0][3:]}" if is_waiting else ""
            elif time.monotonic() - answered_at > patience_seconds():
                raise Unavailable(f"Slurm does not answer: {reply.stderr.strip()}")
            time.sleep(pause := min(pause * 1.2, _LONGEST_PAUSE))
        self.remark = ""

    def run(self, stage: Stage, tasks: list[int]) -> None:
        logs = stage.folder.path(f"{stage.state}/slurm") if stage.folder.is_local else self._name
        executor = _Executor(
            **arguments_for(stage),
            tasks=len(tasks),
            job_name=self._name,
            # sbatch's own variables, such as SBATCH_TIMELIMIT, override these values.
            time="4:00:00",
            partition=None,
            qos=None,
            mem_per_cpu_gb=GIGABYTES,
            workers=self._workers or -1,
            tasks_per_job=math.ceil(len(tasks) / _MOST_JOBS),
            slurm_logs_folder=os.path.abspath(logs),
        )
        executor.chosen = tasks
        try:
            executor.launch_job()
        except subprocess.CalledProcessError:
            raise Unavailable("sbatch refused the job, for the reason above") from None
        self.wait_for_earlier_run()
