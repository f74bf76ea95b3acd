"""A request's body, received from a known sender within its size limit, room and deadline."""

import asyncio
import re
import shutil
import tempfile
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import ExitStack

from fastapi import HTTPException
from starlette.types import Message, Receive

from readcrawl.web.body_room import Room, in_words
from readcrawl.web.deadlines import BODY_IDLE_SECONDS

SMALL_BYTES = 64 * 1024
_BYTES_PER_SECOND = 1024
MAX_VALUES = 100_000
# Outside strings, every value but the outermost follows a comma or an opening bracket.
_TOO_MANY = re.compile(rb'(?:(?:[^",\[{]++|"[^"]*+")*+[,\[{]){%d}+' % MAX_VALUES)


def too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the body is larger than {in_words(limit)}")


class RequestBody:
    def __init__(
        self,
        receive: Receive,
        limit: int,
        room: Room,
        declared_bytes: int,
        identify: Callable[[], Awaitable[Hashable]] | None,
    ) -> None:
        """`identify` names the sender or refuses them. It is None if there is no body."""
        self._receive = receive
        self._limit = limit
        self._room = room
        self._declared_bytes = declared_bytes
        self._identify = identify
        self._sender: Hashable = None
        self._seconds_left = BODY_IDLE_SECONDS
        self._received = self._held = 0
        self._is_complete = False
        # Once the reply has begun, it is too late for another status.
        self.is_answered = False

    async def next_part(self) -> Message:
        if self._is_complete:
            # All that can follow is the news that the client has gone.
            return await self._receive()
        try:
            return await self._checked_part()
        except HTTPException:
            if self.is_answered:
                return {"type": "http.disconnect"}
            raise

    async def whole(self, memory: Room, held: ExitStack, *, is_json: bool) -> Message:
        """The parts wait in a temporary file until all have come and there is memory for them.

        That memory stays reserved until `held` is closed.
        """
        message = await self.next_part()
        if not message.get("more_body") and len(message.get("body", b"")) <= SMALL_BYTES:
            return message
        with tempfile.SpooledTemporaryFile(SMALL_BYTES) as parts:
            while message["type"] == "http.request":
                parts.write(message.pop("body", b""))
                if not message.get("more_body"):
                    if (size := parts.tell()) > SMALL_BYTES:
                        await memory.take_in_turn(self._sender, size)
                        held.callback(memory.give_back, self._sender, size)
                    parts.seek(0)
                    body = parts.read()
                    if is_json:
                        check_json_size(body)
                    return {**message, "body": body}
                message = await self.next_part()
        return message

    def close(self) -> None:
        if self._held:
            self._room.give_back(self._sender, self._held)

    async def _checked_part(self) -> Message:
        if self._identify and self._sender is None:
            self._sender = await self._identify()
            if self._declared_bytes > SMALL_BYTES:
                self._room.check(self._sender, self._declared_bytes)
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left):
                message = await self._receive()
        except TimeoutError:
            closing = {"Connection": "close"}
            raise HTTPException(408, "the body arrived too slowly", closing) from None
        size = len(message.get("body", b""))
        # Waiting uses up the time left, and each byte buys a little back. So a silence or a drip
        # ends soon, while a large upload on a slow line has all the time it needs.
        earned = size / _BYTES_PER_SECOND - (time.monotonic() - started)
        self._seconds_left = min(BODY_IDLE_SECONDS, self._seconds_left + earned)
        self._received += size
        if self._received > self._limit:
            raise too_large(self._limit)
        self._is_complete = not message.get("more_body")
        # A small body that is whole needs no room, so a full server still takes a login or a save.
        if self._received > SMALL_BYTES or not self._is_complete:
            self._hold(size)
        return message

    def _hold(self, size: int) -> None:
        self._room.take(self._sender, size)
        self._held += size
        # The disk may be smaller than a sender's share, and half of it is kept for the others.
        if self._held > SMALL_BYTES and self._room.held_by(self._sender) > _free_disk_bytes():
            raise HTTPException(507, "the server's temporary folder has no room for this body")


def _free_disk_bytes() -> int:
    return shutil.disk_usage(tempfile.gettempdir()).free


def check_json_size(body: bytes) -> None:
    """Refuses very many values before they are parsed: `{},` takes 25 times its size in memory."""
    if sum(map(body.count, (b",", b"[", b"{"))) < MAX_VALUES:
        return
    # Python also reads UTF-16 and UTF-32, where a quote's byte may be part of another character.
    is_wide = b"\0" in body
    if is_wide or _TOO_MANY.match(body.replace(b"\\\\", b"").replace(b'\\"', b"")):
        raise HTTPException(413, f"the body has more than {MAX_VALUES:,} JSON values")
