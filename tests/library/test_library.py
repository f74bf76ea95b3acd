"""The library and its store, on SQLite and on PostgreSQL."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import make_url

from readcrawl.formats.pictures import image_name
from readcrawl.library.anchoring.placement import Anchor
from readcrawl.library.feeds import Feeds
from readcrawl.library.images import Images
from readcrawl.library.snippets import snippet
from readcrawl.model import Article, Entry, Failure, Outcome, UsageError
from readcrawl.store import backup, schema, subscriptions
from readcrawl.store.database import Database, sqlite_url
from readcrawl.store.saves import Filter
from tests.browsing import png
from tests.libraries import URL, Library, schema_differences
from tests.site import SENTENCES


def test_the_migrations_build_todays_schema(database):
    assert schema_differences(database) == []


def test_many_users_saving_at_once_share_one_page(library):
    users = [library.user(f"user{number}") for number in range(12)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda user: library.saves.add(user, f"{URL}?utm_id={user}"), users * 2))
    assert (library.count(schema.pages), library.count(schema.saves)) == (1, 12)


def test_content_goes_when_nobody_refers_to_it(library):
    ida, bo = library.user(), library.user("bo")
    mine = library.ready(ida, URL)
    library.saves.add(bo, URL, private=Article(content="<p>Mine</p>", text_content="Mine"))
    library.fetched(URL, "Some other words.")
    library.highlights.add(ida, mine, Anchor("words"), None)
    assert library.count(schema.revisions) == 3
    library.remove(ida, mine)
    assert library.count(schema.pages) == 1
    library.accounts.remove(library.accounts.named("bo"))
    left = {table.name for table in schema.metadata.sorted_tables if library.count(table)}
    assert left == {"users", "counters"}


def test_a_failure_leaves_the_good_revision(library):
    ida = library.user()
    saved = library.ready(ida, URL)
    library.fetched(URL, Failure(Outcome.HTTP_ERROR, "HTTP 404"))
    found = library.saves.get(ida, saved)
    assert (found["status"], found["article"]["textContent"]) == ("ready", "Some words.")


def test_filters_and_paging(library):
    ida = library.user()
    ids = [library.saves.add(ida, f"{URL}/{n}", tags=["odd"] * (n % 2))[0]["id"] for n in range(7)]
    library.fetched(f"{URL}/2")
    library.saves.change(ida, ids[0], {"archived": True, "progress": 0.5})
    library.saves.change(ida, ids[1], {"favorite": True, "tags": [" a  b ", "a b", ""]})
    assert library.ids(ida, archived=True) == [ids[0]]
    assert library.ids(ida, favorite=True) == library.ids(ida, tag="a b") == [ids[1]]
    assert library.ids(ida, status="ready") == [ids[2]]
    assert library.saves.tags(ida) == {"a b": 1, "odd": 2}
    seen, cursor = [], None
    for _ in range(3):
        page = library.saves.listing(ida, Filter(), cursor, 3)
        library.saves.add(ida, f"{URL}/new/{len(seen)}")
        seen, cursor = seen + [item["id"] for item in page["items"]], page["next"]
    assert (seen, cursor) == (ids[::-1], None)


def test_search(library):
    ida = library.user()
    texts = [
        "The Café's otters swim.",
        "駅前の朝市が五十周年を迎えた。",
        "서울에서 만나요",
        "हिन्दी भाषा",
        "100% NOT sure",
    ]
    ids = [library.ready(ida, f"{URL}/{n}", words) for n, words in enumerate(texts)]
    library.saves.change(ida, ids[4], {"tags": ["Maybe"]})
    expected = {
        "cafe OTTER": [0], "朝市": [1], "駅": [1], "市朝": [],
        "서울": [2], "भाषा": [3], "otters 朝市": [], "maybe sure": [4], "NOT": [4],
        '"sure*': [4], "%": [], "') OR 1=1 --": [], "https": [],
        f"{URL}/3": [3], "www.example.org/a/2": [2],
    }  # fmt: skip
    assert {q: [ids.index(one) for one in library.ids(ida, query=q)] for q in expected} == expected
    (found,) = library.saves.listing(ida, Filter(query="cafe"), None, 5)["items"]
    assert found["snippet"] == ["The ", "Café", "'s otters swim."]


def test_the_word_http_is_found_in_a_tag(library):
    ida = library.user()
    saved = library.ready(ida, "http://www.example.org/", tags=["HTTP"])
    library.ready(ida, "http://www.example.org/other")
    assert (library.ids(ida, query="http"), library.ids(ida, query="www")) == ([saved], [])


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("A category of cat.", "cat", ["A category of ", "cat", "."]),
        ("Große Straße, hier", "strasse", ["Große ", "Straße", ", hier"]),
        ("The ﬁrst… ﬂood", "flood", ["The ﬁrst… ", "ﬂood", ""]),
        ("新型iPhoneが出た", "iphone", ["新型", "iPhone", "が出た"]),
        ("Decafe or café", "cafe", ["Decafe or ", "café", ""]),
        ("An otter; two otters swim", "otters swim", ["An otter; two ", "otters swim", ""]),
        ("Nothing here", "otter", None),
    ],
)
def test_a_snippet_shows_what_the_search_matched(text, query, expected):
    assert snippet(text, query) == expected


def test_a_highlight_waits_for_its_page_and_returns_with_its_text(library):
    ida = library.user()
    saved = library.saves.add(ida, URL)[0]["id"]
    assert not library.highlights.add(ida, saved, Anchor("the old mill"), None)["placed"]
    places = []
    for words in (
        "We saw the old mill turn.",
        "",
        "Then we saw the old mill turn.",
    ):
        library.fetched(URL, f"{words} {' '.join(SENTENCES)}")
        places += (one["start"] for one in library.highlights.of(ida, saved))
    assert places == [7, None, 12]


def test_a_feeds_entry_is_found_by_its_title_and_a_bad_link_stops_no_other(library):
    ida = library.user()
    library.followed(ida, Entry(URL + "é" * 30_000), Entry(URL, title="Zebra crossing"))
    assert len(library.ids(ida, query="zebra")) == 1


def test_an_archived_entry_outlives_the_sweep_and_its_feed(library):
    ida = library.user()
    feed = library.followed(ida, Entry(URL), Entry(f"{URL}/b"))
    archived, untouched = library.ids(ida)
    library.saves.change(ida, archived, {"archived": True})
    with library.database.reading() as db:
        assert subscriptions.entries_before(db, time.time() + 1, 10) == [untouched]
    Feeds(library.database).unfollow(ida, feed)
    assert library.ids(ida) == [archived]


def test_a_backup_restores_into_either_database(library, tmp_path, new_postgres_database):
    ida = library.user()
    saved = library.ready(ida, URL, "An otter.", tags=["river"])
    backup.back_up(library.database, tmp_path / "copy")
    with closing(Database(make_url(new_postgres_database()))) as target:
        backup.restore(tmp_path / "copy", target)
        restored = Library(target)
        assert restored.saves.get(ida, saved) == library.saves.get(ida, saved)
        assert restored.ids(ida, query="otter river") == [saved]
        assert restored.ready(restored.user("bo"), f"{URL}/b") > saved


def test_a_damaged_backup_or_a_library_in_use_is_not_restored(library, tmp_path):
    with closing(Database(sqlite_url(tmp_path / "live"))) as live:
        Library(live).ready(Library(live).user(), URL, "An otter. " * 5000)
        with pytest.raises(UsageError, match="in use"):
            backup.restore(tmp_path / "live", library.database)
        backup.back_up(live, tmp_path / "copy")
    (tmp_path / "copy").write_bytes((tmp_path / "copy").read_bytes()[:-20_000] + b"\xff" * 20_000)
    with pytest.raises(UsageError, match="cannot restore"):
        backup.restore(tmp_path / "copy", library.database)
    assert library.accounts.names() == []


def test_a_name_that_is_not_text_is_no_user(library):
    with pytest.raises(UsageError, match="no user"):
        library.accounts.named("\udcff")


def test_sending_a_pages_html_again_keeps_its_stored_images(library):
    async def fetch(*_):
        return png()

    ida, image = library.user(), f"{URL}/a.png"
    first = Article(content=f'<img src="{image}">', text_content="One")
    saved, _ = library.saves.add(ida, URL, private=first)
    asyncio.run(Images(library.database, fetch).get(ida, saved["id"], image_name(image)))
    library.saves.add(ida, URL, private=replace(first, text_content="Two"))
    assert (library.count(schema.images), library.count(schema.image_files)) == (2, 1)
