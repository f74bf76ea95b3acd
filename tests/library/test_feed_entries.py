"""Entries' dates, the text that a feed gives in place of a page, and undoing an unfollowing."""

import json
import time

import pytest

from readcrawl.library.errors import NotFound
from readcrawl.library.expiry import expire
from readcrawl.model import Entry, Failure, Outcome, Source
from readcrawl.sources.feeds.parsing import read_source
from readcrawl.store import schema
from tests.libraries import URL, exported, imported
from tests.site import paragraphs

MISSING = Failure(Outcome.HTTP_ERROR, "HTTP 404 Not Found")
POST = paragraphs()
ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/a"/>{}</entry></feed>'
RSS = "<rss><channel><item><link>/a</link>{}</item></channel></rss>"
JSON = {"version": "https://jsonfeed.org/version/1.1"}


@pytest.mark.parametrize(
    ("feed", "html"),
    [
        (
            RSS.format("<content:encoded><![CDATA[<p>A &amp; B</p>]]></content:encoded>"),
            "<p>A &amp; B</p>",
        ),
        (RSS.format(f"<description>{POST.replace('<', '&lt;')}</description>"), POST),
        (RSS.format(f"<description>{POST}</description><content:encoded/>"), POST),
        (RSS.format("<description>A line about the post.</description>"), None),
        (RSS.format(f"<description><![CDATA[{POST} and so [&#8230;]]]></description>"), None),
        (RSS.format(f"<description>{POST}<a>Continue reading</a></description>"), None),
        (RSS.format("<media:content>A film</media:content>"), None),
        (ATOM.format('<content type="html">&lt;p>Short.&lt;/p></content>'), "<p>Short.</p>"),
        (ATOM.format('<content type="xhtml"><div>1 &lt; 2</div></content>'), "<div>1 &lt; 2</div>"),
        (
            ATOM.format("<content>&lt;b> is bold\n\nYes</content>"),
            "<p>&lt;b&gt; is bold</p><p>Yes</p>",
        ),
        (ATOM.format(f"<summary>{POST}</summary>"), None),
        (json.dumps(JSON | {"items": [{"url": "/a", "content_html": POST}]}), POST),
        (json.dumps(JSON | {"items": [{"url": "/a", "content_text": "<b>"}]}), "<p>&lt;b&gt;</p>"),
    ],
    ids=range(13),
)
def test_an_entry_has_its_text_when_asked_but_not_a_teaser(feed, html):
    (entry,) = read_source(feed.encode(), URL, None, with_texts=True).entries
    assert entry.html == html
    assert read_source(feed.encode(), URL, None).entries[0].html is None


def test_entries_are_in_the_order_of_publication_across_feeds(library):
    ida = library.user()
    days = {"a": "2020-03-01", "b": "2020-03-01", "c": "2020-01-01", "soon": "2999-01-01"}
    library.followed(ida, *(Entry(f"{URL}/{name}", day) for name, day in days.items()))
    library.followed(ida, Entry(f"{URL}/between", "2020-02-01T10:00:00+00:00"), name="second")
    saves = [library.saves.get(ida, one) for one in library.ids(ida, from_feed=True)]
    assert [one["url"].rpartition("/")[2] for one in saves] == ["soon", "a", "b", "between", "c"]
    assert [one["savedAt"][:10] for one in saves[1:4]] == ["2020-03-01", "2020-03-01", "2020-02-01"]
    kept, _ = library.saves.add(ida, f"{URL}/c")
    assert kept["savedAt"][:4] == time.strftime("%Y", time.gmtime())


def test_a_feeds_text_is_a_private_stand_in_until_the_page_is_read(library):
    ida, bo, cy = (library.user(name) for name in ("ida", "bo", "cy"))
    html = '<p onclick="x()">Otters <a href="/b">play</a>.</p><script>x()</script>'
    library.followed(ida, Entry(URL, "2020-03-01", author="Ann", title="Otters", html=html))
    (entry,), theirs = library.ids(ida), library.saves.add(bo, URL)[0]["id"]
    assert library.text(ida, entry) is None
    library.fetched(URL, MISSING)
    shown = library.saves.get(ida, entry)["article"]
    assert 'href="https://example.org/b"' in shown["content"] and "x()" not in shown["content"]
    assert (shown["copiedFrom"], shown["byline"]) == (f"{URL}/feed", "Ann")
    assert (library.saves.get(bo, theirs)["status"], library.texts(bo, theirs)) == ("failed", [])
    assert library.ids(bo, query="play") == []

    # The page has failed already when this one's feed brings it.
    library.followed(cy, Entry(URL, html="<p>Another text.</p>"))
    assert library.text(cy, *library.ids(cy)) == "Another text."

    library.saves.change(ida, entry, {"favorite": True})
    imported(library, dee := library.user("dee"), exported(library, ida))
    assert library.saves.get(dee, *library.ids(dee))["article"]["copiedFrom"] == f"{URL}/feed"

    library.fetched(URL, "Otters play, and they slide.")
    assert library.texts(ida, entry) == ["Otters play.", "Otters play, and they slide."]
    assert library.saves.get(ida, entry)["article"]["copiedFrom"] is None
    assert library.count(schema.feed_texts) == 0


