"""How many characters a model must read through MCP to reach an answer in Python's manual."""

import asyncio
import os
import statistics
import sys
import tempfile
import tomllib
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks import corpora, loopback, manuals
from benchmarks.tables import print_table
from readcrawl.sameness import letters

QUESTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["questions"]


async def _read_until(client: Client, answer: str, **arguments: str) -> tuple[int, int]:
    """The characters of whole replies, and the piece that has the answer, or else 0."""
    piece, read = 1, 0
    while True:
        text = (await client.call_tool("read", {**arguments, "piece": piece})).content[0].text
        piece, read = piece + 1, read + len(text)
        is_found = any(letters(one) in letters(text) for one in answer.split("|"))
        if is_found or "\nnextPiece: " not in text:
            return read, piece - 1 if is_found else 0


async def _measure(urls: list[str], home: str) -> None:
    allowed = {"READCRAWL_ALLOW_HOSTS": "127.0.0.0/8", "READCRAWL_ALLOW_PUBLIC": "0"}
    server = StdioServerParameters(
        command=sys.executable,
        args="-m readcrawl mcp -s DOWNLOAD_DELAY=0 -s READCRAWL_RENDER=never".split(),
        env=os.environ | allowed | {"READCRAWL_HOME": home},
    )
    costs: dict[str, list[int]] = {"Piece by piece": [], "With `find`": []}
    at_once = dict.fromkeys(costs, 0)
    async with Client(server) as client:
        for url, (_, question, answer) in zip(urls, QUESTIONS, strict=True):
            in_order, place = await _read_until(client, answer, url=url)
            if not place:
                raise SystemExit(f"the page lacks the answer to: {question}")
            found, is_found = await _read_until(client, answer, url=url, find=question)
            costs["Piece by piece"].append(in_order)
            # After a miss, the model goes through the pieces after all.
            costs["With `find`"].append(found if is_found else found + in_order)
            at_once["Piece by piece"] += place == 1
            at_once["With `find`"] += is_found
    rows = {
        name: {
            "Median": f"{statistics.median(read):,.0f}",
            "Mean": f"{statistics.mean(read):,.0f}",
            "In the first reply": str(at_once[name]),
        }
        for name, read in costs.items()
    }
    print_table(f"Characters for {len(QUESTIONS)} questions", rows)


def main() -> None:
    root = manuals.unpacked("python3.11-doc", corpora.folder_argument(__doc__) / "manuals")
    html = root / "usr/share/doc/python3.11/html"
    pages = [(html / f"{page}.html").read_bytes() for page, _, _ in QUESTIONS]
    with loopback.serving(pages, 1) as hosts, tempfile.TemporaryDirectory() as home:
        asyncio.run(_measure(hosts.urls(len(pages)), home))


if __name__ == "__main__":
    main()
