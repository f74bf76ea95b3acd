"""Stored images."""

import hashlib
from collections.abc import Collection

from sqlalchemy import Connection, delete, exists, insert, select

from readcrawl.store.schema import image_files, images, revisions


def get(db: Connection, revision_id: int, name: str) -> tuple[str, bytes] | None:
    query = select(image_files).join(images).filter_by(revision_id=revision_id, name=name)
    row = db.execute(query).first()
    return (row.media_type, bytes(row.data)) if row else None


def is_known(db: Connection, name: str) -> bool:
    return bool(db.scalar(select(exists().where(images.c.name == name))))


def put(db: Connection, revision_id: int, name: str, media_type: str, data: bytes) -> None:
    """Replaces the image of that name. Does nothing if the revision has been removed."""
    release(db, revision_id, name)
    if not _lacking(db, revision_id, [name]):
        return
    digest = hashlib.sha256(data).hexdigest()
    if not db.scalar(select(exists().where(image_files.c.digest == digest))):
        db.execute(insert(image_files), {"digest": digest, "media_type": media_type, "data": data})
    db.execute(insert(images), {"revision_id": revision_id, "name": name, "file": digest})


def share(db: Connection, revision_id: int, names: Collection[str]) -> None:
    """Reuses images that other revisions have stored under these names, the newest first."""
    query = select(images.c.name, images.c.file).where(
        images.c.name.in_(_lacking(db, revision_id, names))
    )
    files = {row.name: row.file for row in db.execute(query.order_by(images.c.revision_id))}
    if rows := [{"revision_id": revision_id, "name": name, "file": files[name]} for name in files]:
        db.execute(insert(images), rows)


def release(db: Connection, revision_id: int, name: str | None = None) -> None:
    """Removes the revision's images, or one of them, and the files that no other shows."""
    gone = delete(images).where(images.c.revision_id == revision_id).returning(images.c.file)
    gone = gone.where(images.c.name == name) if name else gone
    if files := db.scalars(gone).all():
        is_shown = exists().where(images.c.file == image_files.c.digest)
        db.execute(delete(image_files).where(image_files.c.digest.in_(files), ~is_shown))


def _lacking(db: Connection, revision_id: int, names: Collection[str]) -> set[str]:
    if not db.scalar(select(exists().where(revisions.c.id == revision_id))):
        return set()
    return set(names) - set(db.scalars(select(images.c.name).filter_by(revision_id=revision_id)))
