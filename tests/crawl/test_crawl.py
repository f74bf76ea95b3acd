"""A list in; articles and exactly one report row for each input out."""

import base64
import gzip
import json
import signal

import pytest

from readcrawl.model import FIELDS, WARC_FIELDS
from tests.running import json_lines, wait_until
from tests.site import Reply, article, redirect


def test_an_article_has_every_field_and_links_from_the_final_address(workspace, site):
    extra = '<p>See <a href="map">the map</a> of the crossing.<script>alert(1)</script></p>'
    head = '<link rel="canonical" href="/ferry"><meta name="author" content="Ida Marsh">'
    final = site.add("/2026/ferry/", article(extra=extra, head=head))
    url = site.add("/short", redirect(final))
    (found,) = workspace.crawl([url], markdown="true").articles
    on_request = ("feed", "comments", "chunks", *WARC_FIELDS)
    assert list(found) == [name for name in FIELDS if name not in on_request]
    assert (found["title"], found["byline"], found["lang"]) == (
        "The cable ferry",
        "Ida Marsh",
        "en",
    )
    assert (found["url"], found["inputUrl"]) == (final, url)
    assert found["canonicalUrl"] == f"{site.origin}/ferry"
    assert f'href="{final}map"' in found["content"]
    assert f"[the map]({final}map)" in found["markdown"]
    assert "alert" not in found["content"]
    assert found["length"] == len(found["textContent"])
    assert (found["cache"], found["rendered"]) == ("miss", False)


def test_every_input_gets_the_outcome_that_fits(workspace, site, new_site):
    closed = new_site("127.0.0.2")
    closed.stop()
    site.add("/robots.txt", "User-agent: *\nDisallow: /private")
    bomb = Reply(gzip.compress(b"<p>" + b" " * 30_000_000), headers={"Content-Encoding": "gzip"})
    expected = {
        "http://typo.1/": "invalid_url",
        site.add("/good", article()): "ok",
        site.add("/lax", Reply(article(), headers={"Content-Type": "text/html charset=x"})): "ok",
        site.add("/gzip", Reply(gzip.compress(article().encode()), headers=bomb.headers)): "ok",
        site.add("/untyped", Reply(article(), headers={"Content-Type": None})): "ok",
        site.add("/wide", Reply(article(), headers={"X-Policy": "a" * 30_000})): "ok",
        site.add("/long", article()) + "?q=" + "x" * 10_000: "ok",
        site.add("/private", article()): "robots",
        site.add("/to-private", redirect("/private")): "robots",
        site.origin + "/missing": "http_error",
        site.add("/broken", Reply(status=500)): "http_error",
        site.add("/loop", redirect("/loop")): "http_error",
        site.add("/nowhere", redirect("http://[")): "http_error",
        site.add("/to-file", redirect("file:///nonexistent")): "blocked",
        closed.origin + "/": "network_error",
        site.add("/cut", Reply(article(), headers={"Content-Length": 99_999})): "network_error",
        site.add("/garbled", Reply(article(), headers=bomb.headers)): "network_error",
        site.add("/hang-up", lambda asked: None): "network_error",
        site.add("/slow", Reply(article(), delay=8)): "timeout",
        site.add("/huge", Reply("x", headers={"Content-Length": 10**9})): "too_large",
        site.add("/bomb", bomb): "too_large",
        site.add(
            "/a.pdf", Reply(b"%PDF", headers={"Content-Type": "application/pdf"})
        ): "unsupported_type",
        site.add("/pdf-as-html", Reply(b"%PDF-1.7 " + bytes(900))): "unsupported_type",
        site.add("/short", "<p>Back soon.</p>"): "too_short",
        site.add("/empty", ""): "too_short",
        "not an address": "invalid_url",
        "ftp://127.0.0.1/file": "invalid_url",
        "file:///nonexistent": "invalid_url",
    }
    crawled = workspace.crawl(expected, settings={"DOWNLOAD_TIMEOUT": 3, "RETRY_TIMES": 0})
    assert [(row["input"], row["outcome"]) for row in crawled.rows] == list(expected.items())
    assert [row["line"] for row in crawled.rows] == list(range(1, len(expected) + 1))
    assert all(row["detail"] for row in crawled.rows if row["outcome"] != "ok")
    assert len(crawled.articles) == crawled.outcomes.count("ok")


def test_addresses_of_one_page_give_one_article(workspace, site):
    url = site.add("/page", article())
    refresh = '<meta http-equiv="refresh" content="0; url=/page">'
    others = [site.add("/moved", redirect("/page", 301)), site.add("/refresh", refresh)]
    crawled = workspace.crawl([url, f"{url}#top", f"{url}?utm_source=mail", url, *others])
    assert sorted(crawled.outcomes) == ["duplicate"] * 5 + ["ok"]
    assert [found["url"] for found in crawled.articles] == [url]


