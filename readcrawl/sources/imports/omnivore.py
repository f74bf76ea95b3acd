"""Omnivore's ZIP: saves in JSON parts, with a copy and a file of highlights for each."""

import re
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from w3lib.encoding import html_to_unicode

from readcrawl.sources import values
from readcrawl.sources.imports.archive import Archive, errors_about
from readcrawl.sources.imports.bookmark import Bookmark, Collection, Quote
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.limits import limited

_SOURCE = "Omnivore"
_LABELS = re.compile(r"#[^\s#][^\n]*")
_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*\*|[*_`])(?=\S)([^*_`\n]+)(?<=[^\s\\])\1(?!\w)")
_ESCAPE = re.compile(r"\\([\\`*_\[\]()#+.!>~=-])")


def is_item(item: dict[str, Any]) -> bool:
    return {"url", "slug", "savedAt"} <= item.keys()


def read_metadata(items: list[dict[str, Any]]) -> Collection:
    numbered = enumerate(limited(items), 1)
    return Collection(_SOURCE, [_bookmark(number, item) for number, item in numbered])


def read(archive: Archive) -> Collection | None:
    """None when the archive holds no save from Omnivore."""
    items = limited(
        (path[: path.rfind("/") + 1], item)
        for path in archive.paths(r"metadata_[^/]*\.json")
        for item in values.objects(archive.json(path))
    )
    if not any(is_item(item) for _, item in items):
        return None
    bookmarks = []
    for number, (folder, item) in enumerate(items, 1):
        bookmark, slug = _bookmark(number, item), values.text(item.get("slug"))
        html = values.prose(_optional(archive, f"{folder}content/{slug}.html"))
        highlights = _optional(archive, f"{folder}highlights/{slug}.md")
        bookmarks.append(_with_highlights(replace(bookmark, html=html), highlights))
    return Collection(_SOURCE, bookmarks)


def _optional(archive: Archive, path: str) -> str:
    """Always UTF-8, though a stored page may still declare the encoding that its site used."""
    with errors_about(path):
        data = archive.data(path) if path in archive else b""
    return values.text(html_to_unicode("text/html; charset=utf-8", data)[1]).replace("\r\n", "\n")


def _bookmark(number: int, item: dict[str, Any]) -> Bookmark:
    url = values.address(item.get("url"))
    return Bookmark(
        number,
        url,
        title=values.title(item.get("title"), url),
        saved_at=unix_time(item.get("savedAt")),
        tags=values.tags(values.listed(item.get("labels"))),
        archived=values.text(item.get("state")).lower() == "archived",
        progress=values.fraction(item.get("readingProgress"), 100),
    )


def _with_highlights(bookmark: Bookmark, markdown: str) -> Bookmark:
    """A quotation, then its labels, then its note. What precedes them all is about the page.

    Omnivore also ends a note on the page with an extra blank line. Nothing marks where that note
    starts, so after a highlight only its last paragraph is known to be about the page.
    """
    page_notes: list[str] = []
    quotes: list[tuple[str, list[str]]] = []
    labels: list[str] = []
    notes = page_notes
    blocks = [block.strip() for block in markdown.split("\n\n")]
    for block, following in zip_longest(blocks, blocks[1:]):
        if not block:
            continue
        if block.startswith(">"):
            notes = []
            quotes.append((_plain(re.sub(r"(?m)^> ?", "", block)), notes))
        elif quotes and not notes and _LABELS.fullmatch(block):
            labels += block[1:].split(" #")
        elif following == "":
            notes = page_notes
            notes.append(block)
        else:
            notes.append(block)
    return replace(
        bookmark,
        tags=values.tags([*bookmark.tags, *labels]),
        note="\n\n".join(page_notes) or None,
        quotes=tuple(Quote(text, "\n\n".join(notes) or None) for text, notes in quotes if text),
    )


def _plain(markdown: str) -> str:
    """A highlight is placed by searching the page's text, which has no Markdown in it."""
    text = _LINK.sub(lambda link: "" if link[1] else link[2], markdown)
    return _ESCAPE.sub(r"\1", _EMPHASIS.sub(r"\2", text)).strip()
