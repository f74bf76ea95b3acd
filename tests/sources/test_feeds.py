"""Feeds, sitemaps, only_new, resuming, and a crawl into an account."""

import gzip
import json
import threading
import time

import feedparser

from readcrawl.timestamps import parse_iso
from tests.feeds import rss, sitemap
from tests.running import wait_until
from tests.serving import save, settled
from tests.site import Reply, article, paragraphs, redirect

DATED = (
    "<pubDate>Tue, 03 Mar 2026 08:00:00 GMT</pubDate><author>ida@example.org (Ida Marsh)</author>"
)


def paths(crawled):
    return sorted(one["url"].rpartition("/")[2] for one in crawled.articles)


def test_each_kind_of_source_is_known_by_what_it_is(workspace, site, new_site):
    inner = new_site("127.0.0.2")
    for name in "abcde":
        site.add(f"/{name}", article(name))
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="b"/></entry></feed>'
    json_feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"url": "/c"}, 7]}
    packed = gzip.compress(sitemap("urlset", (f"{site.origin}/d", "2026-01-01")).encode())
    site.add("/packed", Reply(packed, headers={"Content-Type": "application/gzip"}))
    index = sitemap(
        "sitemapindex", *((f"{site.origin}/{name}", "") for name in ("gone", "index", "packed"))
    )
    entries = [("/a", DATED), inner.add("/secret", article()), "file:///nonexistent", "/e", "/atom"]
    expected = {
        site.add("/e", article("e")): "ok",
        site.add("/rss", rss(*entries)): "source",
        site.add("/atom", Reply(atom.encode("utf-16"))): "source",
        site.add(
            "/json", Reply(json.dumps(json_feed), headers={"Content-Type": "text/plain"})
        ): "source",
        site.add("/index", index): "source",
        site.add("/broken", "<rss><channel><item"): "not_article",
        site.add(
            "/data", Reply(json.dumps([article()]), headers={"Content-Type": "application/json"})
        ): "unsupported_type",
    }
    opml = "".join(f'<outline text="a & b" xmlUrl="{url}"/>' for url in expected)
    crawled = workspace.crawl(
        [f'<opml version="2.0"><body><outline>{opml}</outline></body></opml>']
    )
    assert {row["input"]: row["outcome"] for row in crawled.rows if "feed" not in row} == expected
    assert paths(crawled) == list("abcde")
    outcomes = sorted(
        row["outcome"] for row in crawled.rows if row.get("feed") == f"{site.origin}/rss"
    )
    assert outcomes == ["blocked", "duplicate", "duplicate", "invalid_url", "ok"]
    first = crawled.article(f"{site.origin}/a")
    assert (first["feed"], first["byline"]) == (f"{site.origin}/rss", "Ida Marsh")
    assert first["publishedTime"] == "2026-03-03T08:00:00+00:00"
    assert not inner.log


def test_since_and_the_limit_take_the_newest(workspace, site):
    def urlset(*days):
        return sitemap(
            "urlset", *((site.add(f"/{day}", article()), f"2026-01-0{day}") for day in days)
        )

    maps = [
        (site.add(f"/map{days[-1]}", urlset(*days)), f"2026-01-0{days[-1]}")
        for days in ((1, 2), (3, 4), (5, 6))
    ]
    url = site.add("/index", sitemap("sitemapindex", *maps))
    assert paths(workspace.crawl([url], per_source=3)) == ["4", "5", "6"]
    assert not site.asked("/map2")
    crawled = workspace.crawl([url], since="2026-01-06")
    assert paths(crawled) == ["6"]
    assert crawled.rows[0]["detail"] == "3 sitemaps, 2 from before `since`"


