"""Opens a file of a disk, of S3 or of another fsspec file system at some byte."""

import os
from typing import Any

from readcrawl.sources.remote.resuming import Refused, Stream

# Each block is a request, which S3 charges for, and is held in memory.
_BLOCK = 16 << 20


def open_local(path: str, position: int) -> Stream:
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise Refused(error.strerror) from error
    file.seek(position)
    return Stream(file, os.fstat(file.fileno()).st_size)


def open_at(system: Any, path: str, position: int) -> Stream:
    try:
        details = system.info(path)
        file = system.open(path, "rb", block_size=_BLOCK)
    except FileNotFoundError as error:
        raise Refused("there is no such file") from error
    except Exception as error:
        if isinstance(error, PermissionError) or "Credential" in type(error).__name__:
            raise Refused(str(error)) from error
        raise
    file.seek(position)
    return Stream(file, details["size"], details.get("ETag"))
