"""Tells saved pages and archives from lists and other files, by their first bytes and name."""

import re
from contextlib import suppress
from enum import Enum, auto

from readcrawl.bodies import zstd
from readcrawl.sources.decoding import gunzipped_start, to_text
from readcrawl.sources.imports import html_bookmarks

HEAD_BYTES = 32 << 10
ZSTD, ZSTD_DICTIONARY = b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18"
ARC = b"filedesc://"

_WARC = re.compile(rb"\s*WARC/\d")
_MHTML = re.compile(
    rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){0,30}?content-type: *multipart/related", re.I
)
_COMMENTS_AND_DECLARATION = r"\s*+(?:<!--.*?-->\s*+|<\?xml[^>]*+>\s*+)*+"
_HTML = re.compile(
    rf"{_COMMENTS_AND_DECLARATION}<(?:!doctype\s+html|html|head|body|title)[\s>]", re.I | re.S
)
# A server's warnings or a stray script may come before the page.
_LATE_HTML = re.compile(
    r"(?:^|>)\s{0,20}<(?:!doctype\s+html[^<>]*>\s*<|html[^<>]*>\s*<head)", re.I | re.M
)
_LATE_WITHIN = 2000
# Other containers of pages, such as mail and tar files, and a WARC file without its start.
_ENVELOPE = re.compile(r"\0|^(?:content-type:|warc-)", re.I | re.M)


class Kind(Enum):
    HTML = auto()
    MHTML = auto()
    PDF = auto()
    WARC = auto()
    WACZ = auto()


_BY_ENDING = {
    **dict.fromkeys(("html", "htm", "xhtml", "shtml"), Kind.HTML),
    **dict.fromkeys(("mhtml", "mht"), Kind.MHTML),
    "pdf": Kind.PDF,
    **dict.fromkeys(("warc", "arc"), Kind.WARC),
    "wacz": Kind.WACZ,
}


def kind_of(name: str, head: bytes) -> Kind | None:
    """None for a list, an export of bookmarks, or any other file. Each kind may be gzipped."""
    head = gunzipped_start(head, HEAD_BYTES)
    if head.startswith(ZSTD):
        with suppress(zstd.ZstdError):
            if zstd.ZstdDecompressor().decompress(head, HEAD_BYTES).startswith((b"WARC/", ARC)):
                return Kind.WARC
    if _WARC.match(head) or head.startswith((ARC, ZSTD_DICTIONARY)):
        return Kind.WARC
    if head.startswith(b"%PDF-"):
        return Kind.PDF
    if _MHTML.match(head):
        return Kind.MHTML
    text = to_text(head)
    if html_bookmarks.source_of(text):
        return None
    late = _LATE_HTML.search(text, 0, _LATE_WITHIN)
    if _HTML.match(text) or (late and _may_precede_a_page(text[: late.start()])):
        return Kind.HTML
    return kind_by_name(name)


def kind_by_name(name: str) -> Kind | None:
    _, dot, ending = re.sub(r"\.gz$|(?<=arc)\.zst$", "", name.lower()).rpartition(".")
    return _BY_ENDING.get(ending) if dot else None


def _may_precede_a_page(text: str) -> bool:
    """An address before the markup would mean a table or an export that quotes pages."""
    return "://" not in text and not _ENVELOPE.search(text)
