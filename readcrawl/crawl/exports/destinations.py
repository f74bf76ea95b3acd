"""Finds what is wrong with the report's and the exports' destinations, before the crawl."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from readcrawl.crawl.exports.exporters import AtomExporter, CsvExporter, MarkdownFolderExporter
from readcrawl.crawl.exports.storage import local_path
from readcrawl.formats import atom, spreadsheet
from readcrawl.model import UsageError

_WITH_FIXED_FORM = (AtomExporter, CsvExporter, MarkdownFolderExporter)
# Those that start with `_` are scrapyd's arguments, such as _job.
_UNKNOWN_PLACEHOLDER = re.compile(r"%\((?!(?:time|batch_time|batch_id|name|_\w+)\))\w*\)\w")


def check_destinations(settings: BaseSettings, source: str) -> None:
    """Scrapy would find these out after the crawl, or never, and still exit with 0."""
    taken = {os.path.realpath(os.path.expanduser(source)): "the list"}
    report = settings["READCRAWL_REPORT"]
    _check_file(Path(report or "output/report.jsonl"), "the report", taken)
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
            if not options.get("overwrite") and path.is_file() and path.stat().st_size:
                _check_appendable(path, kind)


def _check_options(uri: str, options: dict[str, Any], settings: BaseSettings) -> None:
    """Our exporters write fixed fields in UTF-8."""
    exporter = settings.getwithbase("FEED_EXPORTERS").get(options.get("format") or "")
    if exporter is None or load_object(exporter) not in _WITH_FIXED_FORM:
        return
    if options.get("fields") or settings["FEED_EXPORT_FIELDS"]:
        raise UsageError(
            f"FEED_EXPORT_FIELDS cannot be used for {uri}: only JSON has chosen fields"
        )
    encoding = options.get("encoding") or settings["FEED_EXPORT_ENCODING"] or "utf-8"
    if not re.fullmatch("utf[-_]?8([-_]sig)?", encoding, re.I):
        raise UsageError(f"FEED_EXPORT_ENCODING cannot be used for {uri}: it is always UTF-8")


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
    if kind == "atom":
        try:
            atom.entries_in(path.read_bytes())
        except ValueError as error:
            raise UsageError(f"cannot append to {path}: {error}") from error
