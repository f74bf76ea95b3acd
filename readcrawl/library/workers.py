"""Runs background downloads a few at a time, so that slow sites hold up nobody else."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from readcrawl.store.schema import Record

logger = logging.getLogger(__name__)

# A download that takes longer is only waiting, so it gives its place to the next.
SLOW_AFTER = 2.0
# The count includes slow downloads, since each holds a socket.
_MOST_AT_ONCE = 300
# Another process, such as an import, can make work due.
_POLL = 0.5
_PAUSE_AFTER_ERROR = 60


@dataclass(frozen=True, slots=True)
class Load:
    """The rows that are being worked on, by id, and how many of them are not slow yet."""

    rows: dict[int, Record]
    brisk: int

    def room(self, places: int) -> int:
        return max(0, min(places - self.brisk, _MOST_AT_ONCE - len(self.rows)))


class Workers:
    """`due` runs in a thread, and names the rows to start on."""

    def __init__(
        self, due: Callable[[Load], list[Record]], work: Callable[[Record], Awaitable[None]]
    ) -> None:
        self._due, self._work = due, work
        self._rows: dict[int, Record] = {}
        self._started: dict[int, float] = {}
        self._loop = asyncio.get_running_loop()
        self._woken = asyncio.Event()

    def wake(self) -> None:
        """Safe to call from any thread."""
        self._loop.call_soon_threadsafe(self._woken.set)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                self._woken.clear()
                due = await self._find()
                for row in due:
                    self._rows[row.id], self._started[row.id] = row, time.monotonic()
                    tasks.create_task(self._do(row))
                if not due:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_POLL):
                            await self._woken.wait()

    async def _find(self) -> list[Record]:
        brisk = sum(at > time.monotonic() - SLOW_AFTER for at in self._started.values())
        try:
            return await asyncio.to_thread(self._due, Load(dict(self._rows), brisk))
        except Exception:
            logger.exception("Cannot read what is due")
            return []

    async def _do(self, row: Record) -> None:
        try:
            await self._work(row)
        except Exception:
            logger.exception("Cannot update %s", getattr(row, "url", "an article's pictures"))
            # The row is still due, and a full disk must not cause a stream of downloads.
            await asyncio.sleep(_PAUSE_AFTER_ERROR)
        finally:
            del self._rows[row.id], self._started[row.id]
            self._woken.set()
