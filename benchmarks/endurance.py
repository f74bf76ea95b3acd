"""The long form of the tests with kills, a disk that really fills, and fuzzing. For Linux."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor

from benchmarks.tables import print_table
from tests.fuzzing import TARGETS, trial

# Of four kills each.
ROUNDS = 13
FUZZ_SECONDS, TRIAL_SECONDS, MEMORY = 120, 10, 2 << 30

_PYTEST = (sys.executable, "-m", "pytest", "-q", "tests/test_endurance.py")


def kills() -> bool:
    environment = os.environ | {"ENDURANCE_ROUNDS": str(ROUNDS)}
    return subprocess.call([*_PYTEST, "-n", "3"], env=environment) == 0


def full_disk() -> bool:
    script = 'mount -t tmpfs -o size=40m none "$0" && exec "$@" -k full_disk --basetemp "$0/run"'
    with tempfile.TemporaryDirectory() as folder:
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, *_PYTEST]
        return subprocess.call(command, env=os.environ | {"ENDURANCE_SMALL_DISK": "1"}) == 0


def _fuzz(name: str, seconds: float) -> tuple[int, dict[str, int]]:
    """The number of trials, and a seed for each place that failed."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    deadline, seed, finds = time.monotonic() + seconds, 0, {}
    while time.monotonic() < deadline:
        signal.alarm(TRIAL_SECONDS)
        try:
            trial(name, seed)
        except (Exception, KeyboardInterrupt) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            finds.setdefault(f"{type(error).__name__} in {place.name}, line {place.lineno}", seed)
        seed += 1
    signal.alarm(0)
    return seed, finds


def fuzzing(seconds: float = FUZZ_SECONDS) -> bool:
    with ProcessPoolExecutor() as pool:
        running = {name: pool.submit(_fuzz, name, seconds) for name in TARGETS}
    results = {name: one.result() for name, one in running.items()}
    rows = {name: {"Trials": f"{n:,}", "Finds": str(finds)} for name, (n, finds) in results.items()}
    print_table("Fuzzing", rows)
    return not any(finds for _, finds in results.values())


if __name__ == "__main__":
    sys.exit(not all([kills(), full_disk(), fuzzing()]))
