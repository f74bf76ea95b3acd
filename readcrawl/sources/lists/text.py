"""Addresses in a file that someone wrote by hand: lines of text, or a table."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from readcrawl.sources.lists.ambiguity import check_address
from readcrawl.sources.lists.prose import without_labels
from readcrawl.sources.lists.rows import split_lines
from readcrawl.sources.lists.table import ListRow, rows_in_line, rows_in_table

# Word processors, chat programs and files joined with `cat` leave these characters behind.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\x1a]")


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def rows_in_list(text: str, name: str = "") -> Iterator[ListRow]:
    """The file's `name` may say that it is a table, which then needs no header."""
    lines = split_lines(without_labels(without_invisible(text).replace("\u2028", "\n")))
    rows = rows_in_table(lines, PurePath(name).suffix.lower()) or (
        row for number, line in enumerate(lines, 1) for row in rows_in_line(number, line)
    )
    for row in rows:
        check_address(row.line, row.address)
        yield row
