"""readcrawl as a block of a datatrove pipeline. It needs the extra `corpus`."""

import json
from collections.abc import Iterator
from contextlib import closing
from inspect import signature
from typing import Any

from datatrove.data import Document
from datatrove.pipeline.readers.base import BaseDiskReader
from datatrove.utils.logging import logger

from readcrawl.model import FIELDS, Outcome, chosen_fields
from readcrawl.saved.options import Options
from readcrawl.saved.results import Row, rows_of
from readcrawl.sources.local.record import SavedFile
from readcrawl.sources.remote import is_web, shown_address

_USUAL_FIELDS = ("title", "pageType", "partial", "confidence", "warcOffset")
_UNKNOWN = {"warcOffset": -1, "confidence": -1.0}


class Reader(BaseDiskReader):  # type: ignore[misc]
    """Takes the place of `WarcReader` and `Trafilatura` together.

    It takes WarcReader's arguments, and `read_saved`'s options. A document has the text, the
    record's id, and as metadata `url`, `date` and the `fields`. Each capture that gives no document
    is counted by its outcome, and named with its reason in the task's log.
    """

    name = "readcrawl"

    def __init__(self, data_folder: Any, paths_file: Any = None, **arguments: Any) -> None:
        # A file's first bytes say how it is compressed.
        arguments.pop("compression", None)
        inherited = arguments.keys() & signature(BaseDiskReader.__init__).parameters.keys()
        super().__init__(
            data_folder, paths_file, **{name: arguments.pop(name) for name in inherited}
        )
        self._fields = chosen_fields(arguments.pop("fields", _USUAL_FIELDS))
        self.options = Options.checked(fields=["textContent", *self._fields], **arguments)
        self._fields += (
            name for name in ("markdown", "comments", "chunks") if getattr(self.options, name)
        )

    def read_file(self, filepath: str) -> Iterator[Document]:
        if not filepath:
            # A paths file may have empty lines.
            return
        address = self.data_folder.resolve_paths(filepath)
        is_plain = self.data_folder.is_local() or is_web(address)
        system = None if is_plain else self.data_folder.fs
        file = SavedFile(shown_address(address), address=address, system=system)
        with closing(rows_of([file], self.options, 1)) as rows:
            for row in rows:
                self.stat_update(row.outcome.value)
                if document := self._document(row, filepath):
                    yield document
                elif row.outcome is not Outcome.SOURCE:
                    place = f"record {row.record.number} of {row.file}, " if row.file else ""
                    logger.debug("{}{}: {}: {}", place, row.input, row.outcome, row.detail)

    def _document(self, row: Row, filepath: str) -> Document | None:
        if not (article := row.article):
            return None
        values = {name: getattr(article, FIELDS[name]) for name in self._fields}
        date = article.fetched_at and article.fetched_at.replace("+00:00", "Z")
        values |= {"text": article.text_content, "url": article.url, "date": date}
        # datatrove's Parquet writer takes its types from the first document, so none is null.
        values = {k: _UNKNOWN.get(k, "") if one is None else one for k, one in values.items()}
        # An empty list has no type either, so lists are JSON text.
        for name in values.keys() & {"tags", "chunks"}:
            values[name] = json.dumps(values[name] or [], ensure_ascii=False)
        values |= {"id": article.warc_id} if article.warc_id else {}
        return self.get_document_from_dict(values, filepath, row.record.number or 0)
