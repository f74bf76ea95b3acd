"""What earlier versions wrote still opens whole. The files in stored/ are never regenerated."""

import asyncio
import gzip
import json
from contextlib import closing

import psycopg
import pytest
from scrapy import Request
from scrapy.settings import Settings
from sqlalchemy import make_url, text

from readcrawl.crawl.cache.storage import SqliteCacheStorage
from readcrawl.crawl.run.ledger import Fetched, Ledger
from readcrawl.formats.pictures import image_name
from readcrawl.library.feeds import Feeds
from readcrawl.library.images import Images
from readcrawl.library.operations import Operations
from readcrawl.library.sync_pages import Query, page_of
from readcrawl.library.syncing import Syncing
from readcrawl.model import Article, Entry, Failure, Outcome, Source, UsageError
from readcrawl.sources import Input
from readcrawl.store import backup, schema
from readcrawl.store.database import Database, sqlite_url
from readcrawl.store.saves import Filter
from tests.libraries import Library, exported, imported, schema_differences
from tests.running import ROOT

FORMATS = ROOT / "tests/stored"
EXPORT = (FORMATS / "export-v1.json").read_bytes()
SITE = "https://example.org"
TOKEN = "rc_L9eQS3qNAoOjVF6KJCSBaZYVBP_R6hoczzMHoJtEMgI"


def unpacked(name, path):
    path.write_bytes(gzip.decompress((FORMATS / f"{name}.sqlite3.gz").read_bytes()))
    return path


@pytest.fixture(params=["in place", "restored to sqlite", "restored to postgresql"])
def old_library(request, tmp_path):
    opened = []

    def open_file(name):
        path = unpacked(name, tmp_path / "old.sqlite3")
        if request.param == "restored to postgresql":
            url = make_url(request.getfixturevalue("new_postgres_database")())
        else:
            url = sqlite_url(path if request.param == "in place" else tmp_path / "new.sqlite3")
        opened.append(Database(url))
        if request.param != "in place":
            backup.restore(path, opened[-1])
        return Library(opened[-1])

    yield open_file
    for database in opened:
        database.close()


