"""Finds what is wrong with the report's and the exports' destinations, before the crawl."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from w3lib.url import file_uri_to_path

from readcrawl.crawl.exports.exporters import AtomExporter, CsvExporter, MarkdownFolderExporter
from readcrawl.crawl.exports.joining import ROW_FORMATS
from readcrawl.crawl.exports.locks import Locks
from readcrawl.crawl.exports.torn_rows import whole_size
from readcrawl.formats import atom, spreadsheet
from readcrawl.model import UsageError

_WITH_FIXED_FORM = (AtomExporter, CsvExporter, MarkdownFolderExporter)
# Those that start with `_` are scrapyd's arguments, such as _job.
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
    """Scrapy would find these out after the crawl, or never, and still exit with 0."""
    taken = {os.path.realpath(one): "an input" for one in sources}
    report = settings["READCRAWL_REPORT"]
    _check_file(Path(report or "output/report.jsonl"), "the report", taken)
    files: dict[Path, dict[str, Any]] = {Path(report): {"overwrite": True}} if report else {}
    for uri, options in settings.getdict("FEEDS").items():
        path, kind = local_path(str(uri)), options.get("format")
        _check_options(str(uri), options, settings)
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
            if "%(" not in str(uri):
                files[path] = {"encoding": settings["FEED_EXPORT_ENCODING"], **options}
    for path, options in files.items():
        try:
            locks.take(path, shared=is_added_in_place(options))
            check_appendable(path, options)
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error}") from error


def _check_options(uri: str, options: dict[str, Any], settings: BaseSettings) -> None:
    """Our exporters write fixed fields in UTF-8."""
    exporter = settings.getwithbase("FEED_EXPORTERS").get(options.get("format") or "")
    if exporter is None or load_object(exporter) not in _WITH_FIXED_FORM:
        return
    if options.get("fields") or settings["FEED_EXPORT_FIELDS"]:
        raise UsageError(
            f"FEED_EXPORT_FIELDS cannot be used for {uri}: only JSON has chosen fields"
        )
    if not _is_utf8(options.get("encoding") or settings["FEED_EXPORT_ENCODING"]):
        raise UsageError(f"FEED_EXPORT_ENCODING cannot be used for {uri}: it is always UTF-8")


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
    kind = options.get("format")
    with path.open("rb") as file:
        head = file.readline(4096)
        file.seek(max(0, path.stat().st_size - 64))
        tail = file.read()
    if kind == "csv" and not spreadsheet.is_header(head):
        raise UsageError(f"cannot append to {path}: its columns are not readcrawl's")
    if kind == "json" and not (head.lstrip().startswith(b"[") and tail.rstrip().endswith(b"]")):
        raise UsageError(f"cannot append to {path}: it is not a JSON array")
    if kind == "xml":
        raise UsageError(f"appending to {path} would make it invalid XML; replace it with -O")
    try:
        if kind == "atom":
            atom.entries_in(path.read_bytes())
        elif kind == "csv":
            with path.open("rb") as file:
                whole_size(file, kind)
    except ValueError as error:
        raise UsageError(f"cannot append to {path}: {error}") from error
