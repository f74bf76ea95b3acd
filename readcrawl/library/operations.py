"""Changes that a device queued, each applied exactly once however often it is sent."""

import time
from collections.abc import Callable

from readcrawl.store import operations
from readcrawl.store.database import Database


class Operations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def once(self, user_id: int, key: str, change: Callable[[], int | None]) -> int | None:
        """The change and the memory of it are one transaction. Returns the id that it made."""
        with self._database.writing() as db:
            if applied := operations.get(db, user_id, key):
                result: int | None = applied.result
            else:
                result = change()
                operations.add(db, user_id, key, result, time.time())
        return result

    def result(self, user_id: int, key: str) -> int | None:
        with self._database.reading() as db:
            applied = operations.get(db, user_id, key)
        return applied.result if applied else None
