"""Local exports, written as NAME.part and renamed, so that a killed crawl leaves the last one."""

import fcntl
import io
import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from scrapy import Spider
from w3lib.url import file_uri_to_path

from readcrawl.model import UsageError

# Adding to one of these means writing all of it again.
_DOCUMENTS = ("json", "atom")


def local_path(uri: str) -> Path | None:
    scheme = urlsplit(uri).scheme
    if scheme == "file":
        return Path(file_uri_to_path(uri))
    return None if scheme else Path(uri).expanduser()


class Destination(io.BufferedWriter):
    """An open export that knows its final name, for exporters that write beside it."""

    path: Path
    # The document that this one is to continue.
    previous: Path | None = None


class LocalFeedStorage:
    """With the option `whole`, appending is atomic too, and an unfinished crawl writes nothing."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        self._path = local_path(uri) or Path(uri)
        self._options = feed_options or {}
        self._partial: Path | None = None
        self._file: Destination | None = None

    def open(self, spider: Spider) -> IO[bytes]:
        self._stats = spider.crawler.stats
        path, kind = self._path, self._options.get("format")
        path.parent.mkdir(parents=True, exist_ok=True)
        continues = (
            not self._options.get("overwrite") and path.is_file() and path.stat().st_size > 0
        )
        is_atomic = (
            self._options.get("overwrite") or self._options.get("whole") or kind in _DOCUMENTS
        )
        if kind == "markdown":
            path.mkdir(exist_ok=True)
            file = Destination(io.FileIO(os.devnull, "w"))
        elif is_atomic and (path.is_file() or not path.exists()):
            file = self._open_partial()
            if continues and kind not in _DOCUMENTS:
                with path.open("rb") as previous:
                    shutil.copyfileobj(previous, file)
        else:
            file = Destination(io.FileIO(path, "a"))
        if continues and kind in _DOCUMENTS:
            file.previous = path
        elif continues and "postprocessing" not in self._options and _ends_mid_line(path):
            file.write(b"\n")
        file.path, self._file = path, file
        return file

    def store(self, file: IO[bytes]) -> None:
        with file, ExitStack() as unless_kept:
            if self._partial:
                unless_kept.callback(self._partial.unlink)
            file.flush()
            if self._path.is_file() or self._partial:
                os.fsync(file.fileno())
            elif self._path.is_dir():
                os.sync()
            if self._partial is None:
                return
            is_unfit = self._options.get("whole") and self._stats.get_value("list/incomplete")
            if is_unfit or self._stats.get_value("feedexport/error"):
                self._stats.inc_value("feedexport/discarded")
            else:
                self._partial.replace(self._path.resolve())
                unless_kept.pop_all()

    def abandon(self) -> None:
        """After a failure to write: the earlier export stays, and the partial file goes."""
        if self._file:
            with suppress(OSError):
                self._file.close()
        if self._partial:
            self._partial.unlink(missing_ok=True)

    def _open_partial(self) -> Destination:
        partial = Path(f"{self._path.resolve()}.part")
        raw = io.FileIO(partial, "a")
        try:
            fcntl.flock(raw, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raw.close()
            raise UsageError(f"another crawl is writing {self._path}") from None
        raw.truncate(0)
        raw.seek(0)
        self._partial = partial
        if self._path.exists():
            shutil.copymode(self._path, partial)
        return Destination(raw)


def _ends_mid_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read(1) != b"\n"
