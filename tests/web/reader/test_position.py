"""The reading position, in real Chromium with a clock that the tests wind on."""

import pytest
from playwright.sync_api import expect

from tests.browsing import PASSWORD, PHONE, add_highlight, is_sent, log_in, until
from tests.long_reads import add_long_read, long_read, progress_of, stay, top_words
from tests.serving import save, settled
from tests.site import SENTENCES, article, paragraphs

LONG_NOTE = " ".join((" ".join(SENTENCES).split() * 9)[:250])


class Reader:
    def __init__(self, page, client, saved, size="medium"):
        self.page, self.client, self.saved = log_in(page), client, saved
        page.evaluate("(size) => localStorage.setItem('appearance:size', size)", size)
        page.clock.install()
        self.open()

    def open(self):
        self.page.goto("about:blank")
        self.page.goto(f"/read/{self.saved['id']}")

    def go_to(self, words, seconds):
        # Twice, because pictures on the way may load.
        for wait in (1, seconds - 1):
            block = self.page.locator("#text :is(p, li)", has_text=words).first
            block.evaluate("(block) => scrollBy(0, block.getBoundingClientRect().top - 58)")
            stay(self.page, wait)

    def page_down(self, times, seconds):
        for _ in range(times):
            self.page.evaluate("scrollBy(0, innerHeight - 100)")
            stay(self.page, seconds)
            # The wound clock would otherwise time out a request that is still on its way.
            until(self.page, lambda: is_sent(self.page))

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.press("Enter")

    def progress(self):
        """Once the page has sent whatever it would on being left."""
        self.page.evaluate("dispatchEvent(new Event('pagehide'))")
        until(self.page, lambda: is_sent(self.page))
        return progress_of(self.client, self.saved)


@pytest.fixture
def library(serve):
    server = serve()
    return server, server.user("ida", PASSWORD)


@pytest.mark.parametrize("remark", [LONG_NOTE, "A short one."], ids=["long", "short"])
def test_notes_and_the_foot_of_the_page_leave_the_place(library, site, device, remark):
    server, ida = library
    saved = add_long_read(ida, site, remark=remark)
    add_highlight(ida, saved, "about part 2.")
    reader = Reader(device(server, **PHONE), ida, saved, size="huge")
    page = reader.page
    reader.go_to("about part 4.", 20)
    progress = reader.progress()
    assert 0.05 < progress < 0.6

    def is_where_it_was():
        return "about part 4." in top_words(page) and reader.progress() == progress

    page.locator("#text sup a").nth(3).press("Enter")
    reader.press("Go to the note", "link")
    expect(page.locator("#text").get_by_text("Remark 4")).to_be_in_viewport()
    reader.page_down(4, seconds=20)
    assert reader.progress() == progress
    page.go_back()
    assert is_where_it_was()

    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.get_by_role("button", name="Fetch it again")).to_be_in_viewport()
    stay(page, 60)
    assert reader.progress() == progress
    reader.open()
    assert is_where_it_was()

    reader.press("More actions")
    reader.press("Highlights")
    expect(page.get_by_role("dialog", name="Highlights")).to_contain_text("about part 2.")
    assert is_where_it_was()
    page.get_by_role("dialog").get_by_role("button", name="Show in the text").press("Enter")
    expect(page.locator("#text mark")).to_be_in_viewport()
    stay(page, 8)
    reader.open()
    reader.press("More actions")
    page.locator("#menu").get_by_role("button", name="Fetch it again").tap()
    expect(page.locator("#toast")).to_contain_text("had not changed")
    assert is_where_it_was()


def test_one_rule_holds_for_every_way_of_moving(library, site, device):
    server, ida = library
    reader = Reader(device(server), ida, add_long_read(ida, site))
    page = reader.page
    # A picture that came later would change which lines share a screen.
    page.locator("#text img").evaluate_all(
        "(all) => Promise.all(all.map((one) => Object.assign(one, { loading: 'eager' }).decode()))"
    )
    stay(page, 5)
    reader.page_down(1, seconds=5)
    assert 0 < reader.progress() < 0.2

    def by_the_contents():
        reader.press("Contents")
        reader.press("Stage 7", "link")

    for move in (by_the_contents, lambda: page.evaluate("scrollTo(0, 2000)")):
        before = reader.progress()
        move()
        stay(page, 8)
        assert reader.progress() == before
        stay(page, 12)
        assert abs(reader.progress() - before) > 0.2

    reader.page_down(15, seconds=5)
    assert reader.progress() == 1
    reader.open()
    stay(page, 30)
    assert page.evaluate("scrollY") == 0 and reader.progress() == 1


