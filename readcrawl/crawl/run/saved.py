"""Takes the pages of saved files to the extraction workers, past the network and the browser."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from itertools import islice

from scrapy.crawler import Crawler

from readcrawl.crawl.items import Page
from readcrawl.crawl.run.ledger import Fetched, Ledger
from readcrawl.crawl.shared import Shared
from readcrawl.crawl.site_settings import sites_of
from readcrawl.model import Failure
from readcrawl.saved.outcomes import AHEAD_FOR_EACH_WORKER, outcomes, records_in
from readcrawl.sources import Input
from readcrawl.sources.archives import with_repeats_refused
from readcrawl.sources.local.record import Record


class SavedPages:
    def __init__(self, crawler: Crawler, ledger: Ledger) -> None:
        self._settings, self._ledger = crawler.settings, ledger
        self._pool = Shared.of(crawler).pool
        # An estimate of the records still to come from the archive that is being read.
        self.unread = 0

    async def results(self) -> AsyncGenerator[tuple[int, Fetched], None]:
        report, files, settings = self._ledger.report, self._ledger.saved, self._settings
        job = Page("", b"").job(settings)
        results = outcomes(self._read(), self._pool, job, sites_of(settings))
        burst = self._pool.size * AHEAD_FOR_EACH_WORKER // 2
        try:
            # A trip to a thread costs as much as reading a page, so each trip fetches several.
            while batch := await asyncio.to_thread(lambda: list(islice(results, burst))):
                for index, record, value, note in batch:
                    if record.number:
                        file, url = report.inputs[index], record.url or ""
                        index = report.append(
                            Input(record.number, url, file=file.text, saved=file.saved)
                        )
                    # Nobody can tell whether the site would show others the same page.
                    is_private = not isinstance(value, Failure)
                    yield index, Fetched(record.url, value, note, is_private=is_private)
        finally:
            for saved in files.values():
                saved.stop_reading()

    def _read(self) -> Iterator[tuple[int, Record]]:
        files = self._ledger.saved
        for index, file in zip(files, with_repeats_refused(files.values()), strict=True):
            for count, (record, share) in enumerate(records_in(file), 1):
                self.unread = int(count / (share or 1)) - count if record.number else 0
                yield index, record
