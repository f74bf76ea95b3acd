"""From a file's bytes to its text."""

import zlib

from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_to_unicode

GZIP = b"\x1f\x8b"

_DOCUMENT_STARTS = (b"<!doctype", b"<?xml", b"<html")


def to_text(data: bytes) -> str:
    """Only an HTML or XML document declares its encoding. Elsewhere a `<meta>` is quoted text."""
    is_document = data[:100].lstrip().lower().startswith(_DOCUMENT_STARTS)
    content_type = None if is_document else f"text/plain; charset={autodetect_encoding(data)}"
    return page_text(data, content_type)


def page_text(data: bytes, content_type: str | None = None) -> str:
    """The page's text, decoded as a browser would."""
    # frostwork 0.2.2 panics on bytes that end in `<meta`, so a space follows them.
    return html_to_unicode(content_type, data + b" " * (data[-5:].lower() == b"<meta"))[1]


def gunzipped_start(data: bytes, most: int) -> bytes:
    """The start of what a gzip file holds, or of the data itself if it is not gzip."""
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(data, most)
    except zlib.error:
        return data[:most]
