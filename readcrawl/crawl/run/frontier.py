"""Hands the list to Scrapy a little at a time, host by host, so that a slow host delays no other.

Given the whole list, Scrapy would queue it all in memory and fill its downloader with whichever
host comes first.
"""

import asyncio
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import AsyncIterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Frontier(Generic[T]):
    def __init__(self, *, total: int, per_host: int) -> None:
        self.total = total
        self.per_host = per_host
        self._waiting: defaultdict[str, deque[T]] = defaultdict(deque)
        self._ready: OrderedDict[str, None] = OrderedDict()
        self._open: Counter[str] = Counter()
        self._open_total = 0
        self._finished_one = asyncio.Event()
        # Scrapy has asked for the next item, and there is none until an open item is done.
        self.is_waiting = False

    def add(self, host: str, item: T) -> None:
        self._waiting[host].append(item)
        if self._open[host] < self.per_host:
            self._ready[host] = None

    def done(self, host: str) -> None:
        self._open[host] -= 1
        self._open_total -= 1
        if not self._open[host]:
            del self._open[host]
        if host in self._waiting:
            # The host goes to the front: its connection is open and its robots.txt is known.
            self._ready[host] = None
            self._ready.move_to_end(host, last=False)
        self._finished_one.set()

    async def __aiter__(self) -> AsyncIterator[T]:
        # An input in progress may be a feed, which adds more inputs.
        while self._waiting or self._open_total:
            if self.can_take:
                yield self.take()
            else:
                self._finished_one.clear()
                self.is_waiting = True
                await self._finished_one.wait()
                self.is_waiting = False

    @property
    def has_room(self) -> bool:
        return self._open_total < self.total

    @property
    def can_take(self) -> bool:
        return bool(self._ready) and self.has_room

    def take(self) -> T:
        host, _ = self._ready.popitem(last=False)
        item = self._waiting[host].popleft()
        self._open[host] += 1
        self._open_total += 1
        if not self._waiting[host]:
            del self._waiting[host]
        elif self._open[host] < self.per_host:
            self._ready[host] = None
        return item
