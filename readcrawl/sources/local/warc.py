"""The captured pages of a WARC file (ISO 28500) or an ARC file, one at a time."""

import hashlib
import io
import re
from base64 import b32encode, b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from http.client import responses

from warcio.statusandheaders import StatusAndHeaders

from readcrawl.bodies import Body, Ending, body_of
from readcrawl.model import Failure, Outcome
from readcrawl.sources.decoding import GZIP
from readcrawl.sources.local.addresses import web_address
from readcrawl.sources.local.entries import HEADERS, LONGEST_HEADER, Entry, entries
from readcrawl.sources.local.record import ZEROED, Record, is_zeroed, too_large, unreadable
from readcrawl.sources.local.unpacking import DAMAGED
from readcrawl.timestamps import parse_iso

_CAPTURES = ("response", "resource", "revisit")
_NOTES = ("warcinfo", "request", "metadata", "conversion", "continuation")
_NEVER_A_PAGE = re.compile(r"(image|video|audio|font)/|.*(css|script|json)")
_CHUNK_SIZE = re.compile(rb"([0-9a-f]{1,16}) *(;.*)?\r?\n", re.I)
_LAST_CHUNK = b"\r\n0\r\n\r\n"
_PLAINLY_DECODED = re.compile(rb"(\xef\xbb\xbf)?\s*(<[!?a-zA-Z]|%PDF-)|[\s -~]{32}")
_INTERIM = ("100", "102", "103")
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")
_TEXT = re.compile("text/|html|xml", re.I)
_DIGESTS = ("md5", "sha1", "sha256", "sha512")
_DAMAGED = unreadable("the record is damaged")
_WET = Failure(
    Outcome.UNSUPPORTED_TYPE,
    "it is a WET file, which holds text without its pages; read the WARC file that it came from",
)


def warc_records(read: Callable[[int], bytes], limit: int, name: str) -> Iterator[Record]:
    """A last record without a number says what is wrong with the file."""
    number, damage, types = 0, None, set()
    was_sound, is_one_lost = True, False
    for entry in entries(read, limit + LONGEST_HEADER + 1, name):
        if _has_damaged_header(entry):
            entry = replace(entry, headers=None, damage=entry.damage or DAMAGED)
        if entry.damage and not damage:
            damage = unreadable(f"{entry.damage} at record {number + 1 + is_one_lost:,}")
        if not entry.headers:
            # Unreadable bytes after a damaged record are the rest of that record.
            is_one_lost |= was_sound
            continue
        if is_one_lost:
            yield Record(_DAMAGED, number=(number := number + 1))
        number, was_sound, is_one_lost = number + 1, not entry.damage, False
        types.add(entry.headers.get_header("WARC-Type"))
        if record := _capture(entry, entry.headers, limit):
            warc_id = entry.headers.get_header("WARC-Record-ID")
            yield replace(record, number=number, file=name, offset=entry.offset, id=warc_id)
    if "conversion" in types and types.isdisjoint(_CAPTURES):
        yield Record(_WET)
    elif damage:
        yield Record(damage)


def _has_damaged_header(entry: Entry) -> bool:
    """A reply under a type that is none, or with no address, would otherwise be passed over."""
    if not entry.headers or not entry.block.startswith(b"HTTP/"):
        return False
    kind, target = (entry.headers.get_header(f"WARC-{one}", "") for one in ("Type", "Target-URI"))
    return kind not in (*_CAPTURES, *_NOTES) or (kind in _CAPTURES and ":" not in target)


def _capture(entry: Entry, warc: StatusAndHeaders, limit: int) -> Record | None:
    # wget 1.19 put the address in angle brackets.
    kind, target = warc.get_header("WARC-Type"), warc.get_header("WARC-Target-URI", "").strip("<>")
    if kind not in _CAPTURES or not target.lower().startswith(("http:", "https:")):
        return None
    http, head = StatusAndHeaders("200", []), io.BytesIO(entry.block[:LONGEST_HEADER])
    if kind == "response":
        with suppress(EOFError):
            http = HEADERS.parse(head)
            # An interim reply, such as 103 Early Hints, comes before the real reply.
            while http.get_statuscode() in _INTERIM:
                http = HEADERS.parse(head)
    content_type = (http if kind == "response" else warc).get_header("Content-Type")
    if (url := web_address(target)) is None:
        return Record(Failure(Outcome.INVALID_URL, "the record's address is not valid"), target)
    fetched_at = None
    with suppress(ValueError, OverflowError):
        fetched_at = parse_iso(warc.get_header("WARC-Date", "")).timestamp()
    if entry.damage or b"\0" * 8 in entry.block[: head.tell()]:
        return Record(_DAMAGED, url, content_type, fetched_at)
    payload = entry.block[head.tell() :]
    body = _objection(warc, http, content_type or "") or _body(payload, http, limit)
    if isinstance(body, Failure):
        return Record(body, url, content_type, fetched_at)
    is_intact = _is_intact(warc, http, entry.block, payload, body)
    span = http.get_statuscode() == "206" and _range(http)
    is_cut_off = body.is_cut_off or bool(warc.get_header("WARC-Truncated"))
    is_cut_off |= bool(span and int(span[1]) + 1 < int(span[2]))
    content: bytes | Failure = body.content
    if is_intact is False:
        content = unreadable("the record is damaged: it does not match its digest")
    elif not is_intact and _TEXT.search(content_type or "html") and is_zeroed(payload):
        content = ZEROED
    elif is_cut_off and "html" not in (content_type or "html").lower():
        content = unreadable("the download was cut short")
    return Record(content, url, content_type, fetched_at, is_cut_off=is_cut_off)


