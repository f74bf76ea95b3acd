"""Undo, the trash, and changes that send only what changed, in real Chromium."""

import re
from unittest.mock import ANY

from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    add_highlight,
    add_saves,
    card,
    highlights,
    hold_changes,
    is_sent,
    listed,
    log_in,
    marked,
    press,
    select,
    serious_faults,
    titles,
    until,
)


def type_tags(page, text):
    page.get_by_label("Tags, separated").fill(text)
    page.keyboard.press("Enter")


def test_undo_goes_back_several_steps_and_across_pages(reading, site):
    _, ida, saved, page = reading
    add_saves(ida, site, "Carp", "Eels")
    add_highlight(ida, saved, "about ferry", note="Mine")
    before = listed(ida), [mark | {"updatedAt": ANY} for mark in highlights(ida, saved)]

    page.goto(f"/read/{saved['id']}")
    page.locator("#text mark").click()
    press(page, "Remove highlight")
    expect(page.locator("#toast")).to_contain_text("Removed a highlight")
    page.keyboard.press("t")
    type_tags(page, "river")
    expect(page.locator("#toast")).to_contain_text("Changed the tags of “Otters”")
    page.goto("/")
    press(card(page, "Carp"), "Archive")
    for name in ("Tag", "Favourite", "Delete"):
        for title in ("Eels", "Otters"):
            page.get_by_label(f"Select {title}").check()
        press(page.locator("#bulk"), name)
        if name == "Tag":
            type_tags(page, "river, wet")
    expect(page.locator("#toast")).to_contain_text("Deleted 2 saves")

    press(page.locator("#toast"), "Undo")
    expect(titles(page)).to_have_text(["Eels", "Otters"])
    press(page.locator("#toast"), "Undo more")
    page.reload()
    press(page, "Undo the last change")
    expect(page.locator("#saves .tags a")).to_have_text(["river"])
    page.keyboard.press("z")
    expect(titles(page)).to_have_text(["Carp", "Eels", "Otters"])

    page.goto(f"/read/{saved['id']}")
    hold_changes(page)
    for key in "zzz":
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_have_text("Nothing to undo")
    assert marked(page) == ["aboutferry"]
    page.goto("/highlights")
    expect(page.locator(".quotes li")).to_contain_text(["Mine"])
    assert (listed(ida), highlights(ida, saved)) == before


def test_a_new_highlight_and_its_note_can_be_undone(reading):
    _, ida, saved, page = reading
    page.goto(f"/read/{saved['id']}")
    select(page, "about ferry")
    page.keyboard.press("n")
    page.get_by_label("Note").fill("Mine")
    press(page, "Done")
    until(page, lambda: [one for one in highlights(ida, saved) if one["note"]])
    page.reload()
    for key in "zz":
        page.keyboard.press(key)
    assert marked(page) == []
    until(page, lambda: not highlights(ida, saved))


def test_nothing_is_left_to_undo_after_a_login_ends(reading):
    server, _, _, page = reading
    server.user("bo", PASSWORD)
    press(page, "Archive")
    until(page, lambda: is_sent(page))
    # The tab never sees the login page.
    page.context.clear_cookies()
    page.request.post("/login", form={"name": "bo", "password": PASSWORD})
    page.reload()
    page.keyboard.press("z")
    expect(page.locator("#toast")).to_have_text("Nothing to undo")

    page.goto("/settings")
    press(page, "Log out")
    expect(page).to_have_title(re.compile("Log in"))
    assert "Otters" not in page.evaluate("JSON.stringify(sessionStorage)")
    log_in(page).wait_for_load_state()
    page.keyboard.press("z")
    expect(page.locator("#toast")).to_have_text("Nothing to undo")


def test_what_another_device_wrote_meanwhile_stays(reading):
    _, ida, saved, page = reading
    path = f"/api/v1/saves/{saved['id']}"
    mark = add_highlight(ida, saved, "about ferry")
    page.goto(f"/read/{saved['id']}")
    ida.patch(f"{path}/highlights/{mark['id']}", json={"note": "From the phone"})
    ida.patch(path, json={"tags": ["salt, sand", "phone"]})

    hold_changes(page)
    page.locator("#text mark").click()
    press(page, "Done")
    page.keyboard.press("t")
    type_tags(page, "x" * 101)
    expect(page.locator("#tag-dialog")).to_be_visible()
    press(page.locator("#tag-dialog"), "Cancel")
    assert is_sent(page)
    page.evaluate("holding = false")

    page.keyboard.press("t")
    type_tags(page, "desk")
    page.locator("#text mark").click()
    page.get_by_label("Note").fill("From the desk")
    press(page, "Done")
    expect(page.locator("#highlights .note")).to_have_text("From the phone From the desk")
    assert sorted(ida.get(path).json()["tags"]) == ["desk", "phone"]


