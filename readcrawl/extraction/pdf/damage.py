"""Damage that PDFium passes over in silence, showing whatever is left."""

import re
import zlib

_STREAM = re.compile(rb">>\s{0,8}stream\r?\n")
_ONLY_DEFLATED = re.compile(rb"/Filter\s*(?:/FlateDecode|\[\s*/FlateDecode\s*\])")
# Pictures, fonts, colour profiles and attachments hold none of the text.
_NOT_TEXT = re.compile(rb"/(?:Image|Length1|N \d|EmbeddedFile|Type1C|CIDFontType0C|Metadata)\b")
_LONGEST_DICTIONARY = 2000
_STEP = 4096
_MOST_UNPACKED = 200 * 1024 * 1024


def is_cut_off(data: bytes) -> bool:
    """A whole file ends by saying where its index is."""
    end = data.rfind(b"startxref")
    return end < 0 or data.find(b"endobj", end) >= 0


def has_broken_stream(data: bytes) -> bool:
    """Whether compressed content, which carries a checksum, fails to unpack."""
    position = unpacked = 0
    while (found := _STREAM.search(data, position)) and unpacked < _MOST_UNPACKED:
        start = max(position, found.start() - _LONGEST_DICTIONARY)
        dictionary = data[start : found.start()].rpartition(b" obj")[2]
        position = data.find(b"endstream", found.end())
        if position < 0:
            return True
        if _ONLY_DEFLATED.search(dictionary) and not _NOT_TEXT.search(dictionary):
            stream = data[found.end() : position].rstrip(b"\r\n")
            inflater = zlib.decompressobj()
            try:
                for offset in range(0, len(stream), _STEP):
                    unpacked += len(inflater.decompress(stream[offset : offset + _STEP]))
                    if inflater.eof or unpacked >= _MOST_UNPACKED:
                        break
            except zlib.error:
                return True
    return False
