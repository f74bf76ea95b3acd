"""The loopback SOCKS5 proxy (RFC 1928) that is Chromium's only way to the network.

Aborting requests in Playwright misses redirects, WebSockets and pop-ups. Every connection comes
through here, is made to an address that the guard permits, and only for a host that the page
asked for, which leaves out Chromium's calls to its maker.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from python_socks import ProxyError
from python_socks.async_.asyncio import Proxy

from readcrawl.crawl.download.guard import Rule
from readcrawl.crawl.failures import Refusal, Unreachable

MAX_BYTES = 100 * 1024 * 1024

# Playwright reports a request a moment after Chromium has begun to connect for it.
_ANNOUNCEMENT_WAIT = 5
_NO_AUTHENTICATION = b"\x05\x00"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class VettingProxy:
    def __init__(
        self,
        rule_for_host: Callable[[str], Rule],
        upstream_for_host: Callable[[str], str | None] = lambda _: None,
    ) -> None:
        self._upstream_for_host = upstream_for_host
        self.refusals: dict[str, Refusal] = {}
        self.reached: list[str] = []
        self._rule_for_host = rule_for_host
        self._asked_for: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._addresses: dict[str, list[str]] = {}
        self._connections: set[asyncio.Task[None]] = set()
        self._bytes = 0

    async def start(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return self

    @property
    def playwright_option(self) -> dict[str, str]:
        port = self._server.sockets[0].getsockname()[1]
        # Without the bypass rule Chromium would reach loopback addresses directly.
        return {"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"}

    def announce(self, url: str) -> None:
        with suppress(ValueError):
            self._asked_for[urlsplit(url).hostname or ""].set()

    def close(self) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            host, port = await _handshake(reader, writer)
            async with asyncio.timeout(_ANNOUNCEMENT_WAIT):
                await self._asked_for[host].wait()
            far_reader, far_writer = await self._connect(host, port)
        except (Refusal, OSError, ValueError, asyncio.IncompleteReadError):
            writer.write(_REFUSED)
            return
        writer.write(_GRANTED)
        try:
            await asyncio.gather(self._relay(reader, far_writer), self._relay(far_reader, writer))
        finally:
            far_writer.close()

    async def _connect(self, host: str, port: int) -> Streams:
        rule, upstream = self._rule_for_host(host), self._upstream_for_host(host)
        try:
            # Each name is resolved once, so that it cannot be rebound while the page runs.
            if host not in self._addresses:
                # As in a plain download, the upstream proxy resolves a name that needs no check.
                found = [""] if upstream and rule.trusted else await rule.addresses(host, port)
                self._addresses.setdefault(host, found)
        except Refusal as refusal:
            self.refusals[host] = refusal
            raise
        for address in self._addresses[host]:
            with suppress(OSError):
                streams = await _open(address or host, port, upstream)
                self.reached.append(address)
                return streams
        self.refusals[host] = Unreachable(f"cannot connect to {host}:{port}")
        raise self.refusals[host]

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while self._bytes < MAX_BYTES and (chunk := await reader.read(65536)):
                self._bytes += len(chunk)
                writer.write(chunk)
                await writer.drain()
        writer.close()


async def _handshake(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    _, method_count = await reader.readexactly(2)
    await reader.readexactly(method_count)
    writer.write(_NO_AUTHENTICATION)
    version, command, _, kind = await reader.readexactly(4)
    if (version, command) != (5, 1):
        raise ValueError("only SOCKS5 CONNECT is served")
    if kind == 3:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    return host.strip("[]").lower(), int.from_bytes(await reader.readexactly(2))


async def _open(address: str, port: int, upstream: str | None) -> Streams:
    if not upstream:
        return await asyncio.open_connection(address, port)
    url = upstream.replace("socks5h:", "socks5:").replace("socks4a:", "socks4:")
    try:
        proxy = Proxy.from_url(url, rdns=True)
        return await asyncio.open_connection(sock=await proxy.connect(address, port))
    except ProxyError as error:
        raise ConnectionRefusedError(f"the proxy refused {address}:{port}") from error