def test_an_article_is_finished_without_reading_its_notes(library, site, device):
    server, ida = library
    reader = Reader(device(server, **PHONE), ida, add_long_read(ida, site, remark=LONG_NOTE))
    reader.go_to("about part 8.", 20)
    assert reader.progress() < 1
    # The pop-up is still open when it has been scrolled off the screen.
    reader.page.locator("#text sup a").nth(7).press("Enter")
    while reader.page.get_by_role("heading", name="Notes").bounding_box()["y"] > 800:
        reader.page_down(1, seconds=10)
    assert reader.progress() == 1


def test_an_article_that_fits_the_screen_is_finished_by_staying(library, site, device):
    server, ida = library
    saved = settled(ida, save(ida, site.add("/a", article())))
    reader = Reader(device(server, viewport={"width": 1280, "height": 1400}), ida, saved)
    expect(reader.page.locator("#text")).to_be_in_viewport(ratio=1)
    reader.press("Appearance")
    stay(reader.page, 30)
    assert reader.progress() == 0
    reader.press("Done")
    stay(reader.page, 20)
    assert reader.progress() == 1


def test_the_place_holds_in_another_layout_screen_and_version(library, site, device):
    server, ida = library
    saved = add_long_read(ida, site)
    desk = Reader(device(server), ida, saved)
    desk.go_to("Stop 29:", 20)
    progress = desk.progress()
    phone = Reader(device(server, **PHONE), ida, saved)
    assert top_words(phone.page).startswith("Stop 29:")
    line = phone.page.get_by_role("progressbar")
    assert abs(line.evaluate("(line) => line.value") - progress) < 0.15

    # A tab that was left open follows, and does not store its older place.
    phone.go_to("about part 7.", 20)
    progress = phone.progress()
    desk.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(desk.page.locator("#toast")).to_have_text("This is where you last read.")
    assert "about part 7." in top_words(desk.page) and desk.progress() == progress

    phone.press("Appearance")
    for choice in ("Huge", "Sans", "Small"):
        phone.page.get_by_label(choice).check()
        assert "about part 7." in top_words(phone.page)
    assert phone.page.locator("#appearance").bounding_box()["y"] > 0.72 * 800
    phone.press("Done")
    phone.page.locator("#text sup a").nth(6).press("Enter")
    phone.page.set_viewport_size({"width": 800, "height": 390})
    assert "about part 7." in top_words(phone.page) and phone.progress() == progress
    expect(phone.page.get_by_role("dialog", name="Note 7")).to_be_in_viewport(ratio=1)

    site.add("/long", long_read(opening=paragraphs("a correction")))
    ida.post(f"/api/v1/saves/{saved['id']}/refresh")
    settled(ida, saved, lambda now: now["revision"] != saved["revision"])
    phone.page.reload()
    expect(phone.page.locator("#text")).to_contain_text("a correction")
    assert "about part 7." in top_words(phone.page)

    # Another program knows only the share.
    ida.patch(f"/api/v1/saves/{saved['id']}", json={"progress": 0.1})
    desk.page.reload()
    expect(desk.page.get_by_role("heading", name="Stage 1")).to_be_in_viewport()


@pytest.mark.parametrize("screen", [PHONE, {}], ids=["phone", "desktop"])
def test_a_flick_does_not_finish_an_article_of_two_screens(library, site, device, screen):
    server, ida = library
    text = article(extra=paragraphs("more"))
    reader = Reader(device(server, **screen), ida, settled(ida, save(ida, site.add("/a", text))))
    page = reader.page

    def stay_at(y, seconds):
        page.evaluate("(y) => scrollTo(0, y)", y)
        stay(page, seconds)

    height = page.evaluate("document.body.scrollHeight") // 2
    page.set_viewport_size({"width": page.viewport_size["width"], "height": height})
    stay_at(0, 3)
    stay_at(10_000, 60)
    assert reader.progress() == 0
    stay_at(0, 30)
    stay_at(10_000, 3)
    assert reader.progress() < 1
    stay(page, 20)
    assert reader.progress() == 1
