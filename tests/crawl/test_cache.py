"""The refresh modes, by what the site is asked."""

import json
import random
import re
import subprocess
import sys
import time

import pytest

from readcrawl.store.cache import FILE_NAME, CacheStore
from tests.site import Reply, article, redirect, shell

HEADERS = {
    "/bare": {},
    "/fresh": {"Cache-Control": "max-age=3600", "ETag": '"1"'},
    "/tagged": {"Cache-Control": "no-cache", "ETag": '"1"'},
    "/aged": {"Cache-Control": "max-age=3600", "Age": "4000"},
    "/vary": {"Cache-Control": "max-age=3600", "Vary": "*"},
    "/secret": {"Cache-Control": ["no-store", "max-age=3600"]},
}


@pytest.mark.parametrize(
    ("refresh", "expected"),
    [
        ("default", "miss hit revalidated miss miss miss"),
        ("force", "miss revalidated revalidated miss miss miss"),
        ("once", "miss revalidated revalidated miss miss miss"),
        ("never", "hit hit hit hit hit miss"),
        ("3600", "hit hit hit hit hit miss"),
        ("0.01", "miss revalidated revalidated miss miss miss"),
    ],
)
def test_the_second_run(workspace, site, refresh, expected):
    urls = [site.add(path, Reply(article(), headers=HEADERS[path])) for path in HEADERS]
    workspace.crawl(urls, refresh=refresh)
    site.log.clear()
    crawled = workspace.crawl(urls, refresh=refresh)
    for path, url, decision in zip(HEADERS, urls, expected.split(), strict=True):
        assert crawled.article(url)["cache"] == decision
        conditional = ["If-None-Match" in asked.headers for asked in site.asked(path)]
        assert conditional == {"hit": [], "miss": [False], "revalidated": [True]}[decision]
        assert re.search(rf"\[request \d+\] cache {decision} \S+ {url}\n", crawled.log)
        assert f"'httpcache/{decision}': {expected.split().count(decision)}," in crawled.log


@pytest.mark.parametrize(("refresh", "downloads"), [("once", 1), ("force", 2)])
def test_once_asks_once_within_a_run(workspace, site, refresh, downloads):
    url = site.add("/page", article())
    late = site.add("/late", Reply(status=302, headers={"Location": url}, delay=1.5))
    workspace.crawl([url, late], refresh=refresh)
    assert len(site.asked("/page")) == downloads


def test_simultaneous_requests_are_one_download(workspace, site):
    site.add("/page", Reply(article(), headers={"Cache-Control": "no-store"}, delay=2))
    urls = [site.add(f"/{number}", redirect("/page")) for number in range(3)]
    assert sorted(workspace.crawl(urls, refresh="force").outcomes) == [
        "duplicate",
        "duplicate",
        "ok",
    ]
    assert len(site.asked("/page")) == 1
    site.add("/page", article())
    workspace.crawl(urls, refresh="never")
    assert [len(site.asked(f"/{number}")) for number in range(3)] == [1, 1, 1]


def test_the_mode_can_be_set_in_settings_and_on_a_request(workspace, site):
    urls = [site.add("/a", article()), site.add("/b", article())]
    workspace.crawl(urls)
    (workspace.folder / "spider.py").write_text(f"""
import scrapy
class Own(scrapy.Spider):
    name = "own"
    async def start(self):
        trust = {{"trusted_host": "127.0.0.1"}}
        yield scrapy.Request({urls[0]!r}, meta=trust)
        yield scrapy.Request({urls[1]!r}, meta={{**trust, "refresh": "force"}})
    def parse(self, response):
        pass
""")
    workspace.run("scrapy", "runspider", "spider.py", "-s", "READCRAWL_REFRESH=never")
    assert (len(site.asked("/a")), len(site.asked("/b"))) == (1, 2)


def test_errors_leave_the_good_copy_which_stands_in_during_an_outage(workspace, site):
    failures = {
        "/503": Reply(status=503),
        "/429": Reply(status=429, headers={"Retry-After": "0"}),
        "/reset": lambda asked: None,
        "/maintenance": redirect("/sorry"),
        "/short": redirect("/sorry"),
        "/404": Reply(status=404),
    }
    site.add("/sorry", Reply(status=503))
    urls = [site.add(path, article(path)) for path in failures]
    site.add("/short", redirect(site.add("/long", article("/long"))))
    first = workspace.crawl(urls)
    site.pages.update(failures)
    crawled = workspace.crawl(urls)
    assert crawled.outcomes == ["ok"] * 5 + ["http_error"]
    assert {found["cache"] for found in crawled.articles} == {"stale"}
    assert "HTTP 503" in crawled.rows[0]["detail"]
    assert len(site.asked("/503")) == 1 + 3
    assert "ok" not in workspace.crawl(urls, refresh="force").outcomes
    kept = workspace.crawl(urls, refresh="never")
    assert all(kept.article(url)["content"] == first.article(url)["content"] for url in urls)


