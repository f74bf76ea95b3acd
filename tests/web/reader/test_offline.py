"""The reader's copy on the device and its queue of changes, in real Chromium."""

import re

from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    PICTURE,
    PNG,
    highlights,
    hold_changes,
    is_sent,
    log_in,
    marked,
    select,
    titles,
    until,
)
from tests.serving import save, settled
from tests.site import article, paragraphs


def kept_on_device(page):
    return page.evaluate(
        "caches.open('library').then((c) => c.keys()).then((all) => all.map((r) => r.url).join())"
    )


def test_the_round_trip_with_the_server_stopped(serve, site, device):
    server = serve()
    token = server.token("ida", PASSWORD)
    site.add("/a.png", PNG)
    pages = {"Otters": PICTURE + paragraphs() * 6, "Herons": ""}
    urls = [site.add(f"/{name}", article(name, title=name, extra=pages[name])) for name in pages]
    otters, herons = (
        settled(server.client(token), save(server.client(token), url)) for url in urls
    )
    page = log_in(device(server))
    until(page, lambda: "/images/" in kept_on_device(page))
    assert server.stop() == 0

    page.reload()
    page.clock.install()
    page.get_by_role("link", name="Otters").click()
    page.get_by_alt_text("The ferry").scroll_into_view_if_needed()
    expect(page.get_by_alt_text("The ferry")).to_have_js_property("naturalWidth", 300)
    select(page, "about Otters")
    page.keyboard.press("n")
    page.get_by_label("Note").fill("Written offline")
    page.get_by_role("button", name="Done").click()
    page.evaluate("scrollTo(0, 500)")
    page.clock.run_for(20_000)
    until(page, lambda: page.evaluate("Object.values(localStorage).join().includes('progress')"))
    page.reload()
    assert marked(page) == ["aboutOtters"]
    page.goto(f"/read/{herons['id']}")
    page.get_by_role("button", name="Archive").click()
    expect(titles(page)).to_have_text(["Otters"])
    page.get_by_label("Address to save").fill(site.add("/Eels", article(title="Eels")))
    page.keyboard.press("Enter")
    expect(page.locator("#connection")).to_contain_text("4 changes wait")
    queue = page.evaluate("JSON.stringify(localStorage)")

    ida = serve(port=server.port).client(token)
    expect(titles(page)).to_have_text(["Eels", "Otters"])
    (highlight,) = highlights(ida, otters)
    assert (highlight["quote"], highlight["note"]) == ("about Otters", "Written offline")
    assert ida.get(f"/api/v1/saves/{otters['id']}").json()["progress"] > 0
    assert ida.get(f"/api/v1/saves/{herons['id']}").json()["archived"]

    # As if the replies had been lost: the whole queue is sent again, after a later change.
    ida.patch(f"/api/v1/saves/{herons['id']}", json={"archived": False, "progress": 0})
    page.evaluate("(queue) => Object.assign(localStorage, JSON.parse(queue))", queue)
    page.reload()
    until(page, lambda: is_sent(page))
    assert len(highlights(ida, otters)) == 1
    assert len(ida.get("/api/v1/saves?archived=false").json()["items"]) == 3
    assert not any(asked.by_browser for asked in site.log)
    assert len(site.asked("/a.png")) == 1

    page.goto("/settings")
    page.get_by_role("button", name="Log out").click()
    expect(page).to_have_title(re.compile("Log in"))
    assert (kept_on_device(page), page.evaluate("localStorage.length")) == ("", 0)
    assert page.request.get("/api/v1/saves").status == 401


def test_a_change_that_another_tab_sends_shows_in_both(reading, site):
    _, _, _, page = reading
    hold_changes(page)
    page.get_by_label("Address to save").fill(site.add("/Eels", article(title="Eels")))
    page.keyboard.press("Enter")
    expect(page.locator("#connection")).to_contain_text("1 change waits")
    other = page.context.new_page()
    other.goto("/")
    expect(titles(page)).to_have_text(["Eels", "Otters"])
    expect(page.locator("#waiting li")).to_have_count(0)
    other.locator("#saves > li").last.get_by_role("button", name="Archive").click()
    expect(titles(page)).to_have_text(["Eels"])


