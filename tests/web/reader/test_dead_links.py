"""Archived copies of failed saves, in a browser and through the API.

Saves at news.example fail without a request, because tests allow no public host.
"""

import io
import zipfile

from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    PHONE,
    PICTURE,
    PNG,
    card,
    hold_changes,
    log_in,
    press,
    serious_faults,
)
from tests.running import wait_until
from tests.serving import save, settled
from tests.site import Reply, article, redirect
from tests.wayback import BUSY, NOT_FOUND, Wayback

SITE = "https://news.example"


def answered(client, saved):
    return settled(client, saved, lambda now: now["wayback"]["state"] != "pending")


def test_looking_for_one_copy_and_then_for_all(serve, site, new_site, device):
    wayback = Wayback(new_site())
    for year in (2009, 2014, 2022):
        page = article(f"the year {year}", title="Otters", extra=PICTURE)
        wayback.capture(f"{SITE}/otters", f"{year}0304050607", page)
    wayback.capture(f"{SITE}/a.png", "20140304050607", PNG, mode="im_")
    wayback.capture(f"{SITE}/seals", "20140101000000", article("seals", title="Seals"))
    wayback.capture(f"{SITE}/notice", "20140101000000", NOT_FOUND)
    wayback.capture(f"{SITE}/taken", "20140101000000", article(title="The cable ferry"))
    site.add("/", article("all our news", title="Welcome"))
    saves = {
        "Otters": f"{SITE}/otters?utm_source=ida#top",
        "Seals": f"{SITE}/seals",
        "Notice": f"{SITE}/notice",
        "Quantum gardening techniques explained": f"{SITE}/taken",
        "Never": f"{SITE}/never",
        "Moved": site.add("/moved", redirect("/")),
    }
    server = serve(*wayback.options)
    ida, bo = server.user("ida", PASSWORD), server.user("bo")
    rows = "".join(f"{title},{url},1390000000,,unread\n" for title, url in saves.items())
    (server.workspace.folder / "pocket.csv").write_text(f"title,url,time_added,tags,status\n{rows}")
    assert not server.workspace.readcrawl("import", "pocket.csv", "--user", "ida").returncode
    theirs = settled(bo, save(bo, f"{SITE}/otters"))
    wait_until(lambda: ida.get("/api/v1/saves?status=failed").json()["total"] == len(saves))

    page = log_in(device(server, **PHONE))
    page.get_by_role("link", name="Otters").click()
    press(page, "Look for an archived copy")
    expect(page.get_by_role("dialog")).to_contain_text("sends the page’s address")
    assert not serious_faults(page)
    press(page.get_by_role("dialog"), "Cancel")
    assert wayback.site.log == []
    wayback.troubles = [BUSY]
    hold_changes(page)
    press(page, "Look for an archived copy")
    press(page.get_by_role("dialog"), "Look")
    expect(page.locator(".lookup")).to_contain_text("looked for when the server is back")
    page.evaluate("holding = false; dispatchEvent(new Event('online'))")
    expect(page.locator("#copy")).to_contain_text("This is an archived copy of 4 Mar 2014")
    expect(page.locator("#text")).to_contain_text("the year 2014")
    expect(page.locator("#text img")).to_have_js_property("naturalWidth", 300)
    assert not serious_faults(page)
    assert wayback.told == [f"{SITE}/otters"] * 2
    assert settled(bo, theirs)["article"] is None

    number = page.url.rpartition("/")[2]
    for kind, words in (("epub", "archived copy of 2014-03-04"), ("markdown", 'archivedAt: "2014')):
        files = zipfile.ZipFile(
            io.BytesIO(page.request.get(f"/export?format={kind}&id={number}").body())
        )
        assert any(words.encode() in files.read(name) for name in files.namelist())

    page.goto("/?view=failed")
    press(page, "Look for archived copies of all")
    press(page.get_by_role("dialog"), "Look")
    expect(page.locator("#lookups")).to_contain_text("2 found, 3 without a copy, 1 private and not")
    expect(card(page, "Seals")).to_be_hidden()
    expect(card(page, "Notice")).to_contain_text("captured is not the article")
    expect(card(page, "Quantum")).to_contain_text("nothing in common with this title")
    expect(card(page, "Never")).to_contain_text("The Wayback Machine has no capture of this page.")
    expect(card(page, "Moved")).to_contain_text("not sent, because its host is private")
    assert not serious_faults(page)
    assert ida.post("/api/v1/wayback").json()["pending"] == 0
    assert len(wayback.told) == 6


def test_look_ups_are_slow_survive_a_restart_and_can_be_stopped(serve, site):
    wayback = Wayback(site)
    urls = [f"{SITE}/{number}" for number in range(3)]
    for url in urls:
        wayback.capture(url, "20140101000000", article(url))
    server = serve(*wayback.options, "-sREADCRAWL_WAYBACK_DELAY=600")
    token, bo = server.token("ida"), server.user("bo")
    ida = server.client(token)
    saves = [settled(ida, save(ida, url)) for url in urls]
    theirs = settled(bo, save(bo, f"{SITE}/theirs"))
    assert bo.post(f"/api/v1/saves/{saves[0]['id']}/wayback").status_code == 404
    assert ida.post("/api/v1/wayback").json()["pending"] == 3
    wait_until(lambda: wayback.told)
    bo.post("/api/v1/wayback")
    bo.delete("/api/v1/wayback")
    ida.post(f"/api/v1/saves/{saves[2]['id']}/wayback")
    assert settled(bo, theirs)["wayback"] is None
    server.stop()
    assert len(site.log) == 1

    wayback.troubles = [Reply("<h1>Temporarily offline</h1>")]
    ida = serve(*wayback.options).client(token)
    assert [answered(ida, one)["status"] for one in saves] == ["ready"] * 3
    assert wayback.told == [urls[index] for index in (0, 2, 2, 0, 1)]
    assert ida.post(f"/api/v1/saves/{saves[0]['id']}/wayback").status_code == 422

    excluded = Reply("org.archive.wayback.exception.AdministrativeAccessControlException", 403)
    wayback.troubles = [excluded, *[BUSY] * 5]
    for name, state, words in (("excluded", "none", "excludes"), ("busy", "failed", "is busy")):
        saved = settled(ida, save(ida, f"{SITE}/{name}"))
        ida.post(f"/api/v1/saves/{saved['id']}/wayback")
        report = answered(ida, saved)["wayback"]
        assert report["state"] == state and words in report["detail"]
