"""`readcrawl map`, and following on an embedded engine."""

import json
import subprocess
import sys
import threading

from tests.listings import links, listing, post, sitemap
from tests.running import json_lines
from tests.site import Reply
from tests.test_schedule import schedule, write_job

QUICK = ("--render", "never", "-s", "DOWNLOAD_DELAY=0")
EMBEDDED = """
import asyncio, json, sys
from readcrawl.cli.scrapy_options import scrapy_settings
from readcrawl.crawl.embedded import embedded_engine
from readcrawl.crawl.following.embedded import followed, mapped
from readcrawl.model import Wanted

async def main(quick, slow):
    settings = scrapy_settings(("DOWNLOAD_DELAY=0", "READCRAWL_RENDER=never"), False)
    async with embedded_engine(settings) as engine:
        refused = await mapped(engine, Wanted(quick), limit=9)
        rows = followed(engine, Wanted(quick, is_trusted=True), limit=9)
        taken = {url: getattr(value, "outcome", "ok") async for url, value, _ in rows}
        late = await mapped(engine, Wanted(slow, is_trusted=True), limit=9, seconds=2)
    print(json.dumps([refused.outcome, taken, late.urls, late.remarks]))

asyncio.run(main(*sys.argv[1:]))
"""


def test_a_map_lists_what_follow_takes_and_fetches_no_page_of_the_sitemap(workspace, site):
    listed = [site.add(f"/{one}", post(one)) for one in ("a", "orphan", "old/a")]
    unlisted = site.add("/b", post("b"))
    front = site.add("/", listing(["/a", "/b", "/gone"]))
    site.add("/sitemap.xml", sitemap(listed[::2]))
    notes = "# Notes\n\n- [Orphan](/orphan.md): a post\n"
    site.add("/llms.txt", Reply(notes, headers={"Content-Type": "text/plain"}))
    done = workspace.readcrawl("map", front, "--exclude", "/old/*", *QUICK)
    assert sorted(done.stdout.split()) == [front, listed[0], unlisted, listed[1]]
    assert "1 more could not be read" in done.stderr
    assert not (site.asked("/a") or site.asked("/orphan"))
    crawled = workspace.crawl([front], follow="true", exclude="/old/*,/x")
    assert {front, *(one["url"] for one in crawled.articles)} == set(done.stdout.split())
    missing = workspace.readcrawl("map", f"{site.origin}/gone", *QUICK)
    assert (missing.returncode, missing.stdout, "404" in missing.stderr) == (1, "", True)


def test_a_map_reads_its_settings_and_a_pipe_of_cookies_once(workspace, site):
    front = site.add("/", listing([site.add("/a", post("a"))]))
    options = ("--cookies", "/dev/stdin", "-s", "READCRAWL_SINCE=5000w", *QUICK)
    cookies = f"{site.host}\tFALSE\t/\tFALSE\t0\tuser\tida\n"
    done = workspace.readcrawl("map", front, *options, input=cookies)
    assert done.stdout.split() == [front, f"{front}a"]
    assert site.asked("/a")[0].headers["Cookie"] == "user=ida"


def test_a_map_names_the_settings_as_the_cause_of_a_missing_module(workspace, site):
    done = workspace.readcrawl("map", site.origin, "-s", 'EXTENSIONS={"absent.Part": 1}')
    advice = "Error: No module named 'absent'; check the classes that your settings name\n"
    assert (done.returncode, done.stderr) == (2, advice)


def test_an_embedded_engine_keeps_to_trust_robots_and_time(workspace, site, new_site):
    slow, release = new_site(), threading.Event()
    site.add("/robots.txt", Reply("User-agent: *\nDisallow: /closed"))
    front = site.add("/", listing([site.add("/a", post("a")), "/closed", "/gone"]))
    waiting = slow.add("/a", lambda _: release.wait(20) and post("a"))
    start = slow.add("/", post("front", extra=links([waiting])))
    command = [sys.executable, "-c", EMBEDDED, front, start]
    done = subprocess.run(command, env=workspace.env, capture_output=True, text=True, check=False)
    release.set()
    assert not done.stderr
    refused, taken, urls, remarks = json.loads(done.stdout)
    assert refused == "blocked"
    assert taken == {f"{front}a": "ok", f"{front}closed": "robots", f"{front}gone": "http_error"}
    assert urls == [start, waiting]
    assert "stopped after 2 s" in remarks[0]


def test_a_scheduled_job_takes_a_list_of_globs(workspace, site):
    front = site.add("/", listing([site.add(f"/{one}", post(one)) for one in "abc"]))
    arguments = '{follow = true, include = ["/a", "/c"], depth = 1}'
    write_job(workspace, sources=front, exports="out.jsonl", arguments=arguments)
    schedule(workspace, "--once")
    assert sorted(one["url"][-1] for one in json_lines(workspace.folder / "out.jsonl")) == list(
        "ac"
    )
    assert not site.asked("/b")
