"""Takes the pages of saved files to the extraction workers, past the network and the browser."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncGenerator
from dataclasses import replace

from scrapy.crawler import Crawler

from readcrawl.crawl.extracting.pool import ExtractionPool
from readcrawl.crawl.failures import failure_from
from readcrawl.crawl.items import Page
from readcrawl.crawl.run.ledger import Fetched, Ledger
from readcrawl.extraction.job import KEEP_MISSED
from readcrawl.extraction.limits import MAX_PDF_SIZE
from readcrawl.model import MISSING_PAGES, Article, Failure, Outcome, as_failure
from readcrawl.sources import Input
from readcrawl.sources.local.reading import Reading
from readcrawl.sources.local.record import Record

# So that no worker stands idle while a slow page holds up the order.
_AHEAD_FOR_EACH_WORKER = 8


class SavedPages:
    """Results keep the order of the files and records, so the same inputs give the same export."""

    def __init__(self, crawler: Crawler, ledger: Ledger) -> None:
        self._settings, self._ledger = crawler.settings, ledger
        self._pool = ExtractionPool.of(crawler)
        # An estimate of the records still to come from the archive that is being read.
        self.unread = 0

    async def results(self) -> AsyncGenerator[tuple[int, Fetched], None]:
        ahead: deque[tuple[int, asyncio.Task[Fetched]]] = deque()
        try:
            async for index, record in self._records():
                ahead.append((index, asyncio.create_task(self._extracted(record))))
                if len(ahead) >= self._pool.size * _AHEAD_FOR_EACH_WORKER:
                    # A burst of pages takes less CPU time than the same pages one at a time.
                    burst = [ahead[at][1] for at in range(len(ahead) // 2)]
                    await asyncio.wait(burst)
                    for task in burst:
                        yield ahead.popleft()[0], task.result()
            while ahead:
                index, task = ahead.popleft()
                yield index, await task
        finally:
            for _, task in ahead:
                task.cancel()

    async def _records(self) -> AsyncGenerator[tuple[int, Record], None]:
        first_names: dict[str, str] = {}
        for index in list(self._ledger.saved):
            source = self._ledger.report.inputs[index]
            assert source.saved
            if (real := os.path.realpath(source.saved.path)) in first_names:
                yield index, Record(Failure(Outcome.DUPLICATE, f"same file as {first_names[real]}"))
                continue
            first_names[real] = source.text
            # The largest of the limits. Extraction has the one for each kind.
            async for found in self._records_of(index, Reading(source.saved, MAX_PDF_SIZE)):
                yield found

    async def _records_of(
        self, index: int, reading: Reading
    ) -> AsyncGenerator[tuple[int, Record], None]:
        archive, records, count = self._ledger.report.inputs[index], reading.records(), 0
        try:
            while record := await asyncio.to_thread(next, records, None):
                if record.number is None:
                    self.unread = 0
                    # It is the file's last, so asking a thread for another would only cost time.
                    records.close()
                    yield index, record
                    return
                count += 1
                self.unread = int(count / (reading.share_read or 1)) - count
                source = Input(
                    record.number, record.url or "", file=archive.text, saved=archive.saved
                )
                yield self._ledger.report.append(source), record
        except Exception as error:
            yield index, Record(failure_from(error))
        finally:
            reading.stop()

    async def _extracted(self, record: Record) -> Fetched:
        if isinstance(record.body, Failure):
            return Fetched(record.url, record.body)
        page = Page(record.url or "", record.body, record.content_type, None, record.fetched_at)
        job = replace(page.job(self._settings), url=record.url)
        result = page.take(await self._pool.extract(job))
        article, note = result.value, KEEP_MISSED if result.keep_missed else None
        if not isinstance(article, Article):
            return Fetched(record.url, as_failure(article), note)
        article = replace(article, cache=None)
        if article.partial == MISSING_PAGES:
            article = article.marked(MISSING_PAGES)
            why = result.missing or "a saved page's pager is not followed"
            note = "; ".join(filter(None, (note, why)))
        # Nobody can tell whether others would be shown the same.
        return Fetched(record.url, article, note, is_private=True)
