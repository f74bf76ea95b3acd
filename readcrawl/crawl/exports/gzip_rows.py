"""Gzipped JSON Lines. Each row is a gzip member, so the file is whole after every row."""

import os
import zlib
from contextlib import suppress
from typing import BinaryIO

FORMATS = ("gz", "jsonl.gz")

_GZIP = 16 + zlib.MAX_WBITS
# Quicker than the usual 6, since this runs on the event loop.
_LEVEL = 4
_TAIL = 1 << 20
_CHUNK = 1 << 14


def member(row: bytes) -> bytes:
    return zlib.compress(row, _LEVEL, _GZIP)


_HEADER = member(b"")[:10]


def whole_size(file: BinaryIO, start: int = 0) -> tuple[int, bool]:
    """Without a torn last row, and whether a line is open there. A member begins at `start`.

    Raises ValueError for any other damage.
    """
    size = file.seek(0, os.SEEK_END)
    position = file.seek(max(start, size - _TAIL))
    # Unpacking a large file is slow, and its last member nearly always settles it.
    if (last := file.read().rfind(_HEADER)) >= 0:
        with suppress(ValueError):
            if _scan(file, position + last) == (size, b"\n"):
                return size, False
    whole, ending = _scan(file, start)
    return whole, ending not in (b"", b"\n")


def _scan(file: BinaryIO, start: int) -> tuple[int, bytes]:
    """Where the last whole member ends, and the last byte of text up to there."""
    whole, ending, last, lines = file.seek(start), b"", b"", 0
    unpacker, data = zlib.decompressobj(_GZIP), b""
    while data := data or file.read(_CHUNK):
        try:
            text = unpacker.decompress(data)
        except zlib.error as error:
            raise ValueError("it is not gzip, or is damaged") from error
        data, last, lines = unpacker.unused_data, text[-1:] or last, lines + text.count(b"\n")
        if unpacker.eof:
            whole, ending, lines = file.tell() - len(data), last, 0
            unpacker = zlib.decompressobj(_GZIP)
    file.seek(whole)
    # Anything else was not written by a crawl, and is not ours to remove.
    if lines > 1 or not _HEADER.startswith(file.read(len(_HEADER))):
        raise ValueError("it is cut off")
    return whole, ending
