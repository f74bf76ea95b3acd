"""What the reader adds: notes, undo, stored images, and changes that were queued offline."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("saves", sa.Column("note", sa.Text))
    op.add_column("saves", sa.Column("progress_at", sa.Double))
    op.add_column("saves", sa.Column("deleted_at", sa.Double))
    op.create_index("ix_saves_deleted_at", "saves", ["deleted_at"])
    op.create_table(
        "image_files",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "images",
        sa.Column(
            "revision_id",
            sa.Integer,
            sa.ForeignKey("revisions.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("name", sa.Text, primary_key=True, index=True),
        sa.Column("file", sa.Text, sa.ForeignKey("image_files.digest"), nullable=False, index=True),
    )
    op.create_table(
        "operations",
        sa.Column(
            "user_id", sa.Integer, sa.ForeignKey("users.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("result", sa.Integer),
        sa.Column("applied_at", sa.Double, nullable=False, index=True),
    )
