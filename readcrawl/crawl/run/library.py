"""Writes what a crawl fetched into the library."""

from readcrawl.crawl.run.ledger import Fetched, Keeper
from readcrawl.library.accounts import Accounts
from readcrawl.library.fetching import intake
from readcrawl.model import Article, Failure
from readcrawl.sources import Input
from readcrawl.store.database import Database, configured_url


def into_account(name: str) -> Keeper:
    database = Database(configured_url())
    user = Accounts(database).named(name)

    def keep(address: str, fetched: Fetched) -> None:
        if isinstance(fetched.value, Article):
            intake.save_crawled(database, user.id, address, fetched.value, fetched.is_private)

    return keep


def due_pages() -> tuple[list[Input], Keeper]:
    """The library's due pages are the list, and each result goes back to its page."""
    database = Database(configured_url())

    def keep(address: str, fetched: Fetched) -> None:
        if isinstance(fetched.value, Article | Failure):
            intake.record_crawled(database, address, fetched.value)

    return [Input(line, url) for line, url in enumerate(intake.due_addresses(database), 1)], keep
