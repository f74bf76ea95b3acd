"""Connecting an app: the pages that apps read, what Settings says to type, and edited titles."""

import re

from lxml import html
from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    PHONE,
    hold_changes,
    is_sent,
    kept_on_device,
    log_in,
    press,
    serious_faults,
    titles,
    until,
)
from tests.serving import save, settled
from tests.site import article


def check_the_pages_that_apps_read(client):
    for path in ("/wallabag", "/wallabag/", "/wallabag/developer"):
        reply = client.get(path)
        assert "This is readcrawl" in reply.text and "set-cookie" not in reply.headers
        # Android takes a page with these two, and no login form, for one that it is logged in to.
        assert 'alt="wallabag logo" />' in reply.text and '/logout">' in reply.text
        assert "loginform" not in reply.text
    listed = reply.text.partition('<div class="collapsible-header">Android app - #')[2]
    cells, end, _ = listed.partition("/developer/client/delete/")
    values = re.findall("<td><strong><code>([^<]+)</code></strong></td>", cells)
    assert end and len(values) == 4 and values[:2] == ["readcrawl"] * 2
    # wallabagger parses the same page.
    (body,) = html.fromstring(reply.text).find_class("collapsible-body")
    assert body.getparent().find_class("collapsible-header")
    assert [code.text for code in body.iter("code")] == values


def test_from_settings_to_an_edited_title(serve, site, device):
    server = serve()
    ida = server.user("ida", PASSWORD)
    saved = settled(ida, save(ida, site.add("/a", article(title="Otters"))))
    check_the_pages_that_apps_read(server.anyone)
    page = log_in(device(server, **PHONE, permissions=["clipboard-read", "clipboard-write"]))
    page.goto("/wallabag/bookmarklet?url=https%3A%2F%2Fa.example%2F%3Fb%3D1%26c%3D2")
    expect(page.get_by_label("Address")).to_have_value("https://a.example/?b=1&c=2")

    def copied(name):
        page.get_by_role("button", name=f"Copy {name}").press("Enter")
        expect(page.locator("#toast")).to_have_text(f"{name.partition(' for')[0]} is copied.")
        return page.evaluate("navigator.clipboard.readText()")

    page.goto("/settings")
    for summary in page.locator("#apps summary").all():
        summary.press("Enter")
    assert copied("Address for OPDS") == f"{server.origin}/opds"
    names = ("Username", "Client ID", "Client secret", "Address")
    *values, address = (copied(f"{name} for wallabag") for name in names)
    expect(page.locator("#only-here")).to_be_visible()
    assert not serious_faults(page)
    login = dict(zip(("username", "client_id", "client_secret"), values, strict=True))
    grant = server.anyone.post(f"{address}/oauth/v2/token", data=login | {"password": PASSWORD})
    app = server.client(grant.json()["access_token"])
    app.patch(f"{address}/api/entries/{saved['id']}", data={"title": "<b>Stoats</b>"})

    page.goto("/?q=stoats")
    expect(titles(page)).to_have_text(["<b>Stoats</b>"])
    kept = f"caches.match('/read/{saved['id']}').then((reply) => reply?.text() ?? '')"
    until(page, lambda: "/read/" in kept_on_device(page) and "Stoats" in page.evaluate(kept))

    def edit(title):
        press(page, "More actions")
        press(page, "Edit the title")
        page.get_by_role("textbox", name="Title").fill(title)
        page.keyboard.press("Enter")

    page.goto(f"/wallabag/view/{saved['id']}")
    hold_changes(page)
    edit("<i>Weasels</i>")
    expect(page.locator("h1")).to_have_text("<i>Weasels</i>")
    page.keyboard.press("z")
    expect(page.locator("h1")).to_have_text("<b>Stoats</b>")
    page.evaluate("holding = false")
    edit("")
    expect(page.locator("h1")).to_have_text("Otters")
    until(page, lambda: is_sent(page))
    assert ida.get(f"/api/v1/saves/{saved['id']}").json()["ownTitle"] is None
