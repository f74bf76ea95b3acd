"""What the columns of each product's CSV and the keys of its JSON mean."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from readcrawl.sources import values
from readcrawl.sources.imports import instapaper
from readcrawl.sources.imports.bookmark import Bookmark, Quote
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.lists.prose import unbroken

_RAINDROP_HIGHLIGHT = re.compile(r"(?:^|\n\n)Highlight:")
_RAINDROP_NOTE = re.compile(r"\nNote:")
_WALLABAG_NO_TITLE = ("No title found", "Untitled", "Sans titre", "podle nadpisu", "Ohne Titel")
_WALLABAG_FAILURE = re.compile(
    r"wallabag can.{1,6}t retrieve contents|unable to retrieve full-text", re.I
)
# An operator can reword wallabag's failure message, but it stays short.
_LONGEST_FAILURE = 500

# A row or a JSON object, by `column_name`.
Record = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Product:
    """Each field from `url` to `other` lists the names that the product has for that value."""

    source: str
    url: str = "url"
    title: str = "title"
    date: str = ""
    tags: str = ""
    archived: str = ""
    # A word such as "unread" or "archive".
    state: str = ""
    favorite: str = ""
    note: str = ""
    progress: str = ""
    html: str = ""
    # A list of objects. `quote` has their keys for the quotation, its note and its date.
    highlights: str = ""
    # These are read by `finish`, or are the product's own bookkeeping.
    other: str = ""
    quote: tuple[str, str, str] = ("text", "note", "created")
    tag_separators: str = ","
    whole_progress: int = 1
    day_first: bool | None = None
    # Adds what only this product has.
    finish: Callable[[Bookmark, Record], Bookmark] | None = None

    def names(self) -> set[str]:
        words = (self.url, self.title, self.tags, self.note, self.html, self.highlights)
        states = (self.date, self.archived, self.state, self.favorite, self.progress)
        return set(" ".join((*words, *states, self.other)).split())

    def address_in(self, record: Record) -> str:
        return unbroken(values.address(first(record, self.url)))

    def bookmark(self, line: int, url: str, saved_at: float | None, record: Record) -> Bookmark:
        titles = (values.title(one, url) for one in _filled(record, self.title))
        # In a crawl's export `tags` are the page's keywords, and the list's own are `extra.tags`.
        names = "extratags" if {"contenthash", "section"} <= record.keys() else self.tags
        tags = (values.listed(one, self.tag_separators) for one in _filled(record, names))
        state = values.text(first(record, self.state)).lower()
        notes, quotes = [values.prose(one) for one in _filled(record, self.note)], []
        for highlight in values.objects(first(record, self.highlights)):
            text, note, date = map(highlight.get, self.quote)
            if words := values.prose(text):
                quotes.append(Quote(words, values.prose(note), unix_time(date)))
            else:
                notes.append(values.prose(note))
        bookmark = Bookmark(
            line,
            url,
            title=next(filter(None, titles), None),
            saved_at=saved_at,
            tags=values.tags(tag for listed in tags for tag in listed),
            archived=values.flag(first(record, self.archived))
            or state in ("archive", "archived", "read"),
            favorite=values.flag(first(record, self.favorite)),
            progress=values.fraction(first(record, self.progress), self.whole_progress),
            note="\n\n".join(filter(None, notes)) or None,
            quotes=tuple(quotes),
            html=values.prose(first(record, self.html)),
        )
        return self.finish(bookmark, record) if self.finish else bookmark


def first(record: Record, names: str) -> Any:
    return next(_filled(record, names), "")


def _filled(record: Record, names: str) -> Iterator[Any]:
    return (record[name] for name in names.split() if record.get(name) not in (None, ""))


def _instapaper(bookmark: Bookmark, cells: Record) -> Bookmark:
    selection = cells.get("selection")
    bookmark = replace(bookmark, quotes=(Quote(selection),) if selection else ())
    return instapaper.in_folder(bookmark, cells.get("folder", ""))


def _raindrop(bookmark: Bookmark, cells: Record) -> Bookmark:
    folders = [name for name in cells.get("folder", "").split(" / ") if name.lower() != "unsorted"]
    blocks = _RAINDROP_HIGHLIGHT.split(cells.get("highlights", ""))
    parts = ([*_RAINDROP_NOTE.split(block, maxsplit=1), ""] for block in blocks)
    quotes = (Quote(one[0].strip(), values.prose(one[1])) for one in parts if one[0].strip())
    return replace(bookmark, tags=values.tags([*bookmark.tags, *folders]), quotes=tuple(quotes))


def _readwise(bookmark: Bookmark, _: Record) -> Bookmark:
    tags = tuple(tag for tag in bookmark.tags if tag != "favorite")
    return replace(bookmark, tags=tags, favorite="favorite" in bookmark.tags)


def _wallabag(bookmark: Bookmark, _: Record) -> Bookmark:
    """wallabag stores a placeholder for the title and text of a page that it could not fetch."""
    html, is_untitled = bookmark.html, bookmark.title in _WALLABAG_NO_TITLE
    if html and len(html) < _LONGEST_FAILURE and (is_untitled or _WALLABAG_FAILURE.search(html)):
        html = None
    return replace(bookmark, title=None if is_untitled else bookmark.title, html=html)


def _linkwarden(bookmark: Bookmark, link: Record) -> Bookmark:
    """Older exports have the page's words, as one line of plain text."""
    words = values.prose(link.get("textcontent"))
    return (
        replace(bookmark, html=f"<p>{escape(words)}</p>", is_copy_flat=True) if words else bookmark
    )


