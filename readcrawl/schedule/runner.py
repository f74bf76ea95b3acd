"""Runs jobs when they are due, each crawl in a process of its own."""

import asyncio
import json
import logging
import re
import signal
import sys
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from readcrawl.model import STOPPED_STATUS, UsageError
from readcrawl.schedule.config import ScheduledJob
from readcrawl.schedule.state import Record, State

logger = logging.getLogger(__name__)

# Short, so that a changed clock or a night in suspend is noticed.
_LONGEST_SLEEP = 30
_KEPT_REPORTS = 100


class Runner:
    def __init__(self, config: Path) -> None:
        self._config = config.absolute()
        self._stopping = asyncio.Event()
        self._crawls: set[asyncio.subprocess.Process] = set()
        self._turns: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()

    async def run(self, jobs: list[ScheduledJob], *, once: bool, only_due: bool) -> bool:
        """Whether every job's latest run went well."""
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        runs = (self._attempt(job, only_due) if once else self._forever(job) for job in jobs)
        return False not in await asyncio.gather(*runs)

    def _stop(self) -> None:
        self._stopping.set()
        for crawl in self._crawls:
            with suppress(ProcessLookupError):
                crawl.terminate()

    async def _forever(self, job: ScheduledJob) -> bool | None:
        latest = None
        logger.info("%s: scheduled as %s", job.name, job.cron)
        while not self._stopping.is_set():
            result = await self._attempt(job, only_due=True)
            latest = latest if result is None else result
            due = job.next_after(Record(self._config, job.name).read().covered_until or time.time())
            # A job is overdue if another scheduler has it, or the disk is full.
            is_overdue = result is None and due <= time.time()
            wait = 5 if is_overdue else min(due - time.time(), _LONGEST_SLEEP)
            with suppress(TimeoutError):
                async with asyncio.timeout(max(wait, 0.01)):
                    await self._stopping.wait()
        return latest

    async def _attempt(self, job: ScheduledJob, only_due: bool) -> bool | None:
        """None if the job did not run."""
        try:
            record = Record(self._config, job.name)
            with record.lock() as lock:
                if lock is None:
                    logger.info("%s: still running, so not started again", job.name)
                    return None
                state, now = record.read(), time.time()
                if state.covered_until is None:
                    record.write(state := replace(state, covered_until=now))
                if only_due and job.next_after(state.covered_until or now) > now:
                    return None
                async with AsyncExitStack() as turns:
                    # A crawl is refused an export that another is writing, so such jobs queue.
                    for export in self._exports(job, now):
                        turn = self._turns.setdefault(export, asyncio.Lock())
                        await turns.enter_async_context(turn)
                    if self._stopping.is_set():
                        return None
                    return await self._run(job, record, state, lock)
        except OSError as error:
            logger.error("%s: FAILED: %s", job.name, error)
            await asyncio.sleep(only_due * 5)
            return False

    def _exports(self, job: ScheduledJob, now: float) -> list[Path]:
        """Sorted, so that two jobs never wait for each other."""
        paths = (Path(job.filled(export, now)).expanduser() for export in job.exports)
        return sorted({(self._config.parent / path).resolve() for path in paths})

    async def _run(self, job: ScheduledJob, record: Record, before: State, lock: int) -> bool:
        started = time.time()
        # `covered_until` moves only at the end, so a run that is killed is made up for.
        record.write(State(before.covered_until, started, "running"))
        logger.info("%s: started", job.name)
        try:
            status = await self._crawl(self._command(job, record, started), record, lock)
            summary = _summary(record.log.read_text(errors="replace"), status)
        except UsageError as error:
            status, summary = 2, str(error)
        if self._stopping.is_set() and status in (STOPPED_STATUS, -signal.SIGTERM):
            record.write(State(before.covered_until, started, "interrupted", summary))
            logger.warning("%s: interrupted: %s", job.name, summary)
            return False
        # However many times were missed before it started, this one run covers them.
        record.write(State(started, started, "failed" if status else "ok", summary))
        if status:
            logger.error("%s: FAILED: %s (log: %s)", job.name, summary, record.log)
        else:
            logger.info("%s: %s", job.name, summary)
        return not status

    async def _crawl(self, command: list[str], record: Record, lock: int) -> int:
        with record.log.open("w") as log:
            crawl = await asyncio.create_subprocess_exec(
                *command,
                cwd=self._config.parent,
                stderr=log,
                pass_fds=[lock],
                start_new_session=True,
            )
        self._crawls.add(crawl)
        try:
            return await crawl.wait()
        finally:
            self._crawls.remove(crawl)

    def _command(self, job: ScheduledJob, record: Record, now: float) -> list[str]:
        for old in sorted(record.folder.glob("report-*.jsonl"))[:-_KEPT_REPORTS]:
            old.unlink()
        arguments = {"report": str(record.folder / "report-%(time)s.jsonl"), **job.arguments}
        arguments["report"] = job.filled(arguments["report"], now)
        # A later run under only_new has other articles, and must not replace an earlier run's.
        flag = "-o" if "only_new" in arguments else "-O"
        name = "dispatch" if job.nodes else "crawl"
        command = [sys.executable, "-P", "-m", "readcrawl", name, "--whole"]
        command += (f"{flag}{job.filled(export, now)}" for export in job.exports)
        command += (f"--node={node}" for node in job.nodes)
        command += (f"-a{name}={value}" for name, value in arguments.items())
        command += (f"-s{name}={value}" for name, value in job.settings.items())
        return [*command, "--", *self._inputs(job, record)]

    def _inputs(self, job: ScheduledJob, record: Record) -> list[str]:
        files = (one for one in job.sources if "://" not in one)
        names = [str(self._config.parent / Path(one).expanduser()) for one in files]
        # Addresses go in a file: anybody can read a command line, and one may hold a password.
        if addresses := [word for one in job.sources if "://" in one for word in one.split()]:
            listed = record.folder / "sources.json"
            listed.touch(mode=0o600)
            listed.write_text(json.dumps(addresses))
            names.append(str(listed))
        return names


def _summary(log: str, status: int) -> str:
    if status < 0:
        return f"killed by signal {-status}"
    lines = [" ".join(line.split()) for line in log.splitlines() if line.strip()]
    errors = [line.removeprefix("Error: ") for line in lines if line.startswith("Error: ")]
    counts = [line for line in lines[-25:] if re.fullmatch(r"[\d,]+ \w+", line)]
    doubts = [line.partition(" ")[2] for line in lines if line.startswith(("Limit: ", "Outage: "))]
    said = "; ".join(filter(None, (", ".join(counts), *doubts, *errors[-1:])))
    return said or "".join(lines[-1:])
