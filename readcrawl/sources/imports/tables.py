"""Workbooks and JSON lists of objects, as the rows of one table."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from readcrawl.model import UsageError
from readcrawl.sources import values
from readcrawl.sources.imports import columns, products
from readcrawl.sources.imports.archive import Archive, errors_about
from readcrawl.sources.lists.grid import Grid
from readcrawl.sources.lists.headings import Headings, address_heading
from readcrawl.sources.lists.prose import is_address
from readcrawl.sources.lists.rows import column_name
from readcrawl.sources.lists.table import ListRow
from readcrawl.sources.workbooks.reading import read_sheets


def from_workbook(archive: Archive) -> tuple[products.Product, Iterator[ListRow]]:
    """Every sheet that has addresses. If there are several, a row says which it is from."""
    grids = []
    for name, rows in read_sheets(archive):
        with errors_about(f"sheet {name!r}"):
            if (grid := Grid(rows)).has_addresses():
                grids.append((name, grid))
    if not grids:
        raise UsageError("no visible sheet has a web address, as a cell's text or as its link")
    writers = {columns.product_of(grid.column_names) for _, grid in grids}
    product = (writers.pop() if len(writers) == 1 else None) or products.PLAIN
    sheets = (_rows_of_sheet(grid, name, len(grids) > 1) for name, grid in grids)
    return product, columns.saves_among(product, chain.from_iterable(sheets))


def _rows_of_sheet(grid: Grid, name: str, is_one_of_several: bool) -> Iterator[ListRow]:
    with errors_about(f"sheet {name!r}"):
        yield from grid.rows(name if is_one_of_several else None)


def from_objects(items: list[Any]) -> Iterator[ListRow] | None:
    """The objects as rows. None unless a key such as `url` or `link` has the addresses."""
    objects = values.objects(items)
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    places = {key: column for column, key in enumerate(keys)}
    counts = Counter(
        places[key]
        for item in objects
        for key, value in item.items()
        if is_address(values.address(value))
    )
    if not (named := address_heading([(0, keys)], counts)):
        return None
    headings = Headings([values.text(key) for key in keys])
    others = {key: headings.name(column) for key, column in places.items() if column != named[1]}
    return (_row(number, item, keys[named[1]], others) for number, item in enumerate(items, 1))


def _row(number: int, item: object, address_key: str, others: dict[str, str]) -> ListRow:
    fields = item if isinstance(item, dict) else {address_key: item}
    texts = {key: _as_text(value) for key, value in fields.items()}
    address = texts.get(address_key, "").strip() or f"no address under {values.text(address_key)!r}"
    cells = {column_name(key): text for key, text in texts.items()}
    return ListRow(number, address, cells, partial(_other_values, texts, others))


def _other_values(texts: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    return {name: texts.get(key, "") for key, name in others.items()}


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return values.text(value)
    try:
        return values.text(json.dumps(value, ensure_ascii=False))
    except RecursionError:
        raise UsageError("its JSON is nested too deeply") from None
