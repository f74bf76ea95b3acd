"""Hosts that never finish answering hold up no other. They are held until the test ends."""

import threading

import pytest

from tests.browsing import PNG
from tests.feeds import rss
from tests.running import wait_until
from tests.serving import save, settled
from tests.site import article

HOSTS = [f"127.0.0.{number}" for number in range(2, 18)]


@pytest.fixture
def held(serve, new_site):
    """Ida's client, and six addresses on each of 16 hosts."""
    release = threading.Event()
    sites = [new_site(host) for host in HOSTS]
    urls = [
        one.add(f"/{number}", lambda asked: release.wait(300) and None)
        for one in sites
        for number in range(6)
    ]
    # With no timeout to free a place, a test can pass only if none is needed.
    server = serve("-s", "DOWNLOAD_TIMEOUT=300", allow=",".join(["127.0.0.1", *HOSTS]))
    yield server.user("ida"), urls, sites
    release.set()


def test_slow_pages_hold_up_no_new_save(held, site):
    ida, urls, sites = held
    for url in urls:
        save(ida, url)
    wait_until(lambda: all(one.log for one in sites))
    assert settled(ida, save(ida, site.add("/a", article())))["status"] == "ready"


def test_slow_feeds_hold_up_no_other_feed(held, site):
    ida, urls, _ = held
    for url in (*urls[::6], site.add("/feed", rss(site.add("/a", article())))):
        ida.post("/api/v1/feeds", json={"url": url})
    wait_until(lambda: ida.get("/api/v1/saves?feed=true&status=ready").json()["items"])


def test_slow_pictures_hold_up_no_others(held, site):
    ida, urls, _ = held
    for number, url in enumerate((*urls[::5], site.add("/a.png", PNG))):
        page = article(extra=f'<figure><img src="{url}" alt="The ferry"></figure>')
        save(ida, f"{site.origin}/{number}", html=page)
    wait_until(lambda: site.asked("/a.png"))
