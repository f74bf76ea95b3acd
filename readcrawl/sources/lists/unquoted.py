"""Whether a comma, semicolon or bar that nobody quoted ends an address or is part of it."""

import re
from collections.abc import Sequence

from readcrawl.sources.lists.prose import is_address

_MOST_PIECES = 50
# What follows a delimiter inside an address: Paris,_Texas, 7,1,2.html or b,c?x=1.
_REST = re.compile(
    r"^.[_+]|[\w-]=|%[0-9a-f]{2}|\.([sp]?html?|php|aspx?|pdf|jpe?g|png)($|[?#;|])|/$", re.I
)
# What precedes one: a map's @52.1, or a parameter such as ids=1.
_OPEN_LIST = re.compile(r"([@=]-?\d+\.\d+|[?&]\w+s=[\w-]+)$")
# These could be the rest of an address or a cell of their own.
_PERHAPS_REST = re.compile(
    r"""[a-z]/|/[a-z]                                  # a path
    | [,;|](?!1\d{9}$)\d{5,}$                          # a number that is no Unix time
    | [,;|](?=\w*\d)(?=\w*[a-z])\w{6,}$                # an id
    | [,;|](?!\d{4}-\d\d-\d\d)\w+-\w+-[\w-]+$          # a slug
    """,
    re.I | re.X,
)


def rejoined(cells: list[str], column: int, surplus: int, delimiter: str, line: str) -> list[str]:
    """The cells, with an address that was split joined again from up to `surplus` more cells."""
    if surplus < 1 or delimiter == "\t" or len(cells) <= column or not is_address(cells[column]):
        return cells
    end = column + _pieces(cells[column : column + surplus + 1], delimiter, line)
    address = delimiter.join(cells[column:end])
    return cells if " " in address else [*cells[:column], address, *cells[end:]]


def are_rows(lines: Sequence[tuple[list[str], str]], delimiter: str) -> bool:
    """Whether the lines are a table's rows, rather than addresses with the delimiter in them."""
    if len(lines) == 1 and " " not in lines[0][1].strip():
        return False
    split = [(cells, line) for cells, line in lines if len(cells) > 1]
    rows = sum(_is_row(cells, delimiter, line) for cells, line in split)
    # A few doubtful lines in a list do not make it a table.
    is_common = rows == len(lines) or rows >= max(2, len(lines) / 3)
    return is_common and rows * 2 > len(split)


def _is_row(cells: list[str], delimiter: str, line: str) -> bool:
    if not is_address(cells[0]):
        return False
    if cells[0] + delimiter not in line or f"{delimiter} " in line:
        return True
    if any(map(is_address, cells[1:])):
        # After a `?` a second address is a parameter of the first.
        return len(cells) > 2 or "?" not in cells[0]
    rest = delimiter.join(["", *cells[_pieces(cells, delimiter, line) :]])
    is_doubtful = _PERHAPS_REST.search(rest) or _OPEN_LIST.search(cells[0])
    return bool(rest) and (" " in rest or not is_doubtful)


def _pieces(cells: list[str], delimiter: str, line: str) -> int:
    """How many of the cells, from the first, are surely one address."""
    count, is_list = 1, bool(_OPEN_LIST.search(cells[0]))
    for index, cell in enumerate(cells[1:_MOST_PIECES], 2):
        word = cell.partition(" ")[0]
        if not word or is_address(word) or delimiter.join(cells[:index]) not in line:
            break
        is_list = is_list and bool(re.match(r"-?\d", word))
        if is_list or _REST.search(delimiter + word):
            count = index
        if word != cell:
            break
    return count
