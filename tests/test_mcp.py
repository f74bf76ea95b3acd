"""`readcrawl mcp`, through the official client."""

import asyncio
import json
import re
import signal
import subprocess
import sys

import yaml
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from readcrawl.formats.pieces import pieces
from tests.pdfs import paragraph, pdf
from tests.running import processes_of, wait_until
from tests.site import SENTENCES, Reply, article, redirect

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
        tools = (await client.list_tools()).tools
        required = {tool.name: tool.input_schema["required"] for tool in tools}
        assert required == {"read": ["url"], "map": ["url"]}
        assert "blocked: " in (await client.call_tool("map", {"url": inside})).content[0].text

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


def test_a_model_is_given_what_it_asked_for(workspace, site):
    filler = f"<p>{' '.join(SENTENCES)}</p>" * 3
    terms = "".join(
        f'<dt id="boat.{name}">boat.{name}()</dt><dd><p>{what}</p>{filler}</dd>'
        for name, what in (("row", "Moves it with oars."), ("moor", "Ties it to a bollard."))
    )
    body = f'<section id="api"><h2>Methods</h2><dl>{terms}</dl></section><h2>Fares</h2>{filler}'
    manual = site.add("/docs/boats", article(extra=body))
    short = site.add(
        "/docs/install", "<title>Install</title><p>Run <code>pip install boats</code>."
    )
    site.add("/docs/", article(extra='<p><a href="boats">Boats</a> <a href="install">Get</a></p>'))
    code = "def row(speed):\n    if speed < 2 and not tired():\n        return {'oars': speed}\n"
    sources = {"application/json": '{"oars": [1,  2]}', "text/plain": code, "text/x-python": code}
    paper = pdf(*(paragraph(f"Page {n} says this. {' '.join(SENTENCES)}") for n in (1, 2, 3)))

    async def talk(client, read):
        head, _ = await read(manual)
        assert list(head["outline"]) == ["#api", "#boat.row", "#boat.moor", "#section-4"]
        assert "outline" not in (await read(manual, piece=2))[0]
        head, text = await read(f"{manual}#boat.moor")
        assert head["section"] == "Methods > boat.moor()"
        assert ("bollard" in text, "oars" in text, "Fares" in text) == (True, False, False)
        for name in ("section-4", "fares"):
            assert (await read(f"{manual}#{name}"))[1].startswith("## Fares")
        assert "the anchor #sails" in (await read(f"{manual}#sails"))[0]["note"]

        head, text = await read(manual, find="tying to bollards")
        assert text.split("\n")[2] == 'fragment: "boat.moor"'
        assert "oars" not in text
        head, text = await read(manual, find="submarine")
        assert (head["note"], text, len(head["outline"])) == ("no part has these words", "", 4)
        _, text = await read(site.add("/a.pdf", Reply(paper)) + "#page=2")
        assert re.findall(r"Page \d", text) == ["Page 2"]

        head, text = await read(short)
        assert ("little text" in head["note"], text) == (True, "Run `pip install boats`.")
        for kind, source in sources.items():
            url = site.add(f"/{kind}", Reply(source, headers={"Content-Type": kind}))
            assert (await read(url))[1] == source
        picture = site.add(
            "/a.png", Reply(b"\x89PNG\r\n\x1a\n\0", headers={"Content-Type": "image/png"})
        )
        assert (await read(picture)).startswith("unsupported_type")
        assert await read(manual, pieces=2) == "unknown argument 'pieces'; did you mean piece?"

        listed = await client.call_tool("map", {"url": f"{site.origin}/docs/"})
        assert {manual, short} < set(listed.content[0].text.split("\n"))

    session(workspace, talk, "--piece-length", "2000", "-s", "READCRAWL_RENDER=never")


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
