"""A file that is opened again where its reading broke off."""

import io
import math
import os
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from readcrawl.model import Unavailable
from readcrawl.option_values import parse_seconds

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHANGED = "it has changed since the reading began"

_PATIENCE = 600
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 60


class Refused(Exception):
    """Asking again would not help."""


class Busy(Exception):
    def __init__(self, why: str, seconds: float) -> None:
        super().__init__(why)
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class Stream:
    file: IO[bytes]
    size: int | None
    # If this value changes, so has the file's content.
    version: str | None = None


Opener = Callable[[int], Stream]


def patience_seconds() -> float:
    return parse_seconds("READCRAWL_PATIENCE", os.environ.get("READCRAWL_PATIENCE") or _PATIENCE)


class Resuming(io.RawIOBase):
    """Gives the file's bytes or raises Unavailable, so an outage never looks like damage."""

    def __init__(self, name: str, opener: Opener, size: int | None, patience: float | None) -> None:
        self.size, self._name, self._opener = size, name, opener
        self._file: IO[bytes] | None = None
        self._version: str | None = None
        self._position, self._patience = 0, min(patience or math.inf, patience_seconds())

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END and self.size is None:
            raise Unavailable(f"cannot read {self._name}: the server does not give its size")
        position = offset + (0, self._position, self.size or 0)[whence]
        if position < 0:
            raise OSError("the position is before the file's start")
        if position != self._position:
            self._drop()
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        """Fills the buffer, because the first bytes say what kind of file this is."""
        view, size = memoryview(buffer), 0
        while size < len(view) and (piece := self._patiently(len(view) - size)):
            view[size : size + len(piece)] = piece
            size += len(piece)
        return size

    def close(self) -> None:
        self._drop()
        super().close()

    def _patiently(self, most: int) -> bytes:
        pause, deadline = _FIRST_PAUSE, math.inf
        while True:
            try:
                return self._read(most)
            except MemoryError:
                raise
            except Exception as error:
                self._drop()
                # Patience counts from the first failure, which may itself have been a long silence.
                deadline = min(deadline, (now := time.monotonic()) + self._patience)
                left, why = deadline - now, str(error) or type(error).__name__
                if isinstance(error, Refused) or left <= 0:
                    raise Unavailable(f"cannot read {self._name}: {why}") from error
                asked = error.seconds if isinstance(error, Busy) else 0
            # The jitter keeps a cluster's tasks from all asking again at one moment.
            time.sleep(min(left, max(asked, pause * random.uniform(0.5, 1))))
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _read(self, most: int) -> bytes:
        if self._position and self.size is not None and self._position >= self.size:
            return b""
        is_new = self._file is None
        self._file = self._file or self._open()
        data = self._file.read(most)
        self._position += len(data)
        if data or self._position == self.size:
            return data
        if self.size is not None or not is_new:
            # Without a size, only asking for the rest tells a dropped connection from the end.
            raise EOFError("the connection was closed before the end")
        self.size = self._position
        return b""

    def _open(self) -> IO[bytes]:
        stream = self._opener(self._position)
        for known, found in ((self.size, stream.size), (self._version, stream.version)):
            if None not in (known, found) and known != found:
                stream.file.close()
                raise Refused(CHANGED)
        self.size = self.size if stream.size is None else stream.size
        self._version = stream.version or self._version
        return stream.file

    def _drop(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()
