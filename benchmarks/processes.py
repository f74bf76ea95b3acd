"""Runs a command and watches the time and memory of all its processes."""

import math
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_LONGEST_RUN = 3600


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    # Four times a second: resident sizes added up, so shared libraries count once for each.
    megabytes: list[float]
    # Until the file "report" had a row.
    seconds_to_report: float

    @property
    def peak_megabytes(self) -> float:
        return max(self.megabytes)


def readcrawl_command(words: str, *more: str) -> list[str]:
    return [sys.executable, "-m", "readcrawl", *words.split(), *more]


def measure(command: list[str], folder: Path) -> Usage:
    cpu_before, started, megabytes = _children_cpu(), time.monotonic(), []
    report, first_row = folder / "report", math.inf
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=_environment(folder), stdout=log, stderr=log
        )
    while process.returncode is None and time.monotonic() - started < _LONGEST_RUN:
        megabytes.append(resident_bytes(process.pid) / 2**20)
        if report.exists() and report.stat().st_size:
            first_row = min(first_row, time.monotonic() - started)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.25)
    process.kill()
    if process.wait():
        raise SystemExit(f"{command} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return Usage(time.monotonic() - started, _children_cpu() - cpu_before, megabytes, first_row)


@contextmanager
def running_server(command: list[str], folder: Path) -> Iterator[str]:
    """Yields the origin that the server prints."""
    log = folder / "server.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            command, cwd=folder, env=_environment(folder), stdout=file, stderr=file
        )
    try:
        while not (origin := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
            if process.poll() is not None:
                raise SystemExit(f"{command} failed:\n{log.read_text()[-2000:]}")
            time.sleep(0.1)
        yield origin[0]
    finally:
        process.terminate()
        process.wait()


def _environment(folder: Path) -> dict[str, str]:
    """Only the benchmark's own loopback hosts can be reached."""
    guard = {
        "READCRAWL_ALLOW_PUBLIC": "0",
        "READCRAWL_ALLOW_HOSTS": "127.1.0.0/16",
    }
    direct = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    return direct | guard | {"READCRAWL_HOME": str(folder)}


def resident_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
