"""Writes down what a fetch of a page came to. `refresh` and `decider` make the decisions."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.library.fetching import decider, refresh
from readcrawl.library.fetching.destinations import Destination
from readcrawl.library.fetching.stand_ins import use_feed_texts
from readcrawl.library.troubles import stored_failure
from readcrawl.library.versions import add_revision
from readcrawl.model import Article, Failure, Outcome
from readcrawl.store import pages, revisions, saves, versions
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.store.revisions import PictureWork
from readcrawl.store.schema import Record
from readcrawl.urls import without_tracking

# Enough saves to recognize a landing page. Each new save of it checks this many again.
_NEIGHBOURS = 20


def record(database: Database, asked: Record, fetched: Article | Failure, now: float) -> None:
    """`asked` is the page as it was when the fetch began."""
    with database.writing() as db:
        page = pages.at(db, asked.url)
        is_interrupted = isinstance(fetched, Failure) and fetched.outcome is Outcome.INTERRUPTED
        if page is None or page.id != asked.id or is_interrupted:
            return
        old = revisions.find(db, page.revision_id)
        if isinstance(fetched, Article) and old and fetched.cache == "stale":
            fetched = Failure(Outcome.NETWORK_ERROR, "the site is down", outage=True)
        failure = fetched if isinstance(fetched, Failure) else None
        values = refresh.schedule(page, old, fetched, now) | stored_failure(failure)
        # A refresh that was asked for during the download still has to happen.
        if not (is_answer := page.due_at == asked.due_at or old is None):
            del values["due_at"]
        elif values["status"] == "ready":
            values["urgency"] = int(Urgency.ROUTINE)
        values |= _stored(db, fetched, page) if isinstance(fetched, Article) else {}
        pages.change(db, page.id, checked_at=now, **values)
        after, rows = pages.get(db, page.id), saves.of_page(db, page.id)
        if after.status != page.status:
            # An app shows why a save has no text.
            saves.mark_updated(db, *(save.id for save in rows if not save.revision_id))
        fetch = decider.Fetch(after.revision_id != page.revision_id, is_answer, failure)
        _tell(db, after, rows, fetch, now)
        revisions.remove_unused(db, [page.revision_id])
        use_feed_texts(db, page.id, now)
        if not failure and page.urgency == Urgency.NOW:
            is_asked_again = old and any(save.refresh == "pending" for save in rows)
            work = PictureWork.RENEW if is_asked_again else PictureWork.SOON
            revisions.want_pictures(db, after.revision_id, now, work)


def offer_stored_page(db: Connection, page_id: int, save_id: int, now: float) -> None:
    """Gives a new save the text of a page that has been fetched already."""
    page = pages.get(db, page_id)
    if page.revision_id:
        _tell(db, page, saves.of_page(db, page_id, only=save_id), None, now)
        # A fetch that is about to happen will be nearer to what the user saw.
        is_coming = page.urgency == Urgency.NOW and page.due_at is not None
        saves.change(db, save_id, awaits_version=is_coming)


def _stored(db: Connection, article: Article, page: Record) -> dict[str, Any]:
    # Other users see this address, so it must not show how one user reached the page.
    url = without_tracking(page.url if article.is_personal else article.url or page.url)
    article = replace(article, url=url, input_url=None, feed=None, cache="hit", markdown=None)
    final = pages.address_digest(url)
    return {
        "revision_id": revisions.public_id(db, article) or add_revision(db, article, False),
        "final_digest": None if final == page.digest else final,
        "landing": Destination(article).landing(page.url),
    }


def _tell(
    db: Connection, page: Record, rows: list[Record], fetch: decider.Fetch | None, now: float
) -> None:
    kept = versions.of_saves(db, [save.id for save in rows if save.gone])
    earlier, shown = saves.earlier_revision_shown(db, page), [save.revision_id for save in rows]
    ids = {page.revision_id, earlier, *shown, *(v.revision_id for k in kept.values() for v in k)}
    found = decider.Found(page, revisions.articles(db, ids), earlier)
    for save in rows:
        near = saves.landing_at(db, save.user_id, page.landing, _NEIGHBOURS) if page.landing else []
        writes = decider.decide(save, found, fetch, near, kept[save.id])
        for revision_id in writes.kept:
            versions.keep(db, save.id, revision_id, versions.Kind.SAVED, now)
        for save_id, values in writes.saves.items():
            saves.change(db, save_id, **values)
    revisions.remove_unused(db, shown)
