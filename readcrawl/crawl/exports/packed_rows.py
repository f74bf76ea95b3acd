"""Compressed JSON Lines. Each row is packed alone, so the file is whole after every row."""

import os
import zlib
from contextlib import suppress
from typing import Any, BinaryIO

from readcrawl.bodies import zstd

FORMATS = ("gz", "jsonl.gz", "zst", "jsonl.zst")

_GZIP = 16 + zlib.MAX_WBITS
# Quicker than the usual 6, since this runs on the event loop.
_LEVEL = 4
# The frame's header states this unusual window, which tells our rows from other programs' files.
_ZSTD: dict[int, int] = {
    zstd.CompressionParameter.checksum_flag: 1,
    zstd.CompressionParameter.window_log: 18,
}
_TAIL = 1 << 20
_CHUNK = 1 << 14


def member(row: bytes, kind: str) -> bytes:
    if kind.endswith("gz"):
        return zlib.compress(row, _LEVEL, _GZIP)
    packer = zstd.ZstdCompressor(options=_ZSTD)
    return packer.compress(row) + packer.flush()


def _header(kind: str) -> bytes:
    return member(b"\n", kind)[: 10 if kind.endswith("gz") else 6]


def _unpacker(kind: str) -> Any:
    return zlib.decompressobj(_GZIP) if kind.endswith("gz") else zstd.ZstdDecompressor()


def whole_size(file: BinaryIO, kind: str, start: int) -> tuple[int, bool]:
    """As `torn_rows.whole_size`. A member begins at `start`."""
    size = file.seek(0, os.SEEK_END)
    position = file.seek(max(start, size - _TAIL))
    # Unpacking a large file is slow, and its last member nearly always gives the answer.
    if (last := file.read().rfind(_header(kind))) >= 0:
        with suppress(ValueError):
            if _scan(file, kind, position + last) == (size, b"\n"):
                return size, False
    whole, ending = _scan(file, kind, start)
    return whole, ending not in (b"", b"\n")


def _scan(file: BinaryIO, kind: str, start: int) -> tuple[int, bytes]:
    """Where the last whole member ends, and the last byte of text up to there."""
    whole, ending, last, lines = file.seek(start), b"", b"", 0
    unpacker, data = _unpacker(kind), b""
    while data := data or file.read(_CHUNK):
        try:
            text = unpacker.decompress(data)
        except (zlib.error, zstd.ZstdError) as error:
            name = "gzip" if kind.endswith("gz") else "Zstandard"
            raise ValueError(f"it is not {name}, or is damaged") from error
        data, last, lines = unpacker.unused_data, text[-1:] or last, lines + text.count(b"\n")
        if unpacker.eof:
            whole, ending, lines = file.tell() - len(data), last, 0
            unpacker = _unpacker(kind)
    file.seek(whole)
    # Anything else was not written by a crawl, and is not ours to remove.
    if lines > 1 or not (header := _header(kind)).startswith(file.read(len(header))):
        raise ValueError("it is cut off")
    return whole, ending
