"""Scrapy exporters for our formats, and one for JSON that can continue an array."""

from pathlib import Path
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter, JsonItemExporter

from readcrawl.crawl.exports.storage import Destination
from readcrawl.formats import atom, spreadsheet
from readcrawl.formats.markdown import file_name, with_front_matter

MOST_ATOM_ENTRIES = 200


class JsonExporter(JsonItemExporter):
    def start_exporting(self) -> None:
        previous = getattr(self.file, "previous", None)
        items = previous.read_bytes().strip()[1:-1].strip() if previous else b""
        super().start_exporting()
        self.file.write(items)
        self.first_item = not items


class CsvExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        path = getattr(file, "path", None)
        self._overflow = Path(f"{path}.overflow") if path else None

    def start_exporting(self) -> None:
        continues = (
            isinstance(self._file, Destination) and self._file.seekable() and self._file.tell()
        )
        if not continues:
            self._file.write(spreadsheet.header())

    def export_item(self, item: Any) -> None:
        self._file.write(spreadsheet.row(ItemAdapter(item).asdict(), self._overflow))


class MarkdownFolderExporter(BaseItemExporter):
    def __init__(self, file: Destination, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._folder = file.path

    def export_item(self, item: Any) -> None:
        article = ItemAdapter(item).asdict()
        partial = self._folder / f"{file_name(article['url'])}.part"
        partial.write_text(with_front_matter(article), encoding="utf-8")
        partial.replace(partial.with_suffix(""))


class AtomExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], title: str | None = None, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._title = title or getattr(file, "path", Path("Articles")).stem
        self._entries: list[Any] = []

    def export_item(self, item: Any) -> None:
        self._entries.append(atom.entry(ItemAdapter(item).asdict()))

    def finish_exporting(self) -> None:
        previous = getattr(self._file, "previous", None)
        earlier = atom.entries_in(previous.read_bytes()) if previous else []
        self._file.write(atom.feed(self._title, self._entries, earlier, MOST_ATOM_ENTRIES))
