"""The gaps between requests to one host: our own delay, Crawl-delay and Retry-After."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from scrapy.http import Response

from readcrawl.crawl.cache.freshness import delta_seconds, http_date
from readcrawl.crawl.failures import Refusal
from readcrawl.model import Obstacle, Outcome

_PAUSE_AFTER_BARE_429 = 2.0


@dataclass(slots=True)
class _Host:
    next_turn: float = 0
    paused_until: float = 0


class Pacer:
    def __init__(self, max_wait: float, is_running: Callable[[], bool]) -> None:
        self._max_wait = max_wait
        self._is_running = is_running
        self._hosts: dict[str, _Host] = {}
        self._sweep_at = 1000

    async def wait_for_turn(self, host: str, delay: float) -> None:
        """Returns when `host` may be asked, and keeps the next request `delay` behind."""
        while (wait := self._wait(host)) > 0:
            # Sleeps in short steps, so that a stop or a new Retry-After is noticed.
            await asyncio.sleep(min(wait, 0.5))
            if not self._is_running():
                raise Refusal(Outcome.INTERRUPTED, "the crawl was stopped")
        if delay:
            self._host(host).next_turn = time.monotonic() + delay

    def heed(self, host: str, response: Response) -> None:
        if response.status in (429, 503):
            state = self._host(host)
            state.paused_until = max(state.paused_until, time.monotonic() + _pause(response))

    def _wait(self, host: str) -> float:
        state, now = self._hosts.get(host, _Host()), time.monotonic()
        if (pause := state.paused_until - now) > self._max_wait:
            detail = f"the site asked for a pause of {pause:.0f} s with Retry-After"
            raise Refusal(Outcome.HTTP_ERROR, detail, Obstacle.ASKED_FOR_PAUSE, outage=True)
        if (gap := state.next_turn - now) > self._max_wait:
            detail = f"the Crawl-delay in robots.txt allows no request for another {gap:.0f} s"
            raise Refusal(Outcome.ROBOTS, detail, outage=True)
        return max(pause, gap)

    def _host(self, host: str) -> _Host:
        if len(self._hosts) >= self._sweep_at:
            now = time.monotonic()
            self._hosts = {
                name: state
                for name, state in self._hosts.items()
                if max(state.next_turn, state.paused_until) > now
            }
            self._sweep_at = 2 * len(self._hosts) + 1000
        return self._hosts.setdefault(host, _Host())


def _pause(response: Response) -> float:
    asked = (response.headers.get("Retry-After") or b"").decode("latin-1")
    if (seconds := delta_seconds(asked)) is not None:
        return seconds
    if (moment := http_date(asked)) is not None:
        return moment - time.time()
    return _PAUSE_AFTER_BARE_429 if response.status == 429 else 0
