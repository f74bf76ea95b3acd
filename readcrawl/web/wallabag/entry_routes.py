"""Saving, changing and deleting one entry, and its book and pictures."""

import asyncio
import hmac
import io
import re
import time
from typing import Any

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from readcrawl.extraction.imported_html import article_from_copy
from readcrawl.formats.epub import Chapter, write_epub
from readcrawl.library.errors import NotFound
from readcrawl.library.fields import saveable
from readcrawl.library.syncing import WholeSave, picture_signature
from readcrawl.library.views import titles
from readcrawl.model import Article, PageTooLarge, UsageError
from readcrawl.store.saves import Filter
from readcrawl.store.tags import key as tag_key
from readcrawl.urls import MAX_URL_LENGTH, normalize
from readcrawl.web.reader.files import picture_reply
from readcrawl.web.services import Id, Services, Using
from readcrawl.web.wallabag.protocol import PREFIX, App, Given, Values, reply, route, tags_in
from readcrawl.web.wallabag.shapes import Shaping, stand_in

router = APIRouter()

# Miniflux and KOReader give up after 10 s.
_WAIT_SECONDS = 7
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|head|body)[\s>]", re.I)


@route(router, "POST", "entries")
async def add_entry(app: App, given: Values, using: Using, shaping: Shaping) -> Response:
    deadline = time.monotonic() + _WAIT_SECONDS
    url, changes = saveable(given.text("url", MAX_URL_LENGTH)), _changes(given)
    private = await _private_copy(using, given.text("content", None), url)

    def add() -> int:
        with using.database.writing():
            known = using.syncing.id_at(app.id, url)
            old = using.syncing.one(app.id, known) if known else None
            names = tags_in(given, using, app.id)
            save, _ = using.saves.add(app.id, url, tags=names, private=private)
            if old and old.row.own_title:
                # Saving again sends the page's title, which must not undo the user's edit.
                changes.pop("own_title", None)
            using.saves.change(app.id, save["id"], changes)
        using.saves.announce_work()
        return int(save["id"])

    save = await _settled(using, app.id, await run_in_threadpool(add), deadline)
    return reply(await run_in_threadpool(shaping.entry, save))


@route(router, "GET", "entries/{save_id}")
def get_entry(save_id: Id, shaping: Shaping) -> Response:
    return shaping.reply(save_id)


@route(router, "PATCH", "entries/{save_id}")
async def change_entry(
    save_id: Id, app: App, given: Values, using: Using, shaping: Shaping
) -> Response:
    old, changes = await run_in_threadpool(using.syncing.one, app.id, save_id), _changes(given)
    if changes.get("own_title") in (titles(old.row)["title"] or old.row.url, old.row.url):
        # A client sends back the title that it was given, and that is no edit. While the save
        # was pending, that was its address.
        del changes["own_title"]
    if names := await run_in_threadpool(tags_in, given, using, app.id):
        # Apps know tags only in lower case.
        spellings = {tag_key(one): one for one in old.tags.values()}
        changes["tags"] = [spellings.get(tag_key(one), one) for one in names]
    if copy := await _private_copy(using, given.text("content", None), old.row.url):
        changes["copy"] = copy
    await run_in_threadpool(using.saves.change, app.id, save_id, changes)
    return await run_in_threadpool(shaping.reply, save_id)


@route(router, "DELETE", "entries/{save_id}")
def delete_entry(save_id: Id, app: App, given: Values, using: Using, shaping: Shaping) -> Response:
    wants_id = given.choice("expect", "entry", "id") == "id"
    entry = shaping.entry(using.syncing.one(app.id, save_id))
    using.saves.delete(app.id, save_id)
    return reply({"id": save_id} if wants_id else entry)


@route(router, "PATCH", "entries/{save_id}/reload")
async def reload_entry(save_id: Id, app: App, using: Using, shaping: Shaping) -> Response:
    await run_in_threadpool(using.saves.refresh, app.id, save_id)
    save = await _settled(using, app.id, save_id)
    if save.row.refresh == "failed":
        return Response(status_code=304)
    return reply(await run_in_threadpool(shaping.entry, save))


@router.api_route(f"{PREFIX}/api/entries/{{save_id}}/export.{{kind}}", methods=["GET", "HEAD"])
async def export_entry(save_id: Id, kind: str, app: App, using: Using) -> Response:
    if kind != "epub":
        raise UsageError("readcrawl exports an entry only as epub")
    return await book_reply(using, app.id, save_id)


async def book_reply(using: Services, user_id: int, save_id: int) -> Response:
    """Always a book, since Plato stores whatever comes. One without text says why."""
    save, book = await run_in_threadpool(using.syncing.one, user_id, save_id), io.BytesIO()
    if save.row.status == "pending":
        await run_in_threadpool(using.saves.hurry, user_id, save_id)
        save = await _settled(using, user_id, save_id)
    if save.article:
        await using.exports.write(book, "epub", user_id, Filter(ids=(save_id,)))
    else:
        article = stand_in(save)
        write_epub(book, article.title or "", [Chapter(article)], lambda _: None)
    headers = {"Content-Disposition": f'attachment; filename="{save_id}.epub"'}
    # The status has KOReader ask again at its next sync.
    status = 503 if save.row.status == "pending" else 200
    return Response(book.getvalue(), status, headers, "application/epub+zip")


@router.get(f"{PREFIX}/images/{{user_id}}/{{save_id}}/{{name}}/{{signature}}")
async def picture(user_id: Id, save_id: Id, name: str, signature: str, using: Using) -> Response:
    key = await run_in_threadpool(using.syncing.picture_key, user_id)
    expected = picture_signature(key, save_id, name)
    if not hmac.compare_digest(signature.encode(errors="replace"), expected.encode()):
        raise NotFound("no such image")
    response = await picture_reply(using, user_id, save_id, name)
    response.headers["Cache-Control"] = "private, max-age=2592000"
    return response


async def _settled(
    using: Services, user_id: int, save_id: int, deadline: float | None = None
) -> WholeSave:
    """Once its fetch is over, or as it is when the client will wait no longer."""
    deadline = deadline or time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline and await run_in_threadpool(
        using.syncing.is_waiting, user_id, save_id
    ):
        await asyncio.sleep(0.1)
    return await run_in_threadpool(using.syncing.one, user_id, save_id)


def _changes(given: Given) -> dict[str, Any]:
    values = {
        "archived": given.flag("archive"),
        "favorite": given.flag("starred"),
        "own_title": " ".join(given.label("title").split()) or None,
        "origin_url": given.text("origin_url", MAX_URL_LENGTH) or None,
    }
    return {name: one for name, one in values.items() if one is not None}


async def _private_copy(using: Services, html: str, url: str) -> Article | None:
    """A fragment is the article already. A whole page that yields none is kept whole."""
    if not html.strip():
        return None
    with using.admission.place(object()):
        if _WHOLE_PAGE.search(html, 0, 2000):
            found = await using.engine.extract(html, normalize(url), None)
            if isinstance(found, Article):
                return found
            if found.cause:
                # It is a notice, such as a bot check, so the server's own fetch may do better.
                return None
        try:
            copy = await run_in_threadpool(article_from_copy, html, normalize(url), None)
        except PageTooLarge as error:
            raise UsageError(f"content: {error}; nothing was saved") from error
    return copy if copy.content else None
