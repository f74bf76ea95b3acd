"""The captured pages of a WARC file (ISO 28500), one at a time."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from http.client import responses

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeadersParser

from readcrawl.codings import decoded
from readcrawl.model import Failure, Outcome
from readcrawl.sources.local.addresses import web_address
from readcrawl.sources.local.kinds import GZIP
from readcrawl.sources.local.record import Record, too_large, unreadable
from readcrawl.timestamps import parse_iso

# The other types are requests and notes about the crawl.
_CAPTURES = ("response", "resource", "revisit")
_NEVER_A_PAGE = re.compile(r"(image|video|audio|font)/|.*(css|script|json)")
_CHUNK_SIZE = re.compile(rb"[0-9a-f]{1,16} *(;.*)?\r?\n", re.I)
_LAST_CHUNK = b"\r\n0\r\n\r\n"
_PLAINLY_DECODED = re.compile(rb"(\xef\xbb\xbf)?\s*(<[!?a-zA-Z]|%PDF-)")
_HTTP = StatusAndHeadersParser([], verify=False)
_INTERIM = ("100", "102", "103")
_CUT_OFF = "the archive is cut off"


class _Stream:
    """Ends at damage and notes it. warcio would take a cut for the file's proper end."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file
        self.damage: str | None = None
        self.failed_checksum = False

    def read(self, size: int) -> bytes:
        try:
            # `read` would lose what it had gathered before the damage.
            return b"" if self.damage else self._file.read1(size)
        except EOFError:
            self.damage = _CUT_OFF
        except (gzip.BadGzipFile, zlib.error) as error:
            self.damage = "the archive is damaged"
            self.failed_checksum = str(error).startswith("CRC")
        return b""


def warc_records(file: io.BufferedIOBase, limit: int) -> Iterator[Record]:
    """A last record without a number says why the rest cannot be read."""
    stream, number, misread = _Stream(file), 0, 0
    entries = WARCIterator(stream, no_record_parse=True)
    try:
        for number, entry in enumerate(entries, 1):
            record = _capture(entry, limit)
            entries.read_to_end()
            if not entry.rec_headers.get_header("Content-Length") or entry.raw_stream.limit:
                stream.damage = stream.damage or _CUT_OFF
                record = record and replace(record, body=unreadable(stream.damage))
            elif stream.failed_checksum or entries.err_count:
                entries.err_count, misread = 0, misread or number
                record = record and replace(record, body=unreadable("the record is damaged"))
            if record:
                yield replace(record, number=number)
    except (ArchiveLoadFailed, OverflowError):
        stream.damage = stream.damage or "the archive is damaged"
    if stream.damage:
        yield Record(unreadable(f"{stream.damage} at record {max(number, 1):,}"))
    elif misread:
        yield Record(unreadable(f"record {misread:,} has a wrong length, and may hide others"))


def _capture(entry: ArcWarcRecord, limit: int) -> Record | None:
    header = entry.rec_headers.get_header
    target = header("WARC-Target-URI") or ""
    if entry.rec_type not in _CAPTURES or not target.lower().startswith(("http:", "https:")):
        return None
    if entry.rec_type == "response":
        with suppress(EOFError):
            entry.http_headers = _HTTP.parse(entry.raw_stream)
            # Such as 103 Early Hints, which the reply itself follows.
            while entry.http_headers.get_statuscode() in _INTERIM:
                entry.http_headers = _HTTP.parse(entry.raw_stream)
    http = entry.http_headers
    content_type = http.get_header("Content-Type") if http else entry.content_type
    if (url := web_address(target)) is None:
        return Record(Failure(Outcome.INVALID_URL, "the record's address is not valid"), target)
    fetched_at = None
    with suppress(ValueError, OverflowError):
        fetched_at = parse_iso(header("WARC-Date") or "").timestamp()
    body = _objection(entry, content_type or "") or _body(entry, limit)
    return Record(body, url, content_type, fetched_at)


def _objection(entry: ArcWarcRecord, content_type: str) -> Failure | None:
    """What the headers alone say against a capture."""
    header, http = entry.rec_headers.get_header, entry.http_headers
    if entry.rec_type == "revisit":
        original = header("WARC-Refers-To-Target-URI") or header("WARC-Target-URI")
        when = f" at {date}" if (date := header("WARC-Refers-To-Date")) else ""
        return Failure(Outcome.DUPLICATE, f"a revisit: the same as the capture of {original}{when}")
    if http and (status := http.get_statuscode()) not in ("200", "203"):
        phrase = responses.get(int(status[:3]), "") if status.isdecimal() else ""
        target = f", to {to}" if (to := http.get_header("Location")) else ""
        return Failure(Outcome.HTTP_ERROR, f"HTTP {status} {phrase}".strip() + target)
    if _NEVER_A_PAGE.match(kind := content_type.partition(";")[0].strip().lower()):
        return Failure(Outcome.UNSUPPORTED_TYPE, kind)
    if why := header("WARC-Truncated"):
        return unreadable(f"the archiver kept only its start ({why})")
    if header("WARC-Segment-Number"):
        return unreadable("it is split over several records")
    return None


def _body(entry: ArcWarcRecord, limit: int) -> bytes | Failure:
    """Some archivers store a body decoded under headers that say it is not, or the reverse."""
    body: bytes = entry.raw_stream.read(limit + 1)
    if len(body) > limit:
        return too_large(limit)
    if not entry.http_headers:
        return body
    transfer, codings, length = (
        entry.http_headers.get_header(name, "").lower()
        for name in ("Transfer-Encoding", "Content-Encoding", "Content-Length")
    )
    if _CHUNK_SIZE.match(body) and ("chunked" in transfer or body.endswith(_LAST_CHUNK)):
        chunks = ChunkedDataReader(io.BytesIO(body), raise_exceptions=True)
        try:
            body = chunks.read()
        except ChunkedDataException:
            return unreadable("the download was cut short")
    elif not transfer and codings in ("", "identity") and re.fullmatch("[0-9]{1,18}", length):
        return body if len(body) >= int(length) else unreadable("the download was cut short")
    if _PLAINLY_DECODED.match(body) or (codings == "gzip" and not body.startswith(GZIP)):
        return body
    try:
        plain = decoded(body, codings, limit, is_framed=True)
    except ValueError:
        return unreadable(f"its {codings} body is damaged")
    return too_large(limit) if plain is None else plain
