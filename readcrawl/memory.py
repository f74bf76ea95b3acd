"""Tuning for our own long-running processes, never for a program that imports us."""

import gc


def collect_garbage_rarely() -> None:
    """Call after the imports. By default the collector walks them, and each page, many times."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)
