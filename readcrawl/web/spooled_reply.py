"""A large reply waits in a temporary file, so that a client that reads slowly holds no memory."""

import tempfile
from typing import BinaryIO

from starlette.types import Message, Send

_PART_BYTES = 256 * 1024


class SpooledReply:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._start: Message | None = None
        self._file: BinaryIO | None = None

    async def send(self, message: Message) -> None:
        """The headers wait for the body, so that a full disk can still change the status."""
        if message["type"] == "http.response.start":
            self._start = message
        elif (
            self._start
            and len(message.get("body", b"")) > _PART_BYTES
            and not message.get("more_body")
        ):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            self._file.write(message["body"])
            self._file.seek(0)
        else:
            await self._send_start()
            await self._send(message)

    async def finish(self) -> None:
        """Call this after the route has returned, so that its copy of the body is freed."""
        if self._file:
            await self._send_start()
            while part := self._file.read(_PART_BYTES):
                await self._send({"type": "http.response.body", "body": part, "more_body": True})
            await self._send({"type": "http.response.body"})

    def close(self) -> None:
        if self._file:
            self._file.close()

    async def _send_start(self) -> None:
        start, self._start = self._start, None
        if start:
            await self._send(start)
