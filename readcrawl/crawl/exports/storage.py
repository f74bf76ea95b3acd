"""Local exports. Rows are added in place; all else is written as NAME.part, and renamed."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

from scrapy import Spider

from readcrawl.crawl.exports.destinations import (
    FOLDER_FORMATS,
    check_appendable,
    is_added_in_place,
    local_path,
    plain_format,
)
from readcrawl.crawl.exports.files import AppendedRows, Destination
from readcrawl.crawl.exports.locks import Locks
from readcrawl.crawl.exports.torn_rows import ROW_FORMATS, drop_torn_row
from readcrawl.formats import atom, spreadsheet
from readcrawl.formats.atomic_file import replacing

_MOST_ATOM_ENTRIES = 200


class LocalFeedStorage:
    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        self.path = local_path(uri) or Path(uri)
        # Where the articles are until the crawl ends, unless they go straight to `path`.
        self.partial: Path | None = None
        self._options = feed_options or {}
        self._kind = self._options.get("format")
        self._file: IO[bytes] | None = None

    @property
    def has_earlier(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    @property
    def keeps_each_row(self) -> bool:
        """Whether what was written stays, whatever becomes of the crawl."""
        return isinstance(self._file, AppendedRows) or self._kind in FOLDER_FORMATS

    def open(self, spider: Spider) -> IO[bytes]:
        self._locks = Locks.of(spider.crawler)
        path, options = self.path, self._options
        if self._kind in FOLDER_FORMATS:
            path.mkdir(parents=True, exist_ok=True)
            self._file = Destination(Path(os.devnull), path)
        elif path.exists() and not path.is_file():
            self._file = Destination(path, path, "a")
        else:
            # A name with placeholders is known only now, so it could not be locked earlier.
            self._locks.take(path, shared=is_added_in_place(options))
            check_appendable(path, options)
            if is_added_in_place(options):
                self._file = AppendedRows(path, str(self._kind))
            else:
                self.partial = Path(f"{path.resolve()}.part")
                self._file = Destination(self.partial, path, continues=not options.get("overwrite"))
                if path.exists():
                    shutil.copymode(path, self.partial)
                spider.logger.info("Until the crawl ends, its articles are in %s", self.partial)
        return self._file

    def store(self, file: IO[bytes] | None = None) -> None:
        self._close()
        if self.partial and self.has_earlier and not self._options.get("overwrite"):
            with replacing(self.path.resolve(), is_synced=True) as joined:
                # JSON in another encoding is still an array to continue.
                kind = "json" if self._kind == "json" else plain_format(self._options)
                join(self.path, self.partial, kind, joined)
            self.partial.unlink()
        elif self.partial:
            self.partial.replace(self.path.resolve())
        self._locks.release(self.path)

    def store_as(self, other: Path) -> None:
        assert self.partial
        self._close()
        # Behind a symbolic link, the partial file may be on another disk.
        shutil.move(self.partial, other)

    def abandon(self) -> None:
        """The earlier export stays, and the partial file goes."""
        if self._file:
            with suppress(OSError):
                self._file.close()
        if self.partial:
            self.partial.unlink(missing_ok=True)

    def _close(self) -> None:
        assert self._file
        with self._file as file:
            file.flush()
            if self.partial or self.path.is_file():
                os.fsync(file.fileno())
            elif self.path.is_dir():
                os.sync()


def join(earlier: Path, new: Path, kind: str | None, joined: BinaryIO) -> None:
    """Writes both as one file. One of no known `kind` is continued byte for byte."""
    if kind == "json":
        items = (path.read_bytes().strip()[1:-1].strip() for path in (earlier, new))
        joined.write(b"[\n%b\n]" % b",\n".join(filter(None, items)))
    elif kind == "atom":
        joined.write(atom.continued(earlier.read_bytes(), new.read_bytes(), _MOST_ATOM_ENTRIES))
    else:
        with earlier.open("rb") as first, new.open("rb") as second:
            shutil.copyfileobj(first, joined)
            if kind in ROW_FORMATS:
                drop_torn_row(joined, kind)
            if kind == "csv":
                spreadsheet.read_header(second)
            shutil.copyfileobj(second, joined)
