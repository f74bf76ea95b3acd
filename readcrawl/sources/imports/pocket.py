"""Pocket's ZIP: saves in CSV parts, with highlights and collections beside them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from readcrawl.sources import values
from readcrawl.sources.imports import columns
from readcrawl.sources.imports.archive import Archive, errors_about
from readcrawl.sources.imports.bookmark import Bookmark, Collection, Quote
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.imports.products import POCKET
from readcrawl.sources.limits import limited
from readcrawl.sources.lists.table import ListRow


@dataclass(slots=True)
class _Extras:
    title: str | None
    tags: list[object] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)


def read(archive: Archive, *, with_dates: bool) -> Collection | None:
    """None when the archive holds no save from Pocket."""
    unread: dict[str, None] = {}
    saves = limited(_saves(archive, with_dates, unread))
    if not saves:
        return None
    extras = _extras(archive)
    known = {save.url for save in saves}
    unlisted = (Bookmark(0, url, extra.title) for url, extra in extras.items() if url not in known)
    # Lines start again in each part, so the saves are numbered instead.
    bookmarks = [
        _joined(number, save, extras.pop(save.url, None))
        for number, save in enumerate(limited(chain(saves, unlisted)), 1)
    ]
    return Collection(POCKET.source, bookmarks, unread_columns=tuple(unread))


def _saves(archive: Archive, with_dates: bool, unread: dict[str, None]) -> Iterator[Bookmark]:
    """Reads the saves, and adds the columns that are not understood to `unread`."""
    for path in archive.paths(r"[^/]+\.csv"):
        with errors_about(path):
            export = columns.find_export(archive.text(path))
            if export and export[0] is POCKET:
                rows = limited(export[1])
                if with_dates:
                    part = columns.to_collection(POCKET, rows)
                    unread.update(dict.fromkeys(part.unread_columns))
                    yield from part.bookmarks
                else:
                    yield from map(_undated, rows)


def _undated(row: ListRow) -> Bookmark:
    return POCKET.bookmark(row.line, row.address, None, row.cells)


def _extras(archive: Archive) -> dict[str, _Extras]:
    """What the export's other files add to each save, by its address as Pocket wrote it."""
    extras: dict[str, _Extras] = {}

    def of(page: dict[str, Any]) -> _Extras:
        url = POCKET.address_in(page)
        return extras.setdefault(url, _Extras(values.title(page.get("title"), url)))

    for path in archive.paths(r"annotations/[^/]+\.json"):
        for page in values.objects(archive.json(path)):
            of(page).quotes.extend(
                Quote(quote, created_at=unix_time(highlight.get("created_at")))
                for highlight in values.objects(page.get("highlights"))
                if (quote := values.prose(highlight.get("quote")))
            )
    for path in archive.paths(r"collections/[^/]+\.json"):
        for collection in values.objects([archive.json(path)]):
            for page in values.objects(collection.get("items")):
                extra = of(page)
                extra.tags.append(collection.get("title") or collection.get("slug"))
                extra.notes.extend(filter(None, [values.prose(page.get("note"))]))
    extras.pop("", None)
    return extras


def _joined(number: int, save: Bookmark, extra: _Extras | None) -> Bookmark:
    if extra is None:
        return replace(save, line=number)
    return replace(
        save,
        line=number,
        tags=values.tags([*save.tags, *extra.tags]),
        note="\n\n".join(dict.fromkeys(extra.notes)) or None,
        quotes=tuple(extra.quotes),
    )
