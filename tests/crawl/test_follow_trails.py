"""The ledger of followed sites, with real extraction and a function in place of the network."""

import re
from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, product
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.settings import Settings

from readcrawl.crawl.context import Context
from readcrawl.crawl.following import leads
from readcrawl.crawl.following.agenda import Agenda, Rank
from readcrawl.crawl.following.ledger import FollowingLedger
from readcrawl.crawl.following.scope import Scope
from readcrawl.crawl.run.ledger import Fetched
from readcrawl.crawl.spiders.tasks import task_context
from readcrawl.extraction.blocks.parsing import parse
from readcrawl.extraction.job import Job, Links
from readcrawl.extraction.navigation.links import read_links
from readcrawl.model import Entry, Failure, Outcome, Source
from readcrawl.sources import Input
from readcrawl.workers.worker import _run
from tests.listings import feed, links, listing, post, sitemap
from tests.running import json_lines

SITE = "https://example.org"
ODD = [SITE, "file:", "(S(a))", ";sid=", "#!", "www.", "..", "é", *"/\\?&=#%@:[] \n1"]


@dataclass
class Followed:
    exported: list
    asked: list
    rows: dict
    remarks: str


@pytest.fixture
def follow(tmp_path, monkeypatch):
    monkeypatch.setenv("READCRAWL_HOME", str(tmp_path))

    def run(pages, *starts, sitemaps=(), **arguments):
        """`pages` is a table or a function of the path. A page that is a path is a redirect."""
        chosen = Settings()
        chosen.setmodule("readcrawl.settings")
        chosen.setdict({f"READCRAWL_{name.upper()}": one for name, one in arguments.items()})
        inputs = [Input(line, SITE + path) for line, path in enumerate(starts or ["/"], 1)]
        ledger, waiting = FollowingLedger(inputs, chosen, None), deque()
        ledger.report.open(tmp_path / "report.jsonl")
        ledger.begin(lambda _, index: waiting.append(index))
        exported, asked, guessed = [], [], []
        while waiting:
            task = ledger.task(waiting.popleft())
            path = task.url.removeprefix(SITE)
            (guessed if path.endswith(("/sitemap.xml", "/llms.txt")) else asked).append(path)
            fetched = fetch(getattr(pages, "get", pages), task)
            fetched = replace(fetched, sitemaps=tuple(SITE + one for one in sitemaps))
            if article := ledger.record(task.index, fetched):
                ledger.exported(task.index)
                exported.append(article.url.removeprefix(SITE))
        assert not ledger.report.unreported()
        ledger.close("finished")
        ledger.remember()
        rows = json_lines(tmp_path / "report.jsonl")
        assert 0 <= len(ledger.report.inputs) - len(rows) <= len(guessed)
        by_path = {row["input"].removeprefix(SITE): row for row in rows}
        return Followed(exported, asked, by_path, "\n".join(ledger.remarks()))

    return run


def fetch(page_at, task):
    url = task.url
    while (page := page_at(url.removeprefix(SITE))) and page.startswith(("/", "http")):
        url = page if "://" in page else SITE + page
    if page is None:
        return Fetched(url, Failure(Outcome.HTTP_ERROR, "HTTP 404"))
    result = _run(
        Job(page.encode(), url, "text/html", "auto", 250, False, task.may_be_source, True)
    )
    return Fetched(url, result.value, is_index=result.is_index, links=result.links)


def blog(paths, front="/", **options):
    return {front: listing(paths, **options)} | {path: post(path) for path in paths}


def numbered(total, pattern="/posts/{}"):
    return [pattern.format(number) for number in range(total)]


