"""Past a stated load, callers are refused at once rather than queued."""

import asyncio
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from fastapi import HTTPException

_CALLERS_FOR_EACH_PAGE = 16


class Admission:
    """Callers who want the same page share one place, since they share its download."""

    def __init__(self, pages: int) -> None:
        self._pages = pages
        self._callers: Counter[Hashable] = Counter()

    def check_room(self, work: Hashable) -> None:
        if not self._has_room(work):
            raise HTTPException(503, "the server is busy", {"Retry-After": "2"})

    async def wait_for_room(self, work: Hashable, seconds: float) -> bool:
        """A batch waits, because its reply has begun and can no longer become a 503."""
        deadline = time.monotonic() + seconds
        while not self._has_room(work):
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(0.05)
        return True

    def _has_room(self, work: Hashable) -> bool:
        is_full = work not in self._callers and len(self._callers) >= self._pages
        most_callers = max(self._pages * _CALLERS_FOR_EACH_PAGE, 256)
        return not is_full and self._callers.total() < most_callers

    @contextmanager
    def place(self, work: Hashable) -> Iterator[None]:
        self.check_room(work)
        self._callers[work] += 1
        try:
            yield
        finally:
            self._callers[work] -= 1
            if not self._callers[work]:
                del self._callers[work]
