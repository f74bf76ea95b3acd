"""Undoes a body's Content-Encoding as leniently as browsers do, but never accepts half a body.

libcurl's own decoders take a stream that was cut short, and refuse a comment after its end.
"""

import io
import sys
import zlib

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED = "gzip, deflate, br, zstd"

_GZIP = b"\x1f\x8b"
# How a stream ends whose writer flushed all of it, but never closed it.
_FLUSHED = b"\x00\x00\xff\xff"
_MOST_CODINGS = 4
_MOST_MEMBERS = 1000


def decoded(body: bytes, codings: str, limit: int, *, is_framed: bool) -> bytes | None:
    """None if it is longer than `limit`. Raises ValueError if it is damaged.

    `is_framed` says that HTTP itself vouches for all of the body having come.
    """
    try:
        for coding in reversed(codings.lower().replace(",", " ").split()[-_MOST_CODINGS:]):
            if body and len(body := _undo(coding, body, limit + 1, is_framed)) > limit:
                return None
    except (zlib.error, brotli.error, zstd.ZstdError, EOFError) as error:
        raise ValueError(str(error)) from None
    return body


def _undo(coding: str, body: bytes, most: int, is_framed: bool) -> bytes:
    match coding:
        case "gzip" | "x-gzip":
            return _inflated(body, 16 + zlib.MAX_WBITS, most, is_framed)
        case "deflate":
            # RFC 9110 asks for zlib's header, and many servers leave it out.
            has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
            return _inflated(body, zlib.MAX_WBITS * (1 if has_header else -1), most, is_framed)
        case "br":
            reader = brotli.Decompressor()
            text: bytes = reader.process(body, output_buffer_limit=most)
            if len(text) < most and not reader.is_finished():
                raise EOFError
            return text
        case "zstd":
            return zstd.ZstdFile(io.BytesIO(body)).read(most)
    # Servers put charsets and other words here.
    return body


def _inflated(body: bytes, window: int, most: int, is_framed: bool) -> bytes:
    text = b""
    for _ in range(_MOST_MEMBERS):
        reader = zlib.decompressobj(window)
        text += reader.decompress(body, most - len(text))
        if len(text) >= most:
            return text
        if not (reader.eof or (is_framed and body.endswith(_FLUSHED))):
            raise EOFError
        if not (body := reader.unused_data).startswith(_GZIP):
            return text
    raise EOFError
