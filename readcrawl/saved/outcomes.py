"""From a file to its records, and from each record to an article or a failure."""

import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import TypeVar

from readcrawl.extraction.job import KEEP_MISSED, Job, Result
from readcrawl.extraction.limits import MAX_PDF_SIZE
from readcrawl.model import CUT_OFF, MISSING_PAGES, Article, Failure, Unavailable, as_failure, bug
from readcrawl.sites.rules import Sites
from readcrawl.sources.local.reading import Reading
from readcrawl.sources.local.record import Record, SavedFile, unreadable
from readcrawl.timestamps import to_iso
from readcrawl.workers.pool import ExtractionPool

# With this many pages queued, no worker stands idle while a slow page holds up the order.
AHEAD_FOR_EACH_WORKER = 8

_Key = TypeVar("_Key")
logger = logging.getLogger(__name__)


def records_in(file: SavedFile) -> Iterator[tuple[Record, float]]:
    """Each record comes with the share of the file that has been read."""
    # PDFs have the largest limit. Extraction then applies the limit for each kind.
    reading = Reading(file, MAX_PDF_SIZE)
    try:
        for record in reading.records():
            yield record, reading.share_read
    except (Unavailable, MemoryError):
        raise
    except Exception as error:
        logger.exception("A file could not be read because of a bug")
        yield Record(bug(error)), 1


def outcomes(
    records: Iterable[tuple[_Key, Record]], pool: ExtractionPool, job: Job, sites: Sites
) -> Generator[tuple[_Key, Record, Article | Failure, str | None], None, None]:
    """In the records' order, each with a note for the report. `job` has the options."""
    ahead: deque[tuple[_Key, Record, Future[Result] | Failure]] = deque()

    def all_but(count: int) -> Iterator[tuple[_Key, Record, Article | Failure, str | None]]:
        while len(ahead) > count:
            key, record, work = ahead.popleft()
            result = Result(work) if isinstance(work, Failure) else work.result()
            yield key, record, *_outcome(record, result)

    for key, record in records:
        if isinstance(body := record.body, Failure):
            ahead.append((key, record, body))
        else:
            own = replace(job, body=body, url=record.url, content_type=record.content_type)
            own = replace(own, selectors=sites.selectors_for(record.url))
            ahead.append((key, record, pool.submit(own)))
        if len(ahead) >= pool.size * AHEAD_FOR_EACH_WORKER:
            # A burst of pages takes less CPU time than the same pages one at a time.
            yield from all_but(len(ahead) // 2)
    yield from all_but(0)


def _outcome(record: Record, result: Result) -> tuple[Article | Failure, str | None]:
    note = KEEP_MISSED if result.keep_missed else None
    if not isinstance(result.value, Article):
        if record.is_cut_off and result.wants_browser:
            return unreadable("it is cut off before its text"), note
        return as_failure(result.value), note
    article = replace(
        result.value,
        fetched_at=to_iso(record.fetched_at),
        warc_file=record.file,
        warc_offset=record.offset,
        warc_id=record.id,
    )
    if record.is_cut_off:
        return article.marked(CUT_OFF), note
    if article.partial == MISSING_PAGES:
        why = result.missing or "a saved page's pager is not followed"
        return article.marked(MISSING_PAGES), "; ".join(filter(None, (note, why)))
    return article, note
