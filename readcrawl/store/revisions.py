"""Stored articles and their search index."""

import json
from dataclasses import asdict

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    cast,
    delete,
    func,
    insert,
    literal_column,
    select,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from readcrawl.model import Article
from readcrawl.store import images
from readcrawl.store.schema import revisions, search, storable
from readcrawl.store.terms import index_terms


def add(db: Connection, article: Article) -> int:
    shown = ("title", "site_name", "excerpt", "image")
    values = {name: (value := getattr(article, name)) and storable(value) for name in shown}
    fields = {name: value for name, value in asdict(article).items() if name != "is_personal"}
    values |= {
        "reading_minutes": article.reading_minutes,
        "article": json.dumps(fields, ensure_ascii=False),
    }
    revision_id = int(db.execute(insert(revisions).returning(revisions.c.id), values).scalar_one())
    terms = index_terms(article.title, article.byline, article.site_name, article.text_content)
    db.execute(insert(search), {"rowid": revision_id, "terms": terms})
    return revision_id


def find(db: Connection, revision_id: int | None) -> Article | None:
    stored = db.scalar(select(revisions.c.article).where(revisions.c.id == revision_id))
    return Article(**json.loads(stored)) if stored else None


def get(db: Connection, revision_id: int) -> Article:
    article = find(db, revision_id)
    assert article
    return article


def texts(db: Connection, revision_ids: list[int]) -> dict[int, str]:
    query = select(revisions.c.id, revisions.c.article).where(revisions.c.id.in_(revision_ids))
    return {number: json.loads(stored)["text_content"] for number, stored in db.execute(query)}


def remove(db: Connection, revision_id: int | None) -> None:
    if revision_id is not None:
        images.release(db, revision_id)
        db.execute(delete(search).where(search.c.rowid == revision_id))
        db.execute(delete(revisions).where(revisions.c.id == revision_id))


def holding(db: Connection, term: str, is_prefix: bool) -> Select[int]:
    """The ids of the revisions that have the term."""
    condition: ColumnElement[bool]
    if db.dialect.name == "sqlite":
        condition = literal_column("search").match(f'"{term}"{"*" * is_prefix}')
    else:
        # For a common word the planner would skip the index, and split every text again.
        db.exec_driver_sql("SET LOCAL enable_seqscan = off")
        words = func.array_to_tsvector(func.string_to_array(search.c.terms, literal_column("' '")))
        condition = words.bool_op("@@")(cast(f"'{term}'{':*' * is_prefix}", TSQUERY))
    return select(search.c.rowid).where(condition)