def within(now, then):
    """`now` without the fields that have been added since `then`."""
    if isinstance(then, dict):
        return {name: within(now[name], value) for name, value in then.items()}
    if isinstance(then, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_holds_the_export(library, user):
    then = {name: json.loads(EXPORT)[name] for name in ("saves", "feeds")}
    now = json.loads(exported(library, user))
    now["saves"] = [save for save in now["saves"] if save["url"] != f"{SITE}/short"]
    assert within(now, then) == then
    (otter,) = library.ids(user, query="otter 朝市 wild twice lutra")
    assert [one["start"] for one in library.highlights.of(user, otter)] == [3, None]
    return otter


def test_a_library_of_schema_version_3_opens_whole(old_library):
    library = old_library("library-v3")
    rows = {
        "users": 2, "tokens": 1, "revisions": 2, "search": 2, "pages": 6,
        "saves": 7, "tags": 3, "highlights": 2, "counters": 1, "image_files": 1, "images": 1,
        "operations": 1, "subscriptions": 1,
    }  # fmt: skip
    assert {name: library.count(schema.metadata.tables[name]) for name in rows} == rows
    ida, bo = library.accounts.holder_of(TOKEN).id, library.accounts.named("bo").id
    assert library.accounts.log_in("ida", "correct horse", "test").id == ida
    otter = assert_holds_the_export(library, ida)

    folded, discarded = 2, 5
    assert library.saves.get(ida, folded)["url"] == f"{SITE}/short"
    assert library.text(ida, folded) == library.text(ida, otter)
    library.saves.undelete(ida, discarded)
    assert library.saves.get(ida, discarded)["url"] == f"{SITE}/deleted"
    assert library.saves.add(bo, f"{SITE}/short")[0]["title"] == "Otters"
    assert library.saves.add(bo, f"{SITE}/members")[0]["status"] == "pending"

    stored = Images(library.database, fetch=None).get(ida, otter, image_name(f"{SITE}/otter.png"))
    media_type, data = asyncio.run(stored)
    assert (media_type, data[:4]) == ("image/png", b"\x89PNG")
    assert Operations(library.database).once(ida, "queued-1", lambda: 0) == 1

    feeds = Feeds(library.database)
    (feed,), (entry,) = feeds.of(ida), library.ids(ida, from_feed=True)
    assert (feed["title"], library.saves.get(ida, entry)["title"]) == ("River news", "An entry")
    library.saves.delete(ida, entry)
    feeds.record(feed["id"], Source((Entry(f"{SITE}/entry"),)), 0)
    assert library.ids(ida, from_feed=True) == []


def test_a_library_of_schema_version_4_opens_whole(old_library):
    assert_is_schema_4_whole(old_library("library-v4"))


def assert_apps_can_sync(library):
    syncing, users = Syncing(library.database), map(library.accounts.named, ("ida", "cy"))
    keys, tags = set(), set()
    for user in users:
        ids = page_of(library.database, user.id, "", Query(Filter(only_own=True), 50), 1).ids
        assert sorted(ids) == sorted(library.ids(user.id, only_own=True)) != []
        for save in syncing.whole(user.id, ids):
            assert list(save.tags.values()) == library.saves.get(user.id, save.row.id)["tags"]
            tags.update(save.tags)
        keys.add(syncing.picture_key(user.id))
    assert tags and len(keys) == 2


def assert_is_schema_4_whole(library):
    assert schema_differences(library.database) == []
    assert_apps_can_sync(library)
    assert_holds_the_export(library, library.accounts.holder_of(TOKEN).id)
    cy, (mill, thrown, dead, entry) = library.accounts.named("cy").id, range(8, 12)
    assert library.ids(cy, query='"tide mill" ol') == [mill]
    assert (len(library.texts(cy, mill)), library.saves.get(cy, mill)["place"]) == (2, "a place")
    assert [one["note"] for one in library.highlights.of(cy, mill)] == ["Kept"]
    assert [one["note"] for one in library.trash.highlights(cy, None, 9)["items"]] == ["Thrown"]
    assert [one["id"] for one in library.trash.saves(cy, None, 9)["items"]] == [thrown]
    assert library.saves.get(cy, dead)["wayback"]["state"] == "pending"
    library.fetched(f"{SITE}/post", Failure(Outcome.HTTP_ERROR, "HTTP 404 Not Found"))
    assert library.text(cy, entry) == "The feed's text."


def assert_is_unfolded(library):
    ida, bo = (library.accounts.named(name).id for name in ("ida", "bo"))
    a, b, twice, halls = 1, 2, 7, 9
    assert sorted(library.ids(ida)) == [a, b, 3, 4, 5, twice]
    assert library.saves.get(ida, b)["url"] == f"{SITE}/b"
    assert library.saves.get(ida, b)["tags"] == ["second"]

    joined = library.saves.get(ida, twice)
    assert (joined["savedTitle"], joined["earlierTitles"]) == ("New title", ["Old title"])
    assert (joined["tags"], joined["note"]) == (["new", "old"], "New note\n\nOld note")
    assert (joined["favorite"], joined["progress"]) == (True, 0.5)
    assert library.texts(ida, twice) == ["The first copy.", "The second copy."]
    assert [one["note"] for one in library.highlights.of(ida, twice)] == ["On the first"]
    assert library.ids(ida, query="old new") == [twice]
    assert library.count(schema.images) == 2

    north, desk = library.highlights.of(bo, halls)
    assert (north["note"], north["placed"], desk["placed"]) == ("North", False, True)

    dead = [library.saves.get(ida, number) for number in (3, 4, 5)]
    assert {one["reason"] for one in dead} == {"gone"}
    assert [one["title"].split()[0] for one in dead] == ["Tide", "Counting", "Bread"]
    assert library.texts(ida, 3) == ["We have closed."]

    library.accounts.remove(library.accounts.named("ida"))
    assert library.saves.get(bo, 8)["title"] == "Become a member"
    assert (library.count(schema.revisions), library.count(schema.tags)) == (2, 0)


def test_folded_and_doubled_saves_of_schema_3_come_back(old_library):
    assert_is_unfolded(old_library("library-v3-folded"))


def test_dead_links_of_schema_3_are_gone_although_their_notice_has_changed(old_library):
    library = old_library("library-v3-folded")
    ida = library.accounts.named("ida").id
    (version,) = library.versions.of(ida, 3)
    notice = library.versions.get(ida, 3, version["revision"])["article"]
    for number in range(3):
        words = f"{notice['textContent']} Sorry."
        library.fetched(f"{SITE}/dead/{number}", words, notice["url"], title=notice["title"])
    dead = [library.saves.get(ida, number) for number in (3, 4, 5)]
    assert [(one["title"].split()[0], one["reason"]) for one in dead] == [
        (word, "gone") for word in ("Tide", "Counting", "Bread")
    ]


def test_a_migrated_file_has_todays_schema_and_gives_no_id_twice(tmp_path):
    with closing(Database(sqlite_url(unpacked("library-v3-folded", tmp_path / "old")))) as database:
        assert schema_differences(database) == []
        with database.reading() as db:
            assert db.exec_driver_sql("PRAGMA foreign_key_check").all() == []
        assert Library(database).saves.add(1, f"{SITE}/new")[0]["id"] == 11


def test_an_export_of_format_1_imports_whole(database):
    library = Library(database)
    ida = library.user()
    assert imported(library, ida, EXPORT).skipped == []
    assert_holds_the_export(library, ida)


def assert_is_judged_anew(library):
    reasons = [library.saves.get(1, one)["reason"] for one in (3, 4, 5)]
    assert reasons == ["gone"] * 3
    cy = library.accounts.named("cy").id
    found = {
        one["url"][len(SITE) :]: one
        for one in library.saves.listing(cy, Filter(), None, 9)["items"]
    }
    assert (
        library.texts(cy, found["/x7Qz"]["id"])
        == [library.text(cy, found["/x7Qz"]["id"])]
        == ["Mills turn."]
    )
    assert {name for name, one in found.items() if one["wantsLogin"]} == {"/wall", "/members"}
    assert found["/lost"]["message"].endswith("does not exist (HTTP 404)")
    assert schema_differences(library.database) == []


@pytest.mark.parametrize("name", ["library-v4-misjudged", "library-v5"])
def test_what_schema_4_misjudged_is_put_right(old_library, name):
    assert_is_judged_anew(old_library(name))


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("library-v3-folded", assert_is_unfolded),
        ("library-v4", assert_is_schema_4_whole),
        ("library-v4-misjudged", assert_is_judged_anew),
    ],
)
def test_postgresql_is_migrated_in_place(new_postgres_database, name, check):
    url = new_postgres_database()
    with psycopg.connect(url) as db:
        db.execute(gzip.decompress((FORMATS / f"{name}.sql.gz").read_bytes()))
    with closing(Database(make_url(url))) as database:
        check(Library(database))
        assert schema_differences(database) == []


