"""The OPDS catalogue, by the rules of Atom and OPDS 1.2, and as KOReader browses and syncs it."""

import asyncio
import io
import re
import threading
import zipfile
from unittest.mock import AsyncMock, Mock
from urllib.parse import quote

import feedparser
from fastapi import Response
from lxml import etree

from readcrawl.library.accounts import ATTEMPTS
from readcrawl.web import opds
from readcrawl.web.sessions import COOKIE
from tests.serving import save, settled
from tests.site import article

PASSWORD = "côrrect: horse"
KIND = "application/atom+xml;profile=opds-catalog;kind="
BOOK = "http://opds-spec.org/acquisition"


def fetched(client, href):
    """Also checks what every feed must hold."""
    head, reply = client.head(href), client.get(href)
    assert head.status_code == reply.status_code == 200 and not head.content
    assert "access-control-allow-origin" not in reply.headers
    feed, root = feedparser.parse(reply.content), etree.fromstring(reply.content)
    assert not feed.bozo and feed.version == "atom10" and feed.feed.author
    entries = root.findall("{*}entry")
    assert root[len(root) - len(entries) :] == entries
    for one in (root, *entries):
        assert [len(one.findall(f"{{*}}{name}")) for name in ("id", "title", "updated")] == [1] * 3
        assert re.fullmatch(r"[\d-]{10}T[\d:.]+(Z|\+00:00)", one.findtext("{*}updated"))
    assert not any(re.search('[ <>{}|^`"]', href) for href in root.xpath("//@href"))
    assert len({one.id for one in feed.entries}) == len(entries)
    feed["to"] = {link.rel: link for link in feed.feed.links}
    feed["kind"], feed["date"] = reply.headers["content-type"], head.headers["last-modified"]
    assert feed.to["self"].type == feed.kind and feed.to["start"].type == KIND + "navigation"
    for entry in feed.entries:
        (link,) = entry.links
        is_book = (link.rel, link.type) == (BOOK, "application/epub+zip")
        assert entry.content and is_book == (feed.kind == KIND + "acquisition")
    return feed


def books(client, href):
    feed = fetched(client, href)
    rest = books(client, feed.to["next"].href) if "next" in feed.to else []
    return [entry.links[0].href for entry in feed.entries] + rest


def text_of(reply):
    assert (reply.status_code, reply.headers["content-type"]) == (200, "application/epub+zip")
    with zipfile.ZipFile(io.BytesIO(reply.content)) as book:
        return "".join(book.read(name).decode() for name in book.namelist() if "html" in name)


def link(saved):
    return f"/opds/articles/{saved['id']}.epub"


def test_a_save_that_stays_pending_gives_no_file(monkeypatch):
    monkeypatch.setattr(opds, "book_reply", AsyncMock(return_value=Response(b"a stand-in", 503)))
    reply = asyncio.run(opds.article_book(1, Mock(), Mock()))
    assert (reply.status_code, reply.body) == (503, b"")


def test_an_e_reader(serve, site):
    server = serve("--public-url", "https://read.test")
    token = server.token("ida", PASSWORD)
    ida, reader, stranger = server.client(token), server.client(), server.client()
    reader.auth = ("ida", token)
    tag, title = "a/b & <c>?", "<b>Otters</b> & \x0b stoats"
    otters = settled(ida, save(ida, site.add("/a", article("otter")), tags=[tag]))
    ida.patch(f"/api/v1/saves/{otters['id']}", json={"ownTitle": title, "favorite": True})

    start = fetched(reader, "/opds")
    sections = {entry.title: entry.links[0] for entry in start.entries}
    assert all(fetched(reader, one.href).kind == one.type for one in sections.values())
    (entry,) = fetched(reader, sections["Favourites"].href).entries
    assert entry.title == title.replace("\x0b", "") and entry.title_detail.type == "text/plain"
    (tagged,) = fetched(reader, sections["Tags"].href).entries
    assert tagged.title == tag and books(reader, tagged.links[0].href) == [link(otters)]
    template = etree.fromstring(reader.get(start.to["search"].href).content).find("{*}Url")
    search = template.get("template").removeprefix("https://read.test")
    for words, found in (("stoats", [link(otters)]), ("beavers \x0b&", [])):
        assert books(reader, search.replace("{searchTerms}", quote(words))) == found

    # A pending save has its place and its link, and its download waits for it.
    release = threading.Event()
    slow = save(ida, site.add("/slow", lambda _: release.wait(60) and article("heron")))
    assert books(reader, "/opds/unread") == [link(slow), link(otters)]
    (first_book,) = books(reader, "/opds/book")
    threading.Timer(0.3, release.set).start()
    assert "heron" in text_of(reader.get(link(slow)))
    assert books(reader, "/opds/unread") == [link(slow), link(otters)]
    (book,) = books(reader, "/opds/book")
    assert book != first_book and re.search("heron.*otter", text_of(reader.get(book)), re.S)

    dates = [fetched(reader, "/opds/unread").date]
    assert reader.get("/opds/unread").headers["last-modified"] == dates[0]
    ida.patch(f"/api/v1/saves/{otters['id']}", json={"archived": True})
    dates.append(fetched(reader, "/opds/unread").date)
    ida.delete(f"/api/v1/saves/{slow['id']}")
    assert len({*dates, fetched(reader, "/opds/unread").date}) == 3
    assert books(reader, "/opds/archive") == [link(otters)]
    assert books(reader, "/opds/book") == [] and reader.get(book).status_code == 404

    many = [link(save(ida, f"{otters['url']}/{n}", tags=[tag])) for n in range(opds.PAGE_SIZE)]
    assert books(reader, tagged.links[0].href) == [*reversed(many), link(otters)]
    assert reader.get("/opds/unread?cursor=x").status_code == 422
    assert reader.get("/opds/other").status_code == 404

    stranger.auth = ("bo", server.token("bo"))
    assert books(stranger, "/opds/search") == [] == fetched(stranger, "/opds/tags").entries
    assert stranger.get(link(otters)).status_code == 404
    assert stranger.get("/opds", auth=("bo", token)).status_code == 401
    for path in ("/opds", "/opds/search.xml", book, link(otters)):
        for name, value in (("Cookie", f"{COOKIE}={token}"), ("Authorization", "Basic a")):
            refusal = server.anyone.get(path, headers={name: value, "Accept": "text/html"})
            assert refusal.status_code == 401 and "Basic" in refusal.headers["www-authenticate"]
    assert reader.get("/opds/", auth=("ida", PASSWORD)).status_code == 200
    for _ in range(ATTEMPTS["for this name"]):
        reader.head("/opds", auth=("ida", "a guess"))
    assert reader.get("/opds", auth=("ida", PASSWORD)).status_code == 429
    assert reader.get("/opds").status_code == 200
