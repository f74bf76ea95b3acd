"""The list of a large library: counts, orders, filters, selections, tags, and what it says."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from readcrawl.library.troubles import in_plain_words
from readcrawl.model import Outcome
from readcrawl.store import saves
from readcrawl.store.database import Database, sqlite_url
from readcrawl.urls import MAX_URL_LENGTH
from tests.browsing import (
    PASSWORD,
    PHONE,
    card,
    hold_changes,
    is_sent,
    listed,
    log_in,
    press,
    serious_faults,
    titles,
    until,
)
from tests.libraries import Library
from tests.running import wait_until
from tests.serving import save, settled
from tests.site import Reply, article

# 1 January 2020 at 23:30 in London, which is the 2nd in Tokyo.
FIRST_SAVED = 1577921400


@pytest.fixture
def shelf(serve, device):
    """Story 0 to Story 59, oldest first, and each of the first 30 a minute longer."""
    server = serve()
    ida = server.user("ida", PASSWORD)
    with closing(Database(sqlite_url(server.workspace.home / "library.sqlite3"))) as database:
        library = Library(database)
        with database.writing() as db:
            for n in range(60):
                url = f"https://{'river' if n % 3 else 'www.hills'}.example/{n}"
                saved, _ = library.saves.add(1, url, tags=["Boats"] if n % 2 else ["maps"])
                words = f"Søren's tide mill {n}. " if n == 7 else f"A mill at low tide {n}. "
                library.fetched(url, words + "word " * 230 * (n % 30), title=f"Story {n}")
                saves.change(db, saved["id"], saved_at=FIRST_SAVED + n * 86400)
    return ida, log_in(device(server, timezone_id="Asia/Tokyo", **PHONE))


def show(page, **choices):
    press(page, "Sort and filter")
    for name, value in choices.items():
        page.locator(f"#by-{name}").select_option(value)
    with page.expect_navigation():
        press(page.locator("#filters"), "Show")


def total(ida, **filters):
    return ida.get("/api/v1/saves", params=filters).json()["total"]


def test_the_list_counts_sorts_filters_and_fits_a_phone(shelf):
    ida, page = shelf
    expect(page.locator("#total")).to_have_text("60 saves")
    box = card(page, "Story 59").get_by_role("checkbox")
    assert box.bounding_box()["width"] >= 24
    assert box.locator("..").bounding_box()["height"] >= 43
    # In the widest typeface that a phone is likely to have.
    page.evaluate("document.body.style.fontFamily = 'DejaVu Sans, Verdana'")
    tab = page.get_by_role("link", name="Highlights").bounding_box()
    nav = page.get_by_role("navigation").bounding_box()
    assert tab["x"] + tab["width"] <= nav["x"] + nav["width"] + 0.5

    show(page, sort="oldest")
    expect(card(page, "Story 0").locator("time")).to_have_text("2 Jan 2020")
    show(page, sort="longest", site="hills.example", tag="Boats", length="long")
    expect(titles(page)).to_have_text(["Story 57", "Story 27", "Story 51", "Story 21"])
    expect(page.locator("#total")).to_have_text("4 saves")
    wanted = {"sort": "longest", "site": "hills.example", "tag": "boats", "minMinutes": 21}
    assert [one["title"] for one in listed(ida, **wanted)] == titles(page).all_inner_texts()
    press(page, "Sort and filter")
    assert serious_faults(page) == []
    page.get_by_role("link", name="Without Over 20 min").click()
    expect(page.locator("#total")).to_have_text("10 saves")

    address = page.url
    card(page, "Story 51").get_by_role("checkbox").check()
    page.get_by_role("link", name="Story 57").click()
    expect(page.locator("#text")).to_be_visible()
    page.go_back()
    expect(card(page, "Story 51").get_by_role("checkbox")).not_to_be_checked()
    card(page, "Story 9").scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    page.get_by_role("link", name="Story 9").click()
    expect(page.get_by_role("link", name="Back to the list")).to_have_attribute("href", address)
    page.context.set_offline(True)
    expect(page.locator("#back")).to_have_js_property("search", "")
    page.context.set_offline(False)
    expect(page.locator("#back")).to_have_attribute("href", address)
    page.keyboard.press("u")
    expect(page).to_have_url(address)
    expect(page.locator("html")).to_have_js_property("scrollTop", scrolled)
    assert scrolled > 0

    height = card(page, "Story 57").bounding_box()["height"]
    press(page, "Compact view")
    page.reload()
    assert card(page, "Story 57").bounding_box()["height"] < height * 0.8
    page.goto("/")
    page.get_by_role("searchbox").fill('soren "tide mill"')
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["Story 7"])
    show(page, view="archive")
    expect(page.locator("#empty")).to_have_text("Nothing here matches these filters.")


def test_an_action_waits_until_the_whole_list_is_selected(shelf):
    ida, page = shelf
    page.evaluate(
        """() => {
            const [real, released] = [fetch, new Promise((resolve) => (window.release = resolve))];
            window.fetch = (url, options) => url.startsWith("/selection")
                ? released.then(() => real(url, options)) : real(url, options);
        }"""
    )
    card(page, "Story 59").get_by_role("checkbox").check()
    for name in ("All", "All 60", "Archive"):
        press(page.locator("#bulk"), name)
    page.evaluate("release()")
    expect(page.locator("#toast")).to_contain_text("Archived 60 saves")
    until(page, lambda: total(ida, archived=True) == 60)


def test_all_that_match_are_tagged_archived_and_undone(shelf, site):
    ida, page = shelf
    bar, dialog = page.locator("#bulk"), page.locator("#tag-dialog")
    ida.patch("/api/v1/saves/1", json={"tags": ["Later"]})
    card(page, "Story 59").get_by_role("checkbox").check()
    press(bar, "All")
    expect(bar.locator("output")).to_have_text("50 selected")
    press(bar, "All 60")
    press(bar, "Tag")
    dialog.get_by_label("Tags, separated").fill("later")
    dialog.get_by_label("Boats 30").check()
    assert serious_faults(page) == []
    press(dialog, "Done")
    until(page, lambda: (total(ida, tag="later"), total(ida, tag="boats")) == (60, 0))
    expect(card(page, "Story 59").locator(".tags")).to_have_text("Later")
    expect(bar.locator("output")).to_have_text("All 60 selected")
    message = page.locator("#toast").bounding_box()
    assert message["y"] + message["height"] <= bar.bounding_box()["y"]
    card(page, "Story 59").get_by_role("checkbox").uncheck()
    expect(bar.locator("output")).to_have_text("59 selected")
    card(page, "Story 59").get_by_role("checkbox").check()
    # What another device saves now was never selected.
    late = save(ida, site.add("/late", article()))
    press(bar, "Archive")
    expect(page.locator("#toast")).to_contain_text("Archived 60 saves")
    expect(page.locator("#total")).to_have_text("1 save")
    until(page, lambda: total(ida, archived=True) == 60)
    ida.delete(f"/api/v1/saves/{late['id']}")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text("You have read everything.")).to_be_visible()
    page.keyboard.press("z")
    page.keyboard.press("z")
    expect(page.locator("#total")).to_have_text("60 saves")
    until(page, lambda: is_sent(page))
    assert (total(ida, tag="later"), total(ida, tag="boats")) == (1, 30)

    def change_tag(name, button, to=None):
        press(page, f"Change the tag {name}")
        page.get_by_label("Name", exact=True).fill(to or name)
        press(page.locator("#rename"), button)

    page.goto("/tags")
    tags = page.locator(".tag-list a")
    change_tag("maps", "Rename", "Charts")
    expect(tags).to_have_text(["Boats 30", "Charts 29", "Later 1"])
    change_tag("Later", "Merge", "boats")
    expect(tags).to_have_text(["Boats 31", "Charts 29"])
    change_tag("Boats", "Delete")
    expect(tags).to_have_text(["Charts 29"])
    for _ in range(3):
        page.keyboard.press("z")
    expect(tags).to_have_text(["Boats 30", "Later 1", "maps 29"])

    # A tag that this page has not seen, and that only looks like another.
    ida.patch("/api/v1/saves/3", json={"tags": ["maps", "kır"]})
    change_tag("Later", "Rename", "kır")
    expect(tags).to_have_text(["Boats 30", "kır 2", "maps 29"])
    page.keyboard.press("z")
    expect(tags).to_have_text(["Boats 30", "kır 1", "Later 1", "maps 29"])
    change_tag("Later", "Rename", "kir")
    expect(tags).to_have_text(["Boats 30", "kir 1", "kır 1", "maps 29"])
    ida.delete("/api/v1/tags?name=kır")

    assert ida.patch("/api/v1/tags?name=kir", json={"name": "a/b"}).status_code == 204
    assert ida.delete("/api/v1/tags?name=MAPS").status_code == 204
    assert [one["name"] for one in ida.get("/api/v1/tags").json()["items"]] == ["a/b", "Boats"]


def test_what_the_list_says_is_true(shelf, site):
    ida, page = shelf
    toast = page.locator("#toast")

    def paste(text):
        page.get_by_label("Address to save").fill(text)
        page.keyboard.press("Enter")

    with page.expect_navigation():
        page.get_by_role("link", name="Older saves").click()
    paste(site.add("/new", article(title="Brand new")))
    expect(toast).to_have_text("Saved 1 address. Open")
    expect(page.locator("#total")).to_have_text("61 saves")
    paste("https://river.example/1")
    expect(toast).to_contain_text("You have had this address since 3 Jan 2020")
    expect(toast.get_by_role("link")).to_have_attribute("href", "/read/2")
    card(page, "Story 1").get_by_role("checkbox").check()
    press(page.locator("#bulk"), "All")
    press(page.locator("#bulk"), "Archive")
    until(page, lambda: total(ida, archived=True) == 10)
    expect(page.locator(".empty:visible")).to_contain_text("Nothing is left on this page")
    expect(page.locator("#total")).to_have_text("51 saves")

    page.goto("/?q=Søren")
    card(page, "Story 7").get_by_role("checkbox").check()
    press(page.locator("#bulk"), "Archive")
    expect(toast).to_have_text("Archived already, so nothing was changed")

    page.goto("/?view=archive")
    hold_changes(page)
    paste("hello world")
    expect(toast).to_have_text("That is not a web address, so nothing was saved.")
    expect(page.get_by_label("Address to save")).to_have_value("hello world")
    assert is_sent(page)
    page.evaluate("holding = false")
    paste(f"https://river.example/{'a' * MAX_URL_LENGTH}")
    expect(page.locator("#refused")).to_contain_text("the address is too long; the most is")
    press(page, "Dismiss")

    ida.delete("/api/v1/saves/1")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(titles(page)).to_have_count(9)
    page.evaluate("() => { window.fetch = async () => new Response('', { status: 502 }) }")
    press(card(page, "Story 9"), "Archive")
    expect(page.locator("#connection")).to_contain_text("The server is not working. 1 change")
    expect(page.locator("#total")).to_have_text("8 saves")

    settled(ida, save(ida, site.add("/short", "<p>Too brief.</p>")))
    page.goto("/?view=failed")
    expect(page.locator("#saves")).to_contain_text("too little text to be an article.")
    site.add("/short", Reply(status=404, delay=1))
    page.evaluate(
        """() => new MutationObserver(() => (window.wasEmpty ||= !empty.hidden))
            .observe(main, { subtree: true, attributes: true, childList: true })"""
    )
    press(page, "Try again")
    expect(page.locator("#saves")).to_contain_text("this page does not exist (HTTP 404).")
    assert not page.evaluate("wasEmpty")
    page.goto("/?sort=sideways")
    expect(page.get_by_role("alert")).to_have_text("This link is not valid.")


def test_unread_entries_of_a_feed_are_not_everything_read(serve, site):
    server = serve()
    ida = server.user("ida", PASSWORD)
    entry = f"<item><link>{site.add('/a', article())}</link></item>"
    feed = Reply(f"<rss><channel>{entry}</channel></rss>", headers={"Content-Type": "text/xml"})
    ida.post("/api/v1/feeds", json={"url": site.add("/feed", feed)})
    server.anyone.post("/login", data={"name": "ida", "password": PASSWORD})
    wait_until(lambda: "/read/" in server.anyone.get("/?view=feeds").text)
    assert "Nothing to read yet." in server.anyone.get("/").text


@pytest.mark.parametrize(
    ("reason", "detail", "words"),
    [
        ("too_short", "12 characters of text; min_length is 250", "too little text"),
        ("blocked", "10.0.0.1 is private; see READCRAWL_ALLOW_HOSTS", "may not go"),
        ("not_article", "ValueError: no body", "No article was found"),
        ("unreadable", "the PDF is locked with a password", "^The PDF is locked with a password$"),
        ("network_error", "the host name a.example was not found", "No site of this name"),
    ],
)
def test_a_failure_is_put_in_plain_words(reason, detail, words):
    assert re.search(words, in_plain_words(reason, detail))
    assert not re.search("_|Error", in_plain_words(reason, detail))


def test_a_typed_cause_is_put_in_plain_words():
    assert "showed a bot check, not an" in in_plain_words("not_article", "", "bot_check")
    assert in_plain_words("http_error", "", "410").endswith("does not exist (HTTP 410)")


def test_every_way_to_fail_has_words_of_its_own():
    failures = set(Outcome) - {Outcome.OK, Outcome.DUPLICATE, Outcome.UNCHANGED, Outcome.SOURCE}
    # The library has no filter by language.
    failures.remove(Outcome.OTHER_LANGUAGE)
    sentences = {in_plain_words(reason, None) for reason in (*failures, "unknown")}
    assert len(sentences) == len(failures) + 1


HOLD_THE_NEXT_LIST = """() => {
  const realFetch = fetch;
  window.fetch = async (url, options) => {
    if (url !== location.href) return realFetch(url, options);
    window.fetch = realFetch;
    const html = await (await realFetch(url, options)).text();
    await new Promise((resolve) => (window.release = resolve));
    return { ok: true, status: 200, text: async () => html };
  };
}"""


def test_an_older_list_that_arrives_does_not_cancel_the_request_for_a_newer_one(shelf):
    ida, page = shelf
    ask_anew = "document.dispatchEvent(new Event('visibilitychange'))"
    # While saves are selected, the list does not ask by itself.
    card(page, "Story 59").get_by_role("checkbox").check()
    page.evaluate(HOLD_THE_NEXT_LIST)
    page.evaluate(ask_anew)
    until(page, lambda: page.evaluate("'release' in window"))
    ida.patch("/api/v1/saves/60", json={"tags": ["Later"]})
    page.evaluate(f"{ask_anew}; release()")
    expect(card(page, "Story 59").locator(".tags")).to_have_text("Later")
