"""Writes what a crawl fetched into the library."""

from readcrawl.crawl.run.ledger import Fetched
from readcrawl.library.accounts import Accounts
from readcrawl.library.fetching import intake
from readcrawl.model import Article, Failure
from readcrawl.sources import Input
from readcrawl.store.database import Database, configured_url


class IntoAccount:
    def __init__(self, name: str) -> None:
        self._database = Database(configured_url())
        self._user = Accounts(self._database).named(name)

    def keep(self, address: str, fetched: Fetched) -> None:
        if isinstance(fetched.value, Article):
            intake.save_crawled(
                self._database, self._user.id, address, fetched.value, fetched.is_private
            )


class DuePages:
    """The library's due pages are the list, and each result goes back to its page."""

    def __init__(self) -> None:
        self._database = Database(configured_url())

    def inputs(self) -> list[Input]:
        return [
            Input(number, url) for number, url in enumerate(intake.due_addresses(self._database), 1)
        ]

    def keep(self, address: str, fetched: Fetched) -> None:
        if isinstance(fetched.value, Article | Failure):
            intake.record_crawled(self._database, address, fetched.value)
