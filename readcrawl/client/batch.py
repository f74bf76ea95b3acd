"""The inputs of one `read_many`: a few of each host in progress, and the next ones waiting."""

import math
import warnings
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

from readcrawl.client.engines import Engine
from readcrawl.client.messages import Capacity, Order
from readcrawl.client.results import ReadResult
from readcrawl.crawl.run.frontier import Frontier
from readcrawl.model import Outcome
from readcrawl.urls import InvalidUrl, host_of, mask_password, normalize

# How far a lazy iterable is read ahead, in search of a host that is not busy.
LOOK_AHEAD = 2000


@dataclass(slots=True)
class _Input:
    host: str
    order: Order
    given: str
    # A followed site has a call that keeps its walk open, and the pages given so far.
    walk: Future[Any] | None = None
    pages: set[str] = field(default_factory=set)


class Batch:
    """A page keeps its place until its result is collected, so a slow caller slows the reading."""

    def __init__(
        self,
        urls: object,
        engine: Engine,
        order: Order,
        capacity: Capacity,
        on_finished: Callable[[Future[Any]], object],
    ) -> None:
        self._engine, self._order, self._on_finished = engine, order, on_finished
        self._frontier: Frontier[tuple[str, str]]
        self._frontier = Frontier(total=capacity.total, per_host=capacity.per_host)
        self._most_waiting = math.inf if isinstance(urls, Collection) else LOOK_AHEAD
        self._waiting = 0
        self._open: dict[Future[Any], _Input] = {}
        # What ended the iterable: its StopIteration, or an error.
        self._ending: Exception | None = None

    @property
    def wants_input(self) -> bool:
        has_room = self._frontier.has_room and self._waiting < self._most_waiting
        return has_room and self._ending is None

    def goes_on(self) -> bool:
        """Raises the iterable's own error, once every earlier input has been answered."""
        if self._open or self._ending is None:
            return True
        if isinstance(self._ending, StopIteration | StopAsyncIteration):
            return False
        raise self._ending

    def add(self, next_url: Callable[[], str]) -> None:
        try:
            url, host = next_url(), ""
        except Exception as error:
            self._ending = error
            return
        with suppress(InvalidUrl):
            host = host_of(normalize(str(url)))
        self._frontier.add(host, (host, url))
        self._waiting += 1
        self._start_more()

    def collect(self, finished: Future[Any]) -> Iterator[ReadResult]:
        one = self._open.pop(finished)
        result: ReadResult | None = finished.result()
        if result and result.input:
            self._submit(one)
            # An engine that takes over from a dead one starts the site again.
            if result.input not in one.pages:
                one.pages.add(result.input)
                yield result
            return
        if one.walk:
            one.walk.cancel()
        self._frontier.done(one.host)
        self._start_more()
        if result and result.outcome is Outcome.SOURCE:
            site = mask_password(str(one.given))
            # The level is that of the caller's loop, above this generator and `read_many`'s.
            warnings.warn(f"{site} {result.detail}; raise `limit` for the rest", stacklevel=3)
        elif result:
            yield replace(result, input=one.given)

    def close(self) -> None:
        for future, one in self._open.items():
            future.cancel()
            if one.walk:
                one.walk.cancel()

    def _start_more(self) -> None:
        while self._frontier.can_take:
            host, url = self._frontier.take()
            self._waiting -= 1
            one = _Input(host, replace(self._order, url=str(url)), url)
            if one.order.follows:
                one.order = replace(one.order, walk=uuid4().hex)
                one.walk = self._engine.submit(replace(one.order, opens_walk=True))
            self._submit(one)

    def _submit(self, one: _Input) -> None:
        future = self._engine.submit(one.order)
        self._open[future] = one
        future.add_done_callback(self._on_finished)