def test_three_days_of_a_feed_export_each_entry_once(workspace, site):
    for name in "abcd":
        site.add(f"/{name}", article(name))
    site.add("/b-again", redirect("/b"))
    site.add("/c", Reply(status=404))
    days = [
        ("/a", "/b"),
        ("/a", "/b-again", "/c"),
        ("/c", "/d", "/b-again"),
        ("/c", "/d", "/b-again"),
    ]
    exported = []
    for day, links in enumerate(days):
        url = site.add(
            "/feed", rss(*links, ETag=f'"{min(day, 2)}"', **{"Cache-Control": "max-age=999"})
        )
        exported.append(paths(workspace.crawl([url], only_new="daily", refresh="never")))
        site.add("/c", article("c") if day else Reply(status=404))
    assert exported == [["a", "b"], [], ["c", "d"], []]
    assert [asked.headers["If-None-Match"] for asked in site.asked("/feed")] == [
        None,
        '"0"',
        '"1"',
        '"2"',
    ]
    assert len(site.asked("/a")) == 1
    assert paths(workspace.crawl([url], only_new="other")) == ["b", "c", "d"]
    site.add("/d", article("d", extra=paragraphs("a correction")))
    crawled = workspace.crawl([url], only_new="daily", changed="true")
    assert (paths(crawled), crawled.outcomes.count("unchanged")) == (["d"], 2)


def test_a_killed_crawl_loses_nothing_and_downloads_nothing_twice(workspace, site):
    release = threading.Event()
    urls = [site.add("/a", article()), site.add("/b", lambda asked: release.wait(30) and article())]
    running = workspace.start(urls, only_new="n")
    wait_until(
        lambda: (
            (running.folder / "report.jsonl").exists()
            and (running.folder / "report.jsonl").read_text()
        )
    )
    running.process.kill()
    release.set()
    assert paths(workspace.crawl(urls, only_new="n")) == ["a", "b"]
    assert len(site.asked("/a")) == 1
    workspace.crawl(urls)
    assert len(site.asked("/a")) == 2


def test_a_passing_notice_or_redirect_hides_nothing_from_later_runs(workspace, site):
    site.add("/home", article("home"))
    site.add("/late", redirect("/home"))
    feeds = [site.add("/one", rss("/late")), site.add("/two", article("maintenance"))]
    assert paths(workspace.crawl(feeds, only_new="n")) == ["home", "two"]
    site.add("/late", article("late"))
    site.add("/two", rss(site.add("/a", article())))
    assert paths(workspace.crawl(feeds, only_new="n")) == ["a", "late"]


def test_a_feed_that_is_down_is_a_failure_of_its_own(workspace, site):
    feeds = [site.add("/quiet", rss()), site.add("/down", rss())]
    workspace.crawl(feeds)
    site.add("/down", Reply(status=503))
    assert workspace.crawl(feeds).outcomes == ["source", "http_error"]
    for urls, status in ((" ".join(feeds), 0), (feeds[1], 1)):
        assert workspace.readcrawl("crawl", urls, "-s", "RETRY_TIMES=0").returncode == status


def test_a_failed_export_counts_nothing_as_exported(workspace, site):
    # Larger than the file's buffer, so that the exporter's own write fails.
    url = site.add("/a", article(extra=paragraphs() * 40))
    assert (
        workspace.scrapy_crawl(
            "-a", f"urls={url}", "-a", "only_new=n", "-O", "/dev/full:atom"
        ).returncode
        == 1
    )
    assert paths(workspace.crawl([url], only_new="n")) == ["a"]


def test_appending_to_json_and_to_an_atom_feed(workspace, site):
    for name in ("a", "b", "b"):
        url = site.add(f"/{name}", article(name, title=f"{name} &lt;b&gt;"))
        assert (
            workspace.readcrawl("crawl", url, "-o", "out.json", "-o", "news.atom").returncode == 0
        )
    assert len(json.loads((workspace.folder / "out.json").read_text())) == 3
    feed = feedparser.parse((workspace.folder / "news.atom").read_bytes())
    assert (feed.bozo, feed.version, feed.feed.title) == (False, "atom10", "news")
    assert [entry.title for entry in feed.entries] == ["b <b>", "a <b>"]
    assert "<p>This is about a." in feed.entries[1].content[0].value