def test_no_junk_or_empty_result_replaces_a_good_copy(workspace, site):
    notice = "<h1>We will be back soon</h1>"
    site.add("/notice", notice)
    junk = {
        "/empty": "",
        "/same-place": Reply(notice, headers={"Cache-Control": "no-store"}),
        "/moved": redirect("/notice"),
        "/refresh": '<meta http-equiv="refresh" content="0; url=/notice">',
        "/scripted": shell(""),
    }
    urls = [site.add(path, article(path)) for path in junk]
    site.add("/scripted", shell("fill()"))
    first = workspace.crawl(urls, render="auto")
    site.pages.update(junk)
    assert "ok" not in workspace.crawl(urls, render="auto").outcomes
    site.stop()
    crawled = workspace.crawl(urls, render="auto")
    assert [crawled.article(url)["content"] for url in urls] == [
        first.article(url)["content"] for url in urls
    ]


def test_a_change_replaces_the_copy_and_junk_replaces_junk(workspace, site):
    url = site.add("/a", "<p>Soon.")
    workspace.crawl([url])
    for page in ("<p>Very soon.", article("one"), article("two")):
        site.add("/a", page)
        workspace.crawl([url])
        assert workspace.readcrawl("fetch", url, "--refresh", "never").stdout == page
    assert "'extraction/reused': 1" in workspace.crawl([url], refresh="never").log


@pytest.mark.parametrize("directive", ["max-age=0, must-revalidate", "no-cache"])
def test_a_page_can_forbid_its_stale_use_in_the_default_mode(workspace, site, directive):
    url = site.add("/a", Reply(article(), headers={"Cache-Control": directive}))
    workspace.crawl([url])
    site.stop()
    assert workspace.crawl([url]).outcomes == ["network_error"]
    assert workspace.crawl([url], refresh="once").article(url)["cache"] == "stale"


@pytest.mark.parametrize("header", ["Cookie", "X-Api-Key"])
def test_what_a_users_header_opened_is_cached_for_that_header_alone(workspace, site, header):
    site.add("/a", lambda asked: article(f"reader {(asked.headers[header] or 'nobody')[:6]}"))
    url = site.add("/moved", redirect("/a", **{"Set-Cookie": "seen=1"}))
    urls = [url, site.add("/b", site.pages["/a"])]
    for _ in range(2):
        site.log.clear()
        for who in ("id=ida", None, "id=bob"):
            settings = {"DEFAULT_REQUEST_HEADERS": json.dumps({header: who})}
            crawled = workspace.crawl(urls, refresh="never", settings=settings)
            readers = [re.findall(r"id=\w+", one["textContent"]) for one in crawled.articles]
            assert readers == [[who] if who else []] * 2
    assert not site.log


def test_a_cookie_that_the_site_sets_again_is_still_the_users_own(workspace, site):
    site.add("/a", lambda asked: article(f"reader {asked.headers['Cookie']}"))

    def moved(asked):
        return redirect("/a", **{"Set-Cookie": asked.headers["Cookie"]})

    url, ida = site.add("/moved", moved), {"DEFAULT_REQUEST_HEADERS": '{"Cookie": "id=ida"}'}
    assert "id=ida" in workspace.crawl([url], settings=ida).article(url)["textContent"]
    assert "id=ida" not in workspace.crawl([url], refresh="never").article(url)["textContent"]


def test_what_a_login_opened_through_another_origin_is_not_shared(workspace, site, new_site):
    other = new_site()

    def gate(to):
        def answer(asked):
            if "user=ida" in (asked.headers["Cookie"] or ""):
                return article("Ida's letters")
            if asked.headers["Authorization"]:
                return redirect(to, **{"Set-Cookie": "user=ida"})
            return redirect(other.origin + "/mine")

        return answer

    mine = other.add("/mine", lambda asked: article("Ida" if asked.headers["Cookie"] else "anyone"))
    back = other.add("/back", redirect(f"{site.origin}/round"))
    urls = [site.add("/away", gate(mine)), site.add("/round", gate(back))]
    crawled = workspace.crawl([url.replace("://", "://ida:pw@") for url in urls])
    assert ["Ida" in one["textContent"] for one in crawled.articles] == [True, True]
    crawled = workspace.crawl(urls, refresh="never")
    assert ["Ida" in one["textContent"] for one in crawled.articles] == [False]


def test_junk_does_not_replace_another_variant(workspace, site):
    varies = {"Vary": "Accept-Language"}
    url = site.add("/a", Reply(article(), headers=varies))
    workspace.crawl([url])
    site.add("/a", Reply("<p>Back soon.", headers=varies))
    workspace.crawl([url], settings={"DEFAULT_REQUEST_HEADERS": '{"Accept-Language": "de"}'})
    assert workspace.crawl([url], refresh="never").outcomes == ["ok"]


