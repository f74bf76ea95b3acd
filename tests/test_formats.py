"""What earlier versions wrote still opens whole. The files in formats/ are never regenerated."""

import asyncio
import gzip
import json
from contextlib import closing

import pytest
from scrapy import Request
from scrapy.settings import Settings
from sqlalchemy import make_url, text

from readcrawl.crawl.cache.storage import cache_key
from readcrawl.crawl.ledger import Fetched, Ledger
from readcrawl.formats.pictures import image_name
from readcrawl.library.feeds import Feeds
from readcrawl.library.images import Images
from readcrawl.library.operations import Operations
from readcrawl.model import Article, Entry, Outcome, Source, UsageError
from readcrawl.sources import Input
from readcrawl.store import backup, schema
from readcrawl.store.cache import CacheStore
from readcrawl.store.database import Database, sqlite_url
from tests.running import ROOT
from tests.test_library import Library
from tests.test_transfer import exported, imported

FORMATS = ROOT / "tests/formats"
EXPORT = (FORMATS / "export-v1.json").read_bytes()
SITE = "https://example.org"
TOKEN = "rc_L9eQS3qNAoOjVF6KJCSBaZYVBP_R6hoczzMHoJtEMgI"


def unpacked(name, path):
    path.write_bytes(gzip.decompress((FORMATS / f"{name}.sqlite3.gz").read_bytes()))
    return path


@pytest.fixture(params=["in place", "restored to sqlite", "restored to postgresql"])
def old_library(request, tmp_path):
    opened = []

    def open_version(version):
        path = unpacked(f"library-v{version}", tmp_path / "old.sqlite3")
        if request.param == "restored to postgresql":
            url = make_url(request.getfixturevalue("new_postgres_database")())
        else:
            url = sqlite_url(path if request.param == "in place" else tmp_path / "new.sqlite3")
        opened.append(Database(url))
        if request.param != "in place":
            backup.restore(path, opened[-1])
        return Library(opened[-1])

    yield open_version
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
    assert within(json.loads(exported(library, user)), then) == then
    (otter,) = library.ids(user, query="otter 朝市 wild twice lutra")
    assert [one["start"] for one in library.highlights.of(user, otter)] == [3, None]
    return otter


def test_a_library_of_schema_version_1_opens_whole(old_library):
    library = old_library(1)
    ida = library.accounts.log_in("ida", "correct horse", "test").id
    (saved,) = library.ids(ida, query="otter", tag="river", favorite=True)
    assert library.saves.get(ida, saved)["article"]["textContent"] == "An otter swam by."
    (highlight,) = library.highlights.of(ida, saved)
    assert (highlight["quote"], highlight["note"], highlight["start"]) == ("otter", "Lutra", 3)
    statuses = [library.saves.get(ida, one)["status"] for one in library.ids(ida)]
    assert statuses == ["ready", "failed", "pending", "ready"]


def test_a_library_of_schema_version_3_opens_whole(old_library):
    library = old_library(3)
    rows = {
        "users": 2, "tokens": 1, "revisions": 2, "search": 2, "pages": 5, "addresses": 6,
        "saves": 7, "tags": 3, "highlights": 2, "counters": 1, "image_files": 1, "images": 1,
        "operations": 1, "subscriptions": 1,
    }  # fmt: skip
    assert {name: library.count(schema.metadata.tables[name]) for name in rows} == rows
    ida, bo = library.accounts.holder_of(TOKEN).id, library.accounts.named("bo").id
    assert library.accounts.log_in("ida", "correct horse", "test").id == ida
    otter = assert_holds_the_export(library, ida)

    folded, discarded = 2, 5
    assert library.saves.get(ida, folded)["id"] == otter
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
    library.saves.remove(ida, entry)
    feeds.record(feed["id"], Source((Entry(f"{SITE}/entry"),)), 0)
    assert library.ids(ida, from_feed=True) == []


def test_an_export_of_format_1_imports_whole(database):
    library = Library(database)
    ida = library.user()
    assert imported(library, ida, EXPORT).skipped == []
    assert_holds_the_export(library, ida)


def test_a_newer_library_is_refused(tmp_path):
    url = sqlite_url(tmp_path / "library")
    with closing(Database(url)) as database, database.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(UsageError, match="newer readcrawl"):
        Database(url)


def test_a_cache_of_format_1_still_answers(tmp_path):
    unpacked("cache-v1", tmp_path / "responses.sqlite3")
    keys = [cache_key(Request(f"{SITE}/story"), rendered=one) for one in (False, True)]
    with closing(CacheStore(tmp_path)) as cache:
        plain, rendered = map(cache.get, keys)
    assert (plain.body, rendered.body) == (b"<p>Served", b"<p>Rendered")
    assert (plain.headers["etag"], plain.received_at) == (['"1"'], 1e9 + 1)


def test_a_history_of_format_1_still_knows_what_was_exported(tmp_path, monkeypatch):
    monkeypatch.setenv("READCRAWL_HOME", str(tmp_path))
    unpacked("history-v1", tmp_path / "exported.sqlite3")
    url = f"{SITE}/story"
    ledger = Ledger([Input(1, url)], Settings({"READCRAWL_ONLY_NEW": "news"}), None, typed=True)
    ledger.settle(0, Fetched(url, Article(content="", text_content="", url=url)))
    assert ledger.report.counts == {Outcome.UNCHANGED: 1}
