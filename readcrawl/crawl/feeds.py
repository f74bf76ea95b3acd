"""Scrapy's feeds: where exports go, and the exporters for CSV and Markdown."""

import io
import os
import re
import shutil
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.exporters import BaseItemExporter
from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import BaseSettings
from scrapy.utils.defer import deferred_from_coro
from w3lib.url import file_uri_to_path

from readcrawl.formats import spreadsheet
from readcrawl.formats.markdown import file_name, with_front_matter
from readcrawl.model import UsageError

_ONE_DOCUMENT_FORMATS = ("json", "xml")
# Those that start with `_` are scrapyd's arguments, such as _job.
_UNKNOWN_PLACEHOLDER = re.compile(r"%\((?!(?:time|batch_time|batch_id|name|_\w+)\))\w*\)\w")


def local_path(uri: str) -> Path | None:
    scheme = urlsplit(uri).scheme
    if scheme == "file":
        return Path(file_uri_to_path(uri))
    return None if scheme else Path(uri).expanduser()


def check_destinations(settings: BaseSettings, source: str) -> None:
    """Scrapy would find these out after the crawl, or never, and still exit with 0."""
    taken = {os.path.realpath(os.path.expanduser(source)): "the list"}
    report = settings["READCRAWL_REPORT"]
    _check_file(Path(report or "output/report.jsonl"), "the report", taken)
    for uri, options in settings.getdict("FEEDS").items():
        path, kind = local_path(str(uri)), options.get("format")
        unknown = _UNKNOWN_PLACEHOLDER.search(str(uri))
        if unknown and not (options.get("uri_params") or settings["FEED_URI_PARAMS"]):
            raise UsageError(f"cannot export to {uri}: no placeholder {unknown[0]}; try %(time)s")
        if path is None:
            if urlsplit(str(uri)).scheme not in settings.getwithbase("FEED_STORAGES"):
                raise UsageError(f"cannot export to {uri}: no storage has that scheme")
            if kind == "markdown":
                raise UsageError(f"cannot export to {uri}: Markdown needs a local folder")
        elif kind == "markdown":
            _check_file(path / "article.md", "the export", taken)
        else:
            _check_file(path, "the export", taken)
            if not options.get("overwrite") and path.is_file() and path.stat().st_size:
                _check_appendable(path, kind)


def _check_file(path: Path, role: str, taken: dict[str, str]) -> None:
    existing = next(part for part in (path, *path.absolute().parents) if os.path.exists(part))
    if existing is path and path.is_dir():
        raise UsageError(f"cannot write {role} to {path}: it is a folder")
    if existing is not path and not existing.is_dir():
        raise UsageError(f"cannot write {role} to {path}: {existing} is not a folder")
    if not os.access(existing, os.W_OK):
        raise UsageError(f"cannot write {role} to {path}: no permission for {existing}")
    if (real := os.path.realpath(path)) in taken and not path.is_char_device():
        raise UsageError(f"cannot write {role} to {path}: it is {taken[real]} already")
    taken[real] = role


def _check_appendable(path: Path, kind: str | None) -> None:
    if kind in _ONE_DOCUMENT_FORMATS:
        raise UsageError(
            f"appending to {path} would make it invalid {kind.upper()}:"
            " replace it with -O, or append to a .jsonl or .csv file"
        )
    with path.open("rb") as file:
        if kind == "csv" and not spreadsheet.is_header(file.readline(4096)):
            raise UsageError(f"cannot append to {path}: its columns are not readcrawl's")


class StrictFeedExporter(FeedExporter):
    """Scrapy logs an item that it could not write, and goes on as if it had."""

    def __init__(self, crawler: Crawler) -> None:
        try:
            super().__init__(crawler)
        except NotConfigured:
            # One feed that Scrapy cannot set up turns them all off.
            if crawler.settings["FEEDS"]:
                raise UsageError("cannot export, for the reason that is logged above") from None
            raise

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
            # The report is about to say "ok", and a kill must not leave half a row to append to.
            for slot in self.slots:
                if slot.file:
                    slot.file.flush()
        except Exception as error:
            self.crawler.stats.inc_value("feedexport/failed_count/item")
            self.crawler.stats.set_value("feedexport/error", str(error))
            spider.logger.error("Stopping, because the export cannot be written: %s", error)
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="export_failed"))


class _Destination(io.BufferedWriter):
    """An open export that knows its final name, for exporters that write beside it."""

    path: Path


class LocalFeedStorage:
    """A replaced export is written as NAME.part, so a killed crawl leaves the previous one."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        self._path = local_path(uri) or Path(uri)
        self._options = feed_options or {}
        self._partial: Path | None = None

    def open(self, spider: Spider) -> IO[bytes]:
        self._stats = spider.crawler.stats
        path = self._path
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._options.get("format") == "markdown":
            path.mkdir(exist_ok=True)
            raw = io.FileIO(os.devnull, "w")
        elif self._options.get("overwrite") and (path.is_file() or not path.exists()):
            self._partial = Path(f"{path.resolve()}.part")
            raw = io.FileIO(self._partial, "w")
            if path.exists():
                shutil.copymode(path, self._partial)
        else:
            raw = io.FileIO(path, "a")
            if path.is_file() and "postprocessing" not in self._options and _ends_mid_line(path):
                raw.write(b"\n")
        file = _Destination(raw)
        file.path = path
        return file

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self._partial and not self._stats.get_value("feedexport/error"):
            self._partial.replace(self._path.resolve())


def _ends_mid_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1))
        return file.read(1) not in (b"", b"\n")


class CsvExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        path = getattr(file, "path", None)
        self._overflow = Path(f"{path}.overflow") if path else None

    def start_exporting(self) -> None:
        if not (
            isinstance(self._file, _Destination) and self._file.seekable() and self._file.tell()
        ):
            self._file.write(spreadsheet.header())

    def export_item(self, item: Any) -> None:
        self._file.write(spreadsheet.row(ItemAdapter(item).asdict(), self._overflow))


class MarkdownFolderExporter(BaseItemExporter):
    def __init__(self, file: _Destination, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._folder = file.path

    def export_item(self, item: Any) -> None:
        article = ItemAdapter(item).asdict()
        partial = self._folder / f"{file_name(article['url'])}.part"
        partial.write_text(with_front_matter(article), encoding="utf-8")
        partial.replace(partial.with_suffix(""))
