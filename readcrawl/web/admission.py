"""Past a stated load, callers are refused at once rather than queued."""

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

    @contextmanager
    def place(self, work: Hashable) -> Iterator[None]:
        is_full = work not in self._callers and len(self._callers) >= self._pages
        if is_full or self._callers.total() >= max(self._pages * _CALLERS_FOR_EACH_PAGE, 256):
            raise HTTPException(503, "the server is busy", {"Retry-After": "2"})
        self._callers[work] += 1
        try:
            yield
        finally:
            self._callers[work] -= 1
            if not self._callers[work]:
                del self._callers[work]
