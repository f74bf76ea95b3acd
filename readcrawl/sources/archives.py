"""From what the operator names to files: on a disk, on a web server or in S3, or in a path list."""

import glob
import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from readcrawl.model import Failure, Outcome, Unavailable, UsageError
from readcrawl.sources import expanded
from readcrawl.sources.decoding import gunzipped_start, to_text
from readcrawl.sources.limits import MAX_FILE_BYTES
from readcrawl.sources.local.folders import files_in
from readcrawl.sources.local.kinds import HEAD_BYTES, Kind, kind_by_name, kind_of
from readcrawl.sources.local.reading import unzipped
from readcrawl.sources.local.record import SavedFile, shown, unreadable
from readcrawl.sources.remote import is_remote, is_web, opened, s3, shown_address
from readcrawl.urls import InvalidUrl, normalize, without_credentials

_ARCHIVES = (Kind.WARC, Kind.WACZ)
_CDX_LINE = re.compile(r"\S+ \d{14} ")
_LIST_NAME = re.compile(r"paths(\.gz)?$|\.txt(\.gz)?$", re.I)


def find_files(
    names: Sequence[str], base: str | None = None, except_in: str | None = None
) -> list[SavedFile]:
    """Each name is a file, a folder, a glob or a list of paths under `base`. Raises UsageError.

    What lies in the folder `except_in` is passed over.
    """
    files: list[SavedFile] = []
    for name in names:
        try:
            found = list(_remote(name, base) if "://" in name else _local(name, base, except_in))
        except OSError as error:
            why = "there is no such file" if type(error) is FileNotFoundError else error.strerror
            raise UsageError(f"cannot read {shown(name)}: {why or error}") from error
        if not found and not _is_in(os.path.realpath(name), except_in):
            raise UsageError(f"{shown(name)} holds no files")
        files += (one for one in found if not _is_in(_real(one), except_in))
    return list(with_repeats_refused(files))


def with_repeats_refused(files: Iterable[SavedFile]) -> Iterator[SavedFile]:
    first_names: dict[str, str] = {}
    for file in files:
        if first := first_names.get(real := _real(file)):
            yield replace(file, refusal=Failure(Outcome.DUPLICATE, f"same file as {first}"))
        else:
            first_names[real] = shown(file.path)
            yield file


def _is_in(path: str, folder: str | None) -> bool:
    return bool(folder) and f"{path}/".startswith(f"{folder}/")


def _real(file: SavedFile) -> str:
    return file.address if is_remote(file.address) else os.path.realpath(file.address or file.path)


def _local(name: str, base: str | None, except_in: str | None) -> Iterator[SavedFile]:
    for path in expanded(name):
        if _is_in(os.path.realpath(path), except_in):
            continue
        if os.path.isdir(path):
            yield from (_on_disk(one.path, one.refusal) for one in files_in(path))
            continue
        if os.path.exists(path) and not os.path.isfile(path):
            raise UsageError(f"{shown(path)} is a pipe or a device, which only a crawl reads")
        with open(path, "rb") as file:
            is_saved = kind_of(path, head := file.read(HEAD_BYTES))
        lines = [] if is_saved else _lines(gunzipped_start(head, HEAD_BYTES))
        if any(_is_archive(line, base) for line in lines):
            yield from _listed(os.path.abspath(path), base)
        else:
            yield _on_disk(path)


def _on_disk(path: str, refusal: Failure | None = None) -> SavedFile:
    size = None
    if not refusal:
        try:
            with open(path, "rb") as file:
                size = os.fstat(file.fileno()).st_size
        except OSError as error:
            refusal = unreadable(error.strerror or str(error))
    return SavedFile(shown(path), refusal=refusal, address=os.path.abspath(path), size=size)


def _remote(address: str, base: str | None) -> Iterator[SavedFile]:
    file = _at(address)
    if _LIST_NAME.search(file.path) and not glob.has_magic(file.path):
        yield from _listed(address, base)
    elif is_web(address):
        yield file
    else:
        system = s3()
        try:
            found = (system.glob if glob.has_magic(address) else system.find)(address, detail=True)
        except Exception as error:
            raise Unavailable(f"cannot list {address}: {error}") from error
        for key, details in sorted(found.items()):
            if details["type"] == "file" and not re.search(r"/(\.[^/]*)?$", key):
                yield SavedFile(f"s3://{key}", address=f"s3://{key}", size=details["size"])


def _at(address: str) -> SavedFile:
    if not is_remote(address):
        raise UsageError(f"{address.partition(':')[0]}:// is not read; use https:// or s3://")
    try:
        if is_web(address) and without_credentials(url := normalize(address)) != url:
            raise InvalidUrl("a password would be written into every row; use a signed address")
    except InvalidUrl as error:
        raise UsageError(f"cannot read an archive's address: {error}") from None
    return SavedFile(shown_address(address), address=address)


def _is_archive(line: str, base: str | None) -> bool:
    """By its ending, or by the content of a local file that has another."""
    if kind_by_name(re.sub(r"\.w[ae]t(?=\.gz$|$)", "", shown_address(line))) in _ARCHIVES:
        # A line of a CDX index ends in an archive's name too.
        return not _CDX_LINE.match(line)
    with suppress(OSError, ValueError):
        if os.path.isfile(path := _under(base, line)):
            with open(path, "rb") as file:
                return kind_of(path, file.read(HEAD_BYTES)) in _ARCHIVES
    return False


def _under(base: str | None, path: str) -> str:
    return os.path.expanduser(f"{base.rstrip('/')}/{path.lstrip('/')}" if base else path)


def _lines(data: bytes) -> list[str]:
    return [line.strip().strip('"') for line in to_text(data).splitlines()]


def _listed(address: str, base: str | None) -> Iterator[SavedFile]:
    name = shown(shown_address(address))
    try:
        with opened(address) as file:
            data = unzipped(file).read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise UsageError(f"the list {name} is damaged or cut off") from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"the list {name} is larger than {MAX_FILE_BYTES >> 20} MB")
    has_begun = False
    for number, line in enumerate(_lines(data), 1):
        # A title or a heading may stand above the paths.
        has_begun |= _is_archive(line, base)
        if has_begun and line and not line.startswith("#"):
            try:
                yield _entry(line, base, is_local=not is_remote(address))
            except UsageError as error:
                raise UsageError(f"{name}, line {number}: {error}") from None


def _entry(line: str, base: str | None, *, is_local: bool) -> SavedFile:
    """A list from elsewhere cannot lead beyond the base that the operator named."""
    if not _is_archive(line, base):
        raise UsageError(f"{shown_address(line)[:200]!r} is not the name of a web archive")
    if re.search(r"\.w[ae]t(\.gz)?$", line):
        raise UsageError("WET and WAT files hold no pages; use the crawl's warc.paths.gz")
    if "://" in line:
        if not is_local and not (base and line.startswith(base.rstrip("/") + "/")):
            raise UsageError("a remote list may name only paths under --base")
        return _at(line)
    if not (base or (is_local and os.path.isfile(line))):
        raise UsageError(
            f"there is no file {line}; say where it is, such as"
            " --base https://data.commoncrawl.org/"
        )
    if base and ".." in re.split(r"[/\\]", line.lower().replace("%2e", ".")):
        raise UsageError("a path may not lead out of --base")
    if "://" in (path := _under(base, line)):
        return _at(path)
    if refusal := (file := _on_disk(path)).refusal:
        raise UsageError(f"cannot read {file.path}: {refusal.detail}")
    return file
