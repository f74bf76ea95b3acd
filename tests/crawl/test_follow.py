"""`follow` over the network: real generators' sites, the guards, the summary and a schedule."""

import base64
import re
from collections import Counter

import pytest

from tests import generated_sites, paged
from tests.listings import links, listing, post, sitemap
from tests.running import json_lines
from tests.site import Reply, redirect
from tests.test_schedule import schedule, write_job

POSTS = 24


def test_generated_sites_give_all_their_posts_and_nothing_else(workspace, new_site):
    starts, known = [], []
    for build, prefix in (
        (generated_sites.pelican, ""),
        (generated_sites.mkdocs, "/manual"),
        (generated_sites.sphinx, ""),
    ):
        site = new_site()
        folder, titles = build(workspace.folder / build.__name__, site.origin + prefix, POSTS)
        generated_sites.serve(site, folder, prefix)
        starts.append(f"{site.origin}{prefix}/")
        for path in folder.rglob("*.html"):
            # A post's own page is the one whose <title> has its title, or a manual's front page.
            name = path.relative_to(folder).as_posix()
            title = re.search("<title>(.*?)</title>", path.read_text(), re.S)[1]
            if any(one in title for one in titles) or (prefix and name == "index.html"):
                known.append(starts[-1] + name.removesuffix("index.html"))
    assert len(known) == 3 * POSTS
    crawled = workspace.crawl(starts, follow="true")
    assert sorted(one["url"] for one in crawled.articles) == sorted(known)
    assert set(crawled.outcomes) == {"ok", "source"}


def test_what_a_followed_site_may_and_may_not_lead_to(workspace, site, new_site):
    private, other_port, locked = new_site("127.0.0.2"), new_site(), new_site()
    secret = workspace.folder / "secret.html"
    secret.write_text(post("secret"))
    away = [private.add("/a", post("a")), other_port.add("/a", post("a")), secret.as_uri()]
    rules = f"User-agent: *\nDisallow: /closed\nSitemap: {site.origin}/map\nSitemap: {away[0]}"
    site.add("/robots.txt", Reply(rules, headers={"Content-Type": "text/plain"}))
    site.add("/map", sitemap([site.add("/orphan", post("orphan")), *away]))
    site.add("/", redirect("/home/"))
    listed = ["/closed", "/away", "/gone", "/story", "/app/", *away]
    site.add("/home/", listing(listed, feed=away[0], extra=links(["/story/2"])))
    site.add("/closed", post("closed"))
    site.add("/away", redirect(away[0]))
    paged.add_story(site, "/story", 2)
    scripted = listing([site.add(f"/app/{one}", post(one)) for one in "abc"])
    site.add("/app/", f"<body><script>document.body.innerHTML = `{scripted}`</script>")
    login = "Basic " + base64.b64encode(b"ada:key").decode()
    for path, page in {"/": listing(["/a", "/b"]), "/a": post("a"), "/b": post("b")}.items():
        locked.add(
            path,
            lambda asked, page=page: (
                page if asked.headers["Authorization"] == login else Reply(status=401)
            ),
        )

    crawled = workspace.crawl(
        [site.origin, locked.origin.replace("//", "//ada:key@")],
        follow="true",
        render="auto",
        settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1},
    )

    rows = [row for row in crawled.rows if row["line"] == 1]
    outcomes = {row["input"].removeprefix(site.origin): row["outcome"] for row in rows}
    assert len(outcomes) == len(rows)
    assert outcomes == {
        **dict.fromkeys(("", "/map", "/app/"), "source"),
        **dict.fromkeys(("/orphan", "/story", "/app/a", "/app/b", "/app/c"), "ok"),
        **{"/closed": "robots", "/away": "blocked", "/gone": "http_error", "/story/2": "duplicate"},
    }
    assert not (private.log or other_port.log or site.asked("/closed"))
    assert not site.asked("/home/")[-1].by_browser
    assert crawled.article(f"{site.origin}/story")["pages"] == 2
    assert Counter(row["outcome"] for row in crawled.rows if row["line"] == 2)["ok"] == 2
    assert ":key" not in str(crawled.rows) + str(crawled.articles)


