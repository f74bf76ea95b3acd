"""Bad sites, kills and a full disk. `python -m benchmarks.endurance` runs more rounds."""

import gzip
import os
import random
import resource
import shutil
import socket
import sqlite3
import ssl
import struct
import threading
import time
from contextlib import closing, suppress

import httpx
import psutil
import pytest
import trustme

from readcrawl.store.cache import CacheStore
from tests.running import descendants, processes_of, wait_until
from tests.serving import save, settled
from tests.site import Reply, article, redirect, shell

SEEDS = range(int(os.environ.get("ENDURANCE_ROUNDS", "1")))
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"


def reset(asked):
    asked.connection.sendall(HEAD + article().encode())
    asked.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(asked.connection.detach())


def unending(chunk, pause):
    def answer(asked):
        asked.connection.sendall(HEAD)
        while True:
            asked.connection.sendall(chunk)
            time.sleep(pause)

    return answer


def test_bad_sites_cost_only_their_own_pages(workspace, new_site):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.3").configure_cert(context)
    sites = [new_site(f"127.0.0.{n}", tls=context if n == 3 else None) for n in range(1, 6)]
    bad, stormy, forged, slow, good = sites
    bomb = Reply(gzip.compress(b" " * 200_000_000, 1), headers={"Content-Encoding": "gzip"})
    storm = Reply(status=429, headers={"Retry-After": 1})
    mislabelled = Reply(article("café"), headers={"Content-Type": "text/html; charset=no-such"})
    expected = {
        bad.add("/reset", reset): "network_error",
        bad.add("/cut", Reply(article(), headers={"Content-Length": 99_999})): "network_error",
        bad.add("/endless", unending(b"<p>more</p>" * 50_000, 0)): "too_large",
        bad.add("/bomb", bomb): "too_large",
        bad.add("/loop", redirect("/loop")): "http_error",
        bad.add("/image", Reply(b"GIF89a", headers={"Content-Type": "image/gif"})): (
            "unsupported_type"
        ),
        bad.add("/charset", mislabelled): "ok",
        bad.add("/busy", shell("while (true) {}")): "too_short",
        slow.add("/drip", unending(b"<p>drip</p>", 0.2)): "timeout",
        forged.add("/", article()): "network_error",
        **{stormy.add(f"/{n}", storm): "http_error" for n in range(3)},
        **{site.add(f"/ok{n}", article()): "ok" for n in range(10) for site in (bad, good)},
    }
    limits = {"DOWNLOAD_TIMEOUT": 5, "READCRAWL_RENDER_TIMEOUT": 8, "RETRY_TIMES": 1}
    crawled = workspace.crawl(expected, render="auto", settings=limits)
    assert {row["input"]: row["outcome"] for row in crawled.rows} == expected
    assert "café" in crawled.article(f"{bad.origin}/charset")["textContent"]


@pytest.mark.new_interpreters
@pytest.mark.parametrize(
    ("size", "outcome"),
    [(25_000_000, "too_large"), (8_000_000, "too_short")],
    ids=["a download that fails", "a browser that fails"],
)
def test_failed_pages_do_not_pile_up_in_memory(workspace, site, size, outcome):
    body = b"<script>".ljust(size)
    page, peak = Reply(gzip.compress(body, 1), headers={"Content-Encoding": "gzip"}), 0
    urls = [site.add(f"/{n}", page) for n in range(70)]
    running = workspace.start(urls, render="auto", settings={"READCRAWL_CHROMIUM": "/missing"})
    while running.process.poll() is None:
        peak = max(peak, psutil.Process(running.process.pid).memory_info().rss)
        time.sleep(0.05)
    assert running.finish().outcomes == [outcome] * len(urls)
    assert peak < 400_000_000


def kill_one(process, word, chance):
    def candidates():
        return [process] if word in " ".join(process.args) else descendants(process, word)

    wait_until(candidates)
    # While it starts, or later.
    time.sleep(chance.choice((0, 0.5, 1, 3)) * chance.random())
    chance.choice(wait_until(candidates)).kill()


def assert_whole(workspace):
    wait_until(lambda: not processes_of(workspace.folder))
    for path in workspace.home.rglob("*.sqlite3"):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with closing(CacheStore(workspace.home / "cache")) as cache:
        for summary in list(cache.summaries()):
            body = cache.get(summary.key).body
            assert summary.status != 200 or body.endswith((b"</html>", b"</script>"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "victim",
    ["crawl article", "workers.worker", pytest.param("chrom", marks=pytest.mark.full_chromium)],
)
def test_a_kill_during_a_crawl_loses_nothing(workspace, site, victim, seed):
    chance, killed = random.Random(f"{victim} {seed}"), threading.Event()
    urls = [site.add(f"/{n}", Reply(article(f"page {n}."), delay=0.02)) for n in range(80)]
    urls += [site.add(f"/script{n}", shell("fill()")) for n in range(3)]
    chance.shuffle(urls)
    # So that the crawl is still going at the moment that was drawn.
    urls.append(site.add("/last", lambda asked: killed.wait(60) and article()))
    first = workspace.start(urls, render="auto", only_new="job")
    moment = chance.randrange(1, 75)
    wait_until(lambda: len(site.log) >= moment)
    time.sleep(chance.random() / 5)
    kill_one(first.process, victim, chance)
    killed.set()
    first = first.finish()
    if victim != "crawl article":
        assert (first.status, len(first.rows)) == (0, len(urls))
        assert set(first.outcomes) == {"ok"}, [row for row in first.rows if row["outcome"] != "ok"]
    assert_whole(workspace)

    second = workspace.crawl(urls, render="auto", only_new="job")
    assert sorted(one["url"] for one in first.articles + second.articles) == sorted(urls)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_server_keeps_every_save_that_it_confirmed(workspace, serve, site, seed):
    server, confirmed = serve(), []
    token = server.token("ida")
    threading.Timer(0.5 + 2 * random.Random(seed).random(), server.process.kill).start()
    with suppress(httpx.TransportError), server.client(token) as client:
        for number in range(1000):
            confirmed.append(save(client, site.add(f"/{number}", article(f"page {number}."))))
            time.sleep(0.03)
    assert_whole(workspace)
    client = serve().client(token)
    assert {settled(client, one)["status"] for one in confirmed} == {"ready"}


def test_a_full_disk_fails_the_crawl_and_the_next_one_loses_nothing(workspace, site):
    """A limit on each file's size stands in, unless the folder is on a small disk of its own."""
    chance = random.Random(1)
    noise = [f"<p>Logged as {chance.randbytes(6000).hex(' ', 3)}.</p>" for _ in range(100)]
    urls = [site.add(f"/{n}", article(extra=extra)) for n, extra in enumerate(noise)]
    (workspace.folder / "list.txt").write_text("\n".join(urls))
    command = "crawl list.txt -O out.jsonl --only-new job -s DOWNLOAD_DELAY=0".split()
    ballast, room = workspace.folder / "ballast", 600_000
    free = shutil.disk_usage(workspace.folder).free
    is_small = "ENDURANCE_SMALL_DISK" in os.environ
    ballast.write_bytes(bytes(free - room if is_small else 0))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    full = workspace.readcrawl(*command, preexec_fn=None if is_small else limit)
    assert full.returncode == 1 and "Traceback" not in full.stderr, full.stderr
    assert not (workspace.folder / "out.jsonl").exists()
    ballast.unlink()
    assert_whole(workspace)
    assert workspace.readcrawl(*command).returncode == 0
    assert len((workspace.folder / "out.jsonl").read_bytes().splitlines()) == len(urls)
