"""A request's body, received within its size limit and its deadline."""

import asyncio
import tempfile
import time
from contextlib import AsyncExitStack

from fastapi import HTTPException
from starlette.types import Message, Receive

from readcrawl.web.body_memory import BodyMemory
from readcrawl.web.deadlines import BodyDeadline
from readcrawl.web.json_size import check_json_size

_IN_MEMORY_BYTES = 64 * 1024


def too_large(limit: int) -> HTTPException:
    size = f"{limit >> 30} GB" if limit >> 30 else f"{limit >> 20} MB"
    return HTTPException(413, f"the body is larger than {size}")


class RequestBody:
    def __init__(self, receive: Receive, limit: int) -> None:
        self._receive = receive
        self._limit = limit
        self._deadline = BodyDeadline()
        self._received = 0
        self._is_complete = False
        # Once the reply has begun, it is too late for another status.
        self.is_answered = False

    async def next_part(self) -> Message:
        if self._is_complete:
            # All that can follow is the news that the client has gone.
            return await self._receive()
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._deadline.seconds_left):
                message = await self._receive()
        except TimeoutError:
            slow = HTTPException(408, "the body arrived too slowly", {"Connection": "close"})
            return self._give_up(slow)
        size = len(message.get("body", b""))
        self._deadline.count(time.monotonic() - started, size)
        self._received += size
        if self._received > self._limit:
            return self._give_up(too_large(self._limit))
        self._is_complete = not message.get("more_body")
        return message

    async def whole(self, memory: BodyMemory, held: AsyncExitStack, *, is_json: bool) -> Message:
        """The parts wait in a temporary file until all have come and there is memory for them.

        That memory stays reserved until `held` is closed.
        """
        message = await self.next_part()
        if not message.get("more_body") and len(message.get("body", b"")) <= _IN_MEMORY_BYTES:
            return message
        with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as parts:
            while message["type"] == "http.request":
                parts.write(message.pop("body", b""))
                if not message.get("more_body"):
                    if parts.tell() > _IN_MEMORY_BYTES:
                        await held.enter_async_context(memory.reserved(parts.tell()))
                    parts.seek(0)
                    body = parts.read()
                    if is_json:
                        check_json_size(body)
                    return {**message, "body": body}
                message = await self.next_part()
        return message

    def _give_up(self, refusal: HTTPException) -> Message:
        if self.is_answered:
            return {"type": "http.disconnect"}
        raise refusal
