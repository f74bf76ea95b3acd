"""Serves pages from many 127.x addresses, in a process of its own, and counts the requests."""

import asyncio
import multiprocessing
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.sharedctypes import Synchronized

from aiohttp import web

_REFRESH_TAG = re.compile(rb"<meta[^>]{0,200}http-equiv\s*=\s*[\"']?refresh[^>]*>", re.I)


@dataclass(frozen=True)
class Hosts:
    origins: list[str]
    page_requests: "Synchronized[int]"

    def urls(self, count: int) -> list[str]:
        return [f"{self.origins[n % len(self.origins)]}/page/{n}" for n in range(count)]


@contextmanager
def serving(pages: list[bytes], hosts: int, max_age: int = 0) -> Iterator[Hosts]:
    """Page N is pages[N % len(pages)], without the refresh tags that lead to real hosts."""
    sockets = [socket.create_server((f"127.1.{n // 250}.{n % 250 + 1}", 0)) for n in range(hosts)]
    context = multiprocessing.get_context("fork")
    counter = context.Value("i", 0)
    stripped = [_REFRESH_TAG.sub(b"", page) for page in pages]
    server = context.Process(
        target=lambda: asyncio.run(_serve(stripped, sockets, counter, max_age)), daemon=True
    )
    server.start()
    try:
        yield Hosts(["http://{}:{}".format(*one.getsockname()) for one in sockets], counter)
    finally:
        server.kill()
        for one in sockets:
            one.close()


async def _serve(
    pages: list[bytes], sockets: list[socket.socket], counter: "Synchronized[int]", max_age: int
) -> None:
    async def answer(request: web.BaseRequest) -> web.Response:
        if not re.fullmatch(r"/page/\d+", request.path):
            return web.Response(status=404)
        counter.value += 1
        headers = {"ETag": '"1"', "Content-Type": "text/html; charset=utf-8"}
        headers["Cache-Control"] = f"max-age={max_age}"
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(body=pages[int(request.path[6:]) % len(pages)], headers=headers)

    runner = web.ServerRunner(web.Server(answer, access_log=None))
    await runner.setup()
    for one in sockets:
        await web.SockSite(runner, one).start()
    await asyncio.Event().wait()
