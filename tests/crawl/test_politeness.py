import threading
from itertools import pairwise

from tests.site import Reply, add_sign_in, article, redirect


def gaps(log):
    return [later.started - earlier.started for earlier, later in pairwise(log)]


def test_robots_txt_holds_for_requests_that_arrive_while_it_downloads(workspace, site):
    site.add("/robots.txt", Reply("\ufeffUser-agent: readcrawl\nDisallow: /no", delay=0.5))
    urls = [site.add(f"/no/{number}", article()) for number in range(20)]
    crawled = workspace.crawl(
        [*urls, site.add("/yes", article())], settings={"READCRAWL_WORKERS": 20}
    )
    assert crawled.outcomes == ["robots"] * 20 + ["ok"]
    assert [asked.path for asked in site.log] == ["/robots.txt", "/yes"]


def test_a_failing_robots_txt_allows_nothing(workspace, site):
    site.add("/robots.txt", Reply(status=500))
    assert workspace.crawl([site.add("/page", article())]).outcomes == ["robots"]
    assert not site.asked("/page")


def test_the_default_pace_holds_for_a_host_reached_by_redirects(workspace, site, new_site):
    workspace.env["READCRAWL_ALLOW_HOSTS"] = "127.0.0.1"
    targets = [site.add(f"/{number}", Reply(article(), delay=1.3)) for number in range(5)]
    urls = [new_site(f"127.0.0.{n + 2}").add("/", redirect(to)) for n, to in enumerate(targets)]
    assert workspace.crawl(urls, settings={"DOWNLOAD_DELAY": None}).outcomes == ["ok"] * 5
    assert max(asked.in_flight for asked in site.log) == 2
    assert sum(gaps(site.log)) > 2
    assert all(asked.headers["User-Agent"].startswith("readcrawl/") for asked in site.log)


def test_crawl_delay_is_kept_and_an_endless_one_is_reported(workspace, site, new_site):
    other = new_site("127.0.0.2")
    site.add("/robots.txt", "User-agent: *\nCrawl-delay: 1")
    other.add("/robots.txt", "User-agent: *\nCrawl-delay: 86400")
    crawled = workspace.crawl(
        [one.add(f"/{n}", article()) for one in (site, other) for n in range(3)]
    )
    assert sorted(crawled.outcomes) == ["ok"] * 4 + ["robots"] * 2
    assert min(gaps(site.log[1:])) > 0.7


def test_retry_after_is_kept_and_an_endless_one_is_reported(workspace, site, new_site):
    replies = iter([Reply(status=429, headers={"Retry-After": "2"}), article()])
    other = new_site("127.0.0.2")
    urls = [
        site.add("/page", lambda asked: next(replies)),
        other.add("/page", Reply(status=503, headers={"Retry-After": "86400"})),
    ]
    crawled = workspace.crawl(urls)
    assert crawled.outcomes == ["ok", "http_error"]
    assert gaps(site.asked("/page"))[0] >= 2
    assert len(other.asked("/page")) == 1
    assert "Retry-After" in crawled.rows[1]["detail"]


def test_a_slow_host_holds_up_no_other(workspace, site, new_site):
    """The slow host answers nothing until the host at the end of the list has been asked."""
    last_asked, released = threading.Event(), []

    def slow(asked):
        released.append(last_asked.wait(20))
        return Reply(status=404)

    urls = [site.add(f"/{number}", slow) for number in range(300)]
    urls.append(new_site("127.0.0.2").add("/", lambda asked: last_asked.set() or article()))
    assert workspace.crawl(urls).outcomes[-1] == "ok"
    assert released == [True] * 300


def test_cookies_last_for_one_inputs_redirects_and_no_longer(workspace, site):
    def gate(asked):
        if asked.headers["Cookie"] == "seen=1":
            return article()
        return redirect("/gate", **{"Set-Cookie": "seen=1", "Cache-Control": "max-age=600"})

    late = site.add("/late", Reply(status=302, headers={"Location": "/other"}, delay=1))
    site.add("/other", article())
    assert workspace.crawl([site.add("/gate", gate), late]).outcomes == ["ok", "ok"]
    assert site.asked("/other")[0].headers["Cookie"] is None


def test_what_a_sign_in_link_opened_is_cached_for_that_link_alone(workspace, site):
    link, mine = add_sign_in(site)

    def texts(url):
        return workspace.crawl([url], refresh="never").articles[0]["textContent"]

    assert "Ida's letters" in texts(link)
    assert "the public notice" in texts(mine)
    asked = len(site.log)
    assert "Ida's letters" in texts(link)
    assert len(site.log) == asked