def test_the_trash_restores_and_asks_before_it_deletes(reading, site):
    _, ida, saved, page = reading
    for one in add_saves(ida, site, "Carp", "Eels", "Pike"):
        ida.delete(f"/api/v1/saves/{one['id']}")
    for quote in ("about ferry", "This is"):
        mark = add_highlight(ida, saved, quote, note="<b>Mine</b>")
        ida.delete(f"/api/v1/saves/{saved['id']}/highlights/{mark['id']}")
    shown, quotes = page.locator("#live h3:visible"), page.locator("#live blockquote:visible")

    page.get_by_role("link", name="Trash").click()
    expect(shown).to_have_text(["Pike", "Eels", "Carp"])
    expect(page.locator(".note").first).to_have_text("<b>Mine</b>")
    assert serious_faults(page) == []
    press(page, "Restore about ferry")
    until(page, lambda: highlights(ida, saved))
    expect(quotes).to_have_text(["This is"])

    press(page, "Delete for good: Pike")
    assert serious_faults(page) == []
    page.keyboard.press("Enter")
    assert len(ida.get("/api/v1/trash/saves").json()["items"]) == 3
    for name in ("Pike", "This is"):
        press(page, f"Delete for good: {name}")
        press(page.locator("#confirm"), "Delete for good")
    expect(quotes).to_have_count(0)
    expect(shown).to_have_text(["Eels", "Carp"])

    # A restore that has not reached the server must not be emptied with the rest.
    hold_changes(page)
    press(page, "Restore Eels")
    for outcome in ("Not deleted", "Deleted for good"):
        press(page, "Empty the trash")
        press(page.locator("#confirm"), "Delete for good")
        expect(page.locator("#toast")).to_contain_text(outcome)
        page.evaluate("holding = false")
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert [one["title"] for one in listed(ida)] == ["Eels", "Otters"]

    # Nor must what another device deleted after this one drew the page.
    ida.delete(f"/api/v1/saves/{listed(ida)[0]['id']}")
    page.reload()
    ida.delete(f"/api/v1/saves/{saved['id']}/highlights/{highlights(ida, saved)[0]['id']}")
    ida.delete(f"/api/v1/saves/{saved['id']}")
    press(page, "Empty the trash")
    press(page.locator("#confirm"), "Delete for good")
    expect(shown).to_have_text(["Otters"])
    press(page, "Restore Otters")
    expect(quotes).to_have_text(["about ferry"])


def test_only_cancel_discards_what_was_typed_in_a_note(reading):
    _, ida, saved, page = reading
    add_highlight(ida, saved, "about ferry")
    page.goto(f"/read/{saved['id']}")

    def hide_and_cancel():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        press(page, "Cancel")

    def remove_and_undo():
        press(page, "Remove highlight")
        press(page.locator("#toast"), "Undo")

    for typed, leave, kept in (
        ("One", lambda: page.keyboard.press("Escape"), "One"),
        ("Two", page.reload, "Two"),
        ("Three", hide_and_cancel, "Two"),
        ("Four", remove_and_undo, "Four"),
    ):
        press(page.locator("#highlights"), "Edit")
        page.get_by_label("Note").fill(typed)
        leave()
        expect(page.locator("#highlights .note")).to_have_text(kept)
        until(page, lambda: is_sent(page))
        assert highlights(ida, saved)[0]["note"] == kept


def test_a_deleted_article_points_to_the_trash(reading):
    *_, saved, page = reading
    other = page.context.new_page()
    other.goto(f"/read/{saved['id']}")
    press(page, "Delete")
    expect(other.locator("#deleted")).to_be_visible()
    page.keyboard.press("z")
    expect(other.locator("#deleted")).to_be_hidden()
    press(page, "Delete")
    until(page, lambda: is_sent(page))
    assert other.reload().status == 404
    other.locator("main").get_by_role("link", name="trash").click()
    expect(other.locator("#live h3")).to_have_text("Otters")


def test_logging_out_asks_while_a_refused_note_is_listed(reading):
    _, ida, saved, page = reading
    add_highlight(ida, saved, "about ferry")
    page.goto(f"/read/{saved['id']}")
    ida.delete(f"/api/v1/saves/{saved['id']}")
    page.locator("#text mark").click()
    page.get_by_label("Note").fill("The only copy")
    press(page, "Done")
    expect(page.locator("#refused")).to_contain_text("The only copy")
    page.goto("/settings")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    press(page, "Log out")
    until(page, lambda: asked)
    expect(page.locator("#refused")).to_contain_text("The only copy")
