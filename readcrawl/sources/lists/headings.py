"""A table's headings: the one that names the addresses, and a name for every other column."""

import re
from collections import Counter
from collections.abc import Collection

from readcrawl.model import UsageError
from readcrawl.sources.lists.rows import Row

_NAME = r"(url|uri|link|href|address|adresse|enlace|lien|website)e?s?"
# Best first: `url` beats `page url`, which beats `image url`.
_ADDRESS_HEADINGS = [
    re.compile(pattern)
    for pattern in (
        "urls?",
        rf"(article|page|post|story|web|item) ?{_NAME}",
        rf"{_NAME}|permalink",
        rf"(?!.*(image|img|thumb|icon|cover|author|feed|mail))(\w+ )?{_NAME}( \w+)?",
    )
]


def address_heading(rows: list[Row], counts: Counter[int]) -> tuple[Row, int] | None:
    """The header among `rows`, and its address column. `counts` has the addresses per column."""
    for heading in _ADDRESS_HEADINGS:
        for row in reversed(rows):
            for column, cell in enumerate(row[1]):
                name = " ".join(re.findall(r"[^\W_]+", cell.lower()))
                # A column of bare host names is known by its heading alone.
                is_plain = not counts and re.fullmatch(_NAME, name)
                if heading.fullmatch(name) and (counts[column] or is_plain):
                    return row, column
    return None


def several_address_columns(header: Row, columns: list[int]) -> UsageError:
    line, cells = header
    names = " and ".join(repr(cells[column]) for column in columns if column < len(cells))
    return UsageError(
        f"line {line}: the columns {names} all hold addresses; name the one to fetch 'url'"
    )


class Headings:
    """Gives each column its own name: `note`, `note (2)`, or `column 3` if it has no heading."""

    def __init__(self, header: list[str], address_column: int | None) -> None:
        written = [" ".join(cell.split()) for cell in header]
        self._taken = set(written)
        self._repeats = Counter[str]()
        self._headed: dict[int, str] = {}
        self._added: dict[str, str] = {}
        for column, name in enumerate(written):
            if name:
                self._headed[column] = self._unused(name) if self._repeats[name] else name
                self._repeats[name] = self._repeats[name] or 1
        self.others = [name for column, name in self._headed.items() if column != address_column]

    def name(self, column: int) -> str:
        return self._headed.get(column) or self.added(f"column {column + 1}")

    def added(self, name: str) -> str:
        """A free name for a value that has no heading in the table."""
        if name not in self._added:
            self._added[name] = self._unused(name)
        return self._added[name]

    def label(self, cells: list[str], without: Collection[int]) -> dict[str, str]:
        """The cells that have a heading or a value."""
        return {
            self.name(column): cell
            for column, cell in enumerate(cells)
            if column not in without and (cell or column in self._headed)
        }

    def _unused(self, name: str) -> str:
        unused = name
        while unused in self._taken:
            self._repeats[name] = max(2, self._repeats[name] + 1)
            unused = f"{name} ({self._repeats[name]})"
        self._taken.add(unused)
        return unused
