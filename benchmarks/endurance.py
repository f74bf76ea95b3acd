"""The long form of the tests with kills, a disk that fills, clusters and fuzzing. For Linux."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import corpora
from benchmarks.clusters import clusters
from benchmarks.tables import print_table
from tests.fuzzing import TARGETS, trial

# Of four kills each.
ROUNDS = 13
# Times are of the CPU.
FUZZ_SECONDS, TRIAL_SECONDS, MEMORY = 180, 10, 2 << 30
# One piece repeated to this many bytes shows work that grows with the square of the input.
STRETCH, STRETCHED_EVERY = 300_000, 10

# tomllib and markdown-it are slow on some repeats. The first reads only the operator's own file,
# and a worker's deadline bounds the second.
NEVER_STRETCHED = ("sites and cookies files", "Markdown")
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
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    started, seed, finds = time.process_time(), 0, {}
    while time.process_time() < started + seconds:
        signal.setitimer(signal.ITIMER_PROF, TRIAL_SECONDS)
        is_stretched = seed % STRETCHED_EVERY == 0 and name not in NEVER_STRETCHED
        try:
            trial(name, seed, STRETCH if is_stretched else 0)
        except (Exception, KeyboardInterrupt) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            finds.setdefault(f"{type(error).__name__} in {place.name}, line {place.lineno}", seed)
        seed += 1
    signal.setitimer(signal.ITIMER_PROF, 0)
    return seed, finds


def fuzzing(folder: Path, seconds: float = FUZZ_SECONDS) -> bool:
    real = [page.body() for page in corpora.load(folder, "wcxb", "mozilla")]
    TARGETS["real pages"] = TARGETS["pages"][0], [body for body in real if len(body) < 100_000]
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        running = {name: pool.submit(_fuzz, name, seconds) for name in TARGETS}
    results = {name: one.result() for name, one in running.items()}
    rows = {name: {"Trials": f"{n:,}", "Finds": str(finds)} for name, (n, finds) in results.items()}
    print_table("Fuzzing", rows)
    return not any(finds for _, finds in results.values())


if __name__ == "__main__":
    folder = corpora.folder_argument(__doc__)
    sys.exit(not all([kills(), full_disk(), clusters(folder), fuzzing(folder)]))