@pytest.mark.parametrize("last_answer", ["/", "/posts/0"])
def test_a_site_that_goes_down_leaves_no_address_without_an_outcome(workspace, site, last_answer):
    # Enough of one shape to be given up as a trap, had they been answered.
    posts, archives = ([f"/{kind}/{number}" for number in range(20)] for kind in ("posts", "2020"))
    pages = {"/": listing(posts[:3], extra=links(posts + archives))}
    pages |= {path: post(path) for path in posts + archives}

    def answer(asked):
        # A site that is down closes each connection without a word.
        is_down = any(one is not asked for one in site.asked(last_answer))
        return None if is_down else pages.get(asked.path, Reply(status=404))

    for path in (*pages, "/sitemap.xml", "/llms.txt"):
        site.add(path, answer)
    settings = ("DOWNLOAD_DELAY=0", "RETRY_TIMES=0", "CONCURRENT_REQUESTS=1")
    options = ("--follow", "--render=never", "--report=report", *(f"-s{one}" for one in settings))

    def crawl(*more):
        site.log.clear()
        return workspace.readcrawl("crawl", site.origin, "--reset-cache", *options, *more)

    done = crawl()
    rows = json_lines(workspace.folder / "report")
    expected = {"": "source"} | dict.fromkeys(posts + archives, "network_error")
    if last_answer == "/":
        # Nobody knows whether the site has these, so they are not passed over as absent.
        expected |= dict.fromkeys(("/sitemap.xml", "/llms.txt"), "network_error")
    else:
        expected[last_answer] = "ok"
    outcomes = [(row["input"].removeprefix(site.origin), row["outcome"]) for row in rows]
    assert sorted(outcomes) == sorted(expected.items())
    guesses = {row["input"] for row in rows if "was a guess" in (row["detail"] or "")}
    assert guesses == {site.origin + path for path in expected if "." in path}
    assert "led to nothing new" not in done.stderr
    assert done.returncode == (0 if "ok" in expected.values() else 1)
    assert crawl("--strict").returncode == 1


def test_a_scheduled_job_finds_new_posts_past_the_cache_and_its_limit(workspace, site):
    def publish(*names):
        addresses = [site.add(f"/{one}", post(one)) for one in names]
        return site.add("/", Reply(listing(addresses), headers={"Cache-Control": "max-age=9999"}))

    (workspace.folder / "sites.csv").write_text(f"url,topic\n{publish(*'cba')},mills\n")
    arguments = '{follow = true, limit = 3, only_new = "n"}'
    write_job(workspace, sources="sites.csv", exports="out.jsonl", arguments=arguments)
    assert "met the limit of 3 pages" in schedule(workspace, "--once").stderr
    publish(*"dcba")
    assert "limit" not in schedule(workspace, "--once").stderr
    articles = json_lines(workspace.folder / "out.jsonl")
    assert sorted(one["url"][-1] for one in articles) == list("abcd")
    assert [one["extra"] for one in articles] == [{"topic": "mills"}] * 4


def test_an_index_page_without_follow_gets_a_hint(workspace, site):
    front = site.add("/", listing([site.add(f"/{one}", post(one)) for one in "abc"]))
    assert "--follow" in workspace.readcrawl("crawl", front, "--render", "never").stderr
    assert not site.asked("/a")


def test_what_does_not_go_with_follow_is_refused_by_name(workspace, site, new_site):
    node = new_site()
    node.add("/listprojects.json", '{"status": "ok", "projects": ["readcrawl"]}')
    for cause, *command in (
        ("limit goes with follow", "crawl", site.origin, "--limit", 5),
        ("depth goes with follow", "crawl", site.origin, "--depth", 0),
        ("matched with the path", "map", site.origin, "--include", "docs/*"),
        ("follow is not for dispatch", "dispatch", site.origin, "--follow", "--node", node.origin),
    ):
        done = workspace.readcrawl(*command)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not site.log
