"""Garbage collection. The collector counts objects, and takes no notice of their size."""

import gc
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


def collect_garbage_rarely() -> None:
    """By default the collector walks every module and each page many times.

    What exists at the time of a call is never walked again. For our own processes only, never
    for a program that imports us.
    """
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)


@contextmanager
def releasing_frames() -> Iterator[None]:
    """Scrapy leaves an error in a cycle, and it must not hold a page's body there."""
    try:
        yield
    except Exception as error:
        link: BaseException | None = error
        while link:
            traceback.clear_frames(link.__traceback__)
            link = link.__context__
        raise
