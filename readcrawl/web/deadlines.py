"""How long a client may take to send its request."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADER_SECONDS = 30.0
BODY_IDLE_SECONDS = 30.0


class HeaderDeadlineProtocol(HttpToolsProtocol):
    """Closes a connection that does not get to the end of its next request's headers in time.

    Uvicorn's own timer runs only after a reply, and any byte stops it. That includes a byte of
    a body that was refused unread.
    """

    _header_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_header_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._start_header_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_header_timer()
        super().connection_lost(exc)

    def _start_header_timer(self) -> None:
        self._stop_header_timer()
        self._header_timer = self.loop.call_later(HEADER_SECONDS, self._close_unless_serving)

    def _stop_header_timer(self) -> None:
        if self._header_timer:
            self._header_timer.cancel()

    def _close_unless_serving(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()
