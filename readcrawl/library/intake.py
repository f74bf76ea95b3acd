"""Pages that a crawl has fetched, rather than the server."""

import time

from readcrawl.library.recording import record
from readcrawl.library.saves import keep_private
from readcrawl.model import Article, Failure, Outcome
from readcrawl.store import pages, revisions, saves
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.urls import without_credentials, without_tracking

MOST_DUE_PAGES = 1_000_000


def save_crawled(
    database: Database, user_id: int, address: str, article: Article, is_private: bool
) -> None:
    """A save that exists keeps its state. What others could not have fetched stays private."""
    url, now = without_credentials(article.url or address), time.time()
    with database.writing() as db:
        known = pages.at(db, url)
        page_id = (
            known.id if known else pages.add(db, without_tracking(url), None, Urgency.IMPORTED)
        )
        save_id = saves.id_for_page(db, user_id, page_id)
        if save_id is None:
            save_id = saves.add(db, user_id, page_id, url, now)
            pages.count_new_saves(db, 1)
        saves.change(db, save_id, subscription_id=None)
        save, page = saves.get(db, user_id, save_id), pages.get(db, page_id)
        assert save and page
        if not is_private:
            record(database, page, article, now)
        elif (
            not (old := revisions.find(db, save.private_revision_id))
            or old.content != article.content
        ):
            keep_private(db, save, article)


def due_addresses(database: Database) -> list[str]:
    """Not the pages that somebody is waiting for: the server has those in hand."""
    with database.reading() as db:
        background = (Urgency.IMPORTED, Urgency.ROUTINE)
        return [
            page.url
            for one in background
            for page in pages.due(db, one, time.time(), (), MOST_DUE_PAGES)
        ]


def record_crawled(database: Database, address: str, fetched: Article | Failure) -> None:
    if isinstance(fetched, Failure) and fetched.outcome is Outcome.INTERRUPTED:
        return
    with database.writing() as db:
        if page := pages.at(db, address):
            record(database, page, fetched, time.time())
