"""Scrapy exporters for our formats."""

import json
import logging
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, Self, cast
from urllib.parse import quote

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, JsonLinesItemExporter

from readcrawl.crawl.exports import packed_rows
from readcrawl.crawl.exports.fields import markdown_options
from readcrawl.crawl.exports.files import AppendedRows, Destination
from readcrawl.formats import atom, spreadsheet
from readcrawl.formats.atomic_file import replacing
from readcrawl.formats.contents import Contents
from readcrawl.formats.manual import as_manual
from readcrawl.formats.markdown import file_name, with_front_matter
from readcrawl.model import FIELDS

logger = logging.getLogger(__name__)


def _identity(article: Mapping[str, Any]) -> str:
    """What tells articles apart in a folder or a feed, where a second would replace the first."""
    url: str = article["url"] or f"file:{quote(article['inputUrl'], errors='replace')}"
    # Saved pages come from no cache, and may share an address or be versions of one.
    is_saved = article.get("cache", "") is None
    return f"{url}#{article['contentHash'][:12]}" if is_saved else url


class CsvExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], headings: list[str] | None, **options: Any) -> None:
        """Without `headings`, as for another spider than ours, the first article gives them."""
        super().__init__(dont_fail=True, **options)
        self._file = file
        path = getattr(file, "path", None)
        self._overflow = Path(f"{path}.overflow") if path else None
        self._columns = spreadsheet.columns_for(self.fields_to_export, headings or ())
        self._awaits_headings = headings is None
        # The names in `extra` that have a column, or are known to lack one.
        self._seen = None if headings is not None else set[str]()
        # What fills the columns of an earlier file.
        self._sources: list[str] = []
        if path and getattr(file, "continues", False) and path.is_file():
            with path.open("rb") as earlier:
                kept = spreadsheet.read_header(earlier) or self._columns
                first_row = spreadsheet.read_header(earlier)
            self._sources = sources = spreadsheet.sources_of(kept, first_row, self.fields_to_export)
            if lost := [one for one in self._columns if one not in FIELDS and one not in sources]:
                logger.warning("%s keeps its columns, and has none for %s", path, lost)
            self._columns, self._awaits_headings = kept, False

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(file, crawler.settings["READCRAWL_EXTRA_COLUMNS"], **options)

    def start_exporting(self) -> None:
        if not self._awaits_headings:
            self._write_header()

    def finish_exporting(self) -> None:
        if self._awaits_headings:
            self._write_header()

    def _write_header(self) -> None:
        self._awaits_headings = False
        if isinstance(self._file, AppendedRows):
            self._file.header = spreadsheet.header(self._columns)
        else:
            self._file.write(spreadsheet.header(self._columns))

    def export_item(self, item: Any) -> None:
        article = ItemAdapter(item).asdict()
        if self._awaits_headings:
            headings = article.get("extra") or ()
            self._columns = spreadsheet.columns_for(self.fields_to_export, headings)
            self._write_header()
        columns = self._sources or self._columns
        if self._seen is not None:
            new = spreadsheet.extra_columns(article).keys() - self._seen
            self._seen |= new
            if lost := sorted(new.difference(columns)):
                logger.warning("The CSV has no column for %s", lost)
        self._file.write(spreadsheet.row(article, self._overflow, columns))


class GzipLinesExporter(JsonLinesItemExporter):
    kind = "gz"

    def export_item(self, item: Any) -> None:
        line = self.encoder.encode(dict(self.get_serialized_fields(item))) + "\n"
        self.file.write(packed_rows.member(line.encode(), self.kind))
        self._is_empty = False

    def start_exporting(self) -> None:
        path = getattr(self.file, "path", None)
        continues = path and getattr(self.file, "continues", False) and path.is_file()
        self._is_empty = not (path and continues and path.stat().st_size)

    def finish_exporting(self) -> None:
        # A file of no bytes is not a compressed file.
        if self._is_empty:
            self.file.write(packed_rows.member(b"", self.kind))


class ZstdLinesExporter(GzipLinesExporter):
    kind = "zst"


class _ConvertingExporter(JsonLinesItemExporter):
    """Writes JSON Lines until the end, so that a kill loses no row of a file that is made whole."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        self._target = file
        # Closed in `finish_exporting`.
        lines = file if _is_rewritable(file) else tempfile.TemporaryFile()  # noqa: SIM115
        super().__init__(cast(Any, lines), **options)

    def finish_exporting(self) -> None:
        self.file.seek(0)
        if self.file is not self._target:
            with self.file as lines:
                self.convert(lines, self._target)
            return
        partial = Path(self._target.name)
        with replacing(partial, is_synced=True) as converted, partial.open("rb") as rows:
            self.convert(rows, converted)
        # These lines are no longer in any folder, and need not be synced.
        self.file.truncate()

    def convert(self, lines: IO[bytes], target: IO[bytes]) -> None:
        raise NotImplementedError


class ParquetExporter(_ConvertingExporter):
    def convert(self, lines: IO[bytes], target: IO[bytes]) -> None:
        from readcrawl.formats import parquet

        parquet.write(lines, list(self.fields_to_export or FIELDS), target)


class ManualExporter(_ConvertingExporter):
    def __init__(self, file: IO[bytes], crawler: Crawler, **options: Any) -> None:
        fields = ["title", "url", "inputUrl", "partial", "content"]
        options |= {"fields_to_export": fields, "export_empty_fields": True}
        super().__init__(file, **options)
        # Other spiders have no contents, so their pages stay in the order of their arrival.
        contents = getattr(crawler.spider, "manual_contents", None)
        self._contents: Contents = contents or Contents()
        self._lean = markdown_options(crawler.settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(file, crawler, **options)

    def convert(self, lines: IO[bytes], target: IO[bytes]) -> None:
        rows = list(map(json.loads, lines))
        order = self._contents.order([(row["inputUrl"], row["url"]) for row in rows])
        manual = as_manual([rows[one] for one in order], self._contents.page_at, **self._lean)
        target.write(manual.encode())


class TextFolderExporter(BaseItemExporter):
    suffix = ".txt"

    def __init__(self, file: Destination, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._folder = file.path

    def export_item(self, item: Any) -> None:
        article = ItemAdapter(item).asdict()
        name = file_name(_identity(article), self.suffix)
        with replacing(self._folder / name) as file:
            file.write(self.text_of(article).encode())

    def text_of(self, article: Mapping[str, Any]) -> str:
        return f"{article['textContent']}\n"


class MarkdownFolderExporter(TextFolderExporter):
    suffix = ".md"

    def text_of(self, article: Mapping[str, Any]) -> str:
        return with_front_matter(article, self.fields_to_export)


class AtomExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], title: str | None = None, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._title = title or getattr(file, "path", Path("Articles")).stem
        self._entries: list[Any] = []
        self._is_rewritable = _is_rewritable(file)

    def export_item(self, item: Any) -> None:
        article = ItemAdapter(item).asdict()
        names = (*(self.fields_to_export or article), "url")
        chosen = {name: article[name] for name in names if name in article}
        self._entries.append(atom.entry(chosen, _identity(article)))
        # The feed is sorted at the end. Until then, a kill must not lose what the report calls ok.
        if self._is_rewritable:
            self._file.write(atom.serialized(self._entries[-1]))

    def finish_exporting(self) -> None:
        document = atom.feed(self._title, self._entries, [], None)
        if self._is_rewritable:
            self._file.seek(0)
        self._file.write(document)
        if self._is_rewritable:
            self._file.truncate()


def _is_rewritable(file: IO[bytes]) -> bool:
    return isinstance(file, Destination) and os.path.isfile(file.name)
