"""What the columns of each service's CSV mean."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from readcrawl.sources import values
from readcrawl.sources.imports import dates, instapaper, native, wallabag
from readcrawl.sources.imports.bookmark import Bookmark, Collection, Quote
from readcrawl.sources.lists.ambiguity import check_cells
from readcrawl.sources.lists.headings import Headings
from readcrawl.sources.lists.prose import is_address
from readcrawl.sources.lists.rows import DELIMITERS, column_name, read_rows, split_lines
from readcrawl.sources.lists.table import ListRow

# How far down a header is looked for.
_HEAD_LINES = 30
_HEAD_CHARACTERS = 20_000
_FENCE = re.compile(r"```\w*\s*$")
_RAINDROP_HIGHLIGHT = re.compile(r"(?:^|\n\n)Highlight:")
_RAINDROP_NOTE = re.compile(r"\nNote:")

Cells = dict[str, str]


@dataclass(frozen=True, slots=True)
class Dialect:
    source: str
    # Together with `url`, these tell the format from all others.
    columns: tuple[str, ...]
    date_columns: tuple[str, ...]
    # Adds what only this format has to a bookmark with an address, a title and a date.
    complete: Callable[[Bookmark, Cells], Bookmark]
    day_first: bool | None = None


def _pocket(bookmark: Bookmark, cells: Cells) -> Bookmark:
    return replace(
        bookmark,
        tags=values.tags(cells.get("tags", "").split("|")),
        archived=cells.get("status", "").lower() in ("archive", "archived"),
    )


def _instapaper(bookmark: Bookmark, cells: Cells) -> Bookmark:
    tags, selection = values.tags(values.listed(cells.get("tags"))), cells.get("selection")
    bookmark = replace(bookmark, tags=tags, quotes=(Quote(selection),) if selection else ())
    return instapaper.in_folder(bookmark, cells.get("folder", ""))


def _raindrop(bookmark: Bookmark, cells: Cells) -> Bookmark:
    folders = [name for name in cells.get("folder", "").split(" / ") if name.lower() != "unsorted"]
    blocks = _RAINDROP_HIGHLIGHT.split(cells.get("highlights", ""))
    parts = ([*_RAINDROP_NOTE.split(block, maxsplit=1), ""] for block in blocks)
    return replace(
        bookmark,
        tags=values.tags([*cells.get("tags", "").split(","), *folders]),
        favorite=values.flag(cells.get("favorite")),
        note=values.prose(cells.get("note")),
        quotes=tuple(
            Quote(one[0].strip(), values.prose(one[1])) for one in parts if one[0].strip()
        ),
    )


def _readwise(bookmark: Bookmark, cells: Cells) -> Bookmark:
    tags = values.tags(values.listed(cells.get("documenttags")))
    return replace(
        bookmark,
        tags=tuple(tag for tag in tags if tag != "favorite"),
        archived=cells.get("location", "").lower() == "archive",
        favorite="favorite" in tags,
        progress=values.fraction(cells.get("readingprogress")),
    )


def _plain(bookmark: Bookmark, cells: Cells) -> Bookmark:
    if not cells:
        return bookmark
    tags = _first(cells, ("tags", "tag", "labels", "keywords"))
    return replace(
        bookmark,
        title=bookmark.title or values.title(_first(cells, ("name", "headline")), bookmark.url),
        tags=values.tags(values.listed(tags, ",;|")),
        archived=values.flag(_first(cells, ("archived", "read")))
        or cells.get("status", "").lower() in ("archive", "archived", "read"),
        favorite=values.flag(_first(cells, ("favorite", "favourite", "starred"))),
        note=values.prose(_first(cells, ("note", "notes", "comment"))),
    )


POCKET = Dialect("Pocket", ("timeadded", "status"), ("timeadded",), _pocket)
_READWISE = Dialect("Readwise Reader", ("documenttags", "location"), ("saveddate",), _readwise)
NATIVE = Dialect("readcrawl", ("savedat", "progress", "highlights"), ("savedat",), native.from_row)
_EXPORTS = (
    POCKET,
    _READWISE,
    Dialect(instapaper.SOURCE, ("selection", "folder"), ("timestamp",), _instapaper),
    Dialect("Raindrop", ("excerpt", "created", "cover"), ("created",), _raindrop),
    Dialect("wallabag", ("mimetype", "creationdate"), ("creationdate",), wallabag.from_row, True),
    NATIVE,
)
_PLAIN_DATES = (
    "savedat saved datesaved saveddate savedon added dateadded addedat addedon timeadded"
    " created createdat datecreated timestamp date"
)
PLAIN = Dialect("a list of addresses", (), tuple(_PLAIN_DATES.split()), _plain)


def find_export(text: str) -> tuple[Dialect, Iterator[ListRow]] | None:
    """The service whose header stands near the top, and the saves below it."""
    head = split_lines(text[:_HEAD_CHARACTERS])[:_HEAD_LINES]
    for delimiter in DELIMITERS:
        for line, cells in read_rows(head, delimiter):
            if dialect := dialect_of(map(column_name, cells)):
                rows = _list_rows(split_lines(text), delimiter, line, cells)
                return dialect, saves_among(dialect, rows)
    return None


def dialect_of(column_names: Iterable[str]) -> Dialect | None:
    names = set(column_names)
    return next((one for one in _EXPORTS if {"url", *one.columns} <= names), None)


def saves_among(dialect: Dialect, rows: Iterator[ListRow]) -> Iterator[ListRow]:
    return filter(_is_not_from_a_feed, rows) if dialect is _READWISE else rows


def to_collection(dialect: Dialect, rows: list[ListRow]) -> Collection:
    written = [(row.line, _first(row.cells, dialect.date_columns)) for row in rows]
    if dialect is _READWISE:
        _mark_percentages(rows)
    bookmarks = [
        dialect.complete(Bookmark(line, url, values.title(cells.get("title"), url), time), cells)
        for (line, url, cells, _), time in zip(
            rows, dates.unix_times(written, dialect.day_first), strict=True
        )
    ]
    return Collection(dialect.source, bookmarks)


def _list_rows(
    lines: list[str], delimiter: str, header_line: int, header: list[str]
) -> Iterator[ListRow]:
    names, headings = [column_name(cell) for cell in header], Headings(header)
    column = names.index("url")
    # wallabag's `content` is its copy of the whole page.
    not_extra = {at for at, name in enumerate(names) if name in ("url", "content")}
    for line, cells in read_rows(lines, delimiter, _FENCE):
        if line <= header_line:
            continue
        # An unquoted delimiter in a title pushes the address to the right.
        candidates = islice(cells, column, column + 1 + max(0, len(cells) - len(names)))
        shift = next((index for index, cell in enumerate(candidates) if is_address(cell)), 0)
        if shift and "title" in names[:column]:
            at = names.index("title")
            cells[at : at + shift + 1] = [f"{delimiter} ".join(cells[at : at + shift + 1])]
        if any(cells[len(names) :]):
            check_cells(line, lines[line - 1], cells, column, delimiter)
        named = dict(zip(names, cells, strict=False))
        url = named.get("url", "")
        if url.lower() != "url":
            yield ListRow(line, url, named, partial(headings.label, cells, not_extra))


def _is_not_from_a_feed(row: ListRow) -> bool:
    return row.cells.get("location", "").lower() != "feed"


def _mark_percentages(rows: list[ListRow]) -> None:
    """Progress runs to 1 or to 100, and only the whole column tells which."""
    numbers = [values.number(row.cells.get("readingprogress")) or 0 for row in rows]
    if any(1 < number <= 100 for number in numbers):
        for row, number in zip(rows, numbers, strict=True):
            if number:
                row.cells["readingprogress"] = f"{number}%"


def _first(cells: Cells, names: tuple[str, ...]) -> str:
    return next((cells[name] for name in names if name in cells), "")
