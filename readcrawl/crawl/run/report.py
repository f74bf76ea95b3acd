"""The report: exactly one row for each input, whatever happens to the crawl."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TextIO

from readcrawl.model import Outcome
from readcrawl.sources import Input
from readcrawl.urls import mask_password

_GOOD = (Outcome.OK, Outcome.UNCHANGED, Outcome.SOURCE, Outcome.DUPLICATE)


def dated_report_path(folder: Path) -> Path:
    """A new, empty file, so that two runs in one second do not share it."""
    folder.mkdir(parents=True, exist_ok=True)
    stamp = datetime.now().strftime("%Y-%m-%dT%H-%M-%S")
    for attempt in count(1):
        path = folder / f"report-{stamp}{f'-{attempt}' if attempt > 1 else ''}.jsonl"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


class Report:
    def __init__(self, inputs: list[Input]) -> None:
        self.inputs = inputs
        self.counts: Counter[Outcome] = Counter()
        self.path: Path | None = None
        # Why the file is not whole. The articles are still worth exporting.
        self.error: OSError | None = None
        self._failed_entries = 0
        self._reported = bytearray(len(inputs))
        self._file: TextIO | None = None
        self._on_row: Callable[[Outcome], None] = lambda _: None

    def open(self, path: Path, on_row: Callable[[Outcome], None]) -> None:
        self._on_row = on_row
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        # Line by line, so that a killed crawl leaves the rows that it had.
        self._file = path.open("w", encoding="utf-8", errors="replace", buffering=1)

    @property
    def failures(self) -> int:
        return self.counts.total() - sum(self.counts[one] for one in _GOOD)

    @property
    def did_some_good(self) -> bool:
        """A feed with nothing new is a success; one whose entries all failed is not."""
        is_quiet = not (self._failed_entries if self.counts[Outcome.SOURCE] else self.failures)
        return bool(self.counts[Outcome.OK] or self.counts[Outcome.UNCHANGED]) or is_quiet

    def append(self, source: Input) -> int:
        self.inputs.append(source)
        self._reported.append(False)
        return len(self.inputs) - 1

    def add(self, index: int, outcome: Outcome, url: str | None, detail: str | None) -> None:
        self._reported[index] = True
        self.counts[outcome] += 1
        source = self.inputs[index]
        row = {
            "line": source.line,
            "input": mask_password(source.text),
            "outcome": outcome,
            "url": url,
            "detail": detail,
        }
        if source.feed:
            row["feed"] = source.feed
            self._failed_entries += outcome not in _GOOD
        self._on_row(outcome)
        if self._file:
            with self._noting_error():
                self._file.write(json.dumps(row, ensure_ascii=False) + "\n")

    def unreported(self) -> list[int]:
        return [index for index, reported in enumerate(self._reported) if not reported]

    def close(self) -> None:
        """Rows were written as they came; they end up in the list's order."""
        if self._file is None or self.path is None:
            return
        with self._noting_error():
            self._file.close()
            if not self.error and self.path.is_file() and not self.path.is_symlink():
                rows = self.path.read_bytes().splitlines(keepends=True)
                rows.sort(key=lambda row: json.loads(row)["line"])
                ordered = self.path.with_name(f"{self.path.name}.part")
                ordered.write_bytes(b"".join(rows))
                ordered.replace(self.path)

    @contextmanager
    def _noting_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = error
