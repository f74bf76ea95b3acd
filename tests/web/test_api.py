"""The extraction API, on the real server."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.running import wait_until
from tests.site import Reply, article, redirect, shell

FAILED = "Failed to fetch and parse content"


def get(server, url, path="/api/v1/article", **parameters):
    return server.anyone.get(path, params={"url": url, **parameters})


def test_the_drop_in_routes_and_the_formats(serve, site):
    server = serve()
    site.add("/robots.txt", "User-agent: *\nDisallow: /")
    url = site.add("/a", article())
    assert server.anyone.get("/test").text == "pong"
    found = get(server, f"{url}?utm_source=x", "/api").json()
    assert (found["title"], found["url"], found["inputUrl"]) == (
        "The cable ferry",
        url,
        f"{url}?utm_source=x",
    )
    for failing in ("", f"{site.origin}/gone"):
        reply = get(server, failing, "/api")
        assert (reply.status_code, reply.json()["error"]) == (500, FAILED)
    assert reply.json() == {"error": FAILED, "reason": "http_error", "detail": "HTTP 404 Not Found"}
    starts = {
        "markdown": "# The cable ferry\n\nThis",
        "text": "The cable ferry\n\nThis",
        "html": "<h1>The",
    }
    for kind, start in starts.items():
        assert get(server, url, format=kind).text.startswith(start)
    assert "sandbox" in get(server, url, format="html").headers["Content-Security-Policy"]
    assert get(server, url, markdown=True).json()["markdown"].startswith("This is about")
    assert [get(server, url, refresh=mode).json()["cache"] for mode in ("never", "once")] == [
        "hit",
        "miss",
    ]
    assert get(server, url, refresh="often").status_code == 422
    assert not site.asked("/robots.txt")


def test_each_outcome_has_its_status(serve, site):
    server = serve("-s", "DOWNLOAD_TIMEOUT=1", "-s", "RETRY_TIMES=0")
    expected = {
        "file:///nonexistent": (400, "invalid_url"),
        site.add("/big", Reply(headers={"Content-Length": 10**9})): (413, "too_large"),
        site.add("/png", Reply(headers={"Content-Type": "image/png"})): (415, "unsupported_type"),
        site.add("/short", "<p>Back soon."): (422, "too_short"),
        site.add("/500", Reply(status=500)): (502, "http_error"),
        site.add("/slow", Reply(delay=3)): (504, "timeout"),
    }
    replies = {url: get(server, url, render="never") for url in expected}
    assert {
        url: (one.status_code, one.json()["reason"]) for url, one in replies.items()
    } == expected


def test_supplied_html_is_extracted_without_fetching(serve, site):
    server = serve()
    page = article(
        "café", extra='<p>There is also <a href="map" onclick="x()">a map</a> of it.</p>'
    )
    path, url = "/api/v1/article", f"{site.origin}/a/"
    legacy = {"Content-Type": "text/html; charset=latin-1"}
    for reply in (
        server.anyone.post(path, json={"html": page, "url": url}),
        server.anyone.post(
            path, params={"url": url}, content=page.encode("latin-1"), headers=legacy
        ),
    ):
        assert f'<a href="{url}map" rel=' in reply.json()["content"]
        assert "about café" in reply.json()["textContent"]
    assert server.anyone.post(path, json={"url": url}).json() == {"error": "html: Field required"}
    refused = server.anyone.post(path, json={"html": page, "url": "ftp://127.0.0.1/"})
    assert (refused.status_code, refused.json()["reason"]) == (400, "invalid_url")
    shouted = {"Content-Type": "Application/JSON"}
    found = server.anyone.post(path, json={"html": page, "url": url}, headers=shouted).json()
    assert found["url"] == url
    assert server.anyone.post(path, content=iter([bytes(1 << 20)] * 26)).status_code == 413
    assert not site.log


def test_a_burst_is_one_download_and_a_cached_page_is_not_extracted_again(serve, site):
    server = serve("-v")
    url = site.add("/a", Reply(article(), headers={"ETag": '"1"'}, delay=2))
    with ThreadPoolExecutor(20) as callers:
        replies = list(callers.map(lambda n: get(server, f"{url}?utm_id={n}", "/api"), range(20)))
    assert [reply.status_code for reply in replies] == [200] * 20
    assert len(site.log) == 1
    assert get(server, url).json()["cache"] == "revalidated"
    assert server.stop() == 0
    assert "'extraction/done': 1," in server.log


def test_past_its_concurrency_the_server_refuses_at_once(serve, site):
    server, release = serve("--concurrency", "1"), threading.Event()
    held = site.add("/held", lambda asked: release.wait(30) and article())
    with ThreadPoolExecutor() as callers:
        first = callers.submit(get, server, held)
        wait_until(lambda: site.log)
        refused = get(server, site.add("/other", article()), "/api")
        release.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    assert first.result().status_code == 200
    assert get(server, f"{site.origin}/other").status_code == 200


def test_a_caller_reaches_nothing_private(workspace, serve, site, new_site):
    secret = site.add("/secret", article("secret"))
    workspace.crawl([secret])
    site.log.clear()
    outer = new_site("127.0.0.2")
    server = serve(allow="127.0.0.2")
    hosts = ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"]
    urls = [f"http://{host}:{site.port}/secret" for host in hosts] + [
        outer.add("/r", redirect(secret))
    ]
    for url in urls:
        reply = get(server, url, refresh="never")
        assert (reply.status_code, reply.json()["reason"]) == (403, "blocked")
    scripted = outer.add("/s", shell(f"fetch('{secret}'); fill()"))
    assert get(server, scripted).json()["rendered"] is True
    assert not site.log
    children = psutil.Process(server.process.pid).children(recursive=True)
    assert server.stop() == 0
    wait_until(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))


def test_a_foreign_page_cannot_drive_the_server(serve, site):
    server = serve()
    parameters = {"url": site.add("/a", article())}
    for headers in (
        {"Host": f"rebound.example:{server.port}"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Referer": "http://other.example/page"},
    ):
        assert server.anyone.get("/api", params=parameters, headers=headers).status_code == 403
    assert not site.log
    assert server.anyone.get(
        "/api", params=parameters, headers={"Origin": server.origin}
    ).is_success
    assert server.anyone.get("/api", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 401


def test_an_exposed_server_needs_a_token(serve, site):
    server = serve("--public-url", "https://read.example")
    url = site.add("/a", article())
    assert get(server, url, "/api").status_code == 401
    assert server.anyone.post("/api/v1/article", content="<p>a").status_code == 401
    headers = {"Host": "read.example", "Origin": "https://read.example"}
    assert server.user("ida").get("/api", params={"url": url}, headers=headers).is_success


def test_a_public_url_keeps_a_port_that_is_not_its_schemes_own(serve):
    server = serve("--public-url", "https://read.example:80")
    assert server.anyone.get("/test", headers={"Host": "read.example:80"}).text == "pong"


def test_a_trailing_slash_leads_to_the_origin_that_the_client_used(serve):
    server = serve("--public-url", "https://read.example")
    for path in ("/api/v1/saves", "/settings", "/opds/unread", "/wallabag/api/entries"):
        for host in ("read.example", f"127.0.0.1:{server.port}"):
            reply = server.anyone.get(f"{path}/?q=a%20b", headers={"Host": host})
            assert (reply.status_code, reply.headers["location"]) == (307, f"{path}?q=a%20b")


def test_the_docs_need_no_other_host(serve):
    server = serve()
    addresses = re.findall(r'(?:src|href)="([^"]+)"', server.anyone.get("/docs").text)
    assert len(addresses) == 3
    assert all(one.startswith("/") and server.anyone.get(one).is_success for one in addresses)
    assert "/api/v1/saves" in server.anyone.get("/openapi.json").json()["paths"]


def test_starting_and_stopping(workspace, serve, site):
    server = serve()
    taken = workspace.readcrawl("serve", "--port", server.port)
    assert (taken.returncode, "cannot listen" in taken.stderr) == (2, True)
    bad = workspace.readcrawl("serve", "--port", 0, "-s", "READCRAWL_RENDER=yes")
    assert (bad.returncode, "must be" in bad.stderr, "Traceback" in bad.stderr) == (2, True, False)
    server.user("ida").post("/api/v1/saves", json={"url": site.add("/a", Reply(delay=100))})
    wait_until(lambda: site.log)
    assert server.stop() == 0
