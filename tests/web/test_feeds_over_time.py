"""A running server whose clock is moved: the hourly poll, and what goes after 30 days."""

from itertools import count

import pytest

from tests.browsing import listed
from tests.feeds import rss
from tests.moved_clock import Clock
from tests.running import wait_until
from tests.serving import Server
from tests.site import Reply, article


@pytest.fixture
def clock(workspace):
    return Clock(workspace)


@pytest.fixture
def ida(clock):
    server = Server(clock)
    yield server.user("ida")
    server.stop()
    assert "Traceback" not in server.log, server.log


def follow(client, url):
    path = f"/api/v1/feeds/{client.post('/api/v1/feeds', json={'url': url}).json()['id']}"
    wait_until(lambda: client.get(path).json()["status"] != "pending")
    return path


def test_a_feed_is_asked_hourly_and_entries_go_30_days_after_they_came(ida, clock, site):
    numbers = count()

    def entries():
        return {one["url"].rpartition("/")[2]: one for one in listed(ida, feed=True)}

    def asked_by_now():
        """A feed that is followed after the move shows that the server has seen the new time."""
        ida.delete(follow(ida, site.add(f"/probe-{next(numbers)}", rss())))
        return len(site.asked("/feed"))

    old = "<pubDate>Mon, 05 Jan 2015 10:00:00 GMT</pubDate>"
    first = [(site.add(f"/{name}", article(name)), old) for name in ("plain", "starred", "read")]
    feed = follow(ida, site.add("/feed", rss(*first)))
    unfollowed = follow(ida, site.add("/other", rss(site.add("/elsewhere", article()))))
    ida.delete(unfollowed)
    site.add("/feed", rss(site.add("/new", article("new")), *first))
    clock.move(minutes=55)
    assert (asked_by_now(), len(entries())) == (1, 3)
    clock.move(minutes=6)
    wait_until(lambda: "new" in entries())
    assert (asked_by_now(), len(site.asked("/other"))) == (2, 1)

    working = site.pages["/feed"]
    site.add("/feed", Reply(status=404))
    clock.move(minutes=61)
    wait_until(lambda: ida.get(feed).json()["status"] == "failed")
    site.add("/feed", working)
    clock.move(minutes=16)
    wait_until(lambda: ida.get(feed).json()["status"] == "ready")

    ida.patch(f"/api/v1/saves/{entries()['starred']['id']}", json={"favorite": True})
    clock.move(days=29)
    asked_by_now()
    assert set(entries()) == {"plain", "starred", "read", "new"}
    ida.patch(f"/api/v1/saves/{entries()['read']['id']}", json={"progress": 0.5})
    clock.move(days=2)
    wait_until(lambda: set(entries()) == {"starred", "read"})
    assert ida.post(f"{unfollowed}/restore").status_code == 404
    clock.move(days=29)
    wait_until(lambda: set(entries()) == {"starred"})
    # The feed still lists them, and they stay away.
    ida.post(f"{feed}/refresh")
    wait_until(lambda: ida.get(feed).json()["status"] == "ready")
    assert set(entries()) == {"starred"}
    assert ida.get("/api/v1/trash/saves").json()["items"] == []
