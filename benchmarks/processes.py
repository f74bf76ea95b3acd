"""Runs a command and watches the time and memory of all its processes."""

import os
import resource
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_LONGEST_RUN = 3600


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    # The resident sizes of all processes, added up: shared libraries count once for each.
    peak_megabytes: float


def measure(command: list[str], folder: Path) -> Usage:
    environment = os.environ | {
        "READCRAWL_HOME": str(folder),
        "READCRAWL_ALLOW_PUBLIC": "0",
        "no_proxy": "*",
    }
    cpu_before, started, peak = _children_cpu(), time.monotonic(), 0
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    while process.returncode is None and time.monotonic() - started < _LONGEST_RUN:
        peak = max(peak, resident_bytes(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.25)
    process.kill()
    if process.wait():
        raise SystemExit(f"{command} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return Usage(time.monotonic() - started, _children_cpu() - cpu_before, peak / 2**20)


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
