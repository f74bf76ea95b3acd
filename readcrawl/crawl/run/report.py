"""The report: exactly one row for each input, whatever happens to the crawl."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from readcrawl.formats.atomic_file import append_whole, replacing
from readcrawl.model import Outcome
from readcrawl.sources import Input
from readcrawl.urls import mask_password

_GOOD = (Outcome.OK, Outcome.UNCHANGED, Outcome.SOURCE, Outcome.DUPLICATE)
_ANEW = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND


def new_dated_file(folder: Path, prefix: str, suffix: str) -> Path:
    """A new, empty file, so that two runs in one second do not share it."""
    folder.mkdir(parents=True, exist_ok=True)
    stamp = datetime.now().strftime("%Y-%m-%dT%H-%M-%S")
    for attempt in count(1):
        path = folder / f"{prefix}{stamp}{f'-{attempt}' if attempt > 1 else ''}{suffix}"
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    return path


class Report:
    def __init__(self, inputs: list[Input]) -> None:
        self.inputs = inputs
        self.counts: Counter[Outcome] = Counter()
        self.path: Path | None = None
        # Why the file is not whole. The articles are still worth exporting.
        self.error: OSError | None = None
        # A followed site has articles from before `since`, so it is more than dead links.
        self.has_old_articles = False
        # Globs chose the pages, so finding none is a mistake and not a quiet day.
        self.needs_articles = False
        self._failed_entries = 0
        self._reported = bytearray(len(inputs))
        self._file: int | None = None
        # Hears of each row: its input's index, its outcome and its detail.
        self.on_row: Callable[[int, Outcome, str | None], None] = lambda *_: None

    def open(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        # Written line by line, so that a killed crawl leaves the rows that it had.
        self._file = os.open(path, _ANEW, 0o666)

    @property
    def failures(self) -> int:
        return self.counts.total() - sum(self.counts[one] for one in _GOOD)

    @property
    def did_some_good(self) -> bool:
        """A feed with nothing new is a success; one whose entries all failed is not."""
        is_quiet = not (self._failed_entries if self.counts[Outcome.SOURCE] else self.failures)
        has_articles = self.counts[Outcome.OK] or self.counts[Outcome.UNCHANGED]
        return bool(has_articles) or self.has_old_articles or (is_quiet and not self.needs_articles)

    def append(self, source: Input) -> int:
        self.inputs.append(source)
        self._reported.append(False)
        return len(self.inputs) - 1

    def add(self, index: int, outcome: Outcome, url: str | None, detail: str | None) -> None:
        self._reported[index] = True
        self.counts[outcome] += 1
        source = self.inputs[index]
        row: dict[str, Any] = {
            "line": source.line,
            "input": mask_password(source.text),
            "outcome": outcome,
            "url": url,
            "detail": detail,
        }
        optional = {"file": source.file, "feed": source.feed, "extra": source.extra}
        row |= {name: value for name, value in optional.items() if value}
        if source.feed or source.saved:
            self._failed_entries += outcome not in _GOOD
        self.on_row(index, outcome, detail)
        if self._file is not None:
            with self._noting_error():
                append_whole(self._file, _line(row))

    def withdraw(self, index: int) -> None:
        self._reported[index] = True

    def unreported(self) -> list[int]:
        return [index for index, reported in enumerate(self._reported) if not reported]

    def close(self) -> None:
        """Rows were written as they came; they end up in the list's order."""
        if self._file is None or self.path is None:
            return
        with self._noting_error():
            os.close(self._file)
            self._file = None
            if not self.error and self.path.is_file() and not self.path.is_symlink():
                rows = self.path.read_bytes().splitlines(keepends=True)
                files = dict.fromkeys(one.file for one in self.inputs)
                ranks = {name: rank for rank, name in enumerate(files)}
                rows.sort(key=lambda row: _position(json.loads(row), ranks))
                with replacing(self.path) as ordered:
                    ordered.writelines(rows)

    def take_back_ok(self, detail: str) -> None:
        """For a closed report, when the export that held its articles is lost."""
        self.counts[Outcome.INTERRUPTED] += self.counts.pop(Outcome.OK, 0)
        if self.path is None or not self.path.is_file():
            return
        with self._noting_error():
            try:
                rows = [json.loads(line) for line in self.path.read_bytes().splitlines()]
            except ValueError:
                # The report may be /dev/stderr, mixed with a log.
                return
            # Rewritten in place, as the disk may be full. A missing row is better than a false one.
            with open(os.open(self.path, _ANEW), "wb") as file:
                for row in rows:
                    if row.get("outcome") == Outcome.OK:
                        row |= {"outcome": Outcome.INTERRUPTED, "detail": detail}
                    append_whole(file.fileno(), _line(row))

    @contextmanager
    def _noting_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = error


def _position(row: dict[str, Any], ranks: dict[str | None, int]) -> tuple[int, int]:
    return ranks.get(row.get("file"), 0), row["line"]


def _line(row: dict[str, Any]) -> bytes:
    return f"{json.dumps(row, ensure_ascii=False)}\n".encode(errors="replace")
