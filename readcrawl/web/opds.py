"""The library as an OPDS 1.2 catalogue, for e-readers."""

import hashlib
import io
import time
import uuid
from base64 import b64decode
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import formatdate
from functools import lru_cache, partial
from typing import Annotated, Any
from urllib.parse import urlencode
from xml.sax.saxutils import quoteattr

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from readcrawl.formats import atom
from readcrawl.formats.atom import add
from readcrawl.library.accounts import User
from readcrawl.library.errors import NotFound
from readcrawl.store.saves import Filter
from readcrawl.web.fields import Line, Name
from readcrawl.web.services import Id, Services, Using, client_of, origin_of
from readcrawl.web.wallabag.entry_routes import book_reply

router = APIRouter(prefix="/opds")
_get = partial(router.api_route, methods=["GET", "HEAD"])

PAGE_SIZE = 50
_NAVIGATION = "application/atom+xml;profile=opds-catalog;kind=navigation"
_ACQUISITION = "application/atom+xml;profile=opds-catalog;kind=acquisition"
_SEARCH = "application/opensearchdescription+xml"
_EPUB = "application/epub+zip"
_LISTS = {
    "unread": Filter(archived=False, from_feed=False),
    "favourites": Filter(favorite=True),
    "archive": Filter(archived=True),
}


def _user(request: Request, using: Using) -> User:
    """FastAPI's own HTTPBasic refuses a password that is not ASCII."""
    kind, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        given = b64decode(encoded) if kind.lower() == "basic" else b""
        text = given.decode()
    except UnicodeDecodeError:
        text = given.decode("latin-1")
    except ValueError:
        text = ""
    name, _, password = text.partition(":")
    if user := password and using.app_logins.user_with(name, password, client_of(request)):
        return user
    challenge = {"WWW-Authenticate": 'Basic realm="readcrawl", charset="UTF-8"'}
    raise HTTPException(401, "give your name, and your password or an API token", challenge)


Owner = Annotated[User, Depends(_user)]


@dataclass(slots=True)
class _Change:
    digest: bytes = b""
    second: int = 0


@lru_cache(maxsize=2000)
def _last_change(user_id: int, address: str) -> _Change:
    """A save that leaves a list leaves no date in it, so feeds are compared with the last reply."""
    return _Change()


class _Feed:
    def __init__(self, request: Request, user: Owner) -> None:
        self.user, self._url = user, request.url
        self._root = atom.empty_feed()

    def entry(self, key: str, title: str, text: str, updated: str | None = None) -> Any:
        entry = add(self._root, "entry")
        add(entry, "id", self._id(key))
        add(entry, "title", title)
        add(entry, "updated", updated)
        add(entry, "content", text, type="text")
        return entry

    def section(self, href: str, title: str, text: str, kind: str = _ACQUISITION) -> None:
        add(self.entry(href, title, text), "link", rel="subsection", href=href, type=kind)

    def book(self, href: str, title: str, text: str, author: str, updated: str) -> Any:
        entry = self.entry(href, title, text, updated)
        add(add(entry, "author"), "name", author)
        add(entry, "link", rel="http://opds-spec.org/acquisition", href=href, type=_EPUB)
        return entry

    def reply(self, title: str, kind: str = _ACQUISITION, cursor: str | None = None) -> Response:
        root, entries, here = self._root, list(self._root), _href(self._url)
        add(root, "id", self._id(_href(self._url.remove_query_params("cursor"))))
        add(root, "title", title)
        add(root, "updated")
        add(add(root, "author"), "name", "readcrawl")
        add(root, "link", rel="self", href=here, type=kind)
        add(root, "link", rel="start", href="/opds", type=_NAVIGATION)
        add(root, "link", rel="search", href="/opds/search.xml", type=_SEARCH)
        if cursor:
            following = _href(self._url.include_query_params(cursor=cursor))
            add(root, "link", rel="next", href=following, type=kind)
        # Atom wants the entries last.
        root.extend(entries)
        change = _last_change(self.user.id, here)
        if (digest := hashlib.sha256(atom.serialized(root)).digest()) != change.digest:
            # KOReader shows its stored copy until this date differs, even within one second.
            change.second, change.digest = max(int(time.time()), change.second + 1), digest
        for date in root.iter("{*}updated"):
            date.text = date.text or datetime.fromtimestamp(change.second, UTC).isoformat()
        headers = {"Last-Modified": formatdate(change.second, usegmt=True)}
        return Response(atom.document(root), headers=headers, media_type=kind)

    def _id(self, key: str) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, f"readcrawl:{self.user.name}:{key}").urn


