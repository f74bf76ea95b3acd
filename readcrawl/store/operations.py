"""The memory of which queued changes have been applied."""

from sqlalchemy import Connection, delete, insert, select

from readcrawl.store.schema import Record, operations


def get(db: Connection, user_id: int, key: str) -> Record | None:
    query = select(operations).where(operations.c.user_id == user_id, operations.c.key == key)
    return db.execute(query).first()


def add(db: Connection, user_id: int, key: str, result: int | None, now: float) -> None:
    db.execute(
        insert(operations), {"user_id": user_id, "key": key, "result": result, "applied_at": now}
    )


def forget_before(db: Connection, moment: float) -> None:
    db.execute(delete(operations).where(operations.c.applied_at < moment))
