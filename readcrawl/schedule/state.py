"""What is known of a job between runs, and the lock that keeps it from overlapping itself."""

import fcntl
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from readcrawl.formats.atomic_file import replacing
from readcrawl.home import home


@dataclass(frozen=True, slots=True)
class State:
    # Every time in the schedule up to this one has been run, or was before the job existed.
    covered_until: float | None = None
    started: float | None = None
    # "running", "ok", "failed" or "interrupted".
    result: str | None = None
    summary: str = ""


class Record:
    def __init__(self, config: Path, job: str) -> None:
        digest = hashlib.sha256(bytes(config.resolve())).hexdigest()[:12]
        self.folder = home() / "jobs" / f"{job}-{digest}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "last.log"

    def read(self) -> State:
        path = self.folder / "state.json"
        return State(**json.loads(path.read_bytes())) if path.exists() else State()

    def write(self, state: State) -> None:
        with replacing(self.folder / "state.json", is_synced=True) as file:
            file.write(json.dumps(asdict(state)).encode())

    @contextmanager
    def lock(self) -> Iterator[int | None]:
        """None if the job is running. Its crawl inherits the lock, in case the scheduler dies."""
        with (self.folder / "lock").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                yield None
            else:
                yield file.fileno()
