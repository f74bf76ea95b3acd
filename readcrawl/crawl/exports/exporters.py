"""Scrapy exporters for our formats."""

import os
from pathlib import Path
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from readcrawl.crawl.exports.files import AppendedRows, Destination
from readcrawl.formats import atom, spreadsheet
from readcrawl.formats.atomic_file import replacing
from readcrawl.formats.markdown import file_name, with_front_matter


class CsvExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        path = getattr(file, "path", None)
        self._overflow = Path(f"{path}.overflow") if path else None
        self._columns = spreadsheet.COLUMNS
        if path and getattr(file, "continues", False) and path.is_file():
            with path.open("rb") as earlier:
                self._columns = spreadsheet.columns_in(earlier.readline(4096)) or self._columns

    def start_exporting(self) -> None:
        if isinstance(self._file, AppendedRows):
            self._file.header = spreadsheet.header(self._columns)
        else:
            self._file.write(spreadsheet.header(self._columns))

    def export_item(self, item: Any) -> None:
        self._file.write(spreadsheet.row(ItemAdapter(item).asdict(), self._overflow, self._columns))


class MarkdownFolderExporter(BaseItemExporter):
    def __init__(self, file: Destination, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._folder = file.path

    def export_item(self, item: Any) -> None:
        article = ItemAdapter(item).asdict()
        with replacing(self._folder / file_name(article["url"])) as file:
            file.write(with_front_matter(article).encode())


class AtomExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], title: str | None = None, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._title = title or getattr(file, "path", Path("Articles")).stem
        self._entries: list[Any] = []
        self._is_rewritable = isinstance(file, Destination) and os.path.isfile(file.name)

    def export_item(self, item: Any) -> None:
        self._entries.append(atom.entry(ItemAdapter(item).asdict()))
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
