"""`readcrawl schedule`."""

import asyncio
import logging
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from readcrawl.model import UsageError

if TYPE_CHECKING:
    from readcrawl.schedule.config import ScheduledJob


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option("--once", is_flag=True, help="Run the jobs now, and exit.")
@click.option("--due", is_flag=True, help="With --once: only those whose time has come.")
@click.option("--job", "names", metavar="NAME", multiple=True, help="Only this job.")
@click.option("--status", is_flag=True, help="Show how each job's last run went.")
def schedule(config: Path, once: bool, due: bool, names: tuple[str, ...], status: bool) -> None:
    """Run the jobs in CONFIG by their cron expressions. Exits with 1 if one failed."""
    from readcrawl.schedule.config import read_jobs
    from readcrawl.schedule.runner import Runner

    jobs = read_jobs(config)
    if unknown := set(names) - {job.name for job in jobs}:
        raise UsageError(f"{config} has no job {unknown.pop()}")
    jobs = [job for job in jobs if job.name in names or not names]
    if status:
        results = [_show(config, job) for job in jobs]
        sys.exit(0 if all(results) else 1)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    sys.exit(0 if asyncio.run(Runner(config).run(jobs, once=once, only_due=due)) else 1)


def _show(config: Path, job: "ScheduledJob") -> bool:
    from readcrawl.schedule.state import Record

    def local(moment: float) -> str:
        return datetime.fromtimestamp(moment, job.zone).isoformat(" ", "seconds")

    record = Record(config, job.name)
    state = record.read()
    result = state.result or "never run"
    if result == "running":
        with record.lock() as lock:
            result = result if lock is None else "killed"
    last = f" at {local(state.started)}" if state.started else ""
    due = job.next_after(state.covered_until or time.time())
    click.echo(f"{job.name}: {result}{last}; next due {local(due)}")
    if state.summary:
        click.echo(f"  {state.summary}\n  log and reports: {record.folder}")
    return result in ("ok", "running", "never run")
