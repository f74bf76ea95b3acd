"""Following feeds and reading their entries, in a browser."""

import json

from playwright.sync_api import expect

from readcrawl.library.troubles import in_plain_words
from tests.browsing import (
    PASSWORD,
    PHONE,
    PNG,
    card,
    listed,
    log_in,
    press,
    serious_faults,
    titles,
    until,
)
from tests.feeds import rss
from tests.running import wait_until
from tests.serving import save, settled
from tests.site import Reply, article, paragraphs, redirect


def advertising(*paths):
    links = (f'<link rel="alternate" type="application/rss+xml" href="{one}">' for one in paths)
    return article("the site", head="".join(links))


def feed(title, *items):
    reply = rss(*items)
    return Reply(reply.body.replace("Ferry news", title), headers=reply.headers)


def entry(site, name, day, more=""):
    url = site.add(f"/{name}", article(name, title=name))
    return url, f"<title>{name}</title><pubDate>{day} Jan 2020 10:00:00 GMT</pubDate>{more}"


def follow(page, address):
    page.get_by_label("Address of a site or feed").fill(address)
    page.keyboard.press("Enter")


def test_following_reading_and_unfollowing(serve, site, device):
    server = serve()
    ida = server.user("ida", PASSWORD)
    page = log_in(device(server, **PHONE))
    page.goto("/?view=feeds")
    found, toast = page.locator("#found"), page.locator("#toast")

    follow(page, f"{site.origin}/missing")
    expect(found).to_contain_text("Not followed: there is nothing at this address (HTTP 404")
    follow(page, site.add("/picture", PNG))
    expect(found).to_have_text("Not followed: this is neither a feed nor a web page.")
    follow(page, site.add("/plain", article()))
    expect(found).to_contain_text("no feed was found")
    follow(page, site.add("/broken", Reply('<?xml version="1.0"?><rss><channel><item><li')))
    expect(found).to_contain_text("the feed is damaged and cannot be read (no entries, cut off")
    assert ida.get("/api/v1/feeds").json()["items"] == []

    text = f"<description><![CDATA[{paragraphs('its feed')}<img src=x onerror=x()>]]></description>"
    river = feed("River", entry(site, "Otters", 3), entry(site, "Herons", 20, text))
    del site.pages["/Herons"]
    site.add("/river.xml", river)
    site.add("/river.atom", river)
    site.add("/sea.xml", feed("Sea", entry(site, "Seals", 10)))
    follow(page, site.add("/", advertising("/river.xml", "/river.atom", "/sea.xml", "/gone.xml")))
    expect(found).to_contain_text("This site has 2 feeds.")
    assert not serious_faults(page)
    press(page, "Follow “River”")
    expect(toast).to_have_text("You now follow “River”.")
    press(page, "Follow “Sea”")
    expect(titles(page)).to_have_text(["Herons", "Seals", "Otters"])
    expect(card(page, "Seals").locator(".facts").first).to_contain_text("Sea · 1 min · 10 Jan 2020")
    assert page.locator("#follow").bounding_box()["y"] < titles(page).first.bounding_box()["y"]
    press(card(page, "Seals"), "Keep")
    expect(page.locator("#total")).to_have_text("2 entries")
    until(page, lambda: listed(ida))
    press(toast, "Undo")
    expect(titles(page)).to_have_text(["Herons", "Seals", "Otters"])
    until(page, lambda: not listed(ida))
    follow(page, site.add("/sea", advertising("/sea.xml")))
    expect(found).to_have_text("You follow “Sea” already.")

    card(page, "Otters").get_by_role("link", name="River").click()
    expect(titles(page)).to_have_text(["Herons", "Otters"])
    page.get_by_role("link", name="Herons").click()
    expect(page.locator("#copy")).to_contain_text("this is the text that its feed gave")
    expect(page.locator("#text")).to_contain_text("This is about its feed.")
    assert "onerror" not in page.locator("#text").inner_html()
    assert not serious_faults(page)
    press(page, "Keep")
    press(toast, "Undo")
    press(page, "Keep")
    expect(page.locator("#entry")).to_contain_text("Kept in your unread list")
    wait_until(lambda: page.wait_for_timeout(20) or listed(ida))
    page.get_by_role("link", name="Back to").click()
    expect(page).to_have_title("Feeds · readcrawl")
    expect(card(page, "Herons")).to_be_hidden()

    sea = site.pages["/sea.xml"]
    site.add("/sea.xml", Reply(status=500))
    page.goto("/feeds")
    press(card(page, "Sea"), "Check now")
    expect(card(page, "Sea")).to_contain_text("The site would not give this feed (HTTP 500")
    assert not serious_faults(page)
    page.goto("/?view=feeds")
    expect(page.locator("#followed")).to_contain_text("You follow 2 feeds · 1 failing")
    site.add("/sea.xml", Reply(sea.body.replace("</channel></rss>", "<item><li")))
    press(page.locator("#followed"), "Try again")
    expect(toast).to_contain_text("Some entries may be missing: cut off before its end.")
    expect(page.locator("#followed")).not_to_contain_text("failing")

    card(page, "Seals").get_by_role("link", name="Sea", exact=True).click()
    press(page, "Unfollow")
    expect(titles(page)).to_have_count(0)
    press(toast, "Undo")
    expect(titles(page)).to_have_text(["Seals"])
    expect(page.locator("#followed")).to_contain_text("cut off before its end")

    page.goto("/settings")
    brief = site.add("/brief.xml", feed("Brief"))
    opml = f'<opml><outline xmlUrl="{brief}"/><outline xmlUrl="{site.origin}/sea.xml"/></opml>'
    file = {"name": "feeds.opml", "mimeType": "text/xml", "buffer": opml.encode()}
    page.locator("#import [type=file]").set_input_files(file)
    page.locator("#import button").click()
    expect(page.locator("main")).to_contain_text("OPML: 1 feed followed, 0 skipped.")
    page.get_by_role("link", name="See your feeds").click()
    expect(card(page, "Brief")).to_be_visible()


