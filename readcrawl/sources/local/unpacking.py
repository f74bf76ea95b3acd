"""An archive's bytes, unpacked one gzip member or Zstandard frame at a time.

The libraries' own readers hide where a member starts, and cannot go on after a damaged one.
"""

import zlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from readcrawl.bodies import zstd
from readcrawl.sources.decoding import GZIP
from readcrawl.sources.local.kinds import ARC, ZSTD, ZSTD_DICTIONARY

CUT_OFF, DAMAGED = "the archive is cut off", "the archive is damaged"

_STEP = 16 << 10
_MOST_OUTPUT = 1 << 20
# A failing call gives nothing, so the first asks for little more than the record's header.
_FIRST_OUTPUT = 1 << 10
# A damaged member may be read this far into the next ones before it fails.
_LOOK_BACK = 256 << 10
_MOST_GIVEN_BACK = 256 << 20
_LARGEST_DICTIONARY = 32 << 20


class Unpacked:
    def __init__(self, read: Callable[[int], bytes], name: str) -> None:
        self._read, self._buffer, self.position = read, bytearray(), 0
        self._given_back = 0
        # Each member's position in the unpacked bytes, and its offset in the file.
        self._starts: deque[tuple[int, int]] = deque()
        # Why nothing follows the buffered bytes. Reading goes on once this is cleared.
        self.damage: str | None = None
        head = self._exactly(8)
        is_gzip, is_zstd = head.startswith(GZIP), head.startswith((ZSTD, ZSTD_DICTIONARY))
        if not (is_gzip or is_zstd or head.lstrip().startswith((b"WARC/", ARC[:8]))):
            # The start is damaged, so only the name says what follows.
            is_gzip, is_zstd = (name.lower().endswith(one) for one in (".gz", ".zst"))
        self._is_plain = not (is_gzip or is_zstd)
        if self._is_plain:
            self._buffer += head
            self._pieces: Iterator[bytes | str] = iter(partial(read, _STEP), b"")
        elif is_gzip:
            gunzip = partial(zlib.decompressobj, 16 + zlib.MAX_WBITS)
            self._pieces = self._members(head, 0, GZIP + b"\x08", gunzip)
        else:
            self._pieces = self._frames(head)

    def peek(self, size: int) -> bytes:
        while len(self._buffer) < size and not self.damage:
            if (piece := next(self._pieces, None)) is None:
                break
            if isinstance(piece, str):
                self.damage = piece
            else:
                self._buffer += piece
        return bytes(memoryview(self._buffer)[:size])

    def take(self, size: int) -> bytes:
        data = self.peek(size)
        del self._buffer[:size]
        self.position += len(data)
        while self._starts and self._starts[0][0] < self.position:
            self._starts.popleft()
        return data

    def give_back(self, data: bytes) -> bool:
        """Puts back the last bytes taken, within an allowance that keeps the time linear."""
        if self._given_back > 8 * self.position + _MOST_GIVEN_BACK:
            return False
        self._buffer[:0] = data
        self.position -= len(data)
        self._given_back += len(data)
        return True

    @property
    def offset(self) -> int | None:
        """Where in the file a reader could start, to get what comes next. None within a member."""
        if self._is_plain:
            return self.position
        return self._starts[0][1] if self._starts and self._starts[0][0] == self.position else None

    @property
    def is_in_damaged_member(self) -> bool:
        return self.damage == DAMAGED and not self._starts

    def _exactly(self, size: int) -> bytes:
        data = bytearray()
        while more := len(data) < size and self._read(size - len(data)):
            data += more
        return bytes(data)

    def _frames(self, head: bytes) -> Iterator[bytes | str]:
        """A skippable frame at the start may hold a dictionary, which may itself be compressed."""
        dictionary, offset = None, 0
        if head.startswith(ZSTD_DICTIONARY):
            content = self._exactly(min(int.from_bytes(head[4:], "little"), _LARGEST_DICTIONARY))
            head, offset = b"", len(head) + len(content)
            try:
                if content.startswith(ZSTD):
                    content = zstd.ZstdDecompressor().decompress(content, _LARGEST_DICTIONARY)
                dictionary = zstd.ZstdDict(content)
                zstd.ZstdDecompressor(dictionary)
            except (ValueError, zstd.ZstdError):
                yield DAMAGED
                return
        yield from self._members(head, offset, ZSTD, partial(zstd.ZstdDecompressor, dictionary))

    def _members(
        self, data: bytes, offset: int, magic: bytes, new_reader: Callable[[], Any]
    ) -> Iterator[bytes | str]:
        """`data` has been read already, from `offset` on."""
        raw, reread = bytearray(data), 0

        def has(size: int) -> bool:
            while more := len(raw) < size and self._read(_STEP):
                raw.extend(more)
            return len(raw) >= size

        # A script may have added a line break to the file.
        while has(8) or raw.strip():
            start = self.position + len(self._buffer)
            if self._starts and self._starts[-1][0] == start:
                self._starts.pop()
            self._starts.append((start, offset))
            reader, fed, most, is_full, damage = new_reader(), 0, _FIRST_OUTPUT, False, CUT_OFF
            try:
                while not reader.eof and (is_full or has(fed + 1)):
                    data = b"" if is_full else bytes(raw[fed : fed + _STEP])
                    fed += len(data)
                    text = reader.decompress(getattr(reader, "unconsumed_tail", b"") + data, most)
                    is_full, most = len(text) == most, _MOST_OUTPUT
                    yield text
                    if (old := fed - _LOOK_BACK) > 0:
                        del raw[:old]
                        offset, fed = offset + old, _LOOK_BACK
            except (zlib.error, zstd.ZstdError):
                damage = DAMAGED
            if reader.eof:
                used = fed - len(reader.unused_data)
            else:
                yield damage
                # The allowance keeps the time linear in a file that is full of false starts.
                reread += fed
                used = 1 if reread < 8 * (offset + _LOOK_BACK) else fed
                reread -= fed * (used > 1)
                while (found := raw.find(magic, used)) < 0 and has(len(raw) + 1):
                    old = max(used, len(raw) - _STEP - len(magic))
                    del raw[:old]
                    offset, used = offset + old, 0
                used = len(raw) if found < 0 else found
            del raw[:used]
            offset += used
