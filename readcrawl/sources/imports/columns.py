"""Which product wrote a table, and the bookmarks in its rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from readcrawl.model import UsageError
from readcrawl.sources import values
from readcrawl.sources.imports import dates, native, products
from readcrawl.sources.imports.archive import Archive, errors_about
from readcrawl.sources.imports.bookmark import Collection
from readcrawl.sources.imports.products import Product
from readcrawl.sources.lists.grid import Grid
from readcrawl.sources.lists.headings import Headings
from readcrawl.sources.lists.prose import unbroken
from readcrawl.sources.lists.rows import DELIMITERS, ListRow, column_name, read_rows, split_lines
from readcrawl.sources.lists.table import fitted

# A table stays as rows, because a crawl needs only their addresses and not whole bookmarks.
Table = tuple[Product, Iterable[ListRow]]

# How far down a header is looked for.
_HEAD_LINES = 30
_HEAD_CHARACTERS = 20_000
_FENCE = re.compile(r"```\w*\s*$")
_MOST_UNREAD = 20
_EMPTY = ("", "[]", "{}")

NATIVE = Product("readcrawl", date="savedat", finish=native.from_row)
# Together with `url`, these columns tell a product's CSV from all others.
_MARKS = (
    (products.POCKET, {"timeadded", "status"}),
    (products.READWISE, {"documenttags", "location"}),
    (products.INSTAPAPER, {"selection", "folder"}),
    (products.RAINDROP, {"excerpt", "created", "cover"}),
    (products.READECK, {"isarchived", "ismarked"}),
    (products.WALLABAG, {"mimetype", "creationdate"}),
    (NATIVE, {"savedat", "progress", "highlights"}),
)


def find_export(text: str) -> Table | None:
    """The service whose header stands near the top, and the saves below it."""
    head = split_lines(text[:_HEAD_CHARACTERS])[:_HEAD_LINES]
    for delimiter in DELIMITERS:
        for line, cells in read_rows(head, delimiter):
            if product := _product_of(cells):
                return _saves(product, _rows_of_export(split_lines(text), delimiter, line, cells))
    return None


def from_workbook(archive: Archive) -> Table:
    """Every sheet that has addresses. If there are several, a row says which it is from."""
    # Imported late, because few lists are workbooks.
    from readcrawl.sources.workbooks.reading import read_sheets

    grids = []
    for name, rows in read_sheets(archive):
        with errors_about(f"sheet {name!r}"):
            if (grid := Grid(rows)).has_addresses():
                grids.append((name, grid))
    if not grids:
        raise UsageError("no visible sheet has a web address, as a cell's text or as its link")
    writers = {_product_of(grid.header) for _, grid in grids}
    product = (writers.pop() if len(writers) == 1 else None) or products.PLAIN
    sheets = (_rows_of_sheet(grid, name, len(grids) > 1) for name, grid in grids)
    return _saves(product, chain.from_iterable(sheets))


def to_collection(product: Product, rows: list[ListRow]) -> Collection:
    records = [row.by_name() for row in rows]
    written = [
        (row.line, products.first(record, product.date))
        for row, record in zip(rows, records, strict=True)
    ]
    times = dates.unix_times(written, product.day_first)
    if product is products.READWISE:
        _mark_percentages(records)
    bookmarks = [
        product.bookmark(row.line, row.address, time, record)
        for row, time, record in zip(rows, times, records, strict=True)
    ]
    understood = product.names() - set(() if any(times) else product.date.split())
    unread = () if product is NATIVE else _unread_columns(rows, understood)
    return Collection(product.source, bookmarks, unread_columns=unread)


def _product_of(header: list[str]) -> Product | None:
    names = set(map(column_name, header))
    return next((product for product, marks in _MARKS if {"url", *marks} <= names), None)


def _saves(product: Product, rows: Iterator[ListRow]) -> Table:
    if product is products.READWISE:
        return product, (row for row in rows if row.by_name().get("location", "").lower() != "feed")
    return product, rows


def _rows_of_sheet(grid: Grid, name: str, is_one_of_several: bool) -> Iterator[ListRow]:
    with errors_about(f"sheet {name!r}"):
        yield from grid.rows(name if is_one_of_several else None)


def _rows_of_export(
    lines: list[str], delimiter: str, header_line: int, header: list[str]
) -> Iterator[ListRow]:
    column = [column_name(cell) for cell in header].index("url")
    headings = Headings(header, column)
    for line, written in read_rows(lines, delimiter, _FENCE):
        if line <= header_line:
            continue
        cells = fitted((line, written), lines[line - 1], header, column, delimiter)
        url = unbroken(cells[column]) if column < len(cells) else ""
        # A product ends its rows and closes its quotations, so this is only a part of an address.
        is_open = line == len(lines) or lines[line - 1].count('"') % 2
        if is_open and len(cells) == column + 1 < len(header):
            url = f"cut short in the address {url}"
        if url.lower() != "url":
            yield ListRow(line, url, headings.label(cells, {column}), headings.others)


def _unread_columns(rows: list[ListRow], understood: set[str]) -> tuple[str, ...]:
    """The headings of the columns that hold values which are not imported."""
    filled = (name for row in rows for name, cell in row.cells.items() if cell not in _EMPTY)
    unread = [name for name in dict.fromkeys(filled) if column_name(name) not in understood]
    return tuple(unread[:_MOST_UNREAD])


def _mark_percentages(records: list[dict[str, str]]) -> None:
    """Progress runs to 1 or to 100, and only the whole column tells which."""
    numbers = [values.number(record.get("readingprogress")) or 0 for record in records]
    if any(1 < number <= 100 for number in numbers):
        for record, number in zip(records, numbers, strict=True):
            if number:
                record["readingprogress"] = f"{number}%"