def test_a_refused_change_is_taken_back(reading):
    _, ida, saved, page = reading
    # The page must take it back by itself, and a fresh list would hide whether it had.
    page.evaluate(
        """() => {
            const real = fetch;
            window.fetch = (url, options) => url === location.href
                ? Promise.reject(new TypeError("held")) : real(url, options);
        }"""
    )
    ida.patch(f"/api/v1/saves/{saved['id']}", json={"tags": [f"tag {n}" for n in range(100)]})
    page.get_by_role("button", name="Edit tags").click()
    page.get_by_label("Tags, separated").fill("salt, sand, one too many")
    page.keyboard.press("Enter")
    expect(page.locator("#refused")).to_contain_text("100 tags")
    expect(page.locator(".tags a")).to_have_text(["salt, sand"])


def test_a_refused_note_is_shown_until_it_is_dismissed(reading):
    _, ida, saved, page = reading
    page.goto(f"/read/{saved['id']}")
    hold_changes(page)
    select(page, "about ferry")
    page.keyboard.press("n")
    page.get_by_label("Note").fill("<b>Hard-won</b> words")
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#connection")).to_contain_text("2 changes wait")
    ida.delete(f"/api/v1/saves/{saved['id']}")
    page.evaluate("holding = false")
    expect(page.locator("#connection")).to_be_hidden()
    page.goto("/")
    expect(page.locator("#refused")).to_contain_text("<b>Hard-won</b> words")
    page.get_by_role("button", name="Dismiss").click()
    page.reload()
    expect(page.locator("#refused")).to_be_hidden()


def test_deleting_what_is_gone_already(reading):
    _, ida, saved, page = reading
    ida.delete(f"/api/v1/saves/{saved['id']}")
    with page.expect_response("**/operations"):
        page.get_by_role("button", name="Delete").click()
    until(page, lambda: is_sent(page))
    assert (titles(page).count(), page.get_by_text("Not done").count()) == (0, 0)


def test_changes_outlast_their_login_and_are_no_other_users(reading, site):
    server, ida, _, page = reading
    bo = server.user("bo", PASSWORD)
    until(page, lambda: "/read/" in kept_on_device(page))
    # A list with a ticked save does not ask the server, which would turn it into Bo's.
    page.locator("#saves").get_by_role("checkbox").check()
    page.context.clear_cookies()
    page.get_by_label("Address to save").fill(site.add("/Eels", article(title="Eels")))
    page.keyboard.press("Enter")
    expect(page.locator("#connection")).to_contain_text("log in again")

    other = log_in(page.context.new_page(), "bo")
    assert "/read/" not in kept_on_device(other)
    other.goto("/settings")
    asked = []
    other.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    other.get_by_role("button", name="Log out").click()
    assert "will be lost" in until(other, lambda: asked)[0]
    with page.expect_response("**/operations") as retried:
        pass
    assert retried.value.status == 403
    other.close()

    page.context.clear_cookies()
    page.request.post("/login", form={"name": "ida", "password": PASSWORD})
    expect(titles(page)).to_have_text(["Eels", "Otters"])
    assert [len(one.get("/api/v1/saves").json()["items"]) for one in (ida, bo)] == [2, 0]


def test_logging_out_without_the_server_ends_every_tab(reading, serve):
    server, _, saved, page = reading
    until(page, lambda: "/read/" in kept_on_device(page))
    other = page.context.new_page()
    other.goto(f"/read/{saved['id']}")
    page.goto("/settings")
    server.stop()
    page.get_by_role("button", name="Log out").click()
    expect(other.locator("h1")).to_have_text("Not available")
    expect(page.locator("h1")).to_have_text("Not available")
    assert kept_on_device(page) == ""
    serve(port=server.port)
    other.goto("/")
    expect(other).to_have_title(re.compile("Log in"))
    assert page.request.get("/api/v1/saves").status == 401
