"""The open files that exporters write to. Each knows its final name, for what goes beside it."""

import fcntl
import io
import os
from pathlib import Path

from readcrawl.crawl.exports.torn_rows import drop_torn_row
from readcrawl.formats.atomic_file import append_whole


class Destination(io.BufferedWriter):
    def __init__(
        self, opened: Path, path: Path, mode: str = "w", *, continues: bool = False
    ) -> None:
        super().__init__(io.FileIO(opened, mode))
        self.path = path
        # What is written will be put after what `path` holds.
        self.continues = continues


class AppendedRows(io.BytesIO):
    """Each flush adds what was written whole or not at all, in turn with other crawls."""

    continues = True

    def __init__(self, path: Path, kind: str) -> None:
        super().__init__()
        self.path, self._kind = path, kind
        # The header is written only into an empty file.
        self.header = b""
        self._descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666)
        self._whole_size = 0

    def fileno(self) -> int:
        return self._descriptor

    def flush(self) -> None:
        rows = self.getvalue()
        self.truncate(self.seek(0))
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        try:
            if (size := self._size()) != self._whole_size:
                with open(self._descriptor, "r+b", closefd=False) as file:
                    drop_torn_row(file, self._kind, self._whole_size * (size > self._whole_size))
            append_whole(self._descriptor, rows if self._size() else self.header + rows)
            self._whole_size = self._size()
        finally:
            fcntl.flock(self._descriptor, fcntl.LOCK_UN)

    def close(self) -> None:
        if not self.closed:
            os.close(self._descriptor)
            super().close()

    def _size(self) -> int:
        return os.fstat(self._descriptor).st_size
