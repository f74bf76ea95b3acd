"""Addresses in a file that someone wrote by hand: lines of text, or a table."""

import re
from collections.abc import Iterator

from readcrawl.sources.lists.prose import addresses_in_line, without_labels
from readcrawl.sources.lists.rows import split_lines
from readcrawl.sources.lists.table import ListRow, rows_in_table

# Left behind by word processors, chat programs and files joined with `cat`.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\x1a]")


def rows_in_list(text: str) -> Iterator[ListRow]:
    lines = split_lines(without_labels(_INVISIBLE.sub("", text).replace("\u2028", "\n")))
    return rows_in_table(lines) or (
        ListRow(number, address, {})
        for number, line in enumerate(lines, 1)
        for address in addresses_in_line(line)
    )
