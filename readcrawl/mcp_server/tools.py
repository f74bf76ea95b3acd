"""The tools `read` and `map`."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Annotated
from urllib.parse import unquote

from mcp.types import CallToolResult, TextContent
from pydantic import Field

from readcrawl.crawl.embedded import EmbeddedEngine
from readcrawl.crawl.following.embedded import mapped
from readcrawl.extraction.limits import MAX_TEXT_SIZE
from readcrawl.file_types import binary_format
from readcrawl.formats.pieces import pieces
from readcrawl.mcp_server.answers import Answer, Question, from_content, from_source
from readcrawl.model import Failure, Outcome, UsageError, Wanted
from readcrawl.sources.decoding import to_text
from readcrawl.urls import mask_password

_KEPT_ANSWERS, _KEPT_SECONDS = 16, 3600
_HEAD_FIELDS = ("title", "byline", "publishedTime", "url", "partial")
_LONGEST_FIELD = 2000
# Clients give up on a tool after a minute.
_MAP_SECONDS = 40
_MOST_MAPPED = 5000

_Url = Annotated[str, Field(description="An http or https address.")]
_Piece = Annotated[int, Field(ge=1, description="Which piece of a long reply.")]
_Globs = Annotated[tuple[str, ...], Field(max_length=50, description="Paths such as /docs/api/*.")]


class Tools:
    def __init__(self, engine: EmbeddedEngine, piece_length: int) -> None:
        self._engine, self._piece_length = engine, piece_length
        # Answers are kept so that all pieces are of one version of a page, and cost one download.
        self._answers: OrderedDict[object, tuple[Answer, float]] = OrderedDict()

    async def read(
        self,
        url: _Url,
        find: Annotated[str, Field(max_length=1000, description="Words to look for.")] = "",
        piece: _Piece = 1,
        links: Annotated[bool, Field(description="Keep the addresses of links.")] = False,
        images: Annotated[bool, Field(description="Keep the addresses of images.")] = False,
    ) -> CallToolResult:
        name, _, quoted = url.strip().partition("#")[2].partition(":~:text=")
        # A fragment that starts with / or ! is a script's route, and so part of the address.
        fragment = "" if name.startswith(("/", "!")) else unquote(name)
        asked = Question(url, fragment, find.strip() or unquote(quoted), links, images)
        return await self._piece(piece, asked, partial(self._read, asked))

    async def map(
        self, url: _Url, include: _Globs = (), exclude: _Globs = (), piece: _Piece = 1
    ) -> CallToolResult:
        asked = url, include, exclude
        return await self._piece(piece, asked, partial(self._map, *asked))

    async def _piece(
        self, piece: int, key: object, make: Callable[[], Awaitable[Answer | Failure]]
    ) -> CallToolResult:
        answer, made_at = self._answers.get(key, (None, 0))
        if answer is None or piece == 1 or time.monotonic() - made_at >= _KEPT_SECONDS:
            if isinstance(made := await make(), Failure):
                return reply(f"{made.outcome}: {made.detail}", is_error=True)
            answer, made_at = made, time.monotonic()
        self._answers[key] = answer, made_at
        self._answers.move_to_end(key)
        if len(self._answers) > _KEPT_ANSWERS:
            self._answers.popitem(last=False)
        if piece > (count := len(answer.pieces)):
            return reply(f"there is no piece {piece}; the last is {count}", is_error=True)
        return reply(answer.piece(piece))

    async def _read(self, asked: Question) -> Answer | Failure:
        wanted = Wanted(asked.url)
        found, note = await self._engine.fetched(wanted)
        # The first try keeps the minimum length, which is what sends a short page to the browser.
        if is_short := isinstance(found, Failure) and found.outcome is Outcome.TOO_SHORT:
            found, note = await self._engine.fetched(replace(wanted, min_length=1, refresh="never"))
        if isinstance(found, Failure):
            return await self._source(asked, found)
        fields = found.to_dict()
        head = {name: fields[name] for name in _HEAD_FIELDS}
        head["note"] = note if found.partial or found.cache == "stale" else None
        short: dict[str, object] = {name: one[:_LONGEST_FIELD] for name, one in head.items() if one}
        answer = await asyncio.to_thread(
            from_content, short, found.content, asked, self._piece_length
        )
        if is_short:
            answer.note("the page has little text, so its content may need a login or a script")
        return answer

    async def _source(self, asked: Question, failure: Failure) -> Answer | Failure:
        if failure.outcome is not Outcome.UNSUPPORTED_TYPE:
            return failure
        body = await self._engine.resource(asked.url, MAX_TEXT_SIZE)
        if isinstance(body, Failure) or binary_format(body) or "\0" in (text := to_text(body)):
            return failure
        return from_source(mask_password(asked.url), text, asked, self._piece_length)

    async def _map(self, url: str, include: _Globs, exclude: _Globs) -> Answer | Failure:
        try:
            found = await mapped(
                self._engine,
                Wanted(url),
                limit=_MOST_MAPPED,
                depth=None,
                include=include,
                exclude=exclude,
                seconds=_MAP_SECONDS,
            )
        except UsageError as error:
            return Failure(Outcome.INVALID_URL, str(error))
        if isinstance(found, Failure):
            return found
        answer = Answer(
            {"pages": len(found.urls)}, pieces("\n".join(found.urls), self._piece_length)
        )
        for remark in found.remarks:
            answer.note(" ".join(remark.split()[1:]))
        return answer


def reply(text: str, *, is_error: bool = False) -> CallToolResult:
    encodable = text.encode(errors="replace").decode()
    return CallToolResult(content=[TextContent(type="text", text=encodable)], is_error=is_error)
