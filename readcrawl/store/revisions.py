"""Stored articles and their search index."""

import hashlib
import json
import logging
from collections.abc import Collection, Iterable
from dataclasses import asdict
from enum import IntEnum
from itertools import pairwise

from sqlalchemy import (
    Connection,
    Select,
    Text,
    case,
    cast,
    delete,
    exists,
    func,
    insert,
    literal_column,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from readcrawl.model import Article
from readcrawl.store import images
from readcrawl.store.schema import (
    Record,
    highlights,
    pages,
    revisions,
    saves,
    search,
    storable,
    update_stamp,
    versions,
)
from readcrawl.store.terms import Phrase, searchable

logger = logging.getLogger(__name__)

_OF_ONE_FETCH = (
    *("is_personal", "duplicate_of", "extra", "warc_file", "warc_offset", "warc_id"),
    *("comments", "chunk_list"),
)


class PictureWork(IntEnum):
    # The user asked for the page again, so stored pictures are fetched again too.
    RENEW = 0
    SOON = 1
    BACKGROUND = 2


def content_digest(article: Article) -> str:
    shown = (article.url, article.title, article.byline, article.published_time, article.content)
    # Nothing is added for a whole text, so that revisions from before the mark are still found.
    mark = [one for one in (article.partial, article.copied_from) if one]
    text = json.dumps([*shown, article.text_content, *mark])
    return hashlib.sha256(text.encode()).hexdigest()[:40]


def public_id(db: Connection, article: Article) -> int | None:
    same = (revisions.c.digest == content_digest(article), ~revisions.c.is_private)
    found: int | None = db.scalar(select(func.min(revisions.c.id)).where(*same))
    return found and mend(db, found, article)


def add(db: Connection, article: Article, *, is_private: bool) -> int:
    shown = ("title", "site_name", "excerpt", "image")
    values = {name: (value := getattr(article, name)) and storable(value) for name in shown}
    values |= {
        "reading_minutes": article.reading_minutes,
        "article": _encoded(article),
        "digest": content_digest(article),
        "is_private": is_private,
    }
    revision_id = int(db.execute(insert(revisions).returning(revisions.c.id), values).scalar_one())
    terms = searchable(article.title, article.byline, article.site_name, article.text_content)
    db.execute(insert(search), {"rowid": revision_id, "terms": terms})
    return revision_id


def _encoded(article: Article) -> str:
    fields = {name: value for name, value in asdict(article).items() if name not in _OF_ONE_FETCH}
    return json.dumps(fields, ensure_ascii=False)


def articles(db: Connection, revision_ids: Iterable[int | None]) -> dict[int, Article]:
    """A damaged revision is left out, so that it spoils nothing but its own text."""
    found, ids = {}, set(filter(None, revision_ids))
    query = select(revisions.c.id, revisions.c.article).where(revisions.c.id.in_(ids))
    for revision_id, text in db.execute(query) if ids else ():
        try:
            found[revision_id] = Article(**json.loads(text))
        except (ValueError, TypeError):
            logger.error("The stored text of revision %s is damaged", revision_id)
    return found


def find(db: Connection, revision_id: int | None) -> Article | None:
    return articles(db, [revision_id]).get(revision_id or 0)


def texts(db: Connection, revision_ids: Iterable[int | None]) -> dict[int, str]:
    return {at: article.text_content for at, article in articles(db, revision_ids).items()}


def mend(db: Connection, revision_id: int, article: Article) -> int:
    """`article` has the revision's digest, and takes its place if that is damaged."""
    if not find(db, revision_id):
        db.execute(update(revisions).filter_by(id=revision_id).values(article=_encoded(article)))
        db.execute(update(highlights).filter_by(anchored_in=revision_id).values(anchored_in=None))
        report = case((saves.c.refresh == "pending", "updated"), else_=saves.c.refresh)
        showing = update(saves).filter_by(revision_id=revision_id)
        db.execute(showing.values(updated_at=update_stamp(), refresh=report))
    return revision_id


def remove_unused(db: Connection, revision_ids: Iterable[int | None]) -> None:
    unused = select(revisions.c.id).where(
        revisions.c.id.in_(set(filter(None, revision_ids))),
        *(~exists().where(one.c.revision_id == revisions.c.id) for one in (pages, saves, versions)),
    )
    for revision_id in db.scalars(unused).all():
        images.release(db, revision_id)
        db.execute(delete(search).where(search.c.rowid == revision_id))
        db.execute(delete(revisions).where(revisions.c.id == revision_id))


def want_pictures(
    db: Connection, revision_id: int | None, now: float, work: PictureWork = PictureWork.SOON
) -> bool:
    """Returns whether this queued the pictures, or made them more urgent."""
    is_raised = revisions.c.pictures_due_at.is_(None) | (revisions.c.picture_work > int(work))
    query = update(revisions).where(revisions.c.id == revision_id)
    if work is not PictureWork.RENEW:
        query = query.where(revisions.c.picture_tries == 0, is_raised)
    values = {"pictures_due_at": now, "picture_work": int(work), "picture_tries": 0}
    return db.execute(query.values(values)).rowcount > 0


def with_pictures_due(
    db: Connection, now: float, limit: int, busy_ids: Collection[int], *, in_background: bool
) -> list[Record]:
    work, due_at = revisions.c.picture_work, revisions.c.pictures_due_at
    is_background = work == int(PictureWork.BACKGROUND)
    query = select(revisions.c.id, revisions.c.picture_tries, work, due_at).where(
        due_at <= now, revisions.c.id.not_in(busy_ids), is_background == in_background
    )
    return list(db.execute(query.order_by(due_at).limit(limit)))


def note_picture_try(db: Connection, tried: Record, again_at: float | None) -> None:
    """Work that was asked for during the try stays due."""
    unchanged = (revisions.c.id == tried.id, revisions.c.pictures_due_at == tried.pictures_due_at)
    values = {"picture_tries": tried.picture_tries + 1, "pictures_due_at": again_at}
    work = max(tried.picture_work, PictureWork.SOON.value)
    db.execute(update(revisions).where(*unchanged).values(picture_work=work, **values))


def holding(db: Connection, phrase: Phrase) -> Select[int]:
    """The ids of the revisions that have the phrase."""
    ids = select(search.c.rowid)
    if db.dialect.name == "sqlite":
        return ids.where(literal_column("search").match(f'"{phrase}"{"*" * phrase.is_prefix}'))
    # For a common word the planner would skip the index, and split every text again.
    db.exec_driver_sql("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    if len(phrase.words) == 1:
        words = func.array_to_tsvector(func.string_to_array(search.c.terms, literal_column("' '")))
        wanted = cast(f"'{phrase}'{':*' * phrase.is_prefix}", TSQUERY)
        return ids.where(words.bool_op("@@")(wanted))
    # PostgreSQL's own phrase search reads every text that has the words, and only its start.
    pairs = cast([" ".join(pair) for pair in pairwise(phrase.words)], ARRAY(Text))
    ids = ids.where(func.word_pairs(search.c.terms).collate("C").bool_op("@>")(pairs))
    if len(phrase.words) == 2:
        return ids
    return ids.where(func.strpos(search.c.terms, f" {phrase} ") > 0)
