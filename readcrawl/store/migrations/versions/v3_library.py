"""The library as it was first released."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = None


def upgrade() -> None:
    _accounts()
    _content()
    _saves()
    _search()


def _accounts() -> None:
    _numbered(
        "users",
        _required("name", sa.Text, unique=True),
        sa.Column("password_hash", sa.Text),
        _required("created_at", sa.Double),
    )
    _numbered(
        "tokens",
        _owner("user_id", "users", index=True),
        _required("digest", sa.Text, unique=True),
        _required("name", sa.Text),
        _required("created_at", sa.Double),
        sa.Column("expires_at", sa.Double),
    )
    op.create_table(
        "operations",
        _owner("user_id", "users", primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("result", sa.Integer),
        _required("applied_at", sa.Double, index=True),
    )
    _numbered(
        "subscriptions",
        _owner("user_id", "users", index=True),
        _required("url", sa.Text),
        sa.Column("title", sa.Text),
        _required("due_at", sa.Double, index=True),
        _required("failures", sa.Integer),
        sa.Column("detail", sa.Text),
        sa.Column("seen", sa.Text),
    )


def _content() -> None:
    op.create_table(
        "counters", sa.Column("name", sa.Text, primary_key=True), _required("value", sa.Integer)
    )
    _numbered(
        "revisions",
        *(sa.Column(name, sa.Text) for name in ("title", "site_name", "excerpt", "image")),
        _required("reading_minutes", sa.Integer),
        _required("article", sa.Text),
    )
    _numbered(
        "pages",
        *(_required(name, sa.Text) for name in ("url", "host", "status")),
        sa.Column("revision_id", sa.Integer, sa.ForeignKey("revisions.id"), index=True),
        sa.Column("due_at", sa.Double),
        _required("urgency", sa.Integer),
        _required("failures", sa.Integer),
        _required("interval", sa.Double),
        sa.Column("checked_at", sa.Double),
        sa.Column("reason", sa.Text),
        sa.Column("detail", sa.Text),
    )
    op.create_index("ix_pages_due", "pages", ["urgency", "due_at"])
    op.create_table(
        "addresses",
        sa.Column("digest", sa.Text, primary_key=True),
        _owner("page_id", "pages", index=True),
    )
    op.create_table(
        "image_files",
        sa.Column("digest", sa.Text, primary_key=True),
        _required("media_type", sa.Text),
        _required("data", sa.LargeBinary),
    )
    op.create_table(
        "images",
        _owner("revision_id", "revisions", primary_key=True),
        sa.Column("name", sa.Text, primary_key=True, index=True),
        _required("file", sa.Text, sa.ForeignKey("image_files.digest"), index=True),
    )


def _saves() -> None:
    _numbered(
        "saves",
        _owner("user_id", "users"),
        _required("page_id", sa.Integer, sa.ForeignKey("pages.id")),
        _required("url", sa.Text),
        sa.Column("title", sa.Text),
        sa.Column("private_revision_id", sa.Integer, sa.ForeignKey("revisions.id"), index=True),
        sa.Column("same_as", sa.Integer, sa.ForeignKey("saves.id", ondelete="CASCADE"), index=True),
        _required("archived", sa.Boolean),
        _required("favorite", sa.Boolean),
        _required("progress", sa.Double),
        _required("saved_at", sa.Double),
        _required("terms", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("progress_at", sa.Double),
        sa.Column("deleted_at", sa.Double, index=True),
        sa.Column("subscription_id", sa.Integer, index=True),
    )
    op.create_index("ix_saves_list", "saves", ["user_id", "saved_at", "id"])
    op.create_index("ix_saves_page", "saves", ["page_id", "user_id"])
    op.create_table(
        "tags",
        _owner("save_id", "saves", primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
    )
    _numbered(
        "highlights",
        _owner("save_id", "saves", index=True),
        *(_required(name, sa.Text) for name in ("quote", "prefix", "suffix")),
        sa.Column("rival", sa.Double),
        sa.Column("note", sa.Text),
        _required("created_at", sa.Double),
        sa.Column("anchored_in", sa.Integer),
        _required("placed", sa.Boolean),
        sa.Column("start_at", sa.Integer),
        sa.Column("end_at", sa.Integer),
    )


def _search() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE search USING fts5(terms, detail=none, tokenize=ascii)")
    else:
        op.execute("CREATE TABLE search (rowid integer PRIMARY KEY, terms text NOT NULL)")
        op.execute(
            "CREATE INDEX ix_search ON search USING gin"
            " (array_to_tsvector(string_to_array(terms, ' '))) WITH (fastupdate = off)"
        )


def _numbered(table: str, *columns: sa.Column[Any]) -> None:
    key = sa.Column("id", sa.Integer, primary_key=True)
    op.create_table(table, key, *columns, sqlite_autoincrement=True)


def _required(*definition: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(*definition, nullable=False, **options)


def _owner(name: str, table: str, **options: Any) -> sa.Column[Any]:
    return _required(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)
