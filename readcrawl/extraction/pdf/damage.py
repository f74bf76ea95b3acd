"""Damage that PDFium passes over in silence.

It draws only what it can read, so no rendering tells a damaged page from a short or a blank one.
"""

import base64
import io
import re
import zlib

import pypdfium2 as pdfium
from pypdfium2 import raw

_STREAM = re.compile(rb">>\s{0,40}stream[ \t]*(?:\r\n|\n|\r)")
_END = b"endstream"
_DEFLATED = re.compile(rb"/Filter\s*(?:/FlateDecode|\[\s*(/ASCII85Decode\s*)?/FlateDecode\s*\])")
# A failed disk or download leaves zeros. A palette or a key may hold some too, but in a string.
_ZEROED = re.compile(rb"obj\s{0,4}\0{8}")
_ZEROED_BLOCK = bytes(512)
# The text does not depend on pictures, metadata, colour profiles or attachments.
_NOT_TEXT = re.compile(rb"/Subtype\s*/(?:Image|XML)\b|/Alternate\b|/EmbeddedFile\b")
_LONGEST_DICTIONARY = 2000
_STEP = 4096
_MOST_UNPACKED = 200 * 1024 * 1024


def is_cut_off(data: bytes) -> bool:
    """A whole file ends by saying where its index is."""
    end = data.rfind(b"startxref")
    return end < 0 or data.find(b"endobj", end) >= 0


def is_damaged(data: bytes, document: pdfium.PdfDocument) -> bool:
    if raw.FPDF_GetSecurityHandlerRevision(document) == -1:
        return _has_broken_object(data, _MOST_UNPACKED)
    # Checksums are hidden by encryption, and lost objects by writing the file anew.
    decrypted = io.BytesIO()
    try:
        document.save(decrypted, flags=raw.FPDF_REMOVE_SECURITY)
    except pdfium.PdfiumError:
        return True
    return _has_broken_object(data, 0) or _has_broken_object(decrypted.getvalue(), _MOST_UNPACKED)


def _has_broken_object(data: bytes, left: int) -> bool:
    """A broken object is zeroed, lacks its start or end, or fails to unpack `left` bytes."""
    position = 0
    while found := _STREAM.search(data, position):
        end = data.find(_END, found.end())
        if end < 0 or _has_remains(data[position : found.start()]):
            return True
        start = max(position, found.start() - _LONGEST_DICTIONARY)
        dictionary = data[start : found.start()].rpartition(b" obj")[2]
        position = end + len(_END)
        if (
            left > 0
            and (filters := _DEFLATED.search(dictionary))
            and not _NOT_TEXT.search(dictionary)
        ):
            size = _unpacked_size(data[found.end() : end], left, is_ascii=bool(filters[1]))
            if size is None:
                return True
            left -= size
    return _has_remains(data[position : data.rfind(b"startxref")])


def _has_remains(between_streams: bytes) -> bool:
    is_zeroed = _ZEROED_BLOCK in between_streams or _ZEROED.search(between_streams)
    return bool(is_zeroed or _END in between_streams)


def _unpacked_size(stream: bytes, most: int, *, is_ascii: bool) -> int | None:
    inflater, size = zlib.decompressobj(), 0
    try:
        if is_ascii:
            stream = base64.a85decode(b"".join(stream.split()).removesuffix(b"~>"))
        for offset in range(0, len(stream), _STEP):
            size += len(inflater.decompress(stream[offset : offset + _STEP]))
            if inflater.eof or size >= most:
                return size
    except (zlib.error, ValueError):
        return None
    # Some programs leave a stream empty, or flush it and never close it.
    is_whole = not stream.strip() or stream.rstrip(b"\r\n").endswith(b"\0\0\xff\xff")
    return size if is_whole else None