@pytest.mark.parametrize(
    ("typed", "final", "inside", "outside"),
    [
        ("/", "/", "/a /b/c?d=1 http://www.example.org/a", "https://shop.example.org/ //x.org/"),
        ("/", "https://www.example.org/en/", "/en/a /de/a", "//example.org:8443/"),
        ("/", "https://host.net/ada/", "//host.net/ada/a", "//host.net/ben/a /a"),
        ("/blog", "https://www.example.org/blog/", "/blog/a /blog", "/blogroll /blog-2/a /"),
        ("/blog", "https://blog.example.org/", "//blog.example.org/a", "/blog/a"),
        ("/docs/", "/docs/intro/", "/docs/usage/", "/news/"),
        ("/old/", "/new/", "/new/a", "/old/a"),
        ("/docs/index.html", "/docs/index.html", "/docs/a.html", "/a.html"),
        ("/docs/contents.html", "/docs/contents.html", "/docs/a.html", "/a.html"),
        ("/blog/page/3/", "/blog/page/3/", "/blog/a /blog/page/2/", "/a"),
        ("/tag/mills.html", "/tag/mills.html", "/tag/mills2.html", "/tag/tides.html"),
        ("/?cat=3", "/?cat=3", "/?paged=2&cat=3", "/?cat=4 /"),
        ("/caf%c3%a9/", "/caf%c3%a9/", "/café/a", "/cafe/a"),
    ],
)
def test_the_section_that_an_address_stands_for(typed, final, inside, outside):
    def whole(url):
        return f"https:{url}" if url[:2] == "//" else SITE + url if url[0] == "/" else url

    scope = Scope.of(whole(typed), whole(final), Links(), is_index=True)
    assert [one for one in f"{inside} {outside}".split() if scope.holds(whole(one))] == (
        inside.split()
    )


def test_a_section_takes_only_its_own_from_links_feeds_and_sitemaps(follow):
    own, other = numbered(6, "/blog/{}"), numbered(3, "/shop/{}")
    pages = {path: post(path) for path in own + other}
    pages["/blog/"] = listing([*own[:2], other[0], "/blog/moved"], feed="/feed")
    pages["/blog/moved"] = other[1]
    pages["/feed"] = feed([own[2], other[2]])
    pages["/index.xml"] = sitemap([f"{SITE}/a.xml", "https://other.net/b.xml"], is_index=True)
    pages["/a.xml"] = sitemap([SITE + one for one in own + other] + ["file:///etc/passwd"])
    done = follow(pages, "/blog/", sitemaps=["/index.xml"])
    assert sorted(done.exported) == own
    assert sorted(done.asked) == sorted(
        ["/blog/", "/blog/moved", "/feed", "/index.xml", "/a.xml", *own]
    )
    assert done.rows["/blog/moved"]["outcome"] == "blocked"
    assert done.rows["/a.xml"]["detail"] == "10 entries, 4 elsewhere"


def test_two_sections_both_read_their_sites_sitemap(follow):
    pages = (
        blog(["/a/1"], "/a/") | blog(["/b/1"], "/b/") | {one: post(one) for one in ("/a/2", "/b/2")}
    )
    pages["/map"] = sitemap([f"{SITE}/a/2", f"{SITE}/b/2"])
    done = follow(pages, "/a/", "/b/", sitemaps=["/map"])
    assert sorted(done.exported) == ["/a/1", "/a/2", "/b/1", "/b/2"]


def test_a_category_has_the_posts_that_it_lists_wherever_they_lie(follow):
    posts = numbered(6, "/2025/03/post-{}")
    pages = {path: post(path, extra=links(["/2025/03/unrelated"])) for path in posts}
    pages["/category/mills/"] = listing(posts[:3], extra=links(["/category/mills/page/2/", "/"]))
    pages["/category/mills/page/2/"] = listing(posts[3:], extra=links(["/category/tides/"]))
    done = follow(pages, "/category/mills/")
    assert done.exported == posts
    assert len(done.asked) == 8


def test_a_pager_is_followed_past_the_posts_that_the_feed_has_given(follow):
    posts = numbered(34)
    pages = blog(posts) | {"/feed": feed(posts[:30])}
    for page in range(17):
        pages[f"/page/{page + 1}" if page else "/"] = listing(
            posts[page * 2 :][:2], feed="/feed", extra=links([f"/page/{page + 2}"][: page < 16])
        )
    done = follow(pages)
    assert sorted(done.exported) == sorted(posts)
    assert done.remarks == ""