Feed = Annotated[_Feed, Depends()]


@_get("")
@_get("/")
def start(feed: Feed) -> Response:
    for name in _LISTS:
        feed.section(f"/opds/{name}", name.title(), "Each article as a book, the newest first")
    feed.section("/opds/tags", "Tags", "Articles by their tags", _NAVIGATION)
    feed.section("/opds/book", "Unread as one book", f"The newest {PAGE_SIZE} articles")
    return feed.reply("readcrawl", _NAVIGATION)


@_get("/tags")
def tags(feed: Feed, using: Using) -> Response:
    for name, count in using.saves.tags(feed.user.id).items():
        feed.section(f"/opds/tag?{urlencode({'name': name})}", name, f"Articles: {count}")
    return feed.reply("Tags", _NAVIGATION)


@_get("/tag")
def tagged(feed: Feed, using: Using, name: Name, cursor: str | None = None) -> Response:
    return _articles(feed, using, name, Filter(tag=name), cursor)


@_get("/search")
def search(feed: Feed, using: Using, q: Line = "", cursor: str | None = None) -> Response:
    return _articles(feed, using, f"Search: {q}", Filter(query=q), cursor)


@_get("/search.xml")
def search_description(request: Request, using: Using, _: Owner) -> Response:
    template = quoteattr(origin_of(request, using) + "/opds/search?q={searchTerms}")
    return Response(
        '<?xml version="1.0" encoding="UTF-8"?>'
        '<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">'
        "<ShortName>readcrawl</ShortName><Description>Search your saves</Description>"
        f'<Url type="{_ACQUISITION}" template={template}/></OpenSearchDescription>',
        media_type=_SEARCH,
    )


@_get("/book")
def one_book(feed: Feed, using: Using) -> Response:
    if saves := _newest_unread(using, feed.user):
        # KOReader downloads a link once, and names the file by its title. So both follow the list.
        mark = hashlib.sha256(repr([save["id"] for save in saves]).encode()).hexdigest()[:6]
        date, names = saves[0]["savedAt"], (save["title"] or save["url"] for save in saves)
        title = f"Unread, {date[:10]} ({mark})"
        feed.book(f"/opds/unread.epub?list={mark}", title, " · ".join(names), "readcrawl", date)
    return feed.reply("Unread as one book")


@_get("/unread.epub")
async def unread_book(user: Owner, using: Using) -> Response:
    if not (saves := await run_in_threadpool(_newest_unread, using, user)):
        raise NotFound("no unread save has an article")
    book, wanted = io.BytesIO(), Filter(ids=tuple(save["id"] for save in saves))
    with using.admission.place(object()):
        await using.exports.write(book, "epub", user.id, wanted)
    name = f"readcrawl-{datetime.now():%Y-%m-%d-%H%M}.epub"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(book.getvalue(), headers=headers, media_type=_EPUB)


@_get("/articles/{save_id}.epub")
async def article_book(save_id: Id, user: Owner, using: Using) -> Response:
    book = await book_reply(using, user.id, save_id)
    # KOReader keeps a download in its queue for as long as that leaves no bytes behind.
    return book if book.status_code == 200 else Response(None, 503, {"Retry-After": "30"})


@_get("/{name}")
def listed(name: str, feed: Feed, using: Using, cursor: str | None = None) -> Response:
    if name not in _LISTS:
        raise NotFound("no such list")
    return _articles(feed, using, name.title(), _LISTS[name], cursor)


def _articles(
    feed: _Feed, using: Services, title: str, wanted: Filter, cursor: str | None
) -> Response:
    """A pending save has its place too, since a sync never looks below its last download."""
    found = using.saves.listing(feed.user.id, wanted, cursor, PAGE_SIZE)
    for save in found["items"]:
        name, href = save["title"] or save["url"], f"/opds/articles/{save['id']}.epub"
        text = save["message"] or save["excerpt"] or save["url"]
        if save["status"] == "pending":
            text = "This page has not been fetched yet."
        entry = feed.book(href, name, text, save["siteName"], save["savedAt"])
        for tag in save["tags"]:
            add(entry, "category", term=tag)
    return feed.reply(title, cursor=found["next"])


def _newest_unread(using: Services, user: User) -> Any:
    wanted = Filter(archived=False, from_feed=False, status="ready")
    return using.saves.listing(user.id, wanted, None, PAGE_SIZE)["items"]


def _href(url: Any) -> str:
    """Without the host, so that a link is right behind any proxy."""
    return f"{url.path}?{url.query}".removesuffix("?")
