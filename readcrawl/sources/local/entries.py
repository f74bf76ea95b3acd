"""Splits a WARC or ARC file into its records, and finds the next one after damage."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from readcrawl.sources.local.kinds import ARC
from readcrawl.sources.local.unpacking import CUT_OFF, DAMAGED, Unpacked

HEADERS = StatusAndHeadersParser([], verify=False)
LONGEST_HEADER = 64 << 10

_WARC_HEADER = re.compile(rb"WARC/\d\.\d+\r?\n(?:[^\0\r\n][^\0\n]*+\n){1,200}+\r?\n")
_ARC_HEADER = re.compile(
    rb"^([a-z]+:[^\0\n]{1,8000}?) \S{1,45} (\d{8})(\d{6}) [^\0\n]{0,2000} (\d+)\r?\n", re.M
)
_LENGTH = re.compile("[0-9]{1,18}")
_SKIPPED_AT_ONCE = 1 << 20


@dataclass(frozen=True, slots=True)
class Entry:
    # None for a stretch in which no record can be made out.
    headers: StatusAndHeaders | None
    block: bytes = b""
    offset: int | None = None
    damage: str | None = None


def entries(read: Callable[[int], bytes], most: int, name: str) -> Iterator[Entry]:
    """Each entry has at most `most` bytes of its block."""
    source = Unpacked(read, name)
    pattern = _ARC_HEADER if source.peek(len(ARC)) == ARC else _WARC_HEADER
    while (ahead := source.peek(2 * LONGEST_HEADER)) or source.damage:
        found = pattern.search(ahead)
        if not ahead:
            yield Entry(None, damage=source.damage)
            source.damage = None
        elif not found or found.start():
            if junk := source.take(found.start() if found else LONGEST_HEADER).strip():
                is_cut = not found and b"WARC/".startswith(junk[:5]) and b"\0" not in junk
                yield Entry(None, damage=source.damage or (CUT_OFF if is_cut else DAMAGED))
        else:
            offset, headers = source.offset, _headers(found)
            source.take(found.end())
            if _LENGTH.fullmatch(length := headers.get_header("Content-Length", "")):
                block, damage = _block(source, int(length), most, pattern)
                yield Entry(headers, block, offset, damage)
            else:
                yield Entry(headers, damage=DAMAGED)


def _headers(found: re.Match[bytes]) -> StatusAndHeaders:
    text = found[0]
    if found.re is _ARC_HEADER:
        text = found.expand(
            rb"ARC\nWARC-Type: response\nWARC-Target-URI: \1\nWARC-Date: \2T\3Z\nContent-Length: \4"
        )
    return HEADERS.parse(io.BytesIO(text))


def _block(
    source: Unpacked, length: int, most: int, pattern: re.Pattern[bytes]
) -> tuple[bytes, str | None]:
    end = source.position + length
    block = source.take(min(length, most))
    while source.take(min(end - source.position, _SKIPPED_AT_ONCE)):
        pass
    is_short = source.position < end
    # Looking ahead also brings the member's checksum to light.
    after = source.peek(LONGEST_HEADER)
    if source.is_in_damaged_member:
        return block, DAMAGED
    # Archivers differ in the line breaks that they put between records.
    rest = after.lstrip(b"\r\n")
    if not is_short and (after.startswith(b"\r\n\r\n") or not rest or pattern.match(rest)):
        source.take(len(after) - len(rest))
        return block, None
    # The record's length is wrong, so it may have swallowed sound records.
    is_in_hand = source.position == end - length + len(block)
    swallowed = is_in_hand and pattern.search(block + after)
    if swallowed and source.give_back(block[swallowed.start() :]):
        return block[: swallowed.start()], DAMAGED
    return block, (source.damage or CUT_OFF) if is_short else DAMAGED
