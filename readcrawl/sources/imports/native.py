"""readcrawl's own JSON and CSV exports. Their text comes back exactly as it went out."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from readcrawl.model import FIELDS, PAGE_TYPES, PARTIAL_REASONS, Article, UsageError
from readcrawl.sources import values
from readcrawl.sources.imports.bookmark import Bookmark, Collection, Quote, Subscription, Version
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.imports.formula_guard import unguard, unguard_start
from readcrawl.sources.json_reader import JsonReader

VERSION = 1

# These fields describe one crawl and its list, and mean nothing in a library.
_OF_A_CRAWL = {"duplicate_of", "extra", "warc_file", "warc_offset", "warc_id"}
_STORED = {field.name for field in dataclasses.fields(Article)} - _OF_A_CRAWL
# Ends a cell that was cut to the length that a spreadsheet takes.
_CUT = re.compile(r"… \[truncated: all [\d,]+ characters are in a JSON export\]\Z")
_GONE = "the address led to another page"
_MAX_INDEX = 2**31 - 1
_LONGEST_PLACE = _LONGEST_REASON = 1000
_ENTRY_KEY = re.compile(r"\b[0-9a-f]{16}\b")
_KINDS = ("saved", "copy", "kept")


def is_export(document: dict[str, Any]) -> bool:
    return values.text(document.get("format")).strip().lower() == "readcrawl"


def collection(export: dict[str, Any], saves: list[Bookmark]) -> Collection:
    version = export.get("version")
    if values.number(version) != VERSION:
        raise UsageError(
            f"it is version {version!r:.20} of readcrawl's export, and this readcrawl reads"
            f" version {VERSION}; upgrade readcrawl"
        )
    feeds = tuple(map(values.address, values.items(export.get("feeds"))))
    known = tuple(map(_subscription, values.objects(export.get("subscriptions"))))
    return Collection("readcrawl", saves, feeds, subscriptions=known)


def _subscription(feed: dict[str, Any]) -> Subscription:
    seen = tuple(_ENTRY_KEY.findall(values.text(feed.get("seen"))))
    return Subscription(
        values.address(feed.get("url")), values.text(feed.get("title")) or None, seen
    )


def from_row(bookmark: Bookmark, cells: Mapping[str, str]) -> Bookmark:
    plain = unguard if "csvversion" in cells else unguard_start
    save: dict[str, object] = {name: plain(cell) for name, cell in cells.items()}
    save["url"] = plain(bookmark.url)
    for name in ("tags", "highlights", "earliertitles"):
        save[name] = _listed(values.text(save.get(name)))
    cut = " and ".join(name for name, cell in cells.items() if _CUT.search(cell))
    # A CSV has no article to take the displayed title from, so that becomes an earlier title.
    shown = values.text(save.get("title"))
    save["savedTitle"] = save.get("savedtitle") or shown
    earlier = values.items(save["earliertitles"])
    save["earlierTitles"] = earlier if shown == save["savedTitle"] else [*earlier, shown]
    return dataclasses.replace(
        from_save(bookmark.line, save),
        saved_at=bookmark.saved_at,
        warning=f"the CSV has only the start of its {cut}; a JSON export has all" if cut else None,
    )


def _listed(cell: str) -> list[Any]:
    """A cell's list. If the export truncated the cell, the items that are still whole."""
    if not (cut := _CUT.search(cell)):
        return values.listed(cell)
    whole: list[Any] = []
    with suppress(UsageError):
        whole.extend(JsonReader([cell[: cut.start()]]).items())
    return whole


def from_save(
    number: int, save: dict[str, Any], versions: Callable[[], list[Version]] | None = None
) -> Bookmark:
    url = values.address(save.get("url"))
    title = values.text(save.get("savedTitle", save.get("title")))
    earlier = map(values.text, values.items(save.get("earlierTitles")))
    marks = (save.get(name) for name in ("highlights", "deletedHighlights"))
    quotes = (_quote(one) for some in marks for one in values.objects(some))
    # Earlier exports do not say why a save has versions but shows none.
    was_gone = "gone" not in save and versions and not save.get("article")
    gone = _GONE if was_gone else values.text(save.get("gone"))[:_LONGEST_REASON]
    return Bookmark(
        number,
        url,
        title=title if values.title(title, url) else None,
        saved_at=unix_time(save.get("savedAt")),
        tags=values.tags(values.listed(save.get("tags"))),
        archived=values.flag(save.get("archived")),
        favorite=values.flag(save.get("favorite")),
        progress=values.fraction(save.get("progress")),
        note=values.text(save.get("note")) or None,
        quotes=tuple(quote for quote in quotes if quote.text.strip()),
        versions=versions,
        place=values.text(save.get("place"))[:_LONGEST_PLACE] or None,
        gone=gone or None,
        feed=values.address(save.get("feed")) or None,
        deleted_at=unix_time(save.get("deletedAt")),
        own_title=values.text(save.get("ownTitle")) or None,
        origin_url=values.text(save.get("originUrl")) or None,
        earlier_titles=tuple(dict.fromkeys(one for one in earlier if values.title(one, url))),
    )


def _quote(highlight: dict[str, Any]) -> Quote:
    return Quote(
        values.text(highlight.get("quote")),
        note=values.text(highlight.get("note")) or None,
        created_at=unix_time(highlight.get("createdAt")),
        prefix=values.text(highlight.get("prefix")),
        suffix=values.text(highlight.get("suffix")),
        start=_index(highlight.get("start")),
        rival=values.number(highlight.get("rival")),
        made_in=_index(highlight.get("madeIn")),
        deleted_at=unix_time(highlight.get("deletedAt")),
    )


def _index(value: object) -> int | None:
    number = values.number(value)
    return int(number) if number is not None and 0 <= number <= _MAX_INDEX else None


def versions_of(save: dict[str, Any]) -> list[Version]:
    shown = _article(save.get("article"))
    versions = [_version(entry, shown) for entry in values.items(save.get("versions"))]
    if shown and not any(one.is_shown for one in versions):
        versions.append(Version(shown, "shown" if "versions" in save else "copy", None, True))
    return versions


def _version(entry: object, shown: Article | None) -> Version:
    """An entry without an article stands for the shown one, which is written only once."""
    if not isinstance(entry, dict):
        return Version(None, "kept", None, False)
    is_shown = shown is not None and entry.get("article") is None
    return Version(
        shown if is_shown else _article(entry.get("article")),
        entry["kind"] if entry.get("kind") in _KINDS else "kept",
        unix_time(entry.get("keptAt")),
        is_shown,
    )


def _article(exported: object) -> Article | None:
    if not isinstance(exported, dict):
        return None
    fields: dict[str, Any] = {
        attribute: values.text(exported[name])
        for name, attribute in FIELDS.items()
        if attribute in _STORED and isinstance(exported.get(name), str)
    }
    fields |= {name: exported.get(name) is True for name in ("rendered", "ocr")}
    fields["tags"] = list(values.tags(values.items(exported.get("tags")))) or None
    fields |= _assessment(exported)
    return Article(**fields) if {"content", "text_content"} <= fields.keys() else None


def _assessment(exported: dict[str, Any]) -> dict[str, Any]:
    """What the file says of the text. A value that we would not have written is unknown."""
    partial, page_type = exported.get("partial"), exported.get("pageType")
    confidence = values.number(exported.get("confidence"))
    return {
        "partial": partial if partial in PARTIAL_REASONS else None,
        "pages": _index(exported.get("pages")) or 1,
        "page_type": page_type if page_type in PAGE_TYPES else None,
        "confidence": confidence if confidence is not None and 0 <= confidence <= 1 else None,
    }
