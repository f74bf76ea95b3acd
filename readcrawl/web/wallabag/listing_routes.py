"""Pages of entries, and which addresses are saved."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from readcrawl.library.sync_pages import Query, page_of
from readcrawl.model import UsageError
from readcrawl.store.saves import Filter
from readcrawl.web.services import Using
from readcrawl.web.wallabag.protocol import (
    App,
    Given,
    Values,
    encoded,
    reply,
    route,
    tags_in,
    token_in,
)
from readcrawl.web.wallabag.shapes import Shaping, date

router = APIRouter()

_MOST_TAGS = 100
_BYTES_AT_ONCE = 1 << 20


@route(router, "GET", "entries")
async def list_entries(
    request: Request, app: App, given: Values, using: Using, shaping: Shaping
) -> Response:
    page, size = given.number("page", 1), given.number("perPage", 30)
    if min(page, size) < 1:
        raise UsageError("page and perPage must be 1 or more")
    tags = await run_in_threadpool(tags_in, given, using, app.id)
    query = _query(request, given, size, tags)
    with_content = given.choice("detail", "full", "metadata") == "full"
    find = partial(page_of, using.database, app.id, token_in(request), query, page)
    if (found := await run_in_threadpool(find)).is_early:
        # A client asks next for what is later than this, so its second must be over first.
        await asyncio.sleep(found.as_of + 1.001 - time.time())
        found = await run_in_threadpool(find)
    as_of = date(found.as_of)

    def body() -> Iterator[bytes]:
        """One client asks for the whole library as one page."""
        counts = encoded({"page": page, "limit": size, "pages": found.pages, "total": found.total})
        data = bytearray(counts[:-1] + b',"_embedded":{"items":[')
        for number, save in enumerate(using.syncing.whole(app.id, found.ids)):
            entry = shaping.entry(save, with_content=with_content)
            entry["updated_at"] = min(entry["updated_at"], as_of)
            data += b"," * bool(number) + encoded(entry)
            if len(data) > _BYTES_AT_ONCE:
                yield bytes(data)
                data.clear()
        yield bytes(data + b"]}}")

    return StreamingResponse(body(), media_type="application/json")


def _query(request: Request, given: Given, size: int, tags: list[str]) -> Query:
    wanted = Filter(
        archived=given.flag("archive"),
        favorite=given.flag("starred"),
        site=given.text("domain_name") or None,
        # No save is public.
        ids=() if given.flag("public") else None,
        only_own=True,
    )
    return Query(
        wanted,
        size,
        tuple(tags[:_MOST_TAGS]),
        min(max(given.number("since", 0), 0), 2**40),
        given.choice("sort", "created", "updated", "archived"),
        is_rising=given.choice("order", "desc", "asc") == "asc",
        # Plato sends no name, and keeps its first download for ever. It gets a save once ready.
        without_pending="user-agent" not in request.headers and "since" in given.values,
    )


@route(router, "GET", "entries/exists")
def exists(request: Request, app: App, given: Values, using: Using) -> Response:
    def listed(name: str) -> list[str]:
        pairs = request.query_params.multi_items()
        return [value for key, value in pairs if key.startswith(f"{name}[")]

    urls, hashes = listed("urls"), listed("hashed_urls")
    if is_single := not (urls or hashes):
        urls, hashes = (
            [one] if (one := given.text(name, None)) else [] for name in ("url", "hashed_url")
        )
    if not (urls or hashes):
        raise UsageError("give url or hashed_url")
    by_hash = using.syncing.ids_by_hash(app.id) if hashes else {}
    found = {one: by_hash.get(one.lower()) for one in hashes}
    found |= {url: using.syncing.id_at(app.id, url) for url in urls}
    answers = {key: one if given.flag("return_id") else bool(one) for key, one in found.items()}
    return reply({"exists": max(answers.values(), key=bool)} if is_single else answers)
