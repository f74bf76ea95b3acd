"""The files in a ZIP, read within limits and never written to disk."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from readcrawl.model import UsageError
from readcrawl.sources import limits, values
from readcrawl.sources.decoding import page_text, to_text
from readcrawl.sources.json_reader import parse_json

# `.rels` is no hidden file: it names a workbook's main part.
_SYSTEM_FILE = re.compile(r"(^|/)(__MACOSX/|\.(?!rels$)[^/]*$|Thumbs\.db$|desktop\.ini$|$)")
_ENCRYPTED = 0x1
# The record at the end of a ZIP, with the longest comment that may follow it.
_END_RECORD_BYTES = 66_000
# zipfile unpacks the other methods with no bound on one step's output.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError)


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        if _directory_size(file) > limits.MAX_ZIP_DIRECTORY_BYTES:
            raise UsageError("it is a ZIP file with too many files in it; split it")
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_DAMAGE, NotImplementedError) as error:
            raise UsageError(
                "it is a damaged or incomplete ZIP file or workbook; download it again, or"
                " save it as UTF-8 CSV"
            ) from error
        members = self._zip.infolist()
        self._allowance = limits.MAX_UNPACKED_BYTES
        most = max(self._allowance, limits.MAX_UNPACKED_RATIO * file.seek(0, io.SEEK_END))
        if sum(member.file_size for member in members) > most:
            raise _too_large()
        if any(member.flag_bits & _ENCRYPTED for member in members):
            raise UsageError("it is an encrypted ZIP file; zip its files again without a password")
        named = ((member.filename.replace("\\", "/"), member) for member in members)
        self._members = {path: member for path, member in named if not _SYSTEM_FILE.search(path)}

    def __contains__(self, path: str) -> bool:
        return path in self._members

    def paths(self, pattern: str = r"[^/]+") -> list[str]:
        """The paths that end in `pattern`, in any folder. Part 2 sorts before part 10."""
        wanted = re.compile(rf"(^|/)({pattern})$", re.I)
        return sorted(filter(wanted.search, self._members), key=lambda path: (len(path), path))

    def size(self, path: str) -> int:
        """The file's unpacked size. No more than this is ever read."""
        return self._members[path].file_size

    @contextmanager
    def opened(self, path: str, if_damaged: UsageError | None = None) -> Iterator[IO[bytes]]:
        member = self._members[path]
        if member.compress_type not in _METHODS:
            raise UsageError("it is compressed in an unusual way; unpack it and zip it again")
        try:
            with self._zip.open(member) as file:
                yield file
        except UsageError:
            raise
        except (*_DAMAGE, NotImplementedError) as error:
            raise if_damaged or UsageError("it is damaged; download the ZIP file again") from error

    def data(self, path: str) -> bytes:
        member = self._members[path]
        if member.file_size > limits.MAX_FILE_BYTES:
            raise UsageError(f"it is larger than {limits.MAX_FILE_BYTES >> 20} MB")
        # Many entries can name the same file, so the declared total is not enough.
        self._allowance -= member.file_size
        if self._allowance < 0:
            raise _too_large()
        with self.opened(path) as file:
            return file.read(member.file_size + 1)

    def text(self, path: str) -> str:
        return values.text(to_text(self.data(path)))

    def utf8(self, path: str) -> str:
        """A file as UTF-8, whatever encoding a stored page declares. Empty if it is missing."""
        with errors_about(path):
            data = self.data(path) if path in self else b""
        text = values.text(page_text(data, "text/html; charset=utf-8"))
        return re.sub(r"\r\n?", "\n", text)

    def json(self, path: str) -> object:
        with errors_about(path):
            return parse_json(self.text(path))


@contextmanager
def errors_about(path: str) -> Iterator[None]:
    """Says which of the archive's files a message is about."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{path[-200:]}: {error}") from error


def _directory_size(file: IO[bytes]) -> int:
    """Reads the size from the end record, since zipfile would load the whole directory."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - _END_RECORD_BYTES))
    tail = file.read()
    for signature, offset, width in ((b"PK\x06\x06", 40, 8), (b"PK\x05\x06", 12, 4)):
        if (start := tail.rfind(signature)) >= 0:
            return int.from_bytes(tail[start + offset : start + offset + width], "little")
    return 0


def _too_large() -> UsageError:
    return UsageError(f"it unpacks to more than {limits.MAX_UNPACKED_BYTES >> 30} GB")