def test_a_crawl_saves_into_an_account_and_a_private_page_stays_private(
    workspace, serve, site, new_site
):
    server = serve(allow="127.0.0.2")
    ida, bo = server.user("ida"), server.user("bo")
    workspace.env["READCRAWL_ALLOW_HOSTS"] = "127.0.0.2"
    urls = [site.add("/intranet", article()), new_site("127.0.0.2").add("/open", article())]
    for _ in range(2):
        workspace.crawl(urls, save_to="ida")
    assert [one["status"] for one in ida.get("/api/v1/saves").json()["items"]] == ["ready"] * 2
    assert save(bo, urls[1])["status"] == "ready"
    assert settled(bo, save(bo, urls[0]))["reason"] == "blocked"
    shared = new_site("127.0.0.2")
    entry = shared.add("/entry", article())
    workspace.crawl([shared.add("/feed", rss(("/entry", DATED))) + "?key=s3cret"], save_to="ida")
    seen = settled(bo, save(bo, entry))
    assert "s3cret" not in json.dumps(seen) and seen["article"]["byline"] is None
    assert "no user" in workspace.readcrawl("crawl", urls[0], "--save-to", "eve").stderr


def test_an_account_follows_a_feed_apart_from_its_unread_list(serve, site):
    ida = serve().user("ida")

    def listed(query=""):
        return {one["url"][-1]: one for one in ida.get(f"/api/v1/saves?{query}").json()["items"]}

    for name in "abcd":
        site.add(f"/{name}", article(name))
    feed = ida.post("/api/v1/feeds", json={"url": site.add("/feed", rss("/a", "/b", "/c"))}).json()
    ida.post("/api/v1/feeds", json={"url": f"{site.origin}/a"})
    wait_until(lambda: len(listed("feed=true&status=ready")) == 3)
    assert listed() == {}
    wait_until(lambda: "pending" not in ida.get("/api/v1/feeds").text)
    assert [(one["title"], one["detail"]) for one in ida.get("/api/v1/feeds").json()["items"]] == [
        ("Ferry news", None),
        (None, f"you follow this page's feed already: {site.origin}/feed"),
    ]
    entries = listed("feed=true")
    ida.delete(f"/api/v1/saves/{entries['a']['id']}")
    ida.patch(f"/api/v1/saves/{entries['b']['id']}", json={"favorite": True})
    twice = [{"key": f"saving {n}", "kind": "save", "url": f"{site.origin}/c"} for n in range(2)]
    results = ida.post("/api/v1/operations", json=twice).json()["results"]
    assert ["knownSince" in one for one in results] == [False, True]
    site.add("/feed", rss("/a", "/b", "/c", "/d"))
    ida.post(f"/api/v1/feeds/{feed['id']}/refresh")
    wait_until(lambda: "d" in listed("feed=true"))
    assert (sorted(listed("feed=true")), list(listed())) == (["b", "d"], ["c"])
    ida.delete(f"/api/v1/feeds/{feed['id']}")
    assert (listed("feed=true"), sorted(listed())) == ({}, ["b", "c"])


def test_entries_that_share_a_page_are_each_exported_once(workspace, site):
    page = site.add("/log", article())

    def exported(*versions):
        feed = site.add("/feed", rss(*((f"/log#{v}", f"<title>{v}</title>") for v in versions)))
        crawled = workspace.crawl([feed], only_new="n")
        assert set(crawled.outcomes) <= {"source", "ok", "unchanged"}
        return sorted((one["url"], one["title"]) for one in crawled.articles)

    assert exported("a", "b") == [(f"{page}#a", "a"), (f"{page}#b", "b")]
    assert exported("c", "b") == [(f"{page}#c", "c")]


def test_a_new_entry_on_a_known_page_is_news_in_an_account(serve, site):
    ida = serve().user("ida")

    def publish(*versions):
        site.add("/log", article(extra="".join(f"<p>Version {v} is out.</p>" for v in versions)))
        return site.add("/feed", rss(*((f"/log#{v}", f"<title>{v}</title>") for v in versions)))

    def listed():
        return ida.get("/api/v1/saves?feed=true&status=ready").json()["items"]

    feed = ida.post("/api/v1/feeds", json={"url": publish("b", "a")}).json()
    wait_until(listed)
    [before] = listed()
    # savedAt has whole seconds.
    wait_until(lambda: time.time() > parse_iso(before["savedAt"]).timestamp() + 1)
    publish("c", "b", "a")
    ida.post(f"/api/v1/feeds/{feed['id']}/refresh")
    wait_until(lambda: "Version c" in ida.get(f"/api/v1/saves/{before['id']}").text)
    [after] = listed()
    assert after["savedAt"] > before["savedAt"]
