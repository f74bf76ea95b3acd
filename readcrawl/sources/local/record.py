"""What a saved file or a web archive holds."""

import os
from dataclasses import dataclass, field
from io import BufferedReader
from typing import Any

from readcrawl.model import Failure, Outcome


@dataclass(frozen=True, slots=True)
class SavedFile:
    path: str
    # Standard input or another pipe, which is open already.
    pipe: BufferedReader | None = None
    # Why the file is not read, if its place in a folder already shows that.
    refusal: Failure | None = None
    # An absolute path or a remote address, if `path` is only the file's name in reports. Its
    # errors are then Unavailable. `system` is an fsspec file system that holds it.
    address: str = ""
    size: int | None = None
    system: Any = None

    def stop_reading(self) -> None:
        """From any thread: ends the wait for a pipe's writer."""
        if self.pipe:
            self.pipe.raw.close()


@dataclass(frozen=True, slots=True)
class Record:
    """A page as it was once downloaded, or why there is none."""

    body: bytes | Failure = field(repr=False)
    url: str | None = None
    content_type: str | None = None
    fetched_at: float | None = None
    # The record's place in an archive, from 1. None if it concerns the whole file.
    number: int | None = None
    is_cut_off: bool = False
    # The WARC file, the byte from which the record can be read alone, and the record's id.
    file: str | None = None
    offset: int | None = None
    id: str | None = None


def unreadable(why: str) -> Failure:
    return Failure(Outcome.UNREADABLE, why)


ZEROED = unreadable("it is damaged: a part of it is overwritten with zeros")


def is_zeroed(text: bytes) -> bool:
    """A disk or a download loses at least a sector. Zeros at the end are padding, or a cut."""
    return bytes(512) in text.rstrip(b"\0")


def too_large(limit: int) -> Failure:
    return Failure(Outcome.TOO_LARGE, f"it is larger than {limit >> 20} MB")


def shown(path: str) -> str:
    """A file's name need not be valid text, and exports must be."""
    return os.fsencode(path).decode(errors="replace")
