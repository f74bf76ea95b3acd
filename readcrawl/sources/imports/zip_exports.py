"""The ZIP files of Pocket, Omnivore and Readeck, which keep parts of a save in several files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

from readcrawl.model import UsageError
from readcrawl.sources import values
from readcrawl.sources.imports import columns, json_exports
from readcrawl.sources.imports.archive import Archive, errors_about
from readcrawl.sources.imports.bookmark import Bookmark, Collection, Quote
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.imports.products import OMNIVORE, POCKET, READECK
from readcrawl.sources.limits import limited

# Readeck replaces a picture's address with that of its own file, which the site does not have.
_OWN_PICTURE = re.compile(r'<img\b(?=[^<>]*"\./_resources/)[^<>]*+>')
# Omnivore writes its highlights as Markdown.
_LABELS = re.compile(r"#[^\s#][^\n]*")
_LINK = re.compile(r"(!?)\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*\*|[*_`])(?=\S)([^*_`\n]+)(?<=[^\s\\])\1(?!\w)")
_ESCAPE = re.compile(r"\\([\\`*_\[\]()#+.!>~=-])")


def read(archive: Archive, *, with_dates: bool) -> Collection | None:
    """None when the archive holds no save from these products."""
    return _omnivore(archive) or _readeck(archive) or _pocket(archive, with_dates)


def _pocket(archive: Archive, with_dates: bool) -> Collection | None:
    """The saves are in CSV parts, with highlights and collections beside them."""
    product = POCKET if with_dates else replace(POCKET, date="")
    unread: dict[str, None] = {}

    def in_parts() -> Iterator[Bookmark]:
        for path in archive.paths(r"[^/]+\.csv"):
            with errors_about(path):
                export = columns.find_export(archive.text(path))
                if export and export[0] is POCKET:
                    part = columns.to_collection(product, limited(export[1]))
                    unread.update(dict.fromkeys(part.unread_columns))
                    yield from part.bookmarks

    if not (saves := limited(in_parts())):
        return None
    additions = defaultdict[str, list[Bookmark]](list)
    for addition in _pocket_additions(archive):
        additions[addition.url].append(addition)
    additions.pop("", None)
    known = {save.url for save in saves}
    unlisted = (Bookmark(0, url, of[0].title) for url, of in additions.items() if url not in known)
    # Lines start again in each part, so the saves are numbered instead.
    bookmarks = [
        _joined(number, save, additions.pop(save.url, []))
        for number, save in enumerate(limited(chain(saves, unlisted)), 1)
    ]
    return Collection(POCKET.source, bookmarks, unread_columns=tuple(unread))


def _pocket_additions(archive: Archive) -> Iterator[Bookmark]:
    """A page's highlights, or its place in a collection, under its address as Pocket wrote it."""
    for path in archive.paths(r"annotations/[^/]+\.json"):
        for page in values.objects(archive.json(path)):
            url = POCKET.address_in(page)
            quotes = tuple(
                Quote(quote, created_at=unix_time(highlight.get("created_at")))
                for highlight in values.objects(page.get("highlights"))
                if (quote := values.prose(highlight.get("quote")))
            )
            yield Bookmark(0, url, values.title(page.get("title"), url), quotes=quotes)
    for path in archive.paths(r"collections/[^/]+\.json"):
        for collection in values.objects([archive.json(path)]):
            tags = values.tags([collection.get("title") or collection.get("slug")])
            for page in values.objects(collection.get("items")):
                url, note = POCKET.address_in(page), values.prose(page.get("note"))
                yield Bookmark(0, url, values.title(page.get("title"), url), tags=tags, note=note)


def _joined(number: int, save: Bookmark, additions: list[Bookmark]) -> Bookmark:
    return replace(
        save,
        line=number,
        tags=values.tags(tag for one in (save, *additions) for tag in one.tags),
        note="\n\n".join(dict.fromkeys(one.note for one in additions if one.note)) or None,
        quotes=tuple(quote for one in additions for quote in one.quotes),
    )


def _readeck(archive: Archive) -> Collection | None:
    """Each save has a folder, with its record and a copy of its page."""
    items, copies = [], []
    for path in limited(archive.paths(r"bookmarks/[^/]+/info\.json")):
        for item in values.objects([archive.json(path)]):
            name = values.text(json_exports.inside(item, "Files", "article", "name"))
            html = archive.utf8(f"{path[: path.rfind('/')]}/container/{name}")
            items.append(item)
            copies.append(values.prose(_OWN_PICTURE.sub("", html)))
    if not items:
        return None
    if len({values.number(item.get("UserID")) for item in items}) > 1:
        raise UsageError("it holds the bookmarks of several Readeck users; export one user's")
    found = json_exports.collection(READECK, items)
    pairs = zip(found.bookmarks, copies, strict=True)
    return replace(found, bookmarks=[replace(one, html=html) for one, html in pairs])


def _omnivore(archive: Archive) -> Collection | None:
    """The saves are in JSON parts, with a copy and a file of highlights for each."""
    placed = limited(
        (path[: path.rfind("/") + 1], item)
        for path in archive.paths(r"metadata_[^/]*\.json")
        for item in values.objects(archive.json(path))
    )
    items = [item for _, item in placed]
    if json_exports.product_of(items) is not OMNIVORE:
        return None
    found, bookmarks = json_exports.collection(OMNIVORE, items), []
    for bookmark, (folder, item) in zip(found.bookmarks, placed, strict=True):
        slug = values.text(item.get("slug"))
        html = values.prose(archive.utf8(f"{folder}content/{slug}.html"))
        highlights = archive.utf8(f"{folder}highlights/{slug}.md")
        bookmarks.append(_with_highlights(replace(bookmark, html=html), highlights))
    return replace(found, bookmarks=bookmarks)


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
