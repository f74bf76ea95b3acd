"""Failures keep their cause, pictures are stored in the background, and links are judged anew."""

import json
import re
import time
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

# This imports live code on purpose: a landing must match the one that the next fetch computes.
from readcrawl.library.fetching.destinations import Destination, Saved
from readcrawl.model import Article

revision = "5"
down_revision = "4"

_NEIGHBOURS = 20
# Schema 4 stored these words and fields, whatever the library calls them later.
_OTHER_PAGE = "the page there has nothing in common with this title"
_JUDGED_FIELDS = ("content", "text_content", "url", "title", "byline", "site_name", "lang")
# Schema 4 kept only these words of a failure's cause.
_CAUSES = {
    "only asks for JavaScript": "script_shell",
    "is a bot check": "bot_check",
    "is an 'access denied' page": "denied",
    "is a 'not found' page": "not_found",
    "is a parked domain": "parked",
    "is a server's placeholder page": "placeholder",
    "is a consent wall": "consent_wall",
    "is a login": "login_wall",
    "is an error": "outage",
    "cut short": "cut_body",
}


def upgrade() -> None:
    _add_columns()
    db = op.get_bind()
    _name_causes(db, "pages", "")
    _name_causes(db, "saves", "refresh_")
    _judge_links(db, _find_landings(db))
    _run(
        db,
        "UPDATE revisions SET pictures_due_at = :now, picture_work = 2"
        " WHERE picture_tries = 0 AND pictures_due_at IS NULL",
        now=time.time(),
    )


def _add_columns() -> None:
    op.add_column("pages", sa.Column("cause", sa.Text))
    op.add_column("saves", sa.Column("refresh_cause", sa.Text))
    op.add_column(
        "revisions", sa.Column("picture_work", sa.Integer, nullable=False, server_default="1")
    )


def _name_causes(db: sa.Connection, table: str, prefix: str) -> None:
    failed = f"SELECT id, {prefix}detail FROM {table} WHERE {prefix}detail IS NOT NULL"
    for row_id, detail in _run(db, failed).all():
        status = re.match(r"HTTP (\d+)", detail)
        is_notice = re.match("the (page|text|body|headers) ", detail)
        named = (cause for words, cause in _CAUSES.items() if is_notice and words in detail)
        if cause := status[1] if status else next(named, None):
            change = f"UPDATE {table} SET {prefix}cause = :cause WHERE id = :id"
            _run(db, change, cause=cause, id=row_id)


def _find_landings(db: sa.Connection) -> set[str]:
    """Schema 3 showed wherever a link led, and schema 4 judged that only at the next fetch."""
    found = set()
    unjudged = "final_digest IS NOT NULL AND landing IS NULL AND revision_id IS NOT NULL"
    for page in _run(db, f"SELECT id, url, revision_id FROM pages WHERE {unjudged}").all():
        if landing := _destination(db, page.revision_id).landing(page.url):
            _run(db, "UPDATE pages SET landing = :at WHERE id = :id", at=landing, id=page.id)
            found.add(landing)
    return found


def _judge_links(db: sa.Connection, new_landings: set[str]) -> None:
    """Schema 4 also called a page gone for its title alone, or for being behind a login."""
    query = sa.text(
        "SELECT saves.id, user_id, saves.url, title, earlier_titles, gone, landing,"
        " pages.revision_id AS latest, (choice IS NULL AND saves.revision_id = pages.revision_id"
        " AND NOT EXISTS (SELECT 1 FROM versions"
        "  WHERE save_id = saves.id AND versions.revision_id != saves.revision_id)"
        " AND NOT EXISTS (SELECT 1 FROM highlights"
        "  WHERE save_id = saves.id AND made_in IS NOT NULL)) AS is_unconfirmed"
        " FROM saves JOIN pages ON pages.id = page_id"
        " WHERE pages.revision_id IS NOT NULL AND (landing IS NOT NULL OR gone IS NOT NULL)"
    )
    rows, crowds = db.execute(query.columns(earlier_titles=sa.JSON)).all(), defaultdict(list)
    for row in rows:
        if row.landing:
            crowds[row.user_id, row.landing].append(_saved(row))
    for row in rows:
        if not (row.gone or (row.is_unconfirmed and row.landing in new_landings)):
            continue
        crowd = crowds[row.user_id, row.landing][:_NEIGHBOURS]
        if gone := _destination(db, row.latest).why_gone(_saved(row), crowd):
            change = "UPDATE saves SET revision_id = NULL, gone = :gone WHERE id = :id"
            _run(db, change, gone=gone, id=row.id)
        elif row.gone == _OTHER_PAGE:
            _show(db, row.id, row.latest)


def _show(db: sa.Connection, save_id: int, revision_id: int) -> None:
    which = {"id": save_id, "shown": revision_id}
    _run(db, "UPDATE saves SET revision_id = :shown, gone = NULL WHERE id = :id", **which)
    _run(db, "UPDATE saves SET refresh = NULL WHERE id = :id AND refresh = 'failed'", id=save_id)
    keep = "INSERT INTO versions VALUES (:id, :shown, 'saved', :now) ON CONFLICT DO NOTHING"
    _run(db, keep, now=time.time(), **which)


def _saved(row: Any) -> Saved:
    return Saved(row.url, [row.title, *(row.earlier_titles or ())] if row.title else [])


def _destination(db: sa.Connection, revision_id: int) -> Destination:
    stored = _run(db, "SELECT article FROM revisions WHERE id = :id", id=revision_id).scalar_one()
    fields = json.loads(stored)
    return Destination(Article(**{name: fields.get(name) for name in _JUDGED_FIELDS}))


def _run(db: sa.Connection, statement: str, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
    return db.execute(sa.text(statement), values)
