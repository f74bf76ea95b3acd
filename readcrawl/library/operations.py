"""Changes that a device queued, each applied exactly once however often it is sent."""

import time
from collections.abc import Callable

from sqlalchemy import insert, select

from readcrawl.store.database import Database
from readcrawl.store.schema import operations


class Operations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def once(self, user_id: int, key: str, change: Callable[[], int | None]) -> int | None:
        """The change and the memory of it are one transaction. Returns the id that it made."""
        with self._database.writing() as db:
            if not db.execute(select(operations).filter_by(user_id=user_id, key=key)).first():
                new = insert(operations).values(user_id=user_id, key=key, result=change())
                db.execute(new.values(applied_at=time.time()))
            return self.result(user_id, key)

    def result(self, user_id: int, key: str) -> int | None:
        with self._database.reading() as db:
            query = select(operations.c.result).filter_by(user_id=user_id, key=key)
            return db.execute(query).scalar_one_or_none()
