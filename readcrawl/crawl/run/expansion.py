"""Which entries of one line's feed, sitemap or sitemap index become inputs."""

from collections import deque

from readcrawl.model import Entry, Source
from readcrawl.sources.feeds.dates import earliest, is_before

MOST_ENTRIES = 1_000_000
MOST_SITEMAPS = 2000


class Expansion:
    """An index's sitemaps are read one after another, newest first, until the limit is reached."""

    def __init__(self, since: float | None, limit: int) -> None:
        self._since = since
        self._room = min(limit or MOST_ENTRIES, MOST_ENTRIES)
        self._sitemaps: deque[Entry] = deque()
        self._sitemaps_left = MOST_SITEMAPS
        self._surplus = 0

    @property
    def left(self) -> int:
        """How many entries and sitemaps lie past the limit."""
        return self._surplus + len(self._sitemaps) * (not self._room)

    def take(self, source: Source) -> tuple[list[Entry], str]:
        """The entries to fetch, and what the report says of the source."""
        recent = [one for one in source.entries if not is_before(one, self._since or 0)]
        recent.sort(key=earliest, reverse=True)
        taken = recent[: self._sitemaps_left if source.is_index else self._room]
        notes = [source.in_words]
        if old := len(source.entries) - len(recent):
            notes.append(f"{old:,} from before `since`")
        if surplus := len(recent) - len(taken):
            notes.append(f"{surplus:,} past the limit")
            self._surplus += surplus
        if source.note:
            notes.append(source.note)
        if source.is_index:
            self._sitemaps += taken
            self._sitemaps_left -= len(taken)
            return [], ", ".join(notes)
        self._room -= len(taken)
        return taken, ", ".join(notes)

    def next_sitemap(self) -> Entry | None:
        return self._sitemaps.popleft() if self._sitemaps and self._room else None
