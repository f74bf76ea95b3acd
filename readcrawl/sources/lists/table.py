"""Addresses in a file that someone wrote by hand: lines of text, or a CSV or TSV table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

from readcrawl.sources.lists.ambiguity import ambiguous, check_address, check_cells, check_line
from readcrawl.sources.lists.headings import Headings, address_heading, several_address_columns
from readcrawl.sources.lists.prose import (
    addresses_in_line,
    is_address,
    is_blank_or_comment,
    mentions_address,
    unbroken,
    without_invisible,
    without_labels,
)
from readcrawl.sources.lists.rows import (
    DELIMITERS,
    ListRow,
    Row,
    column_name,
    read_rows,
    split_lines,
)

_SAMPLED_ROWS = 200
# A first cell such as `#` or `#12` numbers the rows or starts a title; it is not a comment.
_COMMENT = re.compile(r"\s*(```|#(?![\d\t;,|]))")
_FILE_NAME = re.compile(r"[\w.-]+\.(csv|tsv|txt|xlsx?)", re.I)


@dataclass(frozen=True, slots=True)
class _Layout:
    delimiter: str
    # The first rows, as this delimiter splits them.
    sample: list[Row]
    column: int
    header: Row | None
    # With no header and no single column of addresses, one in any cell is an input.
    is_loose: bool = False


def rows_in_list(text: str, name: str = "") -> Iterator[ListRow]:
    """A header, tabs or the ending of the file's `name` make the lines a table."""
    lines = split_lines(without_labels(without_invisible(text).replace("\u2028", "\n")))
    suffix = PurePath(name).suffix.lower()
    layouts = [layout for one in DELIMITERS if (layout := _layout(lines, one, suffix))]
    if declared := [one for one in layouts if one.header or one.delimiter == "\t"]:
        rows = _rows_in_table(lines, max(declared, key=_fit), suffix)
    elif layouts:
        rows = _rows_in_table(lines, _undeclared(lines, layouts), suffix)
    else:
        rows = (row for number, line in enumerate(lines, 1) for row in _rows_in_line(number, line))
    for row in rows:
        check_address(row.line, row.address)
        yield row


def fitted(row: Row, line: str, header: list[str], column: int, delimiter: str) -> list[str]:
    """The row's cells, with its address under the header's `column` again.

    An unquoted delimiter in a title pushes the address to the right.
    """
    number, cells = row
    if not header or len(cells) <= len(header):
        return cells
    candidates = cells[column : column + 1 + len(cells) - len(header)]
    shift = next((at for at, cell in enumerate(candidates) if is_address(_mended(cell))), 0)
    if any(cells[len(header) + shift :]):
        check_cells(number, line, cells, column + shift, delimiter)
    if column == 0:
        # R numbers its rows in a first column that has no heading.
        return [*cells[shift:], *cells[:shift]]
    # The surplus cells are taken for parts of the title, or else of the last cell before.
    names = [column_name(heading) for heading in header[:column]]
    start = names.index("title") if "title" in names else column - 1
    end = start + shift + 1
    return [*cells[:start], f"{delimiter} ".join(cells[start:end]), *cells[end:]]


def _rows_in_line(number: int, line: str) -> list[ListRow]:
    if not is_blank_or_comment(line):
        check_line(number, line)
    return [ListRow(number, address, {}) for address in addresses_in_line(line)]


def _rows_in_table(lines: list[str], layout: _Layout, suffix: str) -> Iterator[ListRow]:
    header_line, header = layout.header or (0, [])
    column, delimiter = layout.column, layout.delimiter
    headings = Headings(header, column)
    # A header that is written like a sentence may be the title of a plain list.
    may_be_title = header and suffix != ".csv" and f"{delimiter} " in lines[header_line - 1]
    if len(header) == 1:
        # With one column, a comma is part of the address.
        rows: Iterator[Row] = ((number, [line]) for number, line in enumerate(lines, 1))
    else:
        rows = read_rows(lines, delimiter, _COMMENT)
    for number, written in rows:
        line = lines[number - 1]
        is_markdown_rule = all(re.fullmatch(":?-*:?", cell) for cell in written)
        if number < header_line and mentions_address(line):
            yield from _rows_in_line(number, line)
        if number <= header_line or written == header or is_markdown_rule:
            continue
        if len(header) == 1 and not is_blank_or_comment(line):
            check_line(number, line)
        cells = fitted((number, written), line, header, column, delimiter)
        if may_be_title:
            check_cells(number, line, cells, column, delimiter)
        fetched = [column]
        if layout.is_loose:
            fetched = [at for at, cell in enumerate(cells) if is_address(cell)]
        others = headings.label(cells, set(fetched))
        for address in _addresses_in_row(cells, line, layout):
            yield ListRow(number, address, others, headings.others)


