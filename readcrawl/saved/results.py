"""A report's rows for some files, where there is no crawl and so no ledger."""

import hashlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from readcrawl.formats.caveats import detail_of
from readcrawl.model import Article, Failure, Outcome, Unavailable
from readcrawl.saved.identity import identity
from readcrawl.saved.options import Options
from readcrawl.saved.outcomes import outcomes, records_in
from readcrawl.sites.rules import Sites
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

    def for_report(self) -> dict[str, Any]:
        return {
            "line": self.record.number,
            "input": self.input,
            "outcome": self.outcome.value,
            "url": self.record.url and mask_password(self.record.url),
            "detail": self.detail,
            "file": self.file,
            "warcOffset": self.record.offset,
            "warcId": self.record.id,
        }


def rows_of(
    files: Iterable[SavedFile], options: Options, workers: int
) -> Generator[Row, None, None]:
    """A row for each capture and each file. Raises Unavailable if the fault is not the file's."""
    records = (
        ((shown(file.path), count + share), record)
        for count, file in enumerate(files)
        for record, share in _records_up_to(file, options.limit)
    )
    # Repeats are sought within an archive only, so a row does not depend on how work is divided.
    first_records: dict[bytes, int] = {}
    with closing(ExtractionPool(workers, options.timeout)) as pool, closing(records):
        results = outcomes(records, pool, options.job(), Sites.from_text(options.sites))
        for (name, files_read), record, value, note in results:
            if value is NO_WORKER:
                raise Unavailable(NO_WORKER.detail)
            if isinstance(value, Article):
                value = _in_other_language(value, options) or value
            if not record.number:
                first_records.clear()
            elif isinstance(value, Article):
                key = hashlib.blake2b(identity(value).encode(), digest_size=16).digest()
                if (first := first_records.setdefault(key, record.number)) != record.number:
                    value = Failure(Outcome.DUPLICATE, f"same page as record {first} of {name}")
            given, file = (mask_password(record.url or ""), name) if record.number else (name, None)
            if isinstance(value, Failure):
                detail = "; ".join(filter(None, (value.detail, note)))
                yield Row(given, file, record, value.outcome, detail, None, files_read)
            else:
                article = _as_asked(replace(value, input_url=given), options)
                yield Row(
                    given, file, record, Outcome.OK, detail_of(value, note), article, files_read
                )


def _records_up_to(file: SavedFile, limit: int | None) -> Iterator[tuple[Record, float]]:
    for count, (record, share) in enumerate(records_in(file)):
        if record.number and count == limit:
            yield Record(Failure(Outcome.SOURCE, f"the rest is past the limit of {limit:,}")), 1
            return
        yield record, min(max(share, count / limit), 1) if limit else share


def _in_other_language(article: Article, options: Options) -> Failure | None:
    if not options.lang or article.text_lang in options.lang:
        return None
    return Failure(Outcome.OTHER_LANGUAGE, f"its language is {article.text_lang or 'uncertain'}")


def _as_asked(article: Article, options: Options) -> Article:
    if not (options.is_lean or options.chunks):
        return article
    # Imported here: it loads the HTML parser, which is otherwise left to the workers.
    from readcrawl.formats.documents import with_chunks, with_markdown

    lean = {"links": options.links, "images": options.images}
    article = with_chunks(article, options.chunks, **lean) if options.chunks else article
    return with_markdown(article, **lean) if options.is_lean else article
