"""Pages that a crawl has fetched, rather than the server."""

import time

from readcrawl.library.fetching.recording import record
from readcrawl.library.saves import enter
from readcrawl.library.versions import show_copy
from readcrawl.model import Article, Failure
from readcrawl.store import pages, revisions
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.urls import without_credentials

MOST_DUE_PAGES = 1_000_000


def save_crawled(
    database: Database, user_id: int, address: str, article: Article, is_private: bool
) -> None:
    """A save that exists keeps its state. What others could not have fetched stays private."""
    url, now = without_credentials(address), time.time()
    with database.writing() as db:
        page = pages.obtain(db, url)
        save, _ = enter(db, user_id, page, url, now)
        if not is_private:
            record(database, page, article, now)
            return
        shown = revisions.find(db, save.revision_id) if save.is_private else None
        if not shown or shown.text_content != article.text_content:
            show_copy(db, save, article, now)


def due_addresses(database: Database) -> list[str]:
    """Leaves out the pages that somebody is waiting for, because the server fetches those."""
    with database.reading() as db:
        background = (Urgency.IMPORTED, Urgency.ROUTINE)
        return [
            page.url
            for one in background
            for page in pages.due(db, one, time.time(), MOST_DUE_PAGES)
        ]


def record_crawled(database: Database, address: str, fetched: Article | Failure) -> None:
    with database.writing() as db:
        if page := pages.at(db, address):
            record(database, page, fetched, time.time())
