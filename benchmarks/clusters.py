"""`readcrawl corpus` on a real Slurm and a real Ray, with kills. For Linux, as root."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pyarrow.parquet as pq

from benchmarks import corpora, schedulers
from benchmarks.processes import readcrawl_command
from benchmarks.saved import write_archive
from benchmarks.tables import print_table

ARCHIVES, PAGES = 3, 20
RUN_SECONDS = 300
# Time enough for a second command to submit its jobs, if it is going to.
OVERLAP_SECONDS = 15

_UNSHARED = "CLUSTERS_UNSHARED"


class Failure(Exception):
    pass


class Archives(ThreadingHTTPServer):
    """The last archive can be missing, or stall halfway so that a kill finds its task at work."""

    def __init__(self, bodies: list[bytes]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bodies = {f"/{number}.warc.gz": body for number, body in enumerate(bodies)}
        self.urls = [f"http://127.0.0.1:{self.server_port}{path}" for path in self.bodies]
        self.flowing = threading.Event()
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self) -> None:
        self.is_missing = False
        self.stalled_ports: list[int] = []
        self.flowing.set()

    def stalled_task(self) -> psutil.Process:
        schedulers.wait_until(lambda: self.stalled_ports, "a task to read")
        port = self.stalled_ports[-1]
        [pid] = {one.pid for one in psutil.net_connections("tcp4") if one.laddr.port == port}
        return psutil.Process(pid)


class _Handler(BaseHTTPRequestHandler):
    server: Archives

    def do_GET(self) -> None:
        # The command itself looks into the first archive, and only a task opens the last.
        is_last = self.server.urls[-1].endswith(self.path)
        if is_last and self.server.is_missing:
            self.send_error(404)
            return
        body = self.server.bodies[self.path]
        # It ignores ranges, as a server may.
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: len(body) // 2])
            if is_last and not self.server.flowing.is_set():
                self.server.stalled_ports.append(self.client_address[1])
                self.server.flowing.wait()
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_: object) -> None:
        pass


@dataclass(frozen=True)
class Run:
    on: str
    out: Path
    archives: Archives

    @property
    def log(self) -> Path:
        return self.out.with_suffix(".log")

    def start(self) -> subprocess.Popen[bytes]:
        words = f"corpus --on {self.on} --workers {schedulers.CPUS} --near-copies -O"
        command = readcrawl_command(words, str(self.out), *self.archives.urls)
        with self.log.open("a") as log:
            return subprocess.Popen(command, cwd=self.out.parent, stdout=log, stderr=log)

    def rows(self) -> Counter[tuple[str, str]]:
        return Counter(
            (path.parent.name, repr(row))
            for path in self.out.glob("[!.]*/*.parquet")
            for row in pq.read_table(path).to_pylist()
        )


def _expect(process: subprocess.Popen[bytes], status: int) -> None:
    if process.wait(RUN_SECONDS) != status:
        raise Failure(f"exit status {process.returncode}, not {status}")


def _slurm_jobs() -> set[str]:
    return set(subprocess.check_output("squeue -h -t all -o %F".split(), text=True).split())


def killed_task(run: Run) -> None:
    run.archives.flowing.clear()
    command = run.start()
    run.archives.stalled_task().kill()
    run.archives.flowing.set()
    _expect(command, 0)


def killed_command(run: Run) -> None:
    run.archives.flowing.clear()
    first = run.start()
    run.archives.stalled_task()
    first.kill()
    first.wait()
    jobs = _slurm_jobs() if run.on == "slurm" else None
    second = run.start()
    time.sleep(OVERLAP_SECONDS)
    if jobs is not None and _slurm_jobs() != jobs:
        raise Failure("it submitted jobs while the earlier ones ran")
    run.archives.flowing.set()
    _expect(second, 0)


def missing_archive(run: Run) -> None:
    run.archives.is_missing = True
    _expect(run.start(), 1)
    if run.archives.urls[-1] not in run.log.read_text():
        raise Failure("the missing archive is not named")
    run.archives.is_missing = False
    _expect(run.start(), 0)


def _verdict(fault: Callable[[Run], None], run: Run, expected: Counter[tuple[str, str]]) -> str:
    try:
        fault(run)
        if (rows := run.rows()) != expected:
            lost, extra = (expected - rows).total(), (rows - expected).total()
            raise Failure(f"{lost} rows lost, {extra} doubled or changed")
    except (Failure, TimeoutError, subprocess.TimeoutExpired) as error:
        print(f"{run.out.name}:\n{run.log.read_text()[-3000:]}", flush=True)
        return str(error)
    finally:
        run.archives.reset()
    return "ok"


def _serve(folder: Path, source: Path) -> Archives:
    pages, bodies = corpora.sample_bodies(source, ARCHIVES * PAGES), []
    for number in range(ARCHIVES):
        # Every archive has the first pages, so there are copies to mark across tasks.
        write_archive(folder / "pages.warc.gz", pages[number::ARCHIVES] + pages[:ARCHIVES])
        bodies.append((folder / "pages.warc.gz").read_bytes())
    return Archives(bodies)


def _inside(folder: Path, source: Path) -> bool:
    schedulers.isolate(folder)
    local = Run("local", folder / "local", _serve(folder, source))
    status, expected = local.start().wait(RUN_SECONDS), local.rows()
    if status or not any("'duplicateOf': 'https:" in row for _, row in expected):
        raise SystemExit(f"the local run failed, or marked no copy:\n{local.log.read_text()}")
    faults = killed_task, killed_command, missing_archive
    verdicts: dict[str, dict[str, str]] = {fault.__name__: {} for fault in faults}
    for on, cluster in {"slurm": schedulers.slurm, "ray": schedulers.ray}.items():
        with cluster(folder):
            for fault in faults:
                # The space must survive Slurm's batch script.
                run = Run(on, folder / f"{on} {fault.__name__}", local.archives)
                verdicts[fault.__name__][on] = _verdict(fault, run, expected)
    print_table("Clusters", verdicts)
    return all(one == "ok" for row in verdicts.values() for one in row.values())


def clusters(source: Path) -> bool:
    command = [*schedulers.UNSHARE, sys.executable, "-m", "benchmarks.clusters", str(source)]
    return subprocess.call(command, env=os.environ | {_UNSHARED: "1"}) == 0


if __name__ == "__main__":
    source = corpora.folder_argument(__doc__)
    if _UNSHARED not in os.environ:
        sys.exit(not clusters(source))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        sys.exit(not _inside(Path(name), source))
