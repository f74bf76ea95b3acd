"""One scrapyd daemon, through its own API. The operator named it, so no guard applies."""

import asyncio
import hashlib
import json
import os
import time
from typing import Any

import aiohttp
from w3lib.http import basic_auth_header
from yarl import URL

from readcrawl.crawl.run.status import SUFFIX
from readcrawl.model import UsageError

PROJECT = "readcrawl"

_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=60)

_Form = list[tuple[str, str]] | aiohttp.FormData


class NodeError(Exception):
    """The node did not answer, or its answer is of no use."""


class Node:
    def __init__(self, address: str) -> None:
        try:
            url = URL(address if "://" in address else f"http://{address}")
            if url.scheme not in ("http", "https") or not url.host:
                raise ValueError
        except ValueError:
            raise UsageError("a node's address must be like http://host:6800") from None
        user, _, password = os.environ.get("READCRAWL_NODE_LOGIN", "").partition(":")
        login = (url.user, url.password or "") if url.user else (user, password)
        header = basic_auth_header(*login, encoding="utf-8").decode()
        self._headers = {"Authorization": header} if login[0] else {}
        self._url = url.with_user(None)
        self.name = str(self._url).rstrip("/")

    def affinity(self, host: str) -> bytes:
        """The highest score gets the host, so losing a node moves only that node's hosts."""
        return hashlib.sha256(f"{self.name} {host}".encode()).digest()

    async def check(self) -> None:
        if PROJECT not in (await self.call("listprojects.json"))["projects"]:
            raise UsageError(f"{self.name} has no project {PROJECT}; run readcrawl deploy first")

    async def deploy(self, egg: bytes) -> None:
        # scrapyd runs the highest version. Like scrapyd-deploy, we use the time.
        form = aiohttp.FormData({"project": PROJECT, "version": str(int(time.time()))})
        form.add_field("egg", egg, filename="project.egg")
        await self.call("addversion.json", form)

    async def call(self, service: str, form: _Form | None = None, **query: str) -> dict[str, Any]:
        body = await self._fetch(service, form, query)
        try:
            reply: dict[str, Any] = json.loads(body or b"")
        except ValueError:
            raise NodeError(f"{self.name} does not answer as scrapyd does") from None
        if reply.get("status") != "ok":
            raise NodeError(f"{self.name}: {str(reply.get('message')).strip()[-300:]}")
        return reply

    async def job_status(self, spider: str, job: str) -> dict[str, Any]:
        """A job that died before it could write a status has failed."""
        found = await self._fetch(f"logs/{PROJECT}/{spider}/{job}.{SUFFIX}")
        died = {"state": "failed", "error": "it left no status", "outcomes": {}}
        return json.loads(found) if found else died

    async def items(self, spider: str, job: str) -> bytes:
        found = await self._fetch(f"items/{PROJECT}/{spider}/{job}.jl")
        if found is None:
            raise NodeError(f"{self.name} serves no items; set items_dir in its scrapyd.conf")
        return found

    async def _fetch(
        self, path: str, form: _Form | None = None, query: dict[str, str] | None = None
    ) -> bytes | None:
        method = "POST" if form else "GET"
        try:
            async with aiohttp.request(
                method,
                self._url / path,
                params=query,
                data=form,
                headers=self._headers,
                timeout=_TIMEOUT,
                allow_redirects=False,
            ) as reply:
                if reply.status == 401:
                    raise UsageError(
                        f"{self.name} refuses the login; set READCRAWL_NODE_LOGIN=user:password"
                    )
                if reply.status not in (200, 404):
                    raise NodeError(f"{self.name} answers HTTP {reply.status}")
                return await reply.read() if reply.status == 200 else None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise NodeError(f"{self.name} does not answer: {error or 'timed out'}") from error


async def reachable(nodes: list[Node]) -> tuple[list[Node], list[str]]:
    """The nodes that are ready, and what is wrong with the others."""
    results = await asyncio.gather(*(node.check() for node in nodes), return_exceptions=True)
    for result in results:
        if result is not None and not isinstance(result, NodeError):
            raise result
    problems = [str(result) for result in results if result]
    if len(problems) == len(nodes):
        raise UsageError(f"no node is ready: {'; '.join(problems)}")
    return [node for node, result in zip(nodes, results, strict=True) if not result], problems
