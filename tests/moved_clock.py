"""`python -m tests.moved_clock ARGUMENTS` is `readcrawl`, on a clock that a test can move."""

import runpy
import time
from pathlib import Path

_FILE = "clock-offset"


class Clock:
    """Stands for a workspace, whose commands then run on it."""

    def __init__(self, workspace):
        self._workspace = workspace
        self._offset = 0
        self.move()

    def __getattr__(self, name):
        return getattr(self._workspace, name)

    def spawn(self, arguments, log, **variables):
        return self._workspace.spawn([__name__, *arguments[1:]], log, **variables)

    def move(self, *, minutes=0, days=0):
        self._offset += 60 * minutes + 86400 * days
        new = self.folder / f"{_FILE}.new"
        new.write_text(str(self._offset))
        new.replace(self.folder / _FILE)


if __name__ == "__main__":
    real_time, offset = time.time, Path(_FILE).absolute()
    time.time = lambda: real_time() + int(offset.read_text())
    runpy.run_module("readcrawl", run_name="__main__")
