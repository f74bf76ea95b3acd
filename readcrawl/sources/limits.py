"""How much a file may hold."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from readcrawl.model import UsageError

MAX_FILE_BYTES = 512 << 20
MAX_UNPACKED_BYTES = 2 << 30
MAX_BOOKMARKS = 500_000
# Tiny lines, values and entries take many times their size in memory.
MAX_LINES = 10_000_000
MAX_JSON_VALUES = 30_000_000
MAX_ZIP_DIRECTORY_BYTES = 128 << 20

_Item = TypeVar("_Item")


def limited(items: Iterable[_Item]) -> list[_Item]:
    """Stops at the first one too many, so that the rest is never read."""
    taken = list(islice(items, MAX_BOOKMARKS + 1))
    if len(taken) > MAX_BOOKMARKS:
        raise UsageError(f"it holds more than {MAX_BOOKMARKS:,} bookmarks; split it")
    return taken
