"""The address column of a CSV or TSV file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from readcrawl.model import UsageError
from readcrawl.sources.lists.prose import addresses_in_line, is_address, mentions_address
from readcrawl.sources.lists.rows import DELIMITERS, Row, column_name, read_rows
from readcrawl.sources.lists.unquoted import are_rows, rejoined

_SAMPLED_ROWS = 200
# A first cell such as `#` or `#12` numbers the rows or starts a title; it is not a comment.
_COMMENT = re.compile(r"\s*(```|#(?![\d\t;,|]))")
_FILE_NAME = re.compile(r"[\w.-]+\.(csv|tsv|txt|xlsx?)", re.I)
_NAME = r"(url|uri|link|href|address|adresse|enlace|lien|website)e?s?"
# Best first: `url` beats `page url`, which beats `image url`.
_HEADINGS = [
    re.compile(pattern)
    for pattern in (
        "urls?",
        rf"(article|page|post|story|web|item) ?{_NAME}",
        rf"{_NAME}|permalink",
        rf"(?!.*(image|img|thumb|icon|cover|author|feed|mail))(\w+ )?{_NAME}( \w+)?",
    )
]


class ListRow(NamedTuple):
    line: int
    address: str
    # The whole row, by column name.
    cells: dict[str, str]


@dataclass(frozen=True, slots=True)
class _Layout:
    delimiter: str
    column: int
    header: Row | None
    # How many of the sampled rows hold an address in the column.
    addresses: int
    # With no header and no regular grid, an address in any cell is an input.
    is_loose: bool = False


def rows_in_table(lines: list[str]) -> Iterator[ListRow] | None:
    """None when the lines are not a table."""
    layouts = [layout for delimiter in DELIMITERS if (layout := _layout(lines, delimiter))]
    if not layouts:
        return None
    return _list_rows(lines, max(layouts, key=lambda layout: _fit(layout, lines)))


def _fit(layout: _Layout, lines: list[str]) -> tuple[int, ...]:
    """Ranks a layout by addresses, then headings, then tabs, then the shortest address cells."""
    rows = islice(read_rows(lines, layout.delimiter, _COMMENT), _SAMPLED_ROWS)
    length = sum(len(cells[layout.column]) for _, cells in rows if len(cells) > layout.column)
    headings = len(layout.header[1]) if layout.header else 0
    return layout.addresses, headings, layout.delimiter == "\t", -length


def _list_rows(lines: list[str], layout: _Layout) -> Iterator[ListRow]:
    header_line, header = layout.header or (0, [])
    names = [column_name(cell) for cell in header]
    if len(header) == 1:
        # With one column, a comma is part of the address.
        rows: Iterator[Row] = ((number, [line]) for number, line in enumerate(lines, 1))
    else:
        rows = read_rows(lines, layout.delimiter, _COMMENT)
    for number, cells in rows:
        is_markdown_rule = all(re.fullmatch(":?-*:?", cell) for cell in cells)
        if number < header_line and mentions_address(line := lines[number - 1]):
            yield from (ListRow(number, address, {}) for address in addresses_in_line(line))
        if number <= header_line or cells == header or is_markdown_rule:
            continue
        yield from _addresses_in_row(number, cells, lines[number - 1], names, layout)


def _addresses_in_row(
    number: int, cells: list[str], line: str, names: list[str], layout: _Layout
) -> Iterator[ListRow]:
    cells = rejoined(cells, layout.column, len(cells) - len(names), layout.delimiter, line)
    # An unquoted delimiter in a title pushes the address to the right.
    last = layout.column + (max(0, len(cells) - len(names)) if names else 0)
    candidates = cells[layout.column : last + 1] or [""]
    cell = next(filter(is_address, candidates), candidates[0])
    addresses = addresses_in_line(cell) or addresses_in_line(line)
    if layout.is_loose:
        chosen = (one for one in cells if is_address(one) or mentions_address(one))
        addresses = [found for one in chosen for found in addresses_in_line(one)] or addresses
    elif not cell and len(cells) > layout.column and addresses:
        # Another column's address is not this row's page.
        addresses = [f"no address in column {layout.column + 1}"]
    is_shifted = cell != candidates[0]
    named = {} if is_shifted else dict(zip(names, cells, strict=False))
    return (ListRow(number, address, named) for address in addresses)


def _layout(lines: list[str], delimiter: str) -> _Layout | None:
    rows = list(islice(read_rows(lines, delimiter, _COMMENT), _SAMPLED_ROWS))
    counts = Counter(
        column for _, cells in rows for column, cell in enumerate(cells) if is_address(cell)
    )
    first = next((i for i, row in enumerate(rows) if _holds_address(row[1])), len(rows))
    for heading in _HEADINGS:
        for row in reversed(rows[:first]):
            for column, cell in enumerate(row[1]):
                name = " ".join(re.findall(r"[^\W_]+", cell.lower()))
                if heading.fullmatch(name) and (counts[column] or _is_plain_heading(name, counts)):
                    return _Layout(delimiter, column, row, counts[column])
    return _unnamed_layout(lines, rows, first, counts, delimiter)


def _is_plain_heading(name: str, counts: Counter[int]) -> bool:
    """A column of bare host names is known by its heading alone."""
    return not counts and bool(re.fullmatch(_NAME, name))


def _unnamed_layout(
    lines: list[str], rows: list[Row], first: int, counts: Counter[int], delimiter: str
) -> _Layout | None:
    body = [cells for _, cells in rows[first:]]
    columns = sorted(column for column, count in counts.items() if count * 2 > len(body))
    if not columns:
        return None
    header = rows[first - 1] if first and len(rows[first - 1][1]) == len(body[0]) > 1 else None
    if header and _holds_address(header[1][columns[0] : columns[0] + 1]):
        header = None
    # Addresses may hold commas, and sentences do.
    is_doubtful = header is None and delimiter != "\t"
    is_grid = len({len(cells) for cells in body}) == 1
    if is_doubtful and columns[0] == 0:
        if not are_rows([(cells, lines[number - 1]) for number, cells in rows[first:]], delimiter):
            return None
        return _Layout(delimiter, 0, None, counts[0], is_loose=len(columns) > 1 or not is_grid)
    if (is_doubtful and not is_grid) or sum(len(cells) > 1 for cells in body) < 0.8 * len(body):
        return None
    if len(columns) > 1:
        if header is None:
            return None
        names = " and ".join(repr(header[1][column]) for column in columns if column < len(body[0]))
        raise UsageError(
            f"line {header[0]}: the columns {names} all hold addresses; name the one to fetch 'url'"
        )
    return _Layout(delimiter, columns[0], header, counts[columns[0]])


def _holds_address(cells: list[str]) -> bool:
    """A row with an address is data, so the header must be above it."""
    if len(cells) == 1:
        return is_address(f"{cells[0]}/") and not _FILE_NAME.fullmatch(cells[0])
    return any(map(is_address, cells))
