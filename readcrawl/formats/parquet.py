"""Articles as Parquet, with a schema that does not depend on them. It needs pyarrow."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO, Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from readcrawl.model import FIELDS
from readcrawl.timestamps import parse_iso

_TIMES = ("publishedTime", "fetchedAt", "archivedAt")
_TEXTS = pa.list_(pa.string())
# Other fields are strings. `extra` is JSON, because Hugging Face datasets cannot read a map.
_TYPES = {
    **dict.fromkeys(_TIMES, pa.timestamp("us", "UTC")),
    **dict.fromkeys(("length", "wordCount", "readingMinutes", "pages", "warcOffset"), pa.int64()),
    **dict.fromkeys(("rendered", "ocr"), pa.bool_()),
    "confidence": pa.float64(),
    "tags": _TEXTS,
    "chunks": pa.list_(
        pa.struct(
            {"markdown": pa.string(), "headings": _TEXTS, "anchor": pa.string(), "page": pa.int64()}
        )
    ),
}
_GROUP_CHARACTERS = 4 << 20
_GROUP_ROWS = 20_000


def schema(fields: Sequence[str] = tuple(FIELDS)) -> Any:
    return pa.schema((name, _TYPES.get(name, pa.string())) for name in fields)


class Writer:
    """Holds one row group in memory at a time."""

    def __init__(self, file: IO[bytes], columns: Any) -> None:
        self._writer = pq.ParquetWriter(file, columns, compression="zstd")
        self._rows: list[dict[str, Any]] = []
        self._size = 0

    def add(self, row: dict[str, Any]) -> None:
        self._rows.append(row)
        self._size += sum(len(one) for one in row.values() if isinstance(one, str))
        self._size += sum(len(one["markdown"]) for one in row.get("chunks") or ())
        if self._size >= _GROUP_CHARACTERS or len(self._rows) >= _GROUP_ROWS:
            self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._writer:
            self._flush()

    def _flush(self) -> None:
        rows, self._rows, self._size = self._rows, [], 0
        if rows:
            self._writer.write_table(pa.Table.from_pylist(rows, self._writer.schema))


def write(lines: Iterable[bytes], fields: Sequence[str], file: IO[bytes]) -> None:
    """Converts JSON Lines to Parquet."""
    with Writer(file, schema(fields)) as writer:
        for line in lines:
            writer.add(typed(json.loads(line)))


def typed(article: dict[str, Any]) -> dict[str, Any]:
    extra = article.get("extra")
    times = {name: _moment(article.get(name)) for name in _TIMES}
    return article | times | {"extra": json.dumps(extra, ensure_ascii=False) if extra else None}


def _moment(text: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return parse_iso(text or "").astimezone(UTC)
    return None
