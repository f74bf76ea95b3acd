"""Follows one site on an embedded engine, with the ledger that a crawl uses."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace

from readcrawl.crawl.embedded import EmbeddedEngine
from readcrawl.crawl.following.ledger import FollowingLedger
from readcrawl.crawl.run.ledger import Fetched
from readcrawl.crawl.spiders.arguments import ARGUMENTS, setting_of
from readcrawl.model import Article, Failure, Outcome, Wanted
from readcrawl.sources import Input
from readcrawl.urls import mask_password, without_credentials

Row = tuple[str, Article | Failure, str | None]

# These outcomes are no failures, but give no article.
_PASSED = (Outcome.SOURCE, Outcome.DUPLICATE)
_UNREAD = Failure(Outcome.UNCHANGED, "a feed or a sitemap names it")


@dataclass(frozen=True, slots=True)
class SiteMap:
    urls: list[str]
    # Lines for the reader, such as why the list may be incomplete.
    remarks: list[str]


class _Walk:
    def __init__(self, engine: EmbeddedEngine, wanted: Wanted, bounds: dict[str, object]) -> None:
        settings = engine.crawler.settings.copy()
        settings.frozen = False
        for name, value in {**bounds, "only_new": None}.items():
            parsed = None if value is None else ARGUMENTS[name](name, value)
            settings.set(setting_of(name), parsed, "cmdline")
        self._engine, self._wanted = engine, wanted
        self.ledger = FollowingLedger([Input(1, wanted.url)], settings, None)

    async def rows(self, *, is_map: bool = False) -> AsyncGenerator[tuple[str, Fetched], None]:
        """Each address, with the ledger's verdict as its value."""
        ledger, waiting = self.ledger, deque[int]()
        verdicts: dict[int, Failure] = {}
        running: dict[asyncio.Task[Fetched], int] = {}

        def note_verdict(index: int, outcome: Outcome, detail: str | None) -> None:
            verdicts[index] = Failure(outcome, detail or "")

        ledger.report.on_row = note_verdict
        ledger.begin(lambda _, index: waiting.append(index))
        try:
            while waiting or running or verdicts:
                for index in list(verdicts):
                    yield self._address(index), Fetched(None, verdicts.pop(index))
                while waiting and len(running) < ledger.bounds.window:
                    task = ledger.task(index := waiting.popleft())
                    if is_map and ledger.skip_if_announced(index):
                        yield self._address(index), Fetched(self._address(index), _UNREAD)
                    else:
                        running[asyncio.create_task(self._engine.visit(task, self._wanted))] = index
                if running:
                    await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for done in [one for one in running if one.done()]:
                    index, fetched = running.pop(done), done.result()
                    if not (value := ledger.record(index, fetched) or verdicts.pop(index, None)):
                        continue
                    if isinstance(value, Failure) and isinstance(fetched.value, Failure):
                        # The fetch's own failure also has the typed fields, such as the status.
                        value = replace(fetched.value, outcome=value.outcome, detail=value.detail)
                    yield self._address(index), replace(fetched, value=value)
        finally:
            for one in running:
                one.cancel()

    def _address(self, index: int) -> str:
        return mask_password(self.ledger.report.inputs[index].text)


async def followed(
    engine: EmbeddedEngine, wanted: Wanted, **bounds: object
) -> AsyncGenerator[Row, None]:
    """The articles and the failures. Index pages, feeds and duplicates are passed over.

    `bounds` override the engine's settings for `limit`, `depth`, `include` and `exclude`. If the
    limit kept pages out, a last row says so, as a `source` without an address.
    """
    walk = _Walk(engine, wanted, bounds)
    async with aclosing(walk.rows()) as rows:
        async for address, fetched in rows:
            if isinstance(value := fetched.value, Article):
                yield address, value, fetched.note
            elif isinstance(value, Failure) and value.outcome not in _PASSED:
                yield address, value, None
    if left := sum(walk.ledger.left_by_limit().values()):
        why = f"met the limit of {walk.ledger.bounds.limit:,} pages, and left {left:,} or more"
        yield "", Failure(Outcome.SOURCE, why), None


async def mapped(
    engine: EmbeddedEngine, wanted: Wanted, *, seconds: float | None = None, **bounds: object
) -> SiteMap | Failure:
    """The pages that `followed` would visit. A Failure is that of the first address."""
    walk = _Walk(engine, replace(wanted, fields=frozenset({"url"})), bounds)
    urls, unread, remarks = dict[str, None](), 0, []
    failures: list[Failure] = []
    try:
        async with asyncio.timeout(seconds), aclosing(walk.rows(is_map=True)) as rows:
            async for _, fetched in rows:
                if isinstance(value := fetched.value, Failure) and not _is_page(value, fetched):
                    failures += [value] if value.outcome not in _PASSED else []
                elif fetched.url and walk.ledger.wants(fetched.url):
                    urls[without_credentials(fetched.url)] = None
                    unread += value is _UNREAD
    except TimeoutError:
        room = walk.ledger.bounds.limit - len(urls)
        known = [one for one in walk.ledger.unread() if one not in urls][:room]
        urls, unread = urls | dict.fromkeys(known), unread + len(known)
        if not (urls or failures):
            return Failure(Outcome.TIMEOUT, f"no result within {seconds:g} s", outage=True)
        remarks.append(f"Time:     the search stopped after {seconds:g} s, so there may be more")
    if failures and not urls:
        return failures[0]
    if unread:
        remarks.append(f"Unread:   {unread:,} of these were not fetched, and may link to more")
    if failures:
        remarks.append(f"Failed:   {len(failures):,} more could not be read")
    return SiteMap(list(urls), remarks + walk.ledger.omissions())


def _is_page(failure: Failure, fetched: Fetched) -> bool:
    """An index page and a short page are on the map, though they give no article."""
    is_index = failure.outcome is Outcome.SOURCE and fetched.links is not None
    return is_index or failure is _UNREAD or failure.outcome is Outcome.TOO_SHORT
