"""What apps need: when a save last changed, its own title, ids for tags, and their logins."""

import secrets
import time

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.add_column("saves", sa.Column("updated_at", sa.Double, nullable=False, server_default="0"))
    for name in ("archived_at", "favorite_at"):
        op.add_column("saves", sa.Column(name, sa.Double))
    for name in ("own_title", "origin_url"):
        op.add_column("saves", sa.Column(name, sa.Text))
    op.create_index("ix_saves_updated", "saves", ["user_id", "updated_at"])
    op.add_column("highlights", sa.Column("updated_at", sa.Double))
    op.add_column("users", sa.Column("picture_key", sa.Text))
    op.create_table(
        "tag_ids",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("user_id", "users"),
        sa.Column("key", sa.Text, nullable=False),
        sa.Index("ix_tag_ids_key", "user_id", "key", unique=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "app_tokens",
        sa.Column("digest", sa.Text, primary_key=True),
        _owner("token_id", "tokens"),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Index("ix_app_tokens_token_id", "token_id"),
    )
    db = op.get_bind()
    db.execute(sa.text("UPDATE saves SET updated_at = :now"), {"now": int(time.time())})
    db.execute(
        sa.text(
            "INSERT INTO tag_ids (user_id, key)"
            " SELECT DISTINCT user_id, key FROM tags JOIN saves ON saves.id = tags.save_id"
        )
    )
    for user_id in db.scalars(sa.text("SELECT id FROM users")).all():
        values = {"key": secrets.token_hex(32), "id": user_id}
        db.execute(sa.text("UPDATE users SET picture_key = :key WHERE id = :id"), values)


def _owner(name: str, table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, key, nullable=False)
