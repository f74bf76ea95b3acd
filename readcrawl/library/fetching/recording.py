"""Writes down what a fetch of a page came to."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from readcrawl.formats.pictures import image_addresses
from readcrawl.library.fetching.destinations import Destination
from readcrawl.library.fetching.refresh import Known, decide
from readcrawl.library.fetching.showing import Offer
from readcrawl.library.fetching.stand_ins import use_feed_texts
from readcrawl.model import Article, Failure
from readcrawl.store import images, pages, revisions, saves
from readcrawl.store.database import Database
from readcrawl.store.pages import Urgency
from readcrawl.store.schema import Record, storable
from readcrawl.urls import without_tracking


def record(database: Database, asked: Record, fetched: Article | Failure, now: float) -> None:
    """`asked` is the page as it was when the fetch began."""
    with database.writing() as db:
        page = pages.at(db, asked.url)
        if page is None or page.id != asked.id:
            return
        old = revisions.find(db, page.revision_id)
        if old:
            _judge_upgraded(db, page, old, now)
        decision = decide(Known(old, page.failures, page.interval), fetched, now)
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
        is_answer = page.due_at == asked.due_at or old is None
        if is_answer:
            values["due_at"] = decision.due_at
            values["urgency"] = page.urgency if decision.status != "ready" else int(Urgency.ROUTINE)
        if decision.article:
            article = _for_everyone(decision.article, page.url)
            values |= {"revision_id": _stored(db, article), **_whereabouts(article, page)}
        pages.change(db, page.id, **values)
        _tell_saves(db, page, failure, is_answer, now)
        use_feed_texts(db, page.id, now)
        # An import's pictures could fill the disk, so they wait until they are wanted.
        if decision.article and page.urgency == Urgency.NOW:
            revisions.want_pictures(db, values["revision_id"], now)


def _for_everyone(article: Article, address: str) -> Article:
    """How one user came by the page is not for the others."""
    url = without_tracking(address if article.is_personal else article.url or address)
    return replace(article, url=url, input_url=None, feed=None, cache="hit", markdown=None)


def _stored(db: Connection, article: Article) -> int:
    if known := revisions.public_id(db, article):
        return known
    revision_id = revisions.add(db, article, is_private=False)
    images.share(db, revision_id, image_addresses(article))
    return revision_id


def _whereabouts(article: Article, page: Record) -> dict[str, str | None]:
    final = pages.address_digest(article.url or page.url)
    return {
        "final_digest": None if final == page.digest else final,
        "landing": Destination(article).landing(page.url),
    }


def _judge_upgraded(db: Connection, page: Record, old: Article, now: float) -> None:
    """Schema 3 showed wherever a link led. That is judged first, as it may have changed since."""
    if page.final_digest and not page.landing and (place := _whereabouts(old, page))["landing"]:
        pages.change(db, page.id, **place)
        offer = Offer(db, pages.get(db, page.id), now)
        for save in saves.of_page(db, page.id):
            offer.to(save, is_news=False)


def _tell_saves(
    db: Connection, before: Record, failure: Failure | None, is_answer: bool, now: float
) -> None:
    page = pages.get(db, before.id)
    offer = Offer(db, page, now) if page.revision_id else None
    rows = saves.of_page(db, page.id)
    for save in rows:
        shown = offer.to(save, is_news=page.revision_id != before.revision_id) if offer else {}
        if is_answer and save.awaits_version and not failure:
            saves.change(db, save.id, awaits_version=False)
        if save.refresh != "pending":
            continue
        state, reason, detail = _report(save, shown, offer, failure)
        if is_answer or state == "updated":
            saves.change(db, save.id, refresh=state, refresh_reason=reason, refresh_detail=detail)
    revisions.remove_unused(db, [before.revision_id, *(save.revision_id for save in rows)])


def _report(
    save: Record, shown: dict[str, Any], offer: Offer | None, failure: Failure | None
) -> tuple[str, str | None, str | None]:
    if failure:
        return "failed", failure.outcome.value, storable(failure.detail)
    if shown["gone"]:
        return "failed", "gone", shown["gone"]
    assert offer
    has_same_text = save.revision_id and offer.looks_like(save.revision_id)
    if shown["revision_id"] == save.revision_id:
        return "unchanged" if has_same_text else "changed", None, None
    # Some sites put a new token into their links at every visit.
    is_same = has_same_text and save.found_title == offer.latest.title
    return "unchanged" if is_same else "updated", None, None
