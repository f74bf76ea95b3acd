"""Finds the half row that a killed crawl may have left at the end of JSON Lines or CSV."""

import csv
import json
import os
from typing import BinaryIO

from readcrawl.crawl.exports import packed_rows
from readcrawl.formats import spreadsheet

_CHUNK = 1 << 20


def drop_torn_row(file: BinaryIO, kind: str, start: int = 0) -> None:
    """Makes the file ready for another row. Up to `start`, it is known to be whole."""
    if kind in packed_rows.FORMATS:
        size, is_open = packed_rows.whole_size(file, kind, start)
        file.truncate(file.seek(size))
        file.write(packed_rows.member(b"\n", kind) if is_open else b"")
        return
    size = whole_size(file, kind, start)
    file.truncate(size)
    file.seek(max(0, size - 1))
    if file.read(1) not in (b"", b"\n"):
        file.write(b"\n")
    file.seek(0, os.SEEK_END)


def whole_size(file: BinaryIO, kind: str, start: int = 0) -> int:
    """Raises ValueError for a CSV that is damaged before its last row."""
    return _of_csv(file, start) if kind == "csv" else _of_json_lines(file)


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
