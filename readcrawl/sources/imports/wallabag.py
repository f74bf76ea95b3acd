"""wallabag's exports: the JSON of versions 1 and 2 and of its API, and its CSV."""

import re
from dataclasses import replace
from typing import Any

from readcrawl.sources import values
from readcrawl.sources.imports.bookmark import Bookmark, Collection, Quote
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.limits import limited

_OWN_KEYS = frozenset(("is_archived", "is_starred", "is_read", "is_fav"))
_NO_TITLE = ("No title found", "Untitled", "Sans titre", "podle nadpisu", "Ohne Titel")
_FAILURE = re.compile(r"wallabag can.{1,6}t retrieve contents|unable to retrieve full-text", re.I)
# An operator can reword the failure message, but it stays short.
_LONGEST_FAILURE = 500


def is_entry(item: dict[str, Any]) -> bool:
    return "url" in item and not _OWN_KEYS.isdisjoint(item)


def read(entries: list[dict[str, Any]]) -> Collection:
    numbered = enumerate(limited(entries), 1)
    return Collection("wallabag", [_from_entry(number, entry) for number, entry in numbered])


def from_row(bookmark: Bookmark, cells: dict[str, str]) -> Bookmark:
    return replace(_from_entry(bookmark.line, cells), saved_at=bookmark.saved_at)


def _from_entry(number: int, entry: dict[str, Any]) -> Bookmark:
    url = values.address(entry.get("url")) or values.address(entry.get("given_url"))
    title, html = values.title(entry.get("title"), url), values.prose(entry.get("content"))
    untitled = title in _NO_TITLE
    if html and len(html) < _LONGEST_FAILURE and (untitled or _FAILURE.search(html)):
        html = None
    quotes, notes = [], []
    for annotation in values.objects(entry.get("annotations")):
        note = values.prose(annotation.get("text"))
        if quote := values.prose(annotation.get("quote")):
            quotes.append(Quote(quote, note, unix_time(annotation.get("created_at"))))
        elif note:
            notes.append(note)
    return Bookmark(
        number,
        url,
        title=None if untitled else title,
        saved_at=unix_time(entry.get("created_at")),
        tags=values.tags(values.listed(entry.get("tags"))),
        archived=values.flag(entry.get("is_archived", entry.get("is_read"))),
        favorite=values.flag(entry.get("is_starred", entry.get("is_fav"))),
        note="\n\n".join(notes) or None,
        quotes=tuple(quotes),
        html=html,
    )
