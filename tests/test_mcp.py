"""`readcrawl mcp`, through the official client."""

import asyncio
import json
import signal
import subprocess
import sys

import yaml
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from readcrawl.formats.pieces import pieces
from tests.running import processes_of, wait_until
from tests.site import SENTENCES, article, redirect

DATED = '<meta property="article:published_time" content="2024-05-06T07:00:00Z">'
LINKED = '<p>See <a href="/times">the timetable</a> first.</p>'
PAGER = '<nav class="pagination"><span>1</span> <a href="/paged/2">2</a></nav>'
COOKIES = "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\tida\n"


def page_for_cookie(asked):
    return article("Ida's letters" if asked.headers["Cookie"] else "the notice")


def session(workspace, talk, *arguments):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "readcrawl", "mcp", "-s", "DOWNLOAD_DELAY=0", *arguments],
        env=workspace.env | {"READCRAWL_ALLOW_HOSTS": "127.0.0.1"},
        cwd=workspace.folder,
    )

    async def run():
        async with Client(server) as client:

            async def read(url, **more):
                """The fields and the text, or the error."""
                reply = await client.call_tool("read", {"url": url, **more})
                (content,) = reply.content
                if reply.is_error:
                    return content.text
                head, _, text = content.text.removeprefix("---\n").partition("\n---\n\n")
                return yaml.safe_load(head), text

            await talk(client, read)

    asyncio.run(run())
    wait_until(lambda: not processes_of(workspace.folder))


def test_a_model_reads_pages_in_pieces_and_nothing_private(workspace, site, new_site):
    lines = [f"Crossing {number} is recorded. {SENTENCES[number % 4]}" for number in range(40)]
    long = site.add("/long", article(extra="".join(f"<p>{line}</p>" for line in lines)))
    short = site.add("/short", article(head=DATED, extra=LINKED))
    paged = site.add("/paged", article(head='<link rel="next" href="/paged/2">', extra=PAGER))
    private = new_site("127.0.0.2")
    inside = private.add("/inside", article())
    file = workspace.folder / "a.html"
    file.write_text(article())
    mine = site.add("/mine", page_for_cookie)
    (workspace.folder / "sites.toml").write_text(f'["{site.host}"]\ncookies = "sid=ida"')
    (workspace.folder / "cookies.txt").write_text(COOKIES)
    workspace.env |= {"READCRAWL_SITES": "sites.toml", "READCRAWL_COOKIES": "cookies.txt"}
    # The operator's own crawl puts these in the cache.
    assert "Ida's letters" in workspace.crawl([inside, mine]).article(mine)["textContent"]

    async def talk(client, read):
        (tool,) = (await client.list_tools()).tools
        assert (tool.name, tool.input_schema["required"]) == ("read", ["url"])

        head, text = await read(short)
        assert head.pop("publishedTime").startswith("2024-05-06")
        assert head == {"title": "The cable ferry", "url": short}
        assert "See the timetable first." in text
        assert f"({site.origin}/times)" in (await read(short, links=True))[1]
        assert (await read(paged))[0]["partial"] == "missing_pages"

        head, whole = await read(long)
        site.add("/long", article("something else"))
        while "nextPiece" in head:
            head, text = await read(long, piece=head["nextPiece"])
            assert len(text) <= 1500
            whole += text
        assert head["piece"] == head["pieces"] > 2
        assert "\n\n".join(lines) in whole
        assert "no piece 99" in await read(long, piece=99)

        assert await read(f"{site.origin}/gone") == "http_error: HTTP 404 Not Found"
        assert "the notice" in (await read(mine))[1]
        for url in (inside, site.add("/away", redirect(inside))):
            assert (await read(url)).startswith("blocked: ")
        for url in (file.as_uri(), str(file), site.add("/to-file", redirect(file.as_uri()))):
            assert (await read(url)).startswith(("invalid_url: ", "blocked: "))

    session(workspace, talk, "--piece-length", "1500", "-s", "READCRAWL_REFRESH=never")
    assert len(private.asked("/inside")) == 1


def test_a_model_gets_the_secrets_that_the_operator_hands_it(workspace, site):
    (workspace.folder / "cookies.txt").write_text(COOKIES)

    async def talk(_, read):
        assert "Ida's letters" in (await read(site.add("/mine", page_for_cookie)))[1]

    session(workspace, talk, "--cookies", "cookies.txt")


def test_ctrl_c_ends_it_while_it_waits_for_a_message(workspace):
    command = [sys.executable, "-m", "readcrawl", "mcp"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, cwd=workspace.folder, env=workspace.env, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT
    wait_until(lambda: not processes_of(workspace.folder))


@given(st.text("ab \n.。", max_size=200), st.integers(1, 30))
def test_pieces_are_short_and_lose_nothing(text, length):
    found = pieces(text, length)
    assert "".join(found) == text
    assert all(len(one) <= length for one in found)
