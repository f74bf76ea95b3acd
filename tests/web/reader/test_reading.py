"""The reading position, footnotes, contents, pictures and tables, in real Chromium."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browsing import (
    PASSWORD,
    PHONE,
    add_highlight,
    is_sent,
    kept_on_device,
    log_in,
    marked,
    pause,
    press,
    select,
    serious_faults,
    until,
)
from tests.long_reads import (
    add_long_read,
    come_to_rest,
    double_tap,
    long_read,
    progress_of,
    read_on_to,
    top_words,
)
from tests.serving import settled
from tests.site import paragraphs


@pytest.fixture
def long(serve, site):
    server = serve()
    ida = server.user("ida", PASSWORD)
    saved = add_long_read(ida, site)
    return server, ida, saved, f"/read/{saved['id']}"


def stored(page, ida, saved):
    """The progress, once the page has sent whatever it would on being left."""
    page.evaluate("dispatchEvent(new Event('pagehide'))")
    until(page, lambda: is_sent(page))
    return progress_of(ida, saved)


def test_only_reading_on_moves_the_position(long, device):
    server, ida, saved, path = long
    mark = add_highlight(ida, saved, "about part 2.")
    page = log_in(device(server, **PHONE))
    page.goto(path)
    read_on_to(page, "about part 7.")
    progress = stored(page, ida, saved)
    assert 0.5 < progress < 0.9

    def is_where_it_was():
        return "about part 7." in top_words(page) and stored(page, ida, saved) == progress

    def go_to_the_note():
        page.locator("#text sup a").nth(6).tap()
        pause(page)
        page.get_by_role("link", name="Go to the note").tap()
        expect(page.locator("#text").get_by_text("Remark 7")).to_be_in_viewport()
        come_to_rest(page)

    go_to_the_note()
    page.go_back()
    assert is_where_it_was()
    go_to_the_note()
    pause(page)
    page.locator("#text").get_by_role("link", name="↩").nth(6).tap()
    come_to_rest(page)
    page.reload()
    expect(page.get_by_text("about part 7.")).to_be_in_viewport()
    page.keyboard.press("End")
    expect(page.get_by_role("button", name="Fetch it again")).to_be_in_viewport()
    come_to_rest(page)

    page.goto("/highlights")
    page.get_by_role("link", name="Show in the article").tap()
    expect(page.locator(f"[data-highlight='{mark['id']}']")).to_be_in_viewport()
    page.evaluate("scrollBy(0, 200)")
    come_to_rest(page)
    assert stored(page, ida, saved) == progress
    page.goto(path)
    assert is_where_it_was()
    # With no scrolling since it was opened.
    go_to_the_note()
    page.go_back()
    assert is_where_it_was()

    press(page, "Appearance")
    for choice in ("Huge", "Sans", "Small"):
        page.get_by_label(choice).check()
        assert is_where_it_was()
    assert page.locator("#appearance").bounding_box()["y"] > 0.72 * 800
    press(page, "Done")
    page.locator("#text sup a").nth(6).tap()
    page.set_viewport_size({"width": 800, "height": 390})
    assert is_where_it_was()
    expect(page.get_by_role("dialog", name="Note 7")).to_be_in_viewport(ratio=1)

    read_on_to(page, "about part 3.")
    assert stored(page, ida, saved) == progress
    read_on_to(page, "about part 5.")
    assert stored(page, ida, saved) < progress
    page.evaluate("scrollBy(0, 99999)")
    come_to_rest(page)
    assert stored(page, ida, saved) == 1
    expect(page.get_by_role("progressbar")).to_have_js_property("value", 1)


def test_the_place_holds_on_another_screen_and_in_another_version(long, site, device):
    server, ida, saved, path = long
    desk, phone = log_in(device(server)), log_in(device(server, **PHONE))
    desk.goto(path)
    read_on_to(desk, "Stop 29:")
    progress = stored(desk, ida, saved)
    phone.goto(path)
    assert top_words(phone).startswith("Stop 29:")
    assert abs(phone.get_by_role("progressbar").evaluate("(line) => line.value") - progress) < 0.15

    # A tab that was left open follows, and does not store its older place.
    read_on_to(phone, "about part 7.")
    progress = stored(phone, ida, saved)
    desk.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(desk.locator("#toast")).to_have_text("This is where you last read.")
    assert "about part 7." in top_words(desk) and stored(desk, ida, saved) == progress

    site.add("/long", long_read(opening=paragraphs("a correction")))
    ida.post(f"/api/v1/saves/{saved['id']}/refresh")
    settled(ida, saved, lambda now: now["revision"] != saved["revision"])
    phone.reload()
    expect(phone.locator("#text")).to_contain_text("a correction")
    assert "about part 7." in top_words(phone)

    # Another program knows only the share.
    ida.patch(f"/api/v1/saves/{saved['id']}", json={"progress": 0.1})
    desk.reload()
    expect(desk.get_by_role("heading", name="Stage 1")).to_be_in_viewport()


def test_notes_contents_pictures_and_tables_offline(long, device):
    server, *_, path = long
    page = log_in(device(server, **PHONE, color_scheme="dark"))
    until(page, lambda: kept_on_device(page).count("/images/") >= 2)
    server.stop()
    page.goto(path)
    faults = {}

    select(page, "Remark 3")
    page.keyboard.press("h")
    read_on_to(page, "about part 3.")
    page.locator("#text sup a").nth(2).tap()
    note = page.get_by_role("dialog", name="Note 3")
    expect(note).to_be_in_viewport(ratio=1)
    expect(note.locator("mark")).to_have_text("Remark 3")
    assert "↩" not in note.inner_text() and "about part 3." in top_words(page)
    faults["note"] = serious_faults(page)
    page.keyboard.press("Escape")
    expect(note).to_be_hidden()
    assert marked(page) == ["Remark3"]

    press(page, "Contents")
    contents = page.get_by_role("dialog", name="Contents")
    expect(contents.locator("[aria-current]")).to_have_text("Stage 3")
    expect(contents.locator(".inner")).to_have_text(["The stops"])
    faults["contents"] = serious_faults(page)
    contents.get_by_role("link", name="Stage 2").tap()
    expect(contents).to_be_hidden()
    assert top_words(page) == "Stage 2"

    plan = page.locator("#text").get_by_alt_text("The plan")
    plan.scroll_into_view_if_needed()
    expect(plan).to_have_js_property("naturalWidth", 900)
    darkest, lightest = Image.open(io.BytesIO(plan.screenshot())).convert("L").getextrema()
    assert lightest - darkest > 150
    plan.evaluate("(plan) => scrollBy(0, plan.getBoundingClientRect().top - 100)")
    double_tap(page, 100, 150)
    zoomed = page.locator("#zoom img")
    expect(zoomed).to_have_js_property("width", 390)
    faults["zoom"] = serious_faults(page)
    double_tap(page, 100, 420)
    expect(zoomed).to_have_js_property("width", 900)
    page.keyboard.press("Escape")
    plan.press("Enter")
    expect(zoomed).to_be_visible()
    press(page, "Close")

    assert page.locator("#text tr", has_text="Boat 8").bounding_box()["height"] < 800 / 5
    assert page.locator("#text td").last.bounding_box()["width"] > 0.7 * 390
    press(page, "Appearance")
    faults["appearance"] = serious_faults(page)
    assert not any(faults.values()), faults
