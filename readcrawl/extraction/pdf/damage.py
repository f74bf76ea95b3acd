"""Damage that PDFium passes over in silence, showing whatever is left."""

import re
import zlib

_STREAM = re.compile(rb">>\s{0,40}stream[ \t]*(?:\r\n|\n|\r)")
_END = b"endstream"
_ONLY_DEFLATED = re.compile(rb"/Filter\s*(?:/FlateDecode|\[\s*/FlateDecode\s*\])")
# The text does not depend on pictures, metadata, colour profiles or attachments.
_NOT_TEXT = re.compile(rb"/Subtype\s*/(?:Image|XML)\b|/Alternate\b|/EmbeddedFile\b")
_LONGEST_DICTIONARY = 2000
_STEP = 4096
_MOST_UNPACKED = 200 * 1024 * 1024


def is_cut_off(data: bytes) -> bool:
    """A whole file ends by saying where its index is."""
    end = data.rfind(b"startxref")
    return end < 0 or data.find(b"endobj", end) >= 0


def has_broken_stream(data: bytes) -> bool:
    """Whether content has lost its start or its end, or fails its checksum."""
    position, left = 0, _MOST_UNPACKED
    while (found := _STREAM.search(data, position)) and left > 0:
        end = data.find(_END, found.end())
        if end < 0 or data.find(_END, position, found.start()) >= 0:
            return True
        start = max(position, found.start() - _LONGEST_DICTIONARY)
        dictionary = data[start : found.start()].rpartition(b" obj")[2]
        position = end + len(_END)
        if _ONLY_DEFLATED.search(dictionary) and not _NOT_TEXT.search(dictionary):
            size = _unpacked_size(data[found.end() : end], left)
            if size is None:
                return True
            left -= size
    return False


def _unpacked_size(stream: bytes, most: int) -> int | None:
    inflater, size = zlib.decompressobj(), 0
    try:
        for offset in range(0, len(stream), _STEP):
            size += len(inflater.decompress(stream[offset : offset + _STEP]))
            if inflater.eof or size >= most:
                return size
    except zlib.error:
        return None
    # Some programs leave a stream empty, or flush it and never close it.
    is_whole = not stream.strip() or stream.rstrip(b"\r\n").endswith(b"\0\0\xff\xff")
    return size if is_whole else None
