"""How many bytes of request bodies the routes may work on at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException

# Two of the largest. A body is copied several times on its way to a worker and back.
MAX_BYTES = 50 * 1024 * 1024
# Below the minute after which proxies commonly give up.
WAIT_SECONDS = 45.0


class BodyMemory:
    """Any body that fits goes ahead, so an ordinary page need not wait behind a row of books."""

    def __init__(self) -> None:
        self._free = MAX_BYTES
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def reserved(self, size: int) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                while size > self._free:
                    self._freed.clear()
                    await self._freed.wait()
        except TimeoutError:
            busy = "the server is busy with other large requests"
            raise HTTPException(503, busy, {"Retry-After": "10"}) from None
        self._free -= size
        try:
            yield
        finally:
            self._free += size
            self._freed.set()