def test_a_page_that_reloads_itself_is_read(workspace, site):
    head = '<meta http-equiv="refresh" content="{}">'
    urls = [
        site.add("/self", article(head=head.format("5; url=/self"))),
        site.add("/later", article(head=head.format("60; url=/"))),
        site.add("/noscript", article(head=f"<noscript>{head.format('0; url=/')}</noscript>")),
    ]
    assert workspace.crawl(urls).outcomes == ["ok"] * 3


def test_min_length_weighs_japanese_and_can_be_set(workspace, site):
    sentence = "駅前の朝市が、今月で五十周年を迎えることになった。"
    urls = [site.add("/ja", f"<p>{sentence * 5}</p>"), site.add("/en", f"<p>{'A word. ' * 15}</p>")]
    assert workspace.crawl(urls).outcomes == ["ok", "too_short"]
    assert workspace.crawl(urls, min_length=50).outcomes == ["ok", "ok"]


def test_a_password_is_sent_but_written_nowhere(workspace, site):
    login = "Basic " + base64.b64encode(b"ida:s3cret").decode()
    page = article(extra='<p>And <a href="/next">the next page</a> of the story.</p>')
    url = site.add(
        "/", lambda asked: page if asked.headers["Authorization"] == login else Reply(status=401)
    )
    crawled = workspace.crawl([url.replace("//", "//ida:s3cret@")], refresh="never")
    assert crawled.outcomes == ["ok"]
    assert "s3cret" not in json.dumps([crawled.articles, crawled.rows, crawled.log])
    assert workspace.crawl([url], refresh="never").outcomes == ["http_error"]


def test_addresses_can_be_given_in_place_of_a_file(workspace, site):
    urls = f"{site.add('/a', article())} {site.add('/b', article())}"
    assert workspace.scrapy_crawl("-a", f"urls={urls}", "-O", "out.json").returncode == 0
    assert len(json.loads((workspace.folder / "out.json").read_text())) == 2
    (report,) = (workspace.folder / "output").glob("report-*.jsonl")
    assert [row["line"] for row in json_lines(report)] == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "urls=FILE"),
        (["urls=missing.txt"], "missing.txt: No such file"),
        (["urls=*.warc"], "no file matches"),
        (["urls=empty.txt"], "holds no addresses"),
        (["urls=list.txt", "refresh=often"], "refresh must be"),
        (["urls=list.txt", "render=yes"], "render must be"),
        (["urls=list.txt", "min_length=-1"], "min_length must be"),
        (["urls=list.txt", "refesh=never"], "did you mean refresh"),
        (["urls=list.txt", "cache_dir=list.txt"], "cannot use the cache"),
        (["urls=list.txt", "report=list.txt"], "it is an input"),
        (["urls=list.txt", "sites=empty.txt", "report=empty.txt"], "it is an input"),
        (["urls=list.txt", "report=out.json"], "it is the report"),
        (["urls=list.txt", "-sDOWNLOAD_MAXSIZE=5MB"], "DOWNLOAD_MAXSIZE must be"),
        (["urls=list.txt", "-O./out.json"], "it is the export"),
        (["urls=list.txt", "-O%(date)s.json"], "no placeholder %(date)s"),
        (["urls=list.txt", "-sFEED_EXPORT_BATCH_ITEM_COUNT=1"], "cannot export"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_export_alone(workspace, site, arguments, cause):
    (workspace.folder / "list.txt").write_text(site.origin)
    (workspace.folder / "empty.txt").write_text("# nothing yet\n")
    (workspace.folder / "out.json").write_text("[1]")
    options = (one if one.startswith("-") else f"-a{one}" for one in arguments)
    done = workspace.scrapy_crawl("-O", "out.json", *options)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert (workspace.folder / "out.json").read_text() == "[1]"
    assert not site.log


def test_a_stopped_crawl_still_accounts_for_every_input(workspace, site):
    urls = [site.add(f"/{number}", Reply(article(), delay=0.3)) for number in range(200)]
    running = workspace.start(urls)
    wait_until(lambda: len(site.log) > 6)
    running.process.send_signal(signal.SIGTERM)
    crawled = running.finish()
    assert crawled.status == 130
    assert [row["input"] for row in crawled.rows] == urls
    assert set(crawled.outcomes) == {"ok", "interrupted"}
    assert len(crawled.articles) == crawled.outcomes.count("ok")


def test_a_stop_during_a_wait_passes_no_verdict(workspace, site, new_site):
    pause = Reply(status=503, headers={"Retry-After": "100"})
    other = new_site("127.0.0.2")
    urls = [other.add("/page", article()), site.add("/shell", "<p>Loading</p>")]
    site.add("/robots.txt", "User-agent: *\nCrawl-delay: 100")
    other.add("/robots.txt", pause)
    running = workspace.start(urls, render="auto")
    # The second request for the shell is the browser's, which now waits for its turn.
    wait_until(lambda: other.log and site.asked("/shell"))
    running.process.send_signal(signal.SIGTERM)
    assert running.finish().outcomes == ["interrupted"] * 2


def test_scrapy_check_runs_the_contracts(workspace):
    done = workspace.run("scrapy", "check")
    assert done.returncode == 0, done.stderr
    assert "Ran 3 contracts" in done.stderr