def test_the_api_follows_a_sites_one_feed_and_says_why_it_cannot(serve, site, new_site):
    server = serve()
    ida, bo = server.user("ida"), server.user("bo")

    def answered(feed):
        path = f"/api/v1/feeds/{feed['id']}"
        return wait_until(lambda: (now := ida.get(path).json())["status"] != "pending" and now)

    def followed(url):
        return answered(ida.post("/api/v1/feeds", json={"url": url}).json())

    urls = [site.add(f"/{name}.xml", feed(name, entry(site, name, 1))) for name in "ab"]
    one = followed(site.add("/one", advertising("/a.xml")))
    assert (one["status"], one["url"], one["title"]) == ("ready", urls[0], "a")
    several = followed(site.add("/several", advertising(*urls)))
    assert several["status"] == "failed" and ", ".join(urls) in several["detail"]
    choices = ida.post("/api/v1/feeds/find", json={"url": several["url"]}).json()["items"]
    assert [(each["url"], each["id"]) for each in choices] == [
        (urls[0], one["id"]),
        (urls[1], None),
    ]

    silent = new_site()
    usual = silent.add("/index.xml", feed("c", entry(site, "c", 2)))
    assert followed(silent.add("/", article()))["url"] == usual
    assert [each["feedTitle"] for each in listed(ida, feed=True)] == ["c", "a"]
    assert [each["feedTitle"] for each in listed(ida, feedId=one["id"])] == ["a"]
    cut = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [{}]})[:-3]
    assert followed(site.add("/cut.json", cut))["detail"] == (
        "the feed is damaged and cannot be read (its JSON is cut off or has a mistake)"
    )

    def checked(reply):
        site.add("/a.xml", reply)
        ida.post(f"/api/v1/feeds/{one['id']}/refresh")
        return answered(one)["url"]

    moved = site.add("/moved.xml", site.pages["/a.xml"])
    assert [checked(redirect(moved, status)) for status in (302, 301)] == [urls[0], moved]
    (known,) = ida.post("/api/v1/feeds/find", json={"url": urls[0]}).json()["items"]
    assert (known["url"], known["id"]) == (moved, one["id"])
    saved = settled(bo, save(bo, moved))
    assert "This is a feed" in in_plain_words(saved["reason"], saved["detail"])

    ida.delete(path := f"/api/v1/feeds/{one['id']}")
    assert (bo.post(f"{path}/restore").status_code, ida.get(path).status_code) == (404, 404)
    assert ida.post(f"{path}/restore").json()["url"] == moved
    assert (listed(bo, feedId=one["id"]), len(listed(ida, feedId=one["id"]))) == ([], 1)