@pytest.mark.parametrize("render", ["never", "auto"])
def test_the_copy_stands_in_for_an_answer_that_nobody_can_parse(workspace, site, render):
    url = site.add("/a", article())
    workspace.crawl([url])
    garbled = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nNo colon\r\nContent-Length: 2\r\n\r\nab"
    site.add("/a", lambda asked: asked.connection.sendall(garbled))
    assert workspace.crawl([url], render=render).article(url)["cache"] == "stale"


def test_a_site_that_is_gone_altogether(workspace, site):
    site.add("/page", article())
    url = site.add("/moved", redirect("/page"))
    workspace.crawl([url])
    site.stop()
    assert workspace.crawl([url], refresh="once").article(url)["cache"] == "stale"
    assert workspace.crawl([url], refresh="force").outcomes == ["network_error"]


def test_an_error_is_not_stored(workspace, site):
    site.add("/robots.txt", redirect("/"))
    errors = {"/page": Reply(status=503), "/away": redirect("/page"), "/": Reply(status=403)}
    urls = [site.add(*error) for error in errors.items()]
    assert workspace.crawl(urls, refresh="never").outcomes == ["http_error"] * 3
    site.pages.update(dict.fromkeys(errors, article()))
    assert workspace.crawl(urls, refresh="never").outcomes == ["ok"] * 3


def test_a_page_that_moves_leaves_its_validators_and_old_copy_behind(workspace, site):
    url = site.add("/old", Reply(article("before"), headers={"ETag": '"1"'}))
    workspace.crawl([url])
    site.add("/old", redirect(site.add("/new", Reply(article("after"), headers={"ETag": '"1"'}))))
    assert "after" in workspace.crawl([url]).article(url)["textContent"]
    site.log.clear()
    assert "after" in workspace.crawl([url], refresh="never").article(url)["textContent"]
    assert not site.log


def test_reset_removes_only_the_cache_and_mends_a_damaged_one(workspace, site):
    folder = workspace.folder / "mine"
    url = site.add("/page", Reply(article(), headers={"Set-Cookie": "session=topsecret"}))
    workspace.crawl([url], cache_dir=folder)
    stored = (folder / FILE_NAME).read_bytes()
    assert b"topsecret" not in stored
    assert b"<p>The ferry crosses the river" not in stored
    (folder / "notes.txt").write_text("keep")
    options = {"cache_dir": folder, "refresh": "never"}
    assert workspace.crawl([url], **options).article(url)["cache"] == "hit"
    assert workspace.crawl([url], **options, reset_cache=1).article(url)["cache"] == "miss"
    (folder / FILE_NAME).write_bytes(b"rubbish" * 1000)
    assert "reset the cache" in workspace.start([url], **options).finish().log
    assert workspace.crawl([url], **options, reset_cache=1).outcomes == ["ok"]
    assert (folder / "notes.txt").read_text() == "keep"
    assert not workspace.home.exists()


def test_the_cache_commands(workspace, site):
    workspace.crawl([site.add("/one", article()), site.add("/two", article())])
    assert "3 entries" in workspace.readcrawl("cache", "info").stdout
    assert workspace.readcrawl("cache", "list", "two").stdout.endswith(
        f"plain\t{site.origin}/two\n"
    )
    assert "Removed 0" in workspace.readcrawl("cache", "prune", "--older-than", "1h").stdout
    assert "Removed 3" in workspace.readcrawl("cache", "prune", "--max-size", "1b").stdout
    assert "give a number" in workspace.readcrawl("cache", "prune", "--max-size", "big").stderr


WRITER = """
import itertools, os, pathlib, sys
from readcrawl.store.cache import CacheStore, StoredResponse
store = CacheStore(pathlib.Path(sys.argv[1]))
for number in itertools.count():
    tag = os.urandom(8).hex()
    body = tag.encode() + os.urandom(200_000) + tag.encode()
    store.put("key", StoredResponse("url", False, 200, {"etag": [tag]}, "", "", 0, 0, body))
    if not number:
        print(flush=True)
"""


def test_two_writers_killed_at_random_leave_whole_entries(workspace):
    chance = random.Random(1)
    for _ in range(8):
        command = [sys.executable, "-c", WRITER, str(workspace.home)]
        writers = [
            subprocess.Popen(command, env=workspace.env, stdout=subprocess.PIPE) for _ in "ab"
        ]
        started = [writer.stdout.readline() for writer in writers]
        for writer in writers:
            time.sleep(chance.uniform(0, 0.05))
            writer.kill()
        assert started == [b"\n", b"\n"]
        assert [writer.wait() for writer in writers] == [-9, -9]
        store = CacheStore(workspace.home)
        entry = store.get("key")
        store.close()
        assert entry.body[:16] == entry.body[-16:] == entry.headers["etag"][0].encode()
