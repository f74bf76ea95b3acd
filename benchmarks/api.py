"""`GET /api` from 32 clients, beside a server made of Koa, Axios, jsdom and Readability.js."""

import asyncio
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import aiohttp

from benchmarks import corpora
from benchmarks.loopback import serving
from benchmarks.processes import readcrawl_command, running_server
from benchmarks.tables import print_table

CLIENTS, HOSTS = 32, 200


async def _rate(origin: str, urls: list[str]) -> tuple[float, int]:
    """Requests a second, and how many gave an article."""
    waiting, articles = iter(urls), 0

    async def client(session: aiohttp.ClientSession) -> None:
        nonlocal articles
        for url in waiting:
            async with session.get("/api", params={"url": url}) as reply:
                body = await reply.read()
                articles += reply.ok and b'"textContent"' in body

    async with aiohttp.ClientSession(origin) as session:
        started = time.monotonic()
        await asyncio.gather(*(client(session) for _ in range(CLIENTS)))
        return len(urls) / (time.monotonic() - started), articles


def main() -> None:
    pages = corpora.sample_bodies(corpora.folder_argument(__doc__))
    with serving(pages, HOSTS, max_age=3600) as hosts, tempfile.TemporaryDirectory() as name:
        folder, urls = Path(name, "koa"), hosts.urls(len(pages))
        shutil.copytree(Path(__file__).with_name("peers") / "koa", folder)
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=folder, check=True)
        with running_server(["node", "server.mjs"], folder) as origin:
            runs = {"Koa, which has no cache": asyncio.run(_rate(origin, urls))}
        ours = readcrawl_command("serve --port 0 -s READCRAWL_RENDER=never")
        with running_server(ours, Path(name)) as origin:
            for run in ("readcrawl, uncached", "readcrawl, cached"):
                runs[run] = asyncio.run(_rate(origin, urls))
    first = next(iter(runs.values()))[0]
    rows = {
        run: {
            "Requests a second": f"{rate:.1f}",
            "Times the first": f"{rate / first:.0f}",
            "Articles": str(articles),
        }
        for run, (rate, articles) in runs.items()
    }
    print_table(f"{len(urls)} requests", rows)


if __name__ == "__main__":
    main()
