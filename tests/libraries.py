"""The library without a server: a test says what each fetch found."""

import asyncio
import io
import time

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select

from readcrawl.library.accounts import Accounts
from readcrawl.library.feeds import Feeds
from readcrawl.library.fetching.recording import record
from readcrawl.library.fetching.refresh import DAY
from readcrawl.library.highlights import Highlights
from readcrawl.library.saves import Saves
from readcrawl.library.transfer.exporting import Exports
from readcrawl.library.transfer.importing import import_collection
from readcrawl.library.trash import Trash
from readcrawl.library.versions import Versions
from readcrawl.model import Article, Source
from readcrawl.sources.imports.recognition import read_collection
from readcrawl.store import pages, schema
from readcrawl.store.saves import Filter

URL = "https://example.org/a"


class Library:
    def __init__(self, database):
        self.database = database
        self.accounts, self.saves = Accounts(database), Saves(database)
        self.highlights, self.versions = Highlights(database), Versions(database)
        self.trash, self.feeds = Trash(database), Feeds(database)

    def user(self, name="ida"):
        return self.accounts.add(name, None).id

    def fetched(self, url, words="Some words.", final=None, **fields):
        with self.database.reading() as db:
            page = pages.at(db, url)
        found = copy(words, final or url, **fields) if isinstance(words, str) else words
        record(self.database, page, found, time.time())

    def age(self, url):
        """As if it was last fetched two days ago."""
        with self.database.writing() as db:
            pages.change(db, pages.at(db, url).id, checked_at=time.time() - 2 * DAY)

    def ready(self, user, url, words="Some words.", **options):
        saved, _ = self.saves.add(user, url, **options)
        self.fetched(url, words)
        return saved["id"]

    def ids(self, user, **wanted):
        return [
            item["id"] for item in self.saves.listing(user, Filter(**wanted), None, 50)["items"]
        ]

    def count(self, table):
        with self.database.reading() as db:
            return db.scalar(select(func.count()).select_from(table))

    def text(self, user, save_id):
        article = self.saves.get(user, save_id)["article"]
        return article and article["textContent"]

    def texts(self, user, save_id):
        """Of all its versions."""
        return [
            self.versions.get(user, save_id, version["revision"])["article"]["textContent"]
            for version in self.versions.of(user, save_id)
        ]

    def remove(self, user, save_id):
        self.saves.delete(user, save_id)
        self.trash.purge_save(user, save_id)

    def followed(self, user, *entries, name="feed"):
        (feed,), _ = self.feeds.follow(user, [f"{URL}/{name}"])
        self.feeds.record(feed, Source(entries), time.time())
        return feed


def copy(words, url=URL, **fields):
    return Article(content=f"<p>{words}</p>", text_content=words, url=url, **fields)


def schema_differences(database):
    def is_compared(_, name, *rest):
        return "search" not in (name or "")

    with database.reading() as db:
        context = MigrationContext.configure(db, opts={"include_object": is_compared})
        return compare_metadata(context, schema.metadata)


def exported(library, user, kind="json"):
    file = io.BytesIO()
    asyncio.run(Exports(library.database).write(file, kind, user, Filter()))
    return file.getvalue()


def imported(library, user, data):
    return import_collection(library.database, user, read_collection(io.BytesIO(data), "file"))
