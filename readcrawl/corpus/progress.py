"""Says how far a stage has come, from the markers and notes that its tasks leave."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress

import humanize

from readcrawl.corpus.executors import Executors
from readcrawl.corpus.stage import Stage


def run_with_progress(
    work: Callable[[], object], stage: Stage, count: int, executors: Executors
) -> Iterator[str]:
    """Runs `work` in a thread that Ctrl-C does not wait for, and yields lines until it ends."""
    future: Future[object] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    first: tuple[float, float] | None = None
    pause = 1.0
    while not wait([future], pause).done:
        now = time.monotonic()
        # A folder that cannot be listed just now is no reason to stop its tasks.
        with suppress(Exception):
            finished = stage.finished()
            notes = [one for task, one in stage.notes().items() if task not in finished]
            done = len(finished) + sum(one.get("share", 0) for one in notes)
            first = first or (now, done)
            parts = [
                f"{stage.activity}: {done / count:.0%}",
                f"{len(finished):,} of {count:,} tasks",
            ]
            if done > first[1]:
                left = (count - done) * (now - first[0]) / (done - first[1])
                parts.append(f"about {humanize.naturaldelta(max(left, 2))} left")
            if errors := [one["error"] for one in notes if "error" in one]:
                parts.append(f"{len(errors):,} failed: {errors[-1]}")
            yield ", ".join(filter(None, (*parts, executors.remark)))
        # Listing 100,000 markers takes a while.
        pause = max(1 if stage.folder.is_local else 5, 20 * (time.monotonic() - now))
    future.result()