def test_an_export_with_entries_and_a_trash_imports_whole(library):
    data = (FORMATS / "export-v1-whole.json").read_bytes()
    then, cy = json.loads(data), library.user()
    assert then["entries"] and then["trash"] and imported(library, cy, data).skipped == []
    assert within(json.loads(exported(library, cy)), then) == then


def test_a_newer_library_is_refused(tmp_path):
    url = sqlite_url(tmp_path / "library")
    with closing(Database(url)) as database, database.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(UsageError, match="newer readcrawl"):
        Database(url)


def test_a_cache_of_format_1_still_answers(tmp_path):
    unpacked("cache-v1", tmp_path / "responses.sqlite3")
    storage = SqliteCacheStorage(Settings({"HTTPCACHE_DIR": tmp_path}))
    plain, rendered = (
        storage.get(storage.key(Request(f"{SITE}/story"), rendered=one)) for one in (False, True)
    )
    storage.close_spider(None)
    assert (plain.body, rendered.body) == (b"<p>Served", b"<p>Rendered")
    assert (plain.headers["etag"], plain.received_at) == (['"1"'], 1e9 + 1)


def test_a_history_of_format_1_still_knows_what_was_exported(tmp_path, monkeypatch):
    monkeypatch.setenv("READCRAWL_HOME", str(tmp_path))
    unpacked("history-v1", tmp_path / "exported.sqlite3")
    url = f"{SITE}/story"
    ledger = Ledger([Input(1, url)], Settings({"READCRAWL_ONLY_NEW": "news"}), None, typed=True)
    ledger.record(0, Fetched(url, Article(content="", text_content="", url=url)))
    assert ledger.report.counts == {Outcome.UNCHANGED: 1}