def _addresses_in_row(cells: list[str], line: str, layout: _Layout) -> list[str]:
    has_cell = layout.column < len(cells)
    cell = _mended(cells[layout.column]) if has_cell else ""
    addresses = addresses_in_line(cell) or addresses_in_line(line)
    if layout.is_loose:
        chosen = (one for one in cells if is_address(one) or mentions_address(one))
        return [found for one in chosen for found in addresses_in_line(one)] or addresses
    if has_cell and not cell and addresses:
        # Another column's address is not this row's page.
        return [f"no address in column {layout.column + 1}"]
    return addresses


def _mended(cell: str) -> str:
    return whole if "\n" in cell and is_address(whole := unbroken(cell)) else cell


def _fit(layout: _Layout) -> tuple[int, ...]:
    """Ranks a layout by addresses, then headings, then tabs, then the shortest address cells."""
    column = [cells[layout.column] for _, cells in layout.sample if len(cells) > layout.column]
    headings = len(layout.header[1]) if layout.header else 0
    return sum(map(is_address, column)), headings, layout.delimiter == "\t", -sum(map(len, column))


def _undeclared(lines: list[str], layouts: list[_Layout]) -> _Layout:
    """For a CSV file without a header: the one delimiter that all rows have, or else the comma."""
    if len(layouts) == 1 and layouts[0].delimiter == ",":
        return layouts[0]
    regular = [one for one in layouts if all(len(cells) > 1 for _, cells in one.sample)]
    samples = (islice(_rows_in_table(lines, one, ".csv"), _SAMPLED_ROWS) for one in regular)
    readings = {tuple((row.line, row.address) for row in rows) for rows in samples}
    if len(readings) == 1:
        return regular[0]
    layout = next(one for one in layouts if one.delimiter != ",")
    number = next(number for number, cells in layout.sample if len(cells) > 1)
    raise ambiguous(number, lines[number - 1], layout.delimiter, "put a header above the rows")


def _layout(lines: list[str], delimiter: str, suffix: str) -> _Layout | None:
    """None if this delimiter does not make the lines a table."""
    head = islice(read_rows(lines, delimiter, _COMMENT), _SAMPLED_ROWS)
    rows = [(number, list(map(_mended, cells))) for number, cells in head]
    counts = Counter(
        column for _, cells in rows for column, cell in enumerate(cells) if is_address(cell)
    )
    first = next((i for i, row in enumerate(rows) if _holds_address(row[1])), len(rows))
    above = [row for row in rows[:first] if not any(map(mentions_address, row[1]))]
    if named := address_heading(above, counts):
        header, column = named
        return _Layout(delimiter, rows, column, header)
    body = [cells for _, cells in rows[first:]]
    columns = sorted(column for column, count in counts.items() if count * 2 > len(body))
    if not columns:
        return None
    top = _header_above(rows, first, columns[0])
    is_grid = len({len(cells) for cells in body}) == 1
    split = sum(len(cells) > 1 for cells in body)
    if delimiter == "\t":
        is_table = split > 0 if suffix == ".tsv" else split >= 0.8 * len(body)
    else:
        # Addresses may hold commas, and sentences do.
        is_table = split > 0 if suffix == ".csv" else bool(top) and is_grid
    if not is_table:
        return None
    if top and len(columns) > 1:
        raise several_address_columns(top, columns)
    is_loose = not top and (len(columns) > 1 or not is_grid)
    return _Layout(delimiter, rows, columns[0], top, is_loose)


def _header_above(rows: list[Row], first: int, column: int) -> Row | None:
    """The row above the first one with an address, if it is as wide and holds none itself."""
    cells = rows[first - 1][1] if first else []
    if not len(cells) == len(rows[first][1]) > 1:
        return None
    is_data = _holds_address(cells[column : column + 1]) or any(map(mentions_address, cells))
    return None if is_data else rows[first - 1]


def _holds_address(cells: list[str]) -> bool:
    """A row with an address is data, so the header must be above it."""
    if len(cells) == 1:
        return is_address(f"{cells[0]}/") and not _FILE_NAME.fullmatch(cells[0])
    return any(map(is_address, cells))