def _pinboard(bookmark: Bookmark, post: Record) -> Bookmark:
    """What is not marked "to read" counts as read, as in Pinboard's HTML export."""
    return replace(bookmark, archived=post.get("toread") == "no")


INSTAPAPER = Product(
    instapaper.SOURCE, date="timestamp", tags="tags", other="selection folder", finish=_instapaper
)
KARAKEEP = Product(
    "Karakeep", date="createdat", tags="tags lists", archived="archived", note="note"
)
LINKWARDEN = Product(
    "Linkwarden",
    title="name",
    date="importdate createdat",
    tags="tags folder",
    favorite="pinned",
    note="description",
    finish=_linkwarden,
)
OMNIVORE = Product(
    "Omnivore",
    date="savedat",
    tags="labels",
    state="state",
    progress="readingprogress",
    whole_progress=100,
)
PINBOARD = Product(
    "Pinboard",
    url="href",
    title="description",
    date="time",
    tags="tags",
    note="extended",
    tag_separators=" ",
    finish=_pinboard,
)
POCKET = Product(
    "Pocket", date="timeadded", tags="tags", state="status", other="cursor", tag_separators="|"
)
RAINDROP = Product(
    "Raindrop",
    date="created",
    tags="tags",
    favorite="favorite",
    note="note",
    other="id excerpt cover folder highlights",
    finish=_raindrop,
)
READECK = Product(
    "Readeck",
    date="created",
    tags="labels",
    archived="isarchived",
    favorite="ismarked",
    note="note",
    progress="readprogress",
    highlights="annotations",
    other="type",
    whole_progress=100,
)
READWISE = Product(
    "Readwise Reader",
    date="saveddate",
    tags="documenttags",
    state="location",
    progress="readingprogress",
    other="id seen",
    finish=_readwise,
)
WALLABAG = Product(
    "wallabag",
    url="url givenurl",
    date="createdat creationdate",
    tags="tags",
    archived="isarchived isread",
    favorite="isstarred isfav",
    html="content",
    highlights="annotations",
    other="mimetype language",
    quote=("quote", "text", "created_at"),
    day_first=True,
    finish=_wallabag,
)
PLAIN = Product(
    "a list of addresses",
    title="title name headline",
    date="savedat saved datesaved saveddate savedon added dateadded addedat addedon timeadded"
    " created createdat datecreated timestamp date",
    tags="tags tag labels keywords",
    archived="archived read",
    state="status",
    favorite="favorite favourite starred",
    note="note notes comment",
    # A workbook's rows say which sheet they are from.
    other="sheet",
    tag_separators=",;|",
)