def test_a_feeds_text_stands_in_for_a_page_that_is_gone_and_for_no_other(library):
    ida = library.user()
    library.followed(ida, *(Entry(f"{URL}/{name}", html=POST) for name in ("moved", "fine")))
    moved, fine = library.ids(ida)
    library.fetched(f"{URL}/moved", "Welcome. " * 500, final="https://example.org/")
    library.fetched(f"{URL}/fine", "The page.")
    library.fetched(f"{URL}/moved", "Welcome again. " * 500, final="https://example.org/")
    assert library.text(ida, moved).startswith("This is about ferry.")
    assert library.texts(ida, fine) == ["The page."]


def test_undoing_an_unfollowing_brings_back_each_entry_as_it_was(library):
    ida = library.user()
    names = ("plain", "starred", "deleted", "saved", "shared")
    feed = library.followed(ida, *(Entry(f"{URL}/{name}") for name in names))
    plain, starred, deleted, saved, shared = library.ids(ida)
    library.saves.change(ida, starred, {"favorite": True})
    library.saves.delete(ida, deleted)
    library.feeds.unfollow(ida, feed)
    library.feeds.record(feed, Source((Entry(f"{URL}/late"),)), time.time())
    assert (library.feeds.of(ida), library.ids(ida)) == ([], [starred])
    assert [one["id"] for one in library.trash.saves(ida, None, 10)["items"]] == [deleted]

    library.saves.add(ida, f"{URL}/saved")
    library.followed(ida, Entry(f"{URL}/shared"), name="second")
    assert library.ids(ida, from_feed=True) == [shared]
    assert library.feeds.restore(ida, feed)["id"] == feed
    assert library.ids(ida, from_feed=True) == [plain, starred, shared]
    assert library.ids(ida, from_feed=False) == [saved]
    assert [one["id"] for one in library.trash.saves(ida, None, 10)["items"]] == [deleted]


def test_a_feed_that_moves_or_changes_its_links_brings_nothing_twice(library):
    def entries(site, *titles, date="2020-03-01T08:00:00+00:00"):
        return tuple(Entry(f"{site}/{n}", date, title=one) for n, one in enumerate(titles))

    ida = library.user()
    feed = library.followed(ida, *entries(URL, "Otters", "Seals", "Notice"))
    before = library.ids(ida)
    new = Source(
        entries("https://new.example", "Otters", "Seals"), moved_to="https://new.example/feed"
    )
    library.feeds.record(feed, new, time.time())
    assert (library.ids(ida), library.feeds.get(ida, feed)["url"]) == (before, new.moved_to)

    # As when an old OPML file is imported again.
    (again,), _ = library.feeds.follow(ida, [f"{URL}/feed"])
    library.feeds.record(again, new, time.time())
    assert (library.ids(ida), [one["id"] for one in library.feeds.of(ida)]) == (before, [feed])

    library.feeds.record(
        feed, Source(entries(URL, "Otters", "Seals", "Notice", "Notice")), time.time()
    )
    assert len(library.ids(ida)) == 4

    for hour in ("morning", "evening"):
        update = entries(f"{URL}/{hour}", "Update", date="2020-03-02")
        library.feeds.record(feed, Source(update), time.time())
    assert len(library.ids(ida)) == 6


def test_undoing_keep_puts_an_entry_back_at_its_date_and_only_in_ones_own_feed(library):
    ida, bo = library.user(), library.user("bo")
    feed, theirs = library.followed(ida, Entry(URL, "2020-03-01")), library.followed(bo)
    kept = library.saves.add(ida, URL)[0]["id"]
    for user, subscription in ((ida, theirs), (bo, theirs), (bo, feed)):
        with pytest.raises(NotFound):
            library.feeds.take_back(user, subscription, kept, 0)
    library.feeds.take_back(ida, feed, kept, 1583020800)
    expire(library.database, time.time())
    entry = library.saves.get(ida, kept)
    assert (entry["feed"], entry["savedAt"][:10]) == (feed, "2020-03-01")
