"""Exports in HTML: the Netscape format of browsers, Pocket's and Instapaper's; and OPML.

turbohtml is imported late, because every run loads this module and few read such a file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from readcrawl.sources import values
from readcrawl.sources.feeds.schemes import web_address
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
_LONGEST_FEED_NAME = 300


@dataclass(slots=True)
class _Section:
    """A tag that gives the file its structure, and the text up to the next. `/dl` ends `dl`."""

    tag: str
    line: int
    attributes: dict[str, str]
    # By the tag that they follow. A link also has those after its `/a` and its `dd`.
    texts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def text(self, after: str | None = None) -> str:
        return "".join(self.texts[after or self.tag])


def source_of(html: str) -> str | None:
    """The name of what exported the file. None for any other HTML."""
    head = html[:_HEAD_CHARACTERS]
    if _NETSCAPE.search(head):
        if _READECK.search(head):
            return "Readeck"
        is_linkding = _LINKDING.search(head) and not _PINBOARD.search(head)
        return "linkding" if is_linkding else "browser bookmarks"
    if _POCKET.search(head):
        return "Pocket"
    return instapaper.SOURCE if _INSTAPAPER.search(head) else None


def read(html: str, source: str) -> Collection:
    is_flat = source in ("Pocket", "Readeck", instapaper.SOURCE)
    links = _under_headings(html, source) if is_flat else _in_folders(html, source == "linkding")
    return Collection(source, limited(links))


def read_opml(text: str) -> Collection:
    """The feeds that a feed reader exports. They are read as HTML, which forgives a bare &."""
    import turbohtml

    names = {}
    for outline in turbohtml.parse(text, positions=False).select("outline[xmlurl]"):
        if address := (outline.attr("xmlurl") or "").strip():
            name = outline.attr("text") or outline.attr("title") or ""
            names[web_address(address)] = " ".join(name.split())[:_LONGEST_FEED_NAME]
    return Collection("OPML", [], tuple(names), feed_names=names)


def _under_headings(html: str, source: str) -> Iterator[Bookmark]:
    """These services list their links under headings such as "Archive", which are states."""
    heading = ""
    for section in _sections(html):
        if section.tag == ("h3" if source == "Readeck" else "h1"):
            heading = section.text().strip()
        elif section.tag == "a" and "href" in section.attributes:
            link = _link(section)
            if source == "Pocket":
                yield replace(link, archived="archive" in heading.lower())
            elif source == "Readeck":
                yield replace(link, archived=heading == "Archived", favorite=heading == "Favorite")
            else:
                note = values.prose(section.text("/a").strip().removeprefix(":"))
                yield instapaper.in_folder(replace(link, note=note), heading)


def _in_folders(html: str, is_linkding: bool) -> Iterator[Bookmark]:
    paths: list[tuple[str, ...]] = [()]
    heading: tuple[str, ...] = ()
    for section in _sections(html):
        href = section.attributes.get("href")
        if section.tag == "h3":
            heading = () if _is_root(section, paths[-1]) else (section.text(),)
        elif section.tag == "dl":
            paths.append((*paths[-1], *heading)[-_MAX_FOLDERS:])
            heading = ()
        elif section.tag == "/dl" and len(paths) > 1:
            paths.pop()
        elif section.tag == "a" and href is not None and not _PSEUDO_LINK.match(href):
            # TOREAD=0 means read, except in linkding, where it is the default.
            is_read = section.attributes.get("toread") == "0" and not is_linkding
            yield _link(section, paths[-1], is_read, _note(section.text("dd")))


def _note(description: str) -> str | None:
    """linkding puts the user's notes after the page's description, between markers."""
    return "\n\n".join(filter(None, map(values.prose, _NOTE_MARKER.split(description)))) or None


def _is_root(heading: _Section, parents: tuple[str, ...]) -> bool:
    return (
        not _ROOT_MARKS.isdisjoint(heading.attributes)
        or heading.attributes.get("id") == "com.apple.ReadingList"
        or (not parents and heading.text().strip().lower() in _ROOT_NAMES)
    )


def _link(
    section: _Section, folders: tuple[str, ...] = (), is_read: bool = False, note: str | None = None
) -> Bookmark:
    attributes = section.attributes
    url = values.address(attributes["href"])
    tags = values.tags([*attributes.get("tags", "").split(","), *folders])
    return Bookmark(
        section.line,
        url,
        title=values.title(section.text(), url),
        saved_at=unix_time(attributes.get("add_date") or attributes.get("time_added")),
        tags=tuple(tag for tag in tags if tag not in _ARCHIVED_TAGS),
        archived=is_read or not _ARCHIVED_TAGS.isdisjoint(tags),
        note=note,
    )


def _sections(html: str) -> Iterator[_Section]:
    # The file is read as tokens, since a tree nests each unclosed DT and has a depth limit.
    from turbohtml import TokenType, tokenize

    section, name = _Section("", 1, {}), ""
    for token in tokenize(html):
        if token.type is TokenType.TEXT:
            section.texts[name].append(token.data or "")
        elif token.tag == "br":
            section.texts[name].append("\n")
        elif (tag := token.tag or "") in _STRUCTURE:
            name = tag if token.type is TokenType.START_TAG else f"/{tag}"
            if section.tag != "a" or name not in ("/a", "/dt", "dd"):
                yield section
                section = _Section(name, token.line, dict(token.attrs or ()))
    yield section
