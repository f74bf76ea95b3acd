"""How much a file may hold."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from readcrawl.model import UsageError

MAX_FILE_BYTES = 512 << 20
MAX_UNPACKED_BYTES = 2 << 30
# A larger ZIP may unpack to this many times its size, which text does not reach.
MAX_UNPACKED_RATIO = 100
MAX_BOOKMARKS = 500_000
# Tiny lines, values and entries take many times their size in memory.
MAX_LINES = 10_000_000
MAX_JSON_VALUES = 30_000_000
MAX_WORKBOOK_CELLS = 30_000_000
# Rows times the columns that a crawl carries along.
MAX_EXTRA_VALUES = 50_000_000
MAX_ZIP_DIRECTORY_BYTES = 128 << 20

_Item = TypeVar("_Item")


def limited(items: Iterable[_Item], most: int | None = None) -> list[_Item]:
    """Stops at the first one too many, so that the rest is never read."""
    most = most or MAX_BOOKMARKS
    taken = list(islice(items, most + 1))
    if len(taken) > most:
        raise UsageError(f"it holds more than {most:,} bookmarks; split it")
    return taken
