"""Standard input or another pipe, whose writer may be slow or may stall."""

import io
import os
import select
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_POLL_SECONDS = 0.2


class Pipe(io.RawIOBase):
    """Closing it from another thread ends a read that is waiting."""

    def __init__(self, file: io.FileIO) -> None:
        self._file, self._has_begun = file, False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        """The first read fills the buffer, because those bytes say what kind of file it is."""
        view, size = memoryview(buffer), 0
        while size < len(view) and (piece := self._next(len(view) - size)):
            view[size : size + len(piece)] = piece
            size += len(piece)
            if self._has_begun:
                break
        self._has_begun = True
        return size

    def close(self) -> None:
        super().close()
        self._file.close()

    def _next(self, most: int) -> bytes:
        # Once the file is closed, `fileno` raises ValueError.
        while not select.select([self._file.fileno()], [], [], _POLL_SECONDS)[0]:
            pass
        return os.read(self._file.fileno(), most)
