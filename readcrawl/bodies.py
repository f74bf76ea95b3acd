"""A body's content, and whether all of it is there. Downloads, archives and files all ask here.

Content-Encoding is undone as leniently as browsers do it. libcurl's own decoders take a stream
that was cut short, and refuse a comment after its end.
"""

import io
import re
import sys
import zlib
from dataclasses import dataclass
from enum import Enum, auto

import brotli
from w3lib.encoding import html_to_unicode

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["ACCEPTED", "Body", "Ending", "body_of", "breaks_off", "html_ending", "zstd"]

ACCEPTED = "gzip, deflate, br, zstd"

_GZIP = b"\x1f\x8b"
# A stream ends like this if its writer flushed everything but never closed it.
_FLUSHED = b"\x00\x00\xff\xff"
_CODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
_MOST_CODINGS = 4
_MOST_MEMBERS = 1000
# JSON, scripts and notes may quote tags, but do not start with one.
_OPENS_AS_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*+(?=<).*?<(!doctype html|html|head|body|title|meta)[\s>]", re.I | re.S
)
_CLOSING_TAG = re.compile(rb"</(body|html|(rss|feed|rdf:rdf|urlset|sitemapindex)>)", re.I)
_INLINE = "a|abbr|b|cite|code|em|font|i|img|mark|q|small|span|strong|sub|sup|time|u"
_LAST_BLOCK = re.compile(rf".*<(/?)(?!(?:{_INLINE})\b)([a-z][\w-]*+)[^<>]*+>(.*)", re.S)
_OPEN_TAG = re.compile(rb"<(?:[a-z/!][^<>]*)?\Z", re.I)
_END_OF_SENTENCE = re.compile(r"[.!?…。！？।؟][\"'”’»«)\]」』）]*\Z")
_LONGEST_LABEL = 80


class Ending(Enum):
    WHOLE = auto()
    # The body's length or compression shows that more should follow.
    CUT = auto()
    # The body has no declared end, and its HTML stops within a tag or a sentence.
    BROKEN_OFF = auto()
    # The body has no declared end and no closing tags, which a whole page may also omit.
    UNCLOSED = auto()


@dataclass(frozen=True, slots=True)
class Body:
    content: bytes
    ending: Ending

    @property
    def is_cut_off(self) -> bool:
        return self.ending in (Ending.CUT, Ending.BROKEN_OFF)


def body_of(
    raw: bytes, limit: int, *, codings: str = "", length: str = "", is_framed: bool = False
) -> Body | None:
    """None if the content is longer than `limit`. Raises ValueError if it is damaged.

    `length` is the declared length of `raw`. `is_framed` says that a cut would have been noticed.
    """
    content, is_cut = raw, bool(re.fullmatch("[0-9]{1,18}", length)) and len(raw) < int(length)
    # Servers also put charsets and other words into Content-Encoding.
    used = [one for one in codings.lower().replace(",", " ").split() if one in _CODINGS]
    try:
        for coding in reversed(used[-_MOST_CODINGS:]):
            was_flushed = content.endswith(_FLUSHED)
            content, has_ended = _undo(coding, content, limit + 1) if content else (content, True)
            if len(content) > limit:
                return None
            is_cut |= not (has_ended or (was_flushed and _is_closed(content)))
    except (zlib.error, brotli.error, zstd.ZstdError) as error:
        raise ValueError(str(error)) from None
    if is_cut:
        return Body(content, Ending.CUT)
    # A compressed stream marks its own end.
    return Body(content, Ending.WHOLE if is_framed or used else html_ending(content))


def html_ending(content: bytes) -> Ending:
    """How the body ends, judged by its markup alone. Anything but HTML counts as whole."""
    if _is_closed(content) or not _OPENS_AS_HTML.match(content, 0, 4096):
        return Ending.WHOLE
    if _OPEN_TAG.search(content, content.rfind(b"<")):
        return Ending.BROKEN_OFF
    page = html_to_unicode(None, content)[1].rstrip().lower()
    if not (last := _LAST_BLOCK.match(page)):
        return Ending.UNCLOSED
    is_open, name, text = not last[1], last[2], re.sub("<[^<>]*>", "", last[3]).strip()
    if is_open and name in ("script", "style", "title"):
        return Ending.BROKEN_OFF
    # A footer's label has no full stop either, so it counts only where an end tag was to follow.
    is_first_paragraph = name == "p" and page.count("<p>") == 1 and "</head>" in page
    is_sentence = len(text) > _LONGEST_LABEL or (
        is_open and (f"</{name}>" in page or is_first_paragraph)
    )
    has_stopped = _END_OF_SENTENCE.search(text[-20:])
    return Ending.BROKEN_OFF if is_sentence and not has_stopped else Ending.UNCLOSED


def breaks_off(page: bytes) -> bool:
    return html_ending(page) is Ending.BROKEN_OFF


def _is_closed(content: bytes) -> bool:
    # Most pages close at their very end, which spares the search through all of them.
    return any(_CLOSING_TAG.search(content, max(len(content) - far, 0)) for far in (200, 20_000))


def _undo(coding: str, body: bytes, most: int) -> tuple[bytes, bool]:
    """The decoded bytes, and whether the stream came to its end."""
    match coding:
        case "gzip" | "x-gzip":
            return _inflated(body, 16 + zlib.MAX_WBITS, most)
        case "deflate":
            # RFC 9110 asks for zlib's header, and many servers leave it out.
            has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
            return _inflated(body, zlib.MAX_WBITS * (1 if has_header else -1), most)
        case "br":
            reader = brotli.Decompressor()
            return reader.process(body, output_buffer_limit=most), reader.is_finished()
        case _:
            try:
                return zstd.ZstdFile(io.BytesIO(body)).read(most), True
            except EOFError:
                return zstd.ZstdDecompressor().decompress(body, most), False


def _inflated(body: bytes, window: int, most: int) -> tuple[bytes, bool]:
    text = b""
    for _ in range(_MOST_MEMBERS):
        reader = zlib.decompressobj(window)
        text += reader.decompress(body, most - len(text))
        if len(text) >= most or not (body := reader.unused_data).startswith(_GZIP):
            return text, reader.eof
    return text, False
