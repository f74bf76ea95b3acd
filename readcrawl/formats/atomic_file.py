"""Writes that a kill or a full disk cannot leave half done."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, *, is_synced: bool = False) -> Iterator[BinaryIO]:
    """A new file for `path`, if the block succeeds. A synced one also outlasts a power cut."""
    temporary = path.with_name(f".{path.name[:50]}.{os.getpid()}.tmp")
    try:
        with temporary.open("w+b") as file:
            yield file
            if is_synced:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def append_whole(descriptor: int, data: bytes) -> None:
    """If `data` does not fit, the file stays as it was. Open the file for appending."""
    size, rest = os.fstat(descriptor).st_size, memoryview(data)
    try:
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    except OSError:
        # A pipe or a device cannot be cut.
        with suppress(OSError):
            os.ftruncate(descriptor, size)
        raise
