"""Many large bodies at once wait their turn, and take little memory."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import FastAPI, HTTPException, Request, Response

from readcrawl.web import body_room, gate
from readcrawl.web.request_body import MAX_VALUES, check_json_size
from readcrawl.web.services import Exposure
from tests.site import article

pytestmark = pytest.mark.new_interpreters

JSON = {"Content-Type": "application/json"}


def peak_memory(server):
    with open(f"/proc/{server.process.pid}/status") as status:
        return next(int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM"))


def test_uploads_on_every_route_wait_their_turn(serve):
    server = serve()
    user, padding = server.user("ada"), " " * 19_000_000
    page = json.dumps({"url": "https://example.org/", "html": article() + padding}).encode()
    requests = [("article", page), ("saves", page), ("operations", f"[{padding}]".encode())] * 8
    before = peak_memory(server)

    def post(request):
        return user.post(f"/api/v1/{request[0]}", content=request[1], headers=JSON).status_code

    with ThreadPoolExecutor(len(requests)) as threads:
        assert set(threads.map(post, requests)) == {200, 201}
    for route in ("article", "saves", "operations", "tokens"):
        assert post((route, b"[" + b"{}," * 6_000_000 + b"{}]")) == 413
    assert peak_memory(server) - before < 350 << 20


def test_a_body_that_finds_no_room_gets_a_503_and_a_slow_reader_holds_none(monkeypatch):
    monkeypatch.setattr(gate, "MAX_BODY", 800_000)
    monkeypatch.setattr(body_room, "WAIT_SECONDS", 0.2)
    app, large = FastAPI(), bytes(range(256)) * 2900
    working = asyncio.Barrier(3)
    may_answer, replying, may_read = (asyncio.Event() for _ in range(3))

    @app.post("/{name}")
    async def echo(name: str, request: Request):
        body = await request.body()
        if name == "slow":
            await working.wait()
            await may_answer.wait()
        return Response(body)

    async def sender_of(request):
        return request.query_params.get("user", "ada")

    gated = gate.Gate(app, Exposure(True), sender_of)

    async def network(scope, receive, send):
        async def sending(message):
            if scope["path"] == "/slow":
                replying.set()
                await may_read.wait()
            await send(message)

        await gated(scope, receive, sending)

    async def run():
        client = httpx.AsyncClient(
            transport=httpx.ASGITransport(network), base_url="http://localhost"
        )
        slow = asyncio.gather(*(client.post("/slow", content=large) for _ in range(2)))
        await working.wait()
        refused = await client.post("/a", content=large)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "10")
        assert (await client.post("/a", content=bytes(70_000))).status_code == 200
        assert (await client.post("/a?user=bob", content=large)).status_code == 200
        may_answer.set()
        await replying.wait()
        assert (await client.post("/a", content=large)).content == large
        may_read.set()
        assert [reply.content for reply in await slow] == [large, large]

    asyncio.run(run())


def test_only_values_count_toward_the_limit_on_json():
    text = '\\",[{∀' * MAX_VALUES + "\\"
    check_json_size(json.dumps({"html": text, "url": text}).encode())
    for encoding in ("utf-8", "utf-16"):
        many = json.dumps(['∀"\\', *[0] * MAX_VALUES], ensure_ascii=False)
        with pytest.raises(HTTPException, match="100,000 JSON values"):
            check_json_size(many.encode(encoding))
