"""Changing tags. A user has one spelling of each, whatever its case."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import Connection, delete, insert, select, update

from readcrawl.store.schema import saves, tag_ids, tags


def key(name: str) -> str:
    """Equal for names that differ only in case, or in how an accent is encoded."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def add(db: Connection, user_id: int, names: Mapping[int, Iterable[str]]) -> None:
    """`names` maps each save's id to tags that the save does not have yet."""
    spellings: dict[str, str] = {}
    rows = []
    for save_id, own in names.items():
        for name in own:
            if (same := key(name)) not in spellings:
                spellings[same] = _spelling(db, user_id, same) or name
                _give_id(db, user_id, same)
            rows.append({"save_id": save_id, "name": spellings[same], "key": same})
    if rows:
        db.execute(insert(tags), rows)


def remove(db: Connection, save_ids: Collection[int], names: Iterable[str]) -> None:
    keys = [key(name) for name in names]
    db.execute(delete(tags).where(tags.c.save_id.in_(save_ids), tags.c.key.in_(keys)))


def respell(db: Connection, user_id: int, name: str) -> None:
    theirs = select(saves.c.id).where(saves.c.user_id == user_id)
    query = update(tags).where(tags.c.key == key(name), tags.c.save_id.in_(theirs))
    db.execute(query.values(name=name))


def _give_id(db: Connection, user_id: int, same: str) -> None:
    if not db.scalar(select(tag_ids.c.id).filter_by(user_id=user_id, key=same)):
        db.execute(insert(tag_ids), {"user_id": user_id, "key": same})


def _spelling(db: Connection, user_id: int, same: str) -> str | None:
    query = select(tags.c.name).join(saves).where(tags.c.key == same, saves.c.user_id == user_id)
    found: str | None = db.scalar(query.limit(1))
    return found
