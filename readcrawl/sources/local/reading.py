"""Opens a saved file and gives its records."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO

from readcrawl.bodies import breaks_off
from readcrawl.model import Failure, Outcome
from readcrawl.sources.decoding import GZIP, page_text
from readcrawl.sources.local.addresses import own_address
from readcrawl.sources.local.kinds import HEAD_BYTES, Kind, kind_of
from readcrawl.sources.local.mhtml import mhtml_record
from readcrawl.sources.local.record import (
    ZEROED,
    Record,
    SavedFile,
    is_zeroed,
    shown,
    too_large,
    unreadable,
)
from readcrawl.sources.remote import opened
from readcrawl.sources.remote.resuming import Resuming

_OTHER_FILE = Failure(Outcome.UNSUPPORTED_TYPE, "it is not a saved page, a PDF or a web archive")
_NO_CAPTURES = Failure(Outcome.UNSUPPORTED_TYPE, "the archive holds no captured pages")
_MOST_NESTING = 2


class Reading:
    """Each file ends in one record without a number, which has the outcome of the file itself."""

    def __init__(self, saved: SavedFile, limit: int) -> None:
        self._saved, self._limit = saved, limit
        # The share of the file's bytes, or 0 where that is unknown.
        self.share_read = 0.0

    def records(self) -> Generator[Record, None, None]:
        if self._saved.refusal:
            yield Record(self._saved.refusal)
            return
        try:
            with self._opened() as file:
                size = 0 if self._saved.pipe else _size_of(file)
                for record in self._records_in(file, size):
                    self.share_read = size and file.tell() / size
                    yield record
        except EOFError:
            yield Record(unreadable("the file is cut off"))
        except (gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
            yield Record(unreadable(f"the file is damaged or locked: {error}"))
        except OSError as error:
            yield Record(unreadable(error.strerror or str(error)))

    def _opened(self) -> io.BufferedReader:
        saved = self._saved
        if saved.address:
            return opened(saved.address, saved.size, system=saved.system)
        return saved.pipe or io.BufferedReader(io.FileIO(saved.path), HEAD_BYTES)

    def _records_in(self, file: io.BufferedReader, size: int) -> Iterator[Record]:
        match kind := kind_of(self._saved.path, file.peek(HEAD_BYTES)):
            case Kind.WARC:
                yield from _with_ending(self._warc_records(file.read1, shown(self._saved.path)))
            case Kind.WACZ:
                yield from _with_ending(self._wacz_records(file, shown(self._saved.path)))
            case Kind.MHTML:
                yield mhtml_record(unzipped(file), self._limit)
            case Kind.HTML | Kind.PDF:
                stream = unzipped(file)
                # A read allocates all that it is asked for, which for the limit is slow.
                is_small = stream is file and 0 < size <= self._limit
                body = stream.read(size if is_small else self._limit + 1)
                if len(body) > self._limit:
                    yield Record(too_large(self._limit))
                elif kind is Kind.PDF:
                    yield Record(body, content_type="application/pdf")
                elif is_zeroed(body):
                    yield Record(ZEROED)
                else:
                    is_cut_off = breaks_off(body)
                    yield replace(_html_record(body), is_cut_off=is_cut_off)
            case None:
                yield Record(_OTHER_FILE)

    def _warc_records(self, read: Callable[[int], bytes], name: str) -> Iterator[Record]:
        # Imported here, so that a folder of pages does not wait for warcio to load.
        from readcrawl.sources.local.warc import warc_records

        return warc_records(read, self._limit, name)

    def _wacz_records(self, file: IO[bytes], name: str, depth: int = 0) -> Iterator[Record]:
        """A WACZ file is a ZIP with its WARC files under archive/, or with other WACZ files."""
        before = last = 0
        with zipfile.ZipFile(file) as package:
            for member in package.infolist():
                for record in self._member_records(package, member, name, depth):
                    if record.number:
                        record = replace(record, number=(last := before + record.number))
                    yield record
                before = last

    def _member_records(
        self, package: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, depth: int
    ) -> Iterator[Record]:
        is_nested = member.filename.lower().endswith(".wacz")
        if not (is_nested or member.filename.startswith("archive/")) or member.is_dir():
            return
        name, expected, checksum = f"{name}/{member.filename}", member.CRC, 0

        def read(size: int) -> bytes:
            nonlocal checksum
            checksum = zlib.crc32(data := file.read(size), checksum)
            return data

        try:
            with package.open(member) as file:
                # zipfile would withhold a member's last records if an earlier one is damaged.
                file._expected_crc = None  # type: ignore[attr-defined]
                if not is_nested:
                    yield from self._warc_records(read, name)
                elif depth < _MOST_NESTING:
                    yield from self._wacz_records(file, name, depth + 1)
                else:
                    yield Record(unreadable(f"{member.filename} is nested too deeply"))
            if not is_nested and checksum != expected:
                raise zipfile.BadZipFile("it fails its checksum")
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            yield Record(unreadable(f"{member.filename} is damaged: {error}"))


def _size_of(file: io.BufferedReader) -> int:
    if isinstance(file.raw, Resuming):
        return file.raw.size or 0
    return os.fstat(file.fileno()).st_size


def _html_record(body: bytes) -> Record:
    """Scripts save pages as UTF-8 under their old `<meta>`. No other encoding passes for UTF-8."""
    with suppress(UnicodeDecodeError):
        if not (text := body.decode()).isascii():
            return Record(body, own_address(text), "text/html; charset=utf-8")
    return Record(body, own_address(page_text(body)), "text/html")


def unzipped(file: io.BufferedReader) -> io.BufferedIOBase:
    return gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file


def _with_ending(records: Iterator[Record]) -> Iterator[Record]:
    captures, damage = 0, None
    for record in records:
        if record.number:
            captures += 1
            yield record
        else:
            damage = damage or record
    count = "1 capture" if captures == 1 else f"{captures:,} captures"
    ending = Failure(Outcome.SOURCE, count) if captures else _NO_CAPTURES
    yield damage or Record(ending)
