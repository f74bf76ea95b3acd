"""Real Chromium, behind the product's proxy, which here refuses every host but the test's."""

import asyncio
import socket
import threading

import psutil
import pytest

from readcrawl.crawl.browser import proxy
from readcrawl.crawl.download.guard import Guard
from tests.paged import page, words
from tests.running import descendants, wait_until
from tests.site import Reply, article, paragraphs, redirect, shell

pytestmark = pytest.mark.full_chromium

NOTICE = (
    "<p>Please enable JavaScript to use this site. JavaScript is turned off in your browser, or"
    " your browser does not support it. This application needs JavaScript to run, so enable"
    " JavaScript in your browser's settings and reload the page, or switch to a supported"
    " browser.</p>"
)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_pages_that_scripts_fill_in(workspace, site):
    site.add("/data", Reply("{}", delay=1.5))
    site.add("/never", Reply(delay=100))
    site.add("/target", shell("fill()"))
    menu = "<nav>" + '<a href="/">A section of the site</a>' * 30 + "</nav>"
    skipped = '<img src="/a.png"><video src="/a.mp4" autoplay></video>'
    pages = {
        "/now": shell("fill()", skipped),
        "/timer": shell("setTimeout(fill, 1500)", menu),
        "/fetch": shell("fetch('/data').then(fill)"),
        "/polling": shell("fill(); setInterval(() => fetch('/poll'), 200)"),
        "/stuck-advert": shell("fill()", '<script async src="/never"></script>'),
        "/notice": shell("document.querySelector('p').remove(); fill()", NOTICE),
        "/moves": shell("location = '/target'"),
        "/dialog": shell("alert('hello'); fill()"),
        "/403": lambda asked: article("scripts") if asked.by_browser else Reply(status=403),
    }
    crawled = workspace.crawl([site.add(*page) for page in pages.items()], render="auto")
    assert crawled.outcomes == ["ok"] * len(pages), crawled.rows
    assert all(
        one["rendered"] and "about scripts" in one["textContent"] for one in crawled.articles
    )
    assert crawled.article(f"{site.origin}/moves")["url"] == f"{site.origin}/target"
    assert [asked.by_browser for asked in site.asked("/now")] == [False, True]
    assert not site.asked("/a.png") + site.asked("/a.mp4")
    assert all(asked.headers["User-Agent"].startswith("readcrawl/") for asked in site.log)


def test_rendered_pages_follow_the_refresh_mode(workspace, site):
    url = site.add("/page", Reply(shell("fill()"), headers={"ETag": '"1"'}))
    walled = site.add("/403", lambda asked: article() if asked.by_browser else Reply(status=403))
    workspace.crawl([url, walled], render="auto")
    site.log.clear()
    crawled = workspace.crawl([url, walled], render="auto", refresh="never")
    assert [(one["cache"], one["rendered"]) for one in crawled.articles] == [("hit", True)] * 2
    assert not site.log
    assert "playwright/browser_count" not in crawled.log
    assert workspace.crawl([url], refresh="never").outcomes == ["too_short"]
    assert workspace.crawl([url], render="auto").article(url)["cache"] == "miss"
    assert ["If-None-Match" in asked.headers for asked in site.asked("/page")] == [True, False]
    site.stop()
    crawled = workspace.crawl([url, walled], render="auto")
    assert [(one["cache"], one["rendered"]) for one in crawled.articles] == [("stale", True)] * 2


def test_always_renders_and_the_better_result_stands(workspace, site):
    add = "<script>document.querySelector('article p').append(' Added later.')</script>"
    wipe = "<script>document.querySelector('article').remove()</script>"
    urls = [site.add("/grows", article() + add), site.add("/shrinks", article() + wipe)]
    crawled = workspace.crawl(urls, render="always")
    assert "Added later." in crawled.article(urls[0])["textContent"]
    assert crawled.article(urls[1])["rendered"] is False


def test_a_teaser_in_the_browser_does_not_replace_the_whole_story(workspace, site):
    ending = f'<p id="end">{words(2)[0]}</p>'
    cut = "<script>end.outerHTML = '<p>Subscribe to continue reading.</p>'</script>"
    gate = "<script>document.write('<p>Subscribe to continue reading.</p>')</script>"
    urls = [site.add("/cut", page(1, ending + cut)), site.add("/teaser", page(1, gate))]
    crawled = workspace.crawl(urls, render="always")
    whole, teaser = map(crawled.article, urls)
    assert (whole["rendered"], whole["partial"], teaser["partial"]) == (False, None, "paywall")


def test_the_browser_takes_away_nothing_that_the_users_cookies_opened(workspace, site):
    ending = words(2)[0]
    url = site.add("/a", lambda asked: page(1, f"<p>{ending}</p>" * ("Cookie" in asked.headers)))
    settings = {"DEFAULT_REQUEST_HEADERS": '{"Cookie": "member=ida"}'}
    (found,) = workspace.crawl([url], render="always", settings=settings).articles
    assert ending in found["textContent"]


def test_a_crawl_that_needs_no_browser_starts_no_driver(workspace, site):
    urls = [site.add("/a", article()), site.add("/b", Reply(article(), delay=2))]
    running = workspace.start(urls, render="auto")
    wait_until(lambda: site.asked("/b") and descendants(running.process, "worker"))
    started = descendants(running.process, "playwright") + descendants(running.process, "chrom")
    assert running.finish().outcomes == ["ok", "ok"]
    assert not started


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"READCRAWL_CHROMIUM": "/nonexistent"}, "not a program"),
        ({"READCRAWL_CHROMIUM": "false"}, "did not start"),
        (
            {"READCRAWL_CHROMIUM": "", "PATH": "", "PLAYWRIGHT_BROWSERS_PATH": "none"},
            "install-browser",
        ),
    ],
)
def test_without_a_browser_the_plain_result_stands(workspace, site, change, why):
    workspace.env |= change
    urls = [site.add("/a", article()), site.add("/b", shell("fill()"))]
    crawled = workspace.crawl(urls, render="always")
    assert crawled.outcomes == ["ok", "too_short"]
    assert all(why in row["detail"] for row in crawled.rows)


