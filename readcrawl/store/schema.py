"""The library's tables as they are today. Times are Unix seconds."""

import secrets
import time
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Row,
    Table,
    Text,
)

Record = Row[*tuple[Any, ...]]

metadata = MetaData()


def storable(text: str) -> str:
    """PostgreSQL's text cannot hold NUL, and neither database a lone surrogate."""
    return text.replace("\0", "").encode(errors="replace").decode()


def update_stamp() -> int:
    """The next whole second, so that an app which has just asked sees the change as later."""
    return int(time.time()) + 1


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _owner(name: str, table: str, **options: bool) -> Column[int]:
    key = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, key, nullable=False, **options)  # type: ignore[arg-type]


# sqlite_autoincrement: an id that a client has seen is never given to another row.
users = Table(
    "users",
    metadata,
    _id(),
    Column("name", Text, nullable=False, unique=True),
    Column("password_hash", Text),
    # This key signs the addresses of the pictures that apps load.
    Column("picture_key", Text, default=lambda: secrets.token_hex(32)),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

tokens = Table(
    "tokens",
    metadata,
    _id(),
    _owner("user_id", "users", index=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("used_at", Double),
    sqlite_autoincrement=True,
)

app_tokens = Table(
    "app_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    _owner("token_id", "tokens", index=True),
    Column("kind", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

# An article as it once was. It is never changed, and goes when nothing refers to it.
revisions = Table(
    "revisions",
    metadata,
    _id(),
    Column("title", Text),
    Column("site_name", Text),
    Column("excerpt", Text),
    Column("image", Text),
    Column("reading_minutes", Integer, nullable=False),
    Column("article", Text, nullable=False),
    # Equal for revisions that look the same. Public ones are stored once for each digest.
    Column("digest", Text, nullable=False, index=True),
    # A private revision is one user's copy of the page, and only that user may see it.
    Column("is_private", Boolean, nullable=False),
    Column("pictures_due_at", Double, index=True),
    Column("picture_tries", Integer, nullable=False, default=0),
    # A `revisions.PictureWork`.
    Column("picture_work", Integer, nullable=False, default=1),
    # So that sorting by length reads no article.
    Index("ix_revisions_minutes", "id", "reading_minutes"),
    sqlite_autoincrement=True,
)

# The words of each revision, in order. In SQLite it is an FTS5 table, whose key must be rowid.
search = Table(
    "search",
    metadata,
    Column("rowid", Integer, primary_key=True, autoincrement=False),
    Column("terms", Text, nullable=False),
)

# An address that somebody has saved, and what it led to at the last fetch.
pages = Table(
    "pages",
    metadata,
    _id(),
    Column("url", Text, nullable=False),
    # The digest of the address's page key.
    Column("digest", Text, nullable=False, unique=True, index=True),
    # The digest of the address that it redirects to, if it does.
    Column("final_digest", Text, index=True),
    # Equal for pages that redirect to one place, which their addresses have nothing to do with.
    Column("landing", Text, index=True),
    Column("host", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("revision_id", Integer, ForeignKey("revisions.id"), index=True),
    # Work to do is a due time on a row, so a restart loses nothing.
    Column("due_at", Double),
    Column("urgency", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("interval", Double, nullable=False),
    Column("checked_at", Double),
    Column("reason", Text),
    Column("detail", Text),
    # The last failure's `Cause`, HTTP status or `Obstacle`.
    Column("cause", Text),
    Index("ix_pages_due", "urgency", "due_at"),
    sqlite_autoincrement=True,
)

saves = Table(
    "saves",
    metadata,
    _id(),
    _owner("user_id", "users"),
    Column("page_id", Integer, ForeignKey("pages.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("title", Text),
    # Those that came with earlier saves of the address, newest first.
    Column("earlier_titles", JSON),
    # The revision that is shown.
    Column("revision_id", Integer, ForeignKey("revisions.id"), index=True),
    # The page's next fetch shows what the user saved, and so is to be kept.
    Column("awaits_version", Boolean, nullable=False),
    # Once the user has chosen a version: "latest", which follows edits, or "older", which stays.
    Column("choice", Text),
    # Why the page's latest revision is not the one shown.
    Column("changed", Text),
    # Why no revision is shown, although the address leads to a page.
    Column("gone", Text),
    # The report of the last fetch that the user asked for.
    Column("refresh", Text),
    Column("refresh_reason", Text),
    Column("refresh_detail", Text),
    Column("refresh_cause", Text),
    Column("archived", Boolean, nullable=False),
    Column("favorite", Boolean, nullable=False),
    Column("progress", Double, nullable=False),
    Column("saved_at", Double, nullable=False),
    # The words of its own address, title, tags and notes.
    Column("terms", Text, nullable=False),
    Column("note", Text),
    Column("progress_at", Double),
    # How the reader finds that position again in another version.
    Column("place", Text),
    Column("touched_at", Double),
    # Set while it is in the trash.
    Column("deleted_at", Double, index=True),
    # Set while it is only an entry of that feed, and so not in the unread list.
    Column("subscription_id", Integer, index=True),
    # How the user's request for an archived copy stands. It is due while it is pending.
    Column("lookup", Text),
    Column("lookup_detail", Text),
    Column("lookup_due_at", Double, index=True),
    Column("lookup_tries", Integer),
    Column("lookup_is_urgent", Boolean),
    # The last change to anything that an app shows of the save.
    Column("updated_at", Double, nullable=False, default=update_stamp),
    Column("archived_at", Double),
    Column("favorite_at", Double),
    # The user's own title, which is shown in place of the page's.
    Column("own_title", Text),
    # Where an app says that the user found it.
    Column("origin_url", Text),
    Index("ix_saves_updated", "user_id", "updated_at"),
    Index("ix_saves_list", "user_id", "saved_at", "id"),
    Index("ix_saves_page", "page_id", "user_id", unique=True),
    sqlite_autoincrement=True,
)

versions = Table(
    "versions",
    metadata,
    _owner("save_id", "saves", primary_key=True),
    Column("revision_id", Integer, ForeignKey("revisions.id"), primary_key=True, index=True),
    Column("kind", Text, nullable=False),
    Column("kept_at", Double, nullable=False),
)

# What a feed gave as an entry's text. It is not sanitized, and never shown as it is.
feed_texts = Table(
    "feed_texts",
    metadata,
    _owner("save_id", "saves", primary_key=True),
    Column("feed_url", Text, nullable=False),
    Column("html", Text, nullable=False),
    Column("author", Text),
    Column("published", Text),
)

tags = Table(
    "tags",
    metadata,
    _owner("save_id", "saves", primary_key=True),
    Column("name", Text, primary_key=True),
    # The name without its case.
    Column("key", Text, nullable=False),
    Index("ix_tags_key", "key", "save_id", unique=True),
)

# Apps know a tag by a number.
tag_ids = Table(
    "tag_ids",
    metadata,
    _id(),
    _owner("user_id", "users"),
    Column("key", Text, nullable=False),
    Index("ix_tag_ids_key", "user_id", "key", unique=True),
    sqlite_autoincrement=True,
)

highlights = Table(
    "highlights",
    metadata,
    _id(),
    _owner("save_id", "saves", index=True),
    Column("quote", Text, nullable=False),
    Column("prefix", Text, nullable=False),
    Column("suffix", Text, nullable=False),
    Column("rival", Double),
    Column("note", Text),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double),
    # The version of its save in which its words were first found, and where.
    Column("made_in", Integer),
    Column("made_start", Integer),
    # Where it lies in the text of the revision that it was last anchored in.
    Column("anchored_in", Integer),
    Column("placed", Boolean, nullable=False),
    Column("start_at", Integer),
    Column("end_at", Integer),
    # The words at that place are no longer its quote.
    Column("is_changed", Boolean, nullable=False, default=False),
    # Set while it is in the trash.
    Column("deleted_at", Double, index=True),
    sqlite_autoincrement=True,
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Integer, nullable=False),
)

# The bytes of each distinct image, once.
image_files = Table(
    "image_files",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("media_type", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# Which revision shows which file. `name` is a digest of the image's address.
images = Table(
    "images",
    metadata,
    _owner("revision_id", "revisions", primary_key=True),
    Column("name", Text, primary_key=True, index=True),
    Column("file", Text, ForeignKey("image_files.digest"), nullable=False, index=True),
)

# The changes that a device has sent, so that sending one again does nothing.
# It also holds the bookmarks of `library/sync_pages.py`.
operations = Table(
    "operations",
    metadata,
    _owner("user_id", "users", primary_key=True),
    Column("key", Text, primary_key=True),
    Column("result", Integer),
    Column("applied_at", Double, nullable=False, index=True),
)

subscriptions = Table(
    "subscriptions",
    metadata,
    _id(),
    _owner("user_id", "users", index=True),
    Column("url", Text, nullable=False),
    Column("title", Text),
    Column("due_at", Double, nullable=False, index=True),
    Column("failures", Integer, nullable=False),
    Column("detail", Text),
    # Digests of the entries met so far, so that a deleted one stays away. None before the first.
    Column("seen", Text),
    # The user is waiting for its next fetch.
    Column("is_asked", Boolean, nullable=False, default=False),
    # When it was last read, and what was missing from it then.
    Column("read_at", Double),
    Column("note", Text),
    # Set while unfollowing it can be undone, with the ids of the saves that were its entries.
    Column("unfollowed_at", Double),
    Column("former_entries", JSON),
    sqlite_autoincrement=True,
)