def test_a_site_of_traps_gives_its_posts_and_ends_by_itself(follow):
    posts, visitors = numbered(20, "/?p={}"), iter(range(10**15, 10**16))
    facets = list(product(("colour", "size", "make"), "abcd"))

    def page_at(address):
        parts = urlsplit(address)
        query, visitor = dict(parse_qsl(parts.query)), next(visitors)
        if address in posts:
            views = [f"{address}&{one}" for one in ("replytocom=4", f"PHPSESSID={visitor}")]
            return post(address, extra=links(views))
        if "month" in query:
            near = [f"/?month={int(query['month']) + step}" for step in (1, -1)]
            return listing([], extra=links(near))
        if parts.path.startswith("/day/"):
            return listing([], extra=links([f"/day/{int(parts.path[5:]) + 1}"]))
        if parts.path.startswith("/loop/"):
            return listing([], extra=links(["loop/"]))
        page = int(query.pop("paged", 1))
        endless = [f"/?{urlencode(query | {name: value})}" for name, value in facets]
        endless += [f"/?paged={page + 1}", f"/?sort=date&paged={page}", "/?month=202601"]
        endless += (f"{one};jsessionid={visitor}?v={visitor}" for one in ("/", "/day/1", "/loop/"))
        return listing(posts[min(page - 1, 3) * 5 :][:5], extra=links(endless))

    done = follow(page_at)
    assert sorted(done.exported) == sorted(posts)
    assert len(done.asked) < 100
    assert not [one for one in done.asked if any(map(one.count, ("sort", "SESS", "jsess", "v=")))]
    assert done.remarks.startswith("Skipped:")


def test_a_visitors_number_of_any_name_is_learnt(follow):
    posts, visitors = numbered(10), count()

    def page_at(address):
        path, *others = (
            address.partition("?")[0],
            *(f"{one}?uid={next(visitors)}" for one in ["/", *posts]),
        )
        return post(path, extra=links(others)) if path in posts else listing(others[1:])

    done = follow(page_at)
    assert sorted(one.partition("?")[0] for one in done.exported) == posts
    assert len(done.asked) < 35


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(ODD), max_size=7).map("".join), max_size=15))
def test_no_link_stops_a_trail_or_leads_off_the_site(hrefs):
    scope, page = Scope("example.org", ""), parse(listing(hrefs, extra=links(hrefs)))
    visits = [leads.from_entry(scope, Entry(one), Rank.FEED_ENTRY) for one in hrefs]
    visits += leads.from_links(scope, read_links(page, SITE), is_index=True, adopts=True)
    for visit in filter(None, visits):
        Agenda().add(visit)
        assert re.match(r"https?://(www\.)?example\.org(/|$)", visit.entry.url)


def test_filters_in_the_path_are_given_up(follow):
    posts = numbered(3)

    def page_at(path):
        filters = [f"{path}{name}/" for name in "abcdefgh" if f"/{name}/" not in path]
        return post(path) if path in posts else listing(posts, extra=links(filters))

    done = follow(page_at)
    assert done.exported == posts
    assert len(done.asked) < 120


def test_a_run_of_short_posts_is_no_trap(follow):
    posts = numbered(22, "/?p={}")
    done = follow(blog(posts) | dict.fromkeys(posts[:20], "<h1>A picture</h1>"))
    assert done.exported == posts[20:]


def test_one_post_under_several_addresses_is_exported_once(follow):
    spellings = ["/a/index.html", "/a", "/a/?utm_source=x", "http://www.example.org/a/", "/a/amp"]
    pages = {"/": listing(["/a/"], extra=links(spellings)), "/a/": post("a"), "/a/amp": post("a")}
    done = follow(pages)
    assert (done.exported, done.asked) == (["/a/"], ["/", "/a/", "/a/amp"])
    assert done.rows["/a/amp"]["detail"] == f"same text as {SITE}/a/"


def test_a_blogs_own_pages_and_files_are_left_but_a_manuals_chapters_are_not(follow):
    menu = ["/about/", "/search/", "/logo.png", "/_sources/a.rst.txt", "mailto:a@example.org"]
    own = {path: post(path, day=None) for path in menu}
    posts = numbered(8)
    assert follow(blog(posts, extra=links(menu)) | own).asked == ["/", *posts]
    manual = {"/": post("manual", day=None, extra=links(menu))} | own
    assert follow(manual).exported == ["/", "/about/", "/search/"]


def test_a_feeds_entry_is_a_post_even_if_it_is_all_links(follow):
    posts = numbered(4)
    pages = blog(posts, feed="/feed") | {"/feed": feed(["/best"]), "/best": listing(posts)}
    assert "/best" in follow(pages).exported


def test_nofollow_is_obeyed_and_said(follow):
    pages = blog(numbered(3))
    pages["/"] = pages["/"].replace("<head>", '<head><meta name="robots" content="nofollow">')
    done = follow(pages)
    assert done.asked == ["/"]
    assert "nofollow" in done.rows["/"]["detail"]


