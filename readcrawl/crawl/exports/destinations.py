"""Finds what is wrong with the report's and the exports' destinations, before the crawl."""

import importlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from w3lib.url import file_uri_to_path

from readcrawl.crawl.exports import exporters, packed_rows
from readcrawl.crawl.exports.fields import settle_feeds
from readcrawl.crawl.exports.locks import Locks
from readcrawl.crawl.exports.torn_rows import ROW_FORMATS, whole_size
from readcrawl.formats import atom, spreadsheet
from readcrawl.model import FIELDS, UsageError

FOLDER_FORMATS = ("markdown", "text")

_WITH_FIXED_NAMES = (
    exporters.AtomExporter,
    exporters.CsvExporter,
    exporters.ManualExporter,
    exporters.MarkdownFolderExporter,
    exporters.ParquetExporter,
    exporters.TextFolderExporter,
)
_PACKING = (exporters.GzipLinesExporter, exporters.ZstdLinesExporter)
_LINES = (".jsonl", ".jsonlines", ".jl", ".ndjson")
# Placeholders that start with `_` are scrapyd's arguments, such as _job.
_UNKNOWN_PLACEHOLDER = re.compile(r"%\((?!(?:time|batch_time|batch_id|name|_\w+)\))\w*\)\w")


def local_path(uri: str) -> Path | None:
    scheme = urlsplit(uri).scheme
    if scheme == "file":
        return Path(file_uri_to_path(uri))
    return None if scheme else Path(uri).expanduser()


def plain_format(options: dict[str, Any]) -> str | None:
    """None if the file's bytes are not that format's in UTF-8."""
    is_plain = "postprocessing" not in options and _is_utf8(options.get("encoding"))
    return options.get("format") if is_plain else None


def is_added_in_place(options: dict[str, Any]) -> bool:
    is_rewritten = options.get("overwrite") or options.get("whole")
    return plain_format(options) in ROW_FORMATS and not is_rewritten


def check_destinations(settings: BaseSettings, sources: list[str], locks: Locks) -> None:
    """Settles the feeds first. Scrapy would find a mistake late or never, and exit with 0."""
    settle_feeds(settings)
    site_files = filter(None, (settings["READCRAWL_SITES"], settings["READCRAWL_COOKIES"]))
    inputs = (*sources, *map(os.path.expanduser, site_files))
    taken = {os.path.realpath(one): "an input" for one in inputs}
    report = settings["READCRAWL_REPORT"]
    _check_file(Path(report or "output/report.jsonl"), "the report", taken)
    files: dict[Path, dict[str, Any]] = {Path(report): {"overwrite": True}} if report else {}
    files |= check_feeds(settings.getdict("FEEDS"), settings, taken)
    for path, options in files.items():
        try:
            locks.take(path, shared=is_added_in_place(options))
            check_appendable(path, options)
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error}") from error


def check_feeds(
    feeds: dict[str, dict[str, Any]], settings: BaseSettings, taken: dict[str, str]
) -> dict[Path, dict[str, Any]]:
    """Returns the local files whose names are known by now, with their options."""
    files = {}
    for uri, options in feeds.items():
        path, kind = local_path(str(uri)), options.get("format")
        _check_options(str(uri), options, settings)
        unknown = _UNKNOWN_PLACEHOLDER.search(str(uri))
        if unknown and not (options.get("uri_params") or settings["FEED_URI_PARAMS"]):
            raise UsageError(f"cannot export to {uri}: no placeholder {unknown[0]}; try %(time)s")
        if path is None:
            if urlsplit(str(uri)).scheme not in settings.getwithbase("FEED_STORAGES"):
                raise UsageError(f"cannot export to {uri}: no storage has that scheme")
            if kind in FOLDER_FORMATS:
                raise UsageError(f"cannot export to {uri}: {kind} files need a local folder")
        elif kind in FOLDER_FORMATS:
            _check_file(path / "article.md", "the export", taken)
        else:
            _check_file(path, "the export", taken)
            if "%(" not in str(uri):
                files[path] = {"encoding": settings["FEED_EXPORT_ENCODING"], **options}
    return files


def _check_options(uri: str, options: dict[str, Any], settings: BaseSettings) -> None:
    kind, fields = options["format"], options["fields"] or ()
    if kind in ("gz", "zst") and not uri.removesuffix(f".{kind}").endswith(_LINES):
        raise UsageError(
            f"cannot export to {uri}: only JSON Lines is packed; end it in .jsonl.{kind}"
        )
    if kind == "parquet":
        _check_pyarrow(uri)
    if kind == "md" and fields:
        raise UsageError(
            f"fields cannot be chosen for {uri}: it has each page's title, address and text"
        )
    path = settings.getwithbase("FEED_EXPORTERS").get(kind)
    exporter = path and load_object(path)
    if exporter not in (*_WITH_FIXED_NAMES, *_PACKING):
        return
    if exporter in _WITH_FIXED_NAMES:
        if isinstance(fields, dict):
            raise UsageError(f"FEED_EXPORT_FIELDS cannot rename the fields of {uri}; JSON's can be")
        if unknown := [name for name in fields if name not in FIELDS]:
            raise UsageError(f"FEED_EXPORT_FIELDS names {unknown[0]!r}, which {uri} cannot have")
    if not _is_utf8(options.get("encoding") or settings["FEED_EXPORT_ENCODING"]):
        raise UsageError(f"FEED_EXPORT_ENCODING cannot be used for {uri}: it is always UTF-8")


def _check_pyarrow(uri: str) -> None:
    try:
        importlib.import_module("readcrawl.formats.parquet")
    except ImportError as error:
        raise UsageError(
            f"cannot export to {uri} ({error}); run: readcrawl install parquet"
        ) from error


def _is_utf8(encoding: str | None) -> bool:
    return bool(re.fullmatch("utf[-_]?8([-_]sig)?", encoding or "utf-8", re.I))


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


def check_appendable(path: Path, options: dict[str, Any]) -> None:
    if options.get("overwrite") or not (path.is_file() and path.stat().st_size):
        return
    kind, fields = options.get("format", ""), options.get("fields")
    if kind == "xml":
        raise UsageError(f"appending to {path} would make it invalid XML; replace it with -O")
    try:
        with path.open("rb") as file:
            _check_earlier_export(file, kind, fields)
    except ValueError as error:
        raise UsageError(f"cannot append to {path}: {error}") from error


def _check_earlier_export(file: BinaryIO, kind: str, fields: Sequence[str] | None) -> None:
    if whole := {"parquet": "Parquet", "md": "a Markdown file"}.get(kind):
        raise ValueError(
            f"{whole} is written whole; replace it with -O,"
            " or put %(time)s in the name for a new file each time"
        )
    if kind == "csv" and not spreadsheet.may_continue(spreadsheet.read_header(file), fields):
        expected = "the chosen fields" if fields else "all of readcrawl's fields"
        raise ValueError(f"its columns are not {expected}")
    if kind in ("csv", *packed_rows.FORMATS):
        whole_size(file, kind)
    elif kind == "atom":
        atom.entries_in(file.read())
    elif kind == "json":
        head = file.readline(4096)
        file.seek(max(0, file.seek(0, os.SEEK_END) - 64))
        if not (head.lstrip().startswith(b"[") and file.read().rstrip().endswith(b"]")):
            raise ValueError("it is not a JSON array")
