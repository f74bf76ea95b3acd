"""The addresses of one followed input that wait for their turn, likeliest new article first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import count

from readcrawl.model import Entry
from readcrawl.urls import place_key

MOST_ADDRESSES = 1_000_000


class Rank(IntEnum):
    START = auto()
    # A feed or a sitemap that the site advertises.
    SOURCE = auto()
    FEED_ENTRY = auto()
    # A headline on an index page.
    TEASER = auto()
    # A page such as /blog/, which has the newest teasers.
    OVERVIEW = auto()
    SITEMAP_ENTRY = auto()
    # A sitemap of an index. It comes after the entries, so it is read only if they leave room.
    SITEMAP = auto()
    LISTED = auto()
    PAGER = auto()
    LINK = auto()
    # A list by tag, author or date, whose posts are mostly known by then.
    ARCHIVE = auto()
    QUERY = auto()
    ABOUT_THE_SITE = auto()
    # A page that is not included, but may lead to a page that is.
    DETOUR = auto()


@dataclass(frozen=True, slots=True)
class Visit:
    entry: Entry
    rank: Rank
    # The section lists this page, so it belongs there wherever it lies on the site.
    is_adopted: bool = False
    # How many links lead from the input to here. They are counted only under `depth`.
    depth: int = 0
    # No page has named this address, but many sites keep a list of their pages there.
    is_guess: bool = False

    @property
    def turn(self) -> tuple[int, Rank]:
        return self.depth, self.rank

    @property
    def is_source(self) -> bool:
        return self.rank in (Rank.SOURCE, Rank.SITEMAP)

    @property
    def is_announced(self) -> bool:
        return self.rank in (Rank.FEED_ENTRY, Rank.SITEMAP_ENTRY)

    @property
    def is_promising(self) -> bool:
        return self.is_announced or self.rank in (Rank.TEASER, Rank.LISTED)


class Agenda:
    def __init__(self) -> None:
        self._heap: list[tuple[tuple[int, Rank], int, str]] = []
        self._order = count()
        self._waiting: dict[str, Visit] = {}
        self._closed: set[str] = set()

    def __len__(self) -> int:
        return len(self._waiting)

    def __iter__(self) -> Iterator[Visit]:
        return iter(sorted(self._waiting.values(), key=lambda one: one.turn))

    def add(self, visit: Visit) -> bool:
        """Returns whether the address is new. A waiting address may move to an earlier turn."""
        key = place_key(visit.entry.url)
        earlier = self._waiting.get(key)
        is_full = len(self._waiting) >= MOST_ADDRESSES
        if key in self._closed or is_full or (earlier and earlier.turn <= visit.turn):
            return False
        self._waiting[key] = visit
        heapq.heappush(self._heap, (visit.turn, next(self._order), key))
        return earlier is None

    def close(self, url: str) -> None:
        key = place_key(url)
        self._closed.add(key)
        self._waiting.pop(key, None)

    def first(self) -> Visit | None:
        """The next visit, which stays first until it is closed."""
        while self._heap and self._heap[0][2] not in self._waiting:
            heapq.heappop(self._heap)
        return self._waiting[self._heap[0][2]] if self._heap else None