def test_the_limit_goes_to_the_newest_and_is_said_only_when_met(follow):
    posts = numbered(5)
    pages = blog(posts, feed="/feed") | {
        "/feed": feed(posts[3:], days=["2026-01-01", "2026-02-01"])
    }
    done = follow(pages, limit=3)
    assert done.asked == ["/", "/feed", posts[4], posts[3]]
    assert "line 1 met the limit of 3 pages, and left 3 or more" in done.remarks
    assert follow(pages, limit=6).remarks == ""


def test_a_line_that_is_a_feed_is_read_as_one(follow):
    posts = numbered(3)
    done = follow(blog(posts) | {"/feed": feed(posts)}, "/feed", limit=2)
    assert done.exported == posts[:2]
    assert "met the limit of 2 pages, and left 1 " in done.remarks


def test_since_goes_by_the_source_the_address_and_the_page(follow):
    pages = blog(["/new", "/undated", "/old", "/by-feed", "/2019/05/by-address"], feed="/feed")
    pages |= {"/old": post("old", day="2020-01-01"), "/undated": post("undated", day=None)}
    pages["/feed"] = feed(["/by-feed"], days=["2020-01-01"])
    done = follow(pages, since=datetime(2025, 1, 1).timestamp())
    assert done.exported == ["/new", "/undated"]
    assert done.asked == ["/", "/feed", "/new", "/undated", "/old"]
    assert done.rows["/old"]["detail"] == "an article from before `since`"


def test_since_ends_a_pager_whose_posts_the_feed_calls_old(follow):
    posts = numbered(40)
    pages = {"/feed": feed(posts, days=["2026-01-01"] + ["2020-01-01"] * 39), posts[0]: post("new")}
    for page, path in enumerate(posts):
        later = links([f"/page/{page + 1}"])
        pages[f"/page/{page}" if page else "/"] = listing([path], feed="/feed", extra=later)
    done = follow(pages, since=datetime(2025, 1, 1).timestamp())
    assert done.exported == posts[:1]
    assert len(done.asked) < 20


def test_only_new_takes_new_posts_first_and_then_works_off_the_rest(follow):
    posts, broken = numbered(6), numbered(4, "/gone/{}")

    def run(listed):
        pages = blog(listed) | {"/": listing(broken + listed)}
        return follow(pages, only_new="name", limit=5)

    assert run(posts).exported == []
    assert run(posts).exported == posts[:4]
    third = run(["/new", *posts])
    assert third.exported == ["/new", *posts[4:]]
    assert not set(third.asked) & set(posts[:4])
    assert third.rows[posts[0]]["outcome"] == "unchanged"
    assert run(["/new", *posts]).exported == []


def test_only_new_finds_a_manuals_new_page_behind_an_old_one(follow):
    pages = {"/": post("front", day=None, extra=links(["/a"])), "/a": post("a", day=None)}
    assert follow(pages, only_new="name").exported == ["/", "/a"]
    pages |= {
        "/a": post("a", day=None, extra=links(["/b", "/c"])),
        "/b": post("b"),
        "/c": pages["/a"],
    }
    assert follow(pages, only_new="name").exported == ["/b"]


def test_only_new_knows_an_old_post_at_a_new_address_and_changed_sees_an_edit(follow):
    assert follow(blog(["/a", "/b"]), only_new="name").exported == ["/a", "/b"]
    pages = blog(["/moved", "/b"]) | {"/moved": post("/a"), "/b": post("edited")}
    assert follow(pages, only_new="name").exported == []
    assert follow(pages, only_new="name", changed=True).exported == ["/b"]


@pytest.mark.parametrize(("typed", "is_secure"), [("example.org", True), ("http://a.org", False)])
def test_a_line_without_a_scheme_leads_on_by_https_so_no_secret_goes_in_the_clear(typed, is_secure):
    chosen = Settings()
    chosen.setmodule("readcrawl.settings")
    ledger = FollowingLedger([Input(1, typed)], chosen, None)
    ledger.begin(lambda *_: None)
    ledger.record(0, Fetched(SITE, Source((Entry("http://example.org/a"),))))
    assert task_context(ledger.task(1), Context()).came_by_https is is_secure
