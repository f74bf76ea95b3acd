"""Keeps a crawl from replacing a file that another crawl is writing."""

import fcntl
import os
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from scrapy.crawler import Crawler

from readcrawl.model import UsageError

_ATTEMPTS = 10
_OF_CRAWLER: weakref.WeakKeyDictionary[Crawler, "Locks"] = weakref.WeakKeyDictionary()


class Locks:
    """A lock is a hidden file beside the guarded file, which may be replaced or not exist."""

    def __init__(self) -> None:
        # Finalizers also release the locks of a crawl that fails before it starts.
        self._held: dict[Path, Callable[[], None]] = {}

    @classmethod
    def of(cls, crawler: Crawler) -> "Locks":
        return _OF_CRAWLER.setdefault(crawler, cls())

    def take(self, path: Path, *, shared: bool = False) -> None:
        lock = _lock_of(path)
        if lock in self._held or (path.exists() and not path.is_file()):
            return
        lock.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(lock.parent, os.W_OK):
            # No file can be replaced in a read-only folder, so no lock is needed.
            return
        # A crawl that is ending holds the lock for a moment, to remove it.
        for _ in range(_ATTEMPTS):
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
            if _acquire(lock, descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX):
                self._held[lock] = weakref.finalize(self, _release, lock, descriptor)
                return
            os.close(descriptor)
            time.sleep(0.01)
        raise UsageError(f"another crawl is writing {path}")

    def release(self, path: Path) -> None:
        if release := self._held.pop(_lock_of(path), None):
            release()

    def release_all(self) -> None:
        while self._held:
            _, release = self._held.popitem()
            release()


def _lock_of(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}.lock")


def _acquire(lock: Path, descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        # Its last holder may have removed it since it was opened.
        return os.path.samestat(lock.stat(), os.fstat(descriptor))
    except (BlockingIOError, FileNotFoundError):
        return False


def _release(lock: Path, descriptor: int) -> None:
    with suppress(OSError):
        if _acquire(lock, descriptor, fcntl.LOCK_EX):
            lock.unlink()
    os.close(descriptor)
