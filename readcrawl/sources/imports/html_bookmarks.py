"""Exports in HTML: the Netscape format of browsers, Pocket's ril_export.html and Instapaper's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

from readcrawl.sources import values
from readcrawl.sources.imports import instapaper
from readcrawl.sources.imports.bookmark import Bookmark, Collection
from readcrawl.sources.imports.dates import unix_time
from readcrawl.sources.limits import limited

_NETSCAPE = re.compile(r"<!DOCTYPE\s+NETSCAPE-Bookmark|<DT>\s*<(A|H3)\s[^<>]*ADD_DATE=", re.I)
_POCKET = re.compile(r"<title>\s*Pocket Export|<a\s[^<>]*time_added=", re.I)
_INSTAPAPER = re.compile(r"<title>\s*Instapaper:\s+Export", re.I)
# linkding does not name itself. Its links have the same three attributes as Pinboard's.
_LINKDING = re.compile(r"<A(?=[^<>]*\sPRIVATE=)(?=[^<>]*\sTOREAD=)(?=[^<>]*\sTAGS=)", re.I)
_PINBOARD = re.compile(r"<title>\s*Pinboard", re.I)
_READECK = re.compile(r"<title>\s*Readeck\s+Bookmarks", re.I)
_HEAD_CHARACTERS = 20_000

_STRUCTURE = frozenset(("a", "h1", "h3", "dl", "dt", "dd"))
_PSEUDO_LINK = re.compile(r"(place|about|chrome|edge|brave|opera|vivaldi):", re.I)
_ROOT_MARKS = frozenset(("personal_toolbar_folder", "unfiled_bookmarks_folder"))
# Browsers' top folders, which are not tags, where no attribute marks them.
_ROOT_NAMES = frozenset(
    (
        "bookmarks,bookmarks bar,bookmarks menu,bookmarks toolbar,other bookmarks,mobile bookmarks"
        ",favorites,favourites,favorites bar,other favorites,reading list,unsorted,favoriten"
        ",lesezeichenmenü,weitere lesezeichen,mobile lesezeichen,favoris,autres favoris"
        ",favoritos,otros marcadores"
    ).split(",")
)
_ARCHIVED_TAGS = frozenset(("linkding:bookmarks.archived", "linkding:archived"))
_NOTE_MARKER = re.compile(r"\[/?linkding-notes\]")
# Without a bound, folders nested without end would give each link thousands of tags.
_MAX_FOLDERS = 20


@dataclass(slots=True)
class _Section:
    """A tag that gives the file its structure, and the text up to the next. `/dl` ends `dl`."""

    tag: str
    line: int
    attributes: dict[str, str]
    texts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.texts)


def read(html: str) -> Collection | None:
    """The links in a bookmarks file or a service's HTML export. None for any other HTML."""
    if _NETSCAPE.search(html, 0, _HEAD_CHARACTERS):
        head = html[:_HEAD_CHARACTERS]
        if _READECK.search(head):
            return Collection("Readeck", limited(_readeck(html)))
        is_linkding = bool(_LINKDING.search(head)) and not _PINBOARD.search(head)
        source = "linkding" if is_linkding else "browser bookmarks"
        return Collection(source, limited(_netscape(html, is_linkding)))
    if _POCKET.search(html, 0, _HEAD_CHARACTERS):
        return Collection("Pocket", limited(_pocket(html)))
    if _INSTAPAPER.search(html, 0, _HEAD_CHARACTERS):
        return Collection(instapaper.SOURCE, limited(_instapaper(html)))
    return None


def _pocket(html: str) -> Iterator[Bookmark]:
    archived = False
    for section in _sections(html):
        if section.tag == "h1":
            archived = "archive" in section.text.lower()
        elif section.tag == "a" and "href" in section.attributes:
            yield replace(_link(section, ()), archived=archived)


def _instapaper(html: str) -> Iterator[Bookmark]:
    folder = ""
    for section, following in pairwise(chain(_sections(html), [_Section("", 0, {})])):
        if section.tag == "h1":
            folder = section.text
        elif section.tag == "a" and "href" in section.attributes:
            after = following.text.strip().removeprefix(":") if following.tag == "/a" else ""
            yield instapaper.in_folder(
                replace(_link(section, ()), note=values.prose(after)), folder
            )


def _readeck(html: str) -> Iterator[Bookmark]:
    """Readeck's folders are states, not tags."""
    folder = ""
    for section in _sections(html):
        if section.tag == "h3":
            folder = section.text.strip()
        elif section.tag == "a" and "href" in section.attributes:
            link = _link(section, ())
            yield replace(link, archived=folder == "Archived", favorite=folder == "Favorite")


def _netscape(html: str, is_linkding: bool) -> Iterator[Bookmark]:
    paths: list[tuple[str, ...]] = [()]
    heading: tuple[str, ...] = ()
    # The latest link is held back until it is clear whether a note follows.
    link: Bookmark | None = None
    for section in _sections(html):
        if link and section.tag not in ("/a", "/dt"):
            yield replace(link, note=_note(section.text)) if section.tag == "dd" else link
            link = None
        if section.tag == "h3":
            heading = () if _is_root(section, paths[-1]) else (section.text,)
        elif section.tag == "dl":
            paths.append((*paths[-1], *heading)[-_MAX_FOLDERS:])
            heading = ()
        elif section.tag == "/dl" and len(paths) > 1:
            paths.pop()
        elif section.tag == "a" and "href" in section.attributes:
            link = (
                None
                if _PSEUDO_LINK.match(section.attributes["href"])
                else _link(section, paths[-1])
            )
            # TOREAD=0 means read, except in linkding, where it is the default.
            if link and section.attributes.get("toread") == "0" and not is_linkding:
                link = replace(link, archived=True)
    if link:
        yield link


def _note(description: str) -> str | None:
    """linkding puts the user's notes after the page's description, between markers."""
    return "\n\n".join(filter(None, map(values.prose, _NOTE_MARKER.split(description)))) or None


def _is_root(heading: _Section, parents: tuple[str, ...]) -> bool:
    return (
        not _ROOT_MARKS.isdisjoint(heading.attributes)
        or heading.attributes.get("id") == "com.apple.ReadingList"
        or (not parents and heading.text.strip().lower() in _ROOT_NAMES)
    )


def _link(section: _Section, folders: tuple[str, ...]) -> Bookmark:
    attributes = section.attributes
    url = values.address(attributes["href"])
    tags = values.tags([*attributes.get("tags", "").split(","), *folders])
    return Bookmark(
        section.line,
        url,
        title=values.title(section.text, url),
        saved_at=unix_time(attributes.get("add_date") or attributes.get("time_added")),
        tags=tuple(tag for tag in tags if tag not in _ARCHIVED_TAGS),
        archived=not _ARCHIVED_TAGS.isdisjoint(tags),
    )


def _sections(html: str) -> Iterator[_Section]:
    # The file is read as tokens, since a tree nests each unclosed DT and has a depth limit.
    from turbohtml import TokenType, tokenize

    section = _Section("", 1, {})
    for token in tokenize(html):
        if token.type is TokenType.TEXT:
            section.texts.append(token.data or "")
        elif token.tag == "br":
            section.texts.append("\n")
        elif (tag := token.tag or "") in _STRUCTURE:
            yield section
            name = tag if token.type is TokenType.START_TAG else f"/{tag}"
            section = _Section(name, token.line, dict(token.attrs or ()))
    yield section
