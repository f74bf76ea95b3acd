"""Subscriptions to feeds."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "subscriptions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "user_id",
            sa.Integer,
            sa.ForeignKey("users.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("due_at", sa.Double, nullable=False, index=True),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("detail", sa.Text),
        sa.Column("seen", sa.Text),
        sqlite_autoincrement=True,
    )
    op.add_column("saves", sa.Column("subscription_id", sa.Integer))
    op.create_index("ix_saves_subscription_id", "saves", ["subscription_id"])