def _is_intact(
    warc: StatusAndHeaders, http: StatusAndHeaders, block: bytes, payload: bytes, body: Body
) -> bool | None:
    """None if the digests do not say. Archivers disagree on what a payload's digest covers."""
    if of_block := _matches(warc.get_header("WARC-Block-Digest"), [block]):
        return True
    forms = (payload, _unchunked(payload)[0], body.content, payload.removeprefix(b"\r\n"), block)
    if of_payload := _matches(warc.get_header("WARC-Payload-Digest"), forms):
        return True
    # The digest may be of the bytes as they came, before the archiver cut or decoded them.
    was_coded = any(name.lower().endswith("-encoding") for name, _ in http.headers)
    was_decoded = was_coded and body.content == payload
    may_differ = was_decoded or warc.get_header("WARC-Truncated")
    return of_block if of_block is False or may_differ else of_payload


def _matches(declared: str | None, candidates: Iterable[bytes]) -> bool | None:
    """None where there is no digest, or its algorithm or spelling is unknown."""
    name, _, value = (declared or "").partition(":")
    if (name := name.lower().replace("-", "")) not in _DIGESTS:
        return None
    value = value.strip().rstrip("=").lower().replace("-", "+").replace("_", "/")
    spellings: list[str] = []
    for data in candidates:
        digest = hashlib.new(name, data, usedforsecurity=False).digest()
        encoded = (encode(digest).decode().rstrip("=").lower() for encode in (b32encode, b64encode))
        if value in (spellings := [digest.hex(), *encoded]):
            return True
    return False if len(value) in map(len, spellings) else None


def _range(http: StatusAndHeaders) -> re.Match[str] | None:
    return _RANGE_FROM_START.fullmatch(http.get_header("Content-Range", ""))


def _objection(warc: StatusAndHeaders, http: StatusAndHeaders, content_type: str) -> Failure | None:
    """What the headers alone say against a capture."""
    header, status = warc.get_header, http.get_statuscode()
    if header("WARC-Type") == "revisit":
        original = header("WARC-Refers-To-Target-URI") or header("WARC-Target-URI").strip("<>")
        when = f" at {date}" if (date := header("WARC-Refers-To-Date")) else ""
        return Failure(Outcome.DUPLICATE, f"a revisit: the same as the capture of {original}{when}")
    if status not in ("200", "203") and not (status == "206" and _range(http)):
        phrase = responses.get(int(status[:3]), "") if status.isdecimal() else ""
        target = f", to {to}" if (to := http.get_header("Location")) else ""
        return Failure(Outcome.HTTP_ERROR, f"HTTP {status} {phrase}".strip() + target)
    if _NEVER_A_PAGE.match(kind := content_type.partition(";")[0].strip().lower()):
        return Failure(Outcome.UNSUPPORTED_TYPE, kind)
    if header("WARC-Segment-Number"):
        return unreadable("it is split over several records")
    return None


def _body(raw: bytes, http: StatusAndHeaders, limit: int) -> Body | Failure:
    """Some archivers store a body decoded under headers that say it is not, or the reverse.

    They also cut a body and write its new length, so no length proves one to be whole.
    """
    if len(raw) > limit:
        return too_large(limit)
    transfer, codings, length = (
        http.get_header(name, "").lower()
        for name in ("Transfer-Encoding", "Content-Encoding", "Content-Length")
    )
    has_ended = True
    if _CHUNK_SIZE.match(raw) and ("chunked" in transfer or raw.endswith(_LAST_CHUNK)):
        (raw, has_ended), length = _unchunked(raw), ""
    is_decoded = _PLAINLY_DECODED.match(raw) or (codings == "gzip" and not raw.startswith(GZIP))
    if "chunked" in transfer or (is_decoded and codings not in ("", "identity")):
        length = ""
    try:
        body = body_of(raw, limit, codings="" if is_decoded else codings, length=length)
    except ValueError:
        return unreadable(f"its {codings} body is damaged")
    if body is None:
        return too_large(limit)
    return body if has_ended else replace(body, ending=Ending.CUT)


def _unchunked(raw: bytes) -> tuple[bytes, bool]:
    """The body, and whether its last chunk came. warcio's reader gives nothing of a cut body."""
    chunks: list[bytes] = []
    at = 0
    while line := _CHUNK_SIZE.match(raw, at):
        if not (size := int(line[1], 16)):
            return b"".join(chunks), True
        chunks.append(raw[line.end() : line.end() + size])
        at = min(line.end() + size, len(raw))
        at += 2 if raw.startswith(b"\r\n", at) else 1
    return b"".join(chunks), False