def test_a_page_that_hangs_costs_only_itself(workspace, site):
    urls = [site.add("/busy", shell("while (true) {}")), site.add("/fine", shell("fill()"))]
    crawled = workspace.crawl(urls, render="auto", settings={"READCRAWL_RENDER_TIMEOUT": 12})
    assert crawled.outcomes == ["too_short", "ok"]
    assert "not ready within 12 s" in crawled.rows[0]["detail"]


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver"])
def test_a_killed_browser_or_driver_is_replaced(workspace, site, victim):
    killed = threading.Event()
    site.add("/data", lambda asked: killed.wait(30) and "{}")
    url = site.add("/page", shell("fetch('/data').then(fill)"))
    running = workspace.start([url], render="auto", settings={"READCRAWL_RENDER_TIMEOUT": 15})
    wait_until(lambda: site.asked("/data"))
    before = descendants(running.process, "")
    descendants(running.process, victim)[0].kill()
    killed.set()
    crawled = running.finish()
    assert crawled.outcomes == ["ok"], crawled.rows
    assert "'render/browser_died': 1" in crawled.log
    wait_until(lambda: all(map(is_gone, before)))


def test_nothing_outlives_a_killed_crawl(workspace, site):
    site.add("/data", Reply(delay=30))
    running = workspace.start([site.add("/", shell("fetch('/data')"))], render="auto")
    wait_until(lambda: site.asked("/data"))
    children = descendants(running.process, "")
    running.process.kill()
    assert len(children) > 3
    wait_until(lambda: all(map(is_gone, children)))


def test_a_page_cannot_reach_a_private_address_through_the_browser(workspace, site):
    inner = socket.create_server(("127.0.0.2", 0))
    datagrams = socket.socket(type=socket.SOCK_DGRAM)
    datagrams.bind(inner.getsockname())
    address = "{}:{}".format(*inner.getsockname())
    site.add("/bounce", redirect(f"http://{address}/"))
    attempts = f"""
        fetch('http://{address}/'); fetch('/bounce'); new WebSocket('ws://{address}/');
        navigator.sendBeacon('http://{address}/'); window.open('http://{address}/');
        new Worker(URL.createObjectURL(new Blob(["fetch('http://{address}/')"]))); fill();
        new frames[0].RTCPeerConnection({{iceServers: [{{urls: 'stun:{address}'}}],
            iceCandidatePoolSize: 1}});
    """
    frames = f'<iframe></iframe><iframe src="http://{address}/"></iframe>'
    urls = [site.add("/a", shell(attempts, frames)), site.add("/b", shell("location = '/bounce'"))]
    crawled = workspace.crawl(urls, render="auto")
    assert crawled.outcomes == ["ok", "too_short"]
    assert "READCRAWL_ALLOW_HOSTS" in crawled.rows[1]["detail"]
    for listener, receive in ((inner, inner.accept), (datagrams, lambda: datagrams.recv(1))):
        with listener, pytest.raises(BlockingIOError):
            listener.setblocking(False)
            receive()


def test_an_allowed_host_can_serve_the_text_and_cookies_stay_with_their_page(
    workspace, site, new_site
):
    workspace.env["READCRAWL_ALLOW_HOSTS"] = "127.0.0.2"
    text = Reply(paragraphs("elsewhere"), headers={"Access-Control-Allow-Origin": "*"})
    site.add("/text", redirect(new_site("127.0.0.2").add("/text", text)))
    script = (
        "document.cookie = 'a=1'; fetch('/text').then(r => r.text()).then(t => app.innerHTML = t)"
    )
    urls = [site.add(path, shell(script)) for path in ("/a", "/b")]
    crawled = workspace.crawl(urls, render="auto", settings={"READCRAWL_RENDER_PAGES": 1})
    assert all("elsewhere" in crawled.article(url)["textContent"] for url in urls)
    assert not any(asked.headers["Cookie"] for asked in site.asked("/a") + site.asked("/b"))


def test_a_script_cannot_lead_past_robots_txt(workspace, site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /private")
    site.add("/private", article())
    crawled = workspace.crawl([site.add("/", shell("location = '/private'"))], render="auto")
    assert not crawled.articles
    assert "robots.txt" in crawled.rows[0]["detail"]
    assert not site.asked("/private")


def test_the_proxy_refuses_a_permitted_host_that_the_page_did_not_ask_for(site, monkeypatch):
    monkeypatch.setattr(proxy, "_ANNOUNCEMENT_WAIT", 0.05)

    async def status(vetting):
        port = int(vetting.playwright_option["server"].rpartition(":")[2])
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"\x05\x01\x00\x05\x01\x00\x03\x09127.0.0.1" + site.port.to_bytes(2))
        answer = await reader.readexactly(4)
        writer.close()
        return answer[3]

    async def before_and_after():
        guard = Guard(["127.0.0.1"], public=False)
        vetting = await proxy.VettingProxy(lambda host: guard.rule_for_host(host, None)).start()
        before = await status(vetting)
        vetting.announce(site.origin)
        after = await status(vetting)
        vetting.close()
        return before, after

    assert asyncio.run(before_and_after()) == (2, 0)
