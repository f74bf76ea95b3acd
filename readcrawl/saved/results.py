"""A report's rows for some files, where there is no crawl and so no ledger."""

import hashlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from readcrawl.formats.caveats import detail_of
from readcrawl.model import Article, Failure, Outcome, Unavailable
from readcrawl.saved.identity import identity
from readcrawl.saved.options import Options
from readcrawl.saved.outcomes import outcomes, records_in
from readcrawl.sources.local.record import Record, SavedFile, shown
from readcrawl.urls import mask_password
from readcrawl.workers.pool import ExtractionPool
from readcrawl.workers.processes import NO_WORKER


@dataclass(frozen=True, slots=True)
class Row:
    # A capture's address, or a file's name.
    input: str
    # The archive, for a capture.
    file: str | None
    record: Record
    outcome: Outcome
    detail: str | None
    article: Article | None
    # How many of the files have been read, with a fraction for this one.
    files_read: float


def rows_of(
    files: Iterable[SavedFile], options: Options, workers: int
) -> Generator[Row, None, None]:
    """A row for each capture and each file. Raises Unavailable if the fault is not the file's."""
    records = (
        ((shown(file.path), count + share), record)
        for count, file in enumerate(files)
        for record, share in _records_up_to(file, options.limit)
    )
    # The report remarks on a low confidence.
    job = replace(options.job(), fields=options.needed_fields | {"confidence"})
    # Repeats are sought within an archive only, so a row does not depend on how work is divided.
    first_records: dict[bytes, int] = {}
    with closing(ExtractionPool(workers, options.timeout)) as pool, closing(records):
        results = outcomes(records, pool, job, options.rules)
        for (name, files_read), record, value, note in results:
            if value is NO_WORKER:
                raise Unavailable(NO_WORKER.detail)
            if isinstance(value, Article) and options.lang and value.text_lang not in options.lang:
                why = f"its language is {value.text_lang or 'uncertain'}"
                value = Failure(Outcome.OTHER_LANGUAGE, why)
            if not record.number:
                first_records.clear()
            elif isinstance(value, Article):
                key = hashlib.blake2b(identity(value).encode(), digest_size=16).digest()
                if (first := first_records.setdefault(key, record.number)) != record.number:
                    value = Failure(Outcome.DUPLICATE, f"same page as record {first} of {name}")
            given, file = (mask_password(record.url or ""), name) if record.number else (name, None)
            detail: str | None
            if isinstance(value, Failure):
                detail = "; ".join(filter(None, (value.detail, note)))
                yield Row(given, file, record, value.outcome, detail, None, files_read)
            else:
                article = options.completed(replace(value, input_url=given))
                detail = detail_of(value, note)
                yield Row(given, file, record, Outcome.OK, detail, article, files_read)


def _records_up_to(file: SavedFile, limit: int | None) -> Iterator[tuple[Record, float]]:
    for count, (record, share) in enumerate(records_in(file)):
        if record.number and count == limit:
            yield Record(Failure(Outcome.SOURCE, f"the rest is past the limit of {limit:,}")), 1
            return
        yield record, min(max(share, count / limit), 1) if limit else share
