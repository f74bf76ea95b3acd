"""Pages that change or go, and what the reader says of them, in real Chromium."""

import sqlite3
import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from readcrawl.web.reader.reading_pages import other_titles
from tests.browsing import (
    add_highlight,
    card,
    highlights,
    hold_changes,
    marked,
    press,
    select,
    serious_faults,
    titles,
    until,
)
from tests.serving import save, settled
from tests.site import Reply, article, redirect

SPAM = "<title>Lucky spins</title><article>" + "".join(
    f"<p>Win {number} free spins at our casino tonight, where every player gets a bonus.</p>"
    for number in range(12)
)
VOTE = "<p>On Monday evening the parish council approved the plan for a second landing stage.</p>"


def fetch_again(client, saved):
    client.post(f"/api/v1/saves/{saved['id']}/refresh")
    return settled(client, saved, lambda found: found["refresh"]["state"] != "pending")


def test_a_damaged_text_is_named_and_can_be_fetched_again(reading):
    server, _, saved, page = reading
    with closing(sqlite3.connect(server.workspace.home / "library.sqlite3")) as db, db:
        db.execute("UPDATE revisions SET article = '{'")
    page.goto(f"/read/{saved['id']}")
    expect(page.locator("article")).to_contain_text("The stored text of this page is damaged.")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#text")).to_contain_text("about ferry")


def test_fetching_again_reports_each_outcome(reading, site):
    _, _, saved, page = reading
    page.goto(f"/read/{saved['id']}")
    for reply, report in (
        (article(title="Otters"), "the page had not changed"),
        (Reply(status=404), "(HTTP 404). Your version is kept"),
        (Reply(status=503), "HTTP 503"),
        (article(title="Otters", extra=VOTE), "and updated"),
    ):
        site.add("/a", reply)
        press(page, "Fetch it again")
        expect(page.locator("#report")).to_contain_text(report)
        expect(page.locator("#toast")).to_contain_text(report)
    expect(page.locator("#text")).to_contain_text("parish council")
    expect(page.locator("#toast")).to_contain_text("and updated")


def test_a_late_outcome_is_reported_on_the_page_that_is_open(reading, site):
    _, ida, saved, page = reading
    failed = settled(ida, save(ida, f"{site.origin}/b"))
    may_answer = threading.Event()
    site.add("/a", lambda _: may_answer.wait(30) and article(title="Otters"))
    page.goto(f"/read/{saved['id']}")
    hold_changes(page)
    press(page, "Fetch it again")
    expect(page.locator("#report")).to_contain_text("when the server is back")
    page.goto("/")
    expect(card(page, "Otters")).to_contain_text("Fetching it again…")
    may_answer.set()
    expect(page.locator("#toast")).to_contain_text("“Otters”: Fetched again: the page had not")
    expect(card(page, "Otters")).to_contain_text("had not changed")

    page.goto("/?view=failed")
    press(page, "Try again")
    expect(card(page, failed["url"])).to_contain_text("Fetching it again failed")
    site.add("/b", article("eels", title="Eels"))
    press(page, "Try again")
    expect(page.locator("#toast")).to_contain_text("“Eels”: Fetched again, and updated")
    expect(titles(page)).to_have_count(0)


def test_choosing_between_versions(reading, site):
    _, ida, saved, page = reading
    add_highlight(ida, saved, "about ferry")
    site.add("/a", SPAM)
    fetch_again(ida, saved)
    page.reload()
    expect(card(page, "Otters")).to_contain_text("The page has changed")
    page.get_by_role("link", name="Otters").click()
    expect(page.locator("#changed")).to_contain_text("the same article")
    assert serious_faults(page) == []

    press(page, "See the new one")
    expect(page.locator("#text")).to_contain_text("casino")
    expect(page.locator("#toast")).to_contain_text("Undo")
    press(page, "Show the version that has it")
    expect(page.locator("#text mark")).to_have_text("about ferry")
    expect(page.locator("#changed")).to_have_count(0)

    press(page, "2 versions")
    expect(page.locator("#versions li")).to_contain_text(["As you saved it", "Lucky spins"])
    assert serious_faults(page) == []
    hold_changes(page)
    press(page.locator("#versions"), "Show")
    expect(page.locator("#version-waits")).to_be_visible()
    # Made in the old text, after the new one was chosen.
    select(page, "This is")
    page.keyboard.press("h")
    page.evaluate("holding = false")
    expect(page.locator("#text")).to_contain_text("casino")
    assert marked(page) == []
    assert [one["revision"] for one in highlights(ida, saved)] == [saved["revision"]] * 2


