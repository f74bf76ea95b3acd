"""Finds the half row that a killed crawl may have left at the end of JSON Lines or CSV."""

import csv
import json
import os
from typing import BinaryIO

from readcrawl.crawl.exports import packed_rows
from readcrawl.formats import spreadsheet

ROW_FORMATS = ("jsonlines", "jsonl", "jl", "csv", *packed_rows.FORMATS)

_CHUNK = 1 << 20


def drop_torn_row(file: BinaryIO, kind: str, start: int = 0) -> None:
    """Makes the file ready for another row. Up to `start`, it is known to be whole."""
    size, is_open = whole_size(file, kind, start)
    file.truncate(file.seek(size))
    if is_open:
        file.write(packed_rows.member(b"\n", kind) if kind in packed_rows.FORMATS else b"\n")


def whole_size(file: BinaryIO, kind: str, start: int = 0) -> tuple[int, bool]:
    """The size without a torn last row, and whether the text there ends within a line.

    Raises ValueError for damage before the last row.
    """
    if kind in packed_rows.FORMATS:
        return packed_rows.whole_size(file, kind, start)
    size = _of_csv(file, start) if kind == "csv" else _of_json_lines(file)
    file.seek(max(0, size - 1))
    return size, size > 0 and file.read(1) != b"\n"


def _of_json_lines(file: BinaryIO) -> int:
    size = position = file.seek(0, os.SEEK_END)
    last = b""
    while position and b"\n" not in last:
        step = min(position, _CHUNK)
        position = file.seek(position - step)
        last = file.read(step) + last
    last = last.rpartition(b"\n")[2]
    try:
        json.loads(last)
    except ValueError:
        # Anything else was not written by a crawl, and is not ours to remove.
        if last.startswith(b"{"):
            return size - len(last)
    return size


def _of_csv(file: BinaryIO, start: int) -> int:
    file.seek(start)
    quotes, last = 0, b"\n"
    while chunk := file.read(_CHUNK):
        quotes, last = quotes + chunk.count(b'"'), chunk[-1:]
    size = file.tell()
    # Parsing a large file is slow, and counting its quotes nearly always gives the answer.
    if quotes % 2 == 0 and last == b"\n":
        return size
    file.seek(0)
    width = len(spreadsheet.read_header(file))
    whole = file.seek(start)
    rows = csv.reader((line.decode("latin-1") for line in iter(file.readline, b"")), strict=True)
    try:
        for row in rows:
            if file.tell() < size or last == b"\n" or len(row) >= width > 0:
                whole = file.tell()
    except csv.Error as error:
        if file.tell() < size or "end of data" not in str(error):
            raise ValueError(f"its line {rows.line_num} is damaged: {error}") from error
    return whole
