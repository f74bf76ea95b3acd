"""Writes down what a fetch of a page came to."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.formats.pictures import image_addresses
from readcrawl.library.refresh import Known, decide
from readcrawl.library.saves import MOST_TAGS
from readcrawl.model import Article, Failure
from readcrawl.store import images, pages, revisions, saves
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.store.schema import Record, storable
from readcrawl.urls import host_of, without_tracking


def record(database: Database, asked: Record, fetched: Article | Failure, now: float) -> int | None:
    """Returns the id of the new revision, if there is one."""
    with database.writing() as db:
        page = pages.get(db, asked.id)
        if page is None:
            return None
        old = revisions.get(db, page.revision_id) if page.revision_id else None
        decision = decide(Known(page.url, old, page.failures, page.interval), fetched, now)
        failure = decision.failure
        values: dict[str, Any] = {
            "status": decision.status,
            "failures": decision.failures,
            "interval": decision.interval,
            "checked_at": now,
            "reason": failure and failure.outcome.value,
            "detail": failure and storable(failure.detail),
        }
        # A refresh that was asked for during the download still has to happen.
        if page.due_at == asked.due_at or old is None:
            values["due_at"] = decision.due_at
            values["urgency"] = page.urgency if decision.status != "ready" else int(Urgency.ROUTINE)
        if decision.article:
            shared_at = None if decision.article.is_personal else decision.article.url
            url = without_tracking(shared_at or page.url)
            if old is None:
                page = _follow_redirect(db, page, url)
                if page.revision_id:
                    return None
                values |= {"url": url, "host": host_of(url)}
            # How one user came by the page is not for the others.
            article = replace(
                decision.article, url=url, input_url=None, feed=None, cache="hit", markdown=None
            )
            values["revision_id"] = revisions.add(db, article)
            if old:
                images.share(db, values["revision_id"], image_addresses(article))
        pages.change(db, page.id, **values)
        if decision.article:
            revisions.remove(db, page.revision_id)
        return values.get("revision_id")


def _follow_redirect(db: Connection, page: Record, url: str) -> Record:
    """The one page that both addresses now mean. Only a redirect merges, never rel=canonical."""
    other = pages.at(db, url)
    if other is None:
        pages.add_address(db, page.id, url)
    if other is None or other.id == page.id:
        return page
    # An import's dead links often all lead to one page, and each must stay in the list.
    if page.urgency == Urgency.NOW:
        _fold_twin_saves(db, page.id, other.id)
    pages.merge(db, page.id, into=other.id)
    return other


def _fold_twin_saves(db: Connection, page_id: int, other_id: int) -> None:
    """A user who saved both addresses sees one save, unless the later has something of its own."""
    firsts = {save.user_id: save for save in reversed(saves.of_page(db, other_id))}
    for save in saves.of_page(db, page_id):
        if twin := firsts.pop(save.user_id, None):
            _fold(db, *sorted((save, twin), key=lambda one: one.id))


def _fold(db: Connection, kept: Record, later: Record) -> None:
    tags = saves.tags_of(db, [kept.id, later.id])
    names = {*tags[kept.id], *tags[later.id]}
    has_its_own = later.title or later.note or later.private_revision_id or later.has_highlights
    if has_its_own or len(names) > MOST_TAGS:
        return
    last_read = max(kept, later, key=lambda one: (one.progress_at or 0, one.progress))
    saves.set_tags(db, kept.id, names)
    saves.change(
        db,
        kept.id,
        favorite=kept.favorite or later.favorite,
        archived=kept.archived and later.archived,
        progress=last_read.progress,
        progress_at=last_read.progress_at,
        subscription_id=later.subscription_id and kept.subscription_id,
    )
    saves.change(db, later.id, same_as=kept.id)
