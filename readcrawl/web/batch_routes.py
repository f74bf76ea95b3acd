"""Many addresses in, and a line for each as it finishes."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse
from pydantic import Field
from starlette.types import Message, Send

from readcrawl.model import Failure, Outcome
from readcrawl.urls import mask_password
from readcrawl.web.article_options import Fetching, Shaping
from readcrawl.web.deadlines import BODY_IDLE_SECONDS
from readcrawl.web.extraction_routes import fetch
from readcrawl.web.fields import Address, Body
from readcrawl.web.services import Using, may_extract

MAX_ADDRESSES = 100
_AT_ONCE = 8
_WAIT_FOR_ROOM = 60
# JSON allows these in a string, but some clients split lines at them.
_OTHER_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

router = APIRouter(tags=["extraction"], dependencies=[Depends(may_extract)])


class Addresses(Body):
    urls: Annotated[list[Address], Field(min_length=1, max_length=MAX_ADDRESSES)]


class _Lines(StreamingResponse):
    media_type = "application/x-ndjson"

    def __init__(self, lines: AsyncGenerator[bytes, None], status_code: int = 200) -> None:
        # Without the header, nginx would hold the lines back.
        super().__init__(lines, status_code, {"X-Accel-Buffering": "no"})
        self._lines = lines

    async def stream_response(self, send: Send) -> None:
        """A client that stops reading is cut off, or it would hold its pages for ever."""

        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(BODY_IDLE_SECONDS):
                await send(message)

        with suppress(TimeoutError):
            async with aclosing(self._lines):
                await super().stream_response(send_in_time)


@router.post("/api/v1/articles", response_class=_Lines)
async def fetch_articles(
    batch: Addresses, using: Using, fetching: Fetching, shape: Shaping
) -> _Lines:
    """A line of JSON for each address, as it finishes. robots.txt is obeyed."""
    using.admission.check_room(object())
    options = replace(shape.asked_in(fetching), obey_robots=True)

    async def line(index: int, url: str) -> bytes:
        found = await fetch(using, url, options, _WAIT_FOR_ROOM)
        fields: dict[str, Any] = {"index": index, "input": mask_password(url)}
        if isinstance(found, Failure):
            fields |= {"outcome": found.outcome, "detail": found.detail, "article": None}
        else:
            fields |= {"outcome": Outcome.OK, "detail": None, "article": await shape.as_json(found)}
        text = json.dumps(fields, ensure_ascii=False).translate(_OTHER_LINE_ENDS)
        return f"{text}\n".encode(errors="replace")

    async def lines() -> AsyncGenerator[bytes, None]:
        waiting = (asyncio.create_task(line(*one)) for one in enumerate(batch.urls))
        running: set[asyncio.Task[bytes]] = set()
        # These tasks outlive a client that leaves, since their downloads still take places.
        while running := running | set(islice(waiting, _AT_ONCE - len(running))):
            done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                yield task.result()

    return _Lines(lines())
