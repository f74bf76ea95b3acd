"""Tuning for our own long-running processes, never for a program that imports us."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """Modules stay to the end, so the collector need not walk them: not now, later or at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def collect_garbage_rarely() -> None:
    """By default the collector walks every module and each page many times.

    What exists at the time of a call is never walked again.
    """
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)
