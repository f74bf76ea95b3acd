"""The versions of a save's page that its user can choose between."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.formats.pictures import image_addresses
from readcrawl.library.errors import NotFound
from readcrawl.library.times import iso
from readcrawl.library.views import owned
from readcrawl.model import Article
from readcrawl.store import images, pages, revisions, saves, versions
from readcrawl.store.database import Database
from readcrawl.store.schema import Record
from readcrawl.store.versions import Kind


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, user_id: int, save_id: int) -> list[dict[str, Any]]:
        """Oldest first."""
        with self._database.reading() as db:
            return [version for version, _ in _listed(db, owned(db, user_id, save_id))]

    def get(self, user_id: int, save_id: int, revision_id: int) -> dict[str, Any]:
        with self._database.reading() as db:
            save = owned(db, user_id, save_id)
            for version, article in _listed(db, save):
                if version["revision"] == revision_id:
                    return {**version, "article": replace(article, input_url=save.url).to_dict()}
        raise NotFound("no such version")


def is_version_of(db: Connection, save: Record, revision_id: int | None) -> bool:
    kept = (version.revision_id for version in versions.of_save(db, save.id))
    return bool(revision_id) and revision_id in (save.revision_id, save.latest_id, *kept)


def choose(db: Connection, save: Record, revision_id: int, now: float) -> None:
    """Keeps both the chosen version and the one shown, so that the user can always go back."""
    if not is_version_of(db, save, revision_id):
        raise NotFound("that version is no longer there")
    for kept in filter(None, (save.revision_id, revision_id)):
        versions.keep(db, save.id, kept, Kind.KEPT, now)
    choice = "latest" if revision_id == save.latest_id else "older"
    saves.change(db, save.id, revision_id=revision_id, choice=choice, changed=None, gone=None)
    revisions.want_pictures(db, revision_id, now)


def add_revision(db: Connection, article: Article, is_private: bool) -> int:
    """Also queues the pictures for download, since the site may go before the save is read."""
    revision_id = revisions.add(db, article, is_private=is_private)
    if names := image_addresses(article):
        images.share(db, revision_id, names)
        revisions.want_pictures(db, revision_id, time.time(), revisions.PictureWork.BACKGROUND)
    return revision_id


def keep_copy(db: Connection, save: Record, article: Article, kind: Kind, now: float) -> int:
    """Keeps the article as a private version, unless the save has it. Returns its revision."""
    digest = revisions.content_digest(article)
    for version in versions.of_save(db, save.id):
        if version.digest == digest:
            return revisions.mend(db, version.revision_id, article)
    revision_id = add_revision(db, article, True)
    versions.keep(db, save.id, revision_id, kind, now)
    return revision_id


def show_copy(db: Connection, save: Record, article: Article, now: float) -> None:
    if save.revision_id:
        versions.keep(db, save.id, save.revision_id, Kind.KEPT, now)
    hold(db, save.id, keep_copy(db, save, article, Kind.COPY, now))


def hold(db: Connection, save_id: int, revision_id: int) -> None:
    """Shows a copy of the user's own, until they choose another version."""
    settled = {"choice": "older", "awaits_version": False, "changed": None, "gone": None}
    saves.change(db, save_id, revision_id=revision_id, **settled)


def _listed(db: Connection, save: Record) -> Iterator[tuple[dict[str, Any], Article]]:
    """Each version with its article. A damaged one is left out."""
    kept = {version.revision_id: version for version in versions.of_save(db, save.id)}
    checked_at = iso(pages.get(db, save.page_id).checked_at or 0)
    for revision_id in dict.fromkeys([*kept, save.revision_id, save.latest_id]):
        if not (article := revisions.find(db, revision_id)):
            continue
        own = kept.get(revision_id)
        version = {
            "revision": revision_id,
            "kind": own.kind if own else "fetched",
            "at": iso(own.kept_at) if own and own.kept_at else article.fetched_at or checked_at,
            "title": article.title,
            "wordCount": article.word_count,
            "readingMinutes": article.reading_minutes,
            "partial": article.partial,
            "pages": article.pages,
            "copiedFrom": article.copied_from,
            "archivedAt": article.archived_at,
            "shown": revision_id == save.revision_id,
            "latest": revision_id == save.latest_id,
        }
        yield version, article