def test_keeping_the_version_that_is_shown(reading, site):
    _, ida, saved, page = reading
    page.goto(f"/read/{saved['id']}")
    site.add("/a", SPAM)
    press(page, "Fetch it again")
    # The notice comes with a new page, whose buttons work only once its scripts have run.
    expect(page.locator("#changed")).to_be_visible()
    page.wait_for_load_state()
    press(page, "Keep this one")
    expect(page.locator("#changed")).to_be_hidden()
    expect(page.locator("#report")).to_contain_text("differed from your version, which was kept")
    kept = settled(ida, saved, lambda found: not found["changed"])
    assert kept["revision"] == saved["revision"]


def test_a_page_that_is_gone_keeps_its_title_and_offers_what_is_there(reading, site):
    _, ida, saved, page = reading
    site.add("/", article(title="Welcome"))
    gone = [
        settled(ida, save(ida, site.add(path, redirect("/")), title=title))
        for path, title in (("/2019/herons", "Herons in winter"), ("/2019/eels", "Eels at sea"))
    ]
    page.reload()
    expect(card(page, "Eels at sea")).to_contain_text("is gone (the address now leads to a front")
    assert serious_faults(page) == []
    press(card(page, "Eels at sea"), "Show what is there now")
    expect(page.locator("h1")).to_have_text("Welcome")

    page.goto(f"/read/{gone[0]['id']}")
    expect(page.get_by_role("link", name="open the original")).to_be_visible()
    press(page, "Show what is there now")
    expect(page.locator("article header")).to_contain_text("Saved as Herons in winter")

    alias = settled(ida, save(ida, site.add("/otters", redirect("/a"))))
    page.goto(f"/read/{saved['id']}")
    expect(page.get_by_text("You also saved this article")).to_contain_text(alias["url"])


def test_a_highlight_whose_words_changed_shows_the_original(reading, site):
    _, ida, _, page = reading
    saved = settled(ida, save(ida, site.add("/b", article(extra=VOTE))))
    quote = "the parish council approved the plan for a second landing stage"
    add_highlight(ida, saved, quote)
    site.add("/b", article(extra=VOTE.replace("approved", "rejected")))
    fetch_again(ida, saved)

    page.goto(f"/read/{saved['id']}")
    mark = page.locator("#text mark")
    aside = mark.evaluate("(mark) => getComputedStyle(mark, '::after').content")
    assert "changed, was “council approved the”" in aside
    assert serious_faults(page) == []
    both = f"{quote} Changed. This version says: {quote.replace('approved', 'rejected')}"
    expect(page.locator("#highlights li")).to_contain_text(both, use_inner_text=True)
    mark.click()
    expect(page.locator("#note-dialog")).to_contain_text(both, use_inner_text=True)
    press(page.locator("#note-dialog"), "Cancel")
    select(page, "Most passengers")
    page.keyboard.press("h")
    until(page, lambda: len(highlights(ida, saved)) == 2)
    page.goto("/highlights")
    expect(page.locator(".quotes li", has_text="parish")).to_contain_text(both)


@pytest.mark.parametrize(
    "given, is_shown",
    [
        ("the cable ferry: a History", False),
        ("The cable fer…", False),
        ("The cable ferry - a history | River Times", False),
        ("https://example.org/a", False),
        ("The night boat | River Times", True),
    ],
)
def test_a_saved_title_is_shown_only_if_it_really_differs(given, is_shown):
    save = {"url": "https://example.org/a", "title": "The cable ferry, a history"}
    assert other_titles(save | {"savedTitle": given, "earlierTitles": []}) == [given] * is_shown


def test_a_refresh_that_waits_for_a_login_says_so(reading):
    *_, saved, page = reading
    page.goto(f"/read/{saved['id']}")
    page.context.clear_cookies()
    press(page, "Fetch it again")
    expect(page.locator("#report")).to_contain_text("when you log in again")
