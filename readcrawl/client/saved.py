"""The work behind `read_saved`."""

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any

from readcrawl.client.results import ReadResult
from readcrawl.model import Outcome
from readcrawl.option_values import parse_count
from readcrawl.saved.options import Options
from readcrawl.saved.results import Row, rows_of
from readcrawl.sources.archives import find_files
from readcrawl.workers.processes import usable_cores


def saved_results(
    paths: Iterable[str | os.PathLike[str]],
    *,
    workers: int | None = None,
    base: str | None = None,
    **options: Any,
) -> Generator[ReadResult, None, None]:
    """A mistake in the arguments is raised by the call, and not by the first result."""
    checked = Options.checked(**options)
    size = usable_cores() if workers is None else parse_count(1, "workers", workers)
    files = find_files([os.fspath(one) for one in paths], base)
    return _results(rows_of((one.saved() for one in files), checked, size))


def _results(rows: Generator[Row, None, None]) -> Generator[ReadResult, None, None]:
    with closing(rows):
        for row in rows:
            # An undamaged archive gets no result, since each of its captures has one.
            if row.outcome is not Outcome.SOURCE:
                place = row.file, row.record.number
                yield ReadResult(row.input, row.outcome, row.detail, row.article, *place)
