"""A save is its own address and keeps its versions. Highlights gain a trash and an origin.

Tags ignore case, and search keeps the order of words.
"""

import json
import time
from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

from readcrawl.model import Article
from readcrawl.store.pages import address_digest
from readcrawl.store.revisions import content_digest
from readcrawl.store.tags import key as tag_key
from readcrawl.store.terms import searchable
from readcrawl.urls import host_of, without_tracking

revision = "4"
down_revision = "3"

_ROUTINE = 2


def upgrade() -> None:
    _add_columns()
    db, found = op.get_bind(), sa.MetaData()
    found.reflect(db, only=["pages", "saves", "tags", "highlights", "revisions", "versions"])
    tables = dict(found.tables)
    _describe_revisions(db, tables)
    _unfold_saves(db, tables["saves"])
    _give_each_address_a_page(db, tables)
    _keep_versions(db)
    _join_twins(db, tables)
    _drop_columns(db)
    _add_for_feeds_and_copies()
    _merge_tags(db, tables)
    _index_revisions(db)
    _index_saves(db, tables)


def _add_columns() -> None:
    blank: dict[str, Any] = {"nullable": False, "server_default": ""}
    no: dict[str, Any] = {"nullable": False, "server_default": sa.false()}
    new: dict[str, list[sa.Column[Any]]] = {
        "revisions": [
            sa.Column("digest", sa.Text, index=True, **blank),
            sa.Column("is_private", sa.Boolean, **no),
            sa.Column("pictures_due_at", sa.Double, index=True),
            sa.Column("picture_tries", sa.Integer, nullable=False, server_default="0"),
        ],
        "pages": [
            sa.Column("digest", sa.Text, **blank),
            sa.Column("final_digest", sa.Text, index=True),
            sa.Column("landing", sa.Text, index=True),
        ],
        "saves": [
            sa.Column("earlier_titles", sa.JSON),
            sa.Column("awaits_version", sa.Boolean, **no),
            *(sa.Column(name, sa.Text) for name in ("choice", "changed", "gone", "refresh")),
            *(sa.Column(name, sa.Text) for name in ("refresh_reason", "refresh_detail")),
            sa.Column("touched_at", sa.Double),
            sa.Column("place", sa.Text),
        ],
        "tags": [sa.Column("key", sa.Text, **blank)],
        "tokens": [sa.Column("used_at", sa.Double)],
        "highlights": [
            sa.Column("made_in", sa.Integer),
            sa.Column("made_start", sa.Integer),
            sa.Column("is_changed", sa.Boolean, **no),
            sa.Column("deleted_at", sa.Double, index=True),
        ],
    }
    for table, columns in new.items():
        for column in columns:
            op.add_column(table, column)
    op.create_table(
        "versions",
        sa.Column(
            "save_id", sa.Integer, sa.ForeignKey("saves.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column(
            "revision_id", sa.Integer, sa.ForeignKey("revisions.id"), primary_key=True, index=True
        ),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("kept_at", sa.Double, nullable=False),
    )


def _add_for_feeds_and_copies() -> None:
    new: dict[str, list[sa.Column[Any]]] = {
        "saves": [
            *(sa.Column(name, sa.Text) for name in ("lookup", "lookup_detail")),
            sa.Column("lookup_due_at", sa.Double, index=True),
            sa.Column("lookup_tries", sa.Integer),
            sa.Column("lookup_is_urgent", sa.Boolean),
        ],
        "subscriptions": [
            sa.Column("is_asked", sa.Boolean, nullable=False, server_default=sa.false()),
            *(sa.Column(name, sa.Double) for name in ("read_at", "unfollowed_at")),
            sa.Column("note", sa.Text),
            sa.Column("former_entries", sa.JSON),
        ],
    }
    for table, columns in new.items():
        for column in columns:
            op.add_column(table, column)
    # A failing feed's detail was in a parser's words, so it is asked again.
    op.execute(
        "UPDATE subscriptions SET is_asked = true, due_at = 0 WHERE seen IS NULL OR failures > 0"
    )
    op.create_table(
        "feed_texts",
        sa.Column(
            "save_id", sa.Integer, sa.ForeignKey("saves.id", ondelete="CASCADE"), primary_key=True
        ),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("feed_url", "html")),
        *(sa.Column(name, sa.Text) for name in ("author", "published")),
    )


def _describe_revisions(db: sa.Connection, tables: dict[str, sa.Table]) -> None:
    revisions, highlights = tables["revisions"], tables["highlights"]
    placed = defaultdict(list)
    for row in db.execute(sa.select(highlights).where(highlights.c.placed)):
        placed[row.anchored_in].append(row)
    for number in db.scalars(sa.select(revisions.c.id)).all():
        stored = db.execute(sa.select(revisions.c.article).where(revisions.c.id == number))
        article = Article(**json.loads(stored.scalar_one()))
        _change(db, revisions, number, digest=content_digest(article))
        for row in placed[number]:
            words = article.text_content[row.start_at : row.end_at]
            if "".join(words.split()) == "".join(row.quote.split()):
                _change(db, highlights, row.id, made_in=number)
    op.execute("UPDATE highlights SET made_start = start_at")
    # These may lie on a sentence that only looks like theirs, so they are placed anew.
    op.execute("UPDATE highlights SET anchored_in = NULL, placed = false WHERE made_in IS NULL")
    op.execute(
        "UPDATE revisions SET is_private = true WHERE id IN (SELECT private_revision_id FROM saves)"
    )


def _unfold_saves(db: sa.Connection, saves: sa.Table) -> None:
    """A save that was folded into one since deleted comes back in the trash."""
    folded = sa.select(saves.c.id, saves.c.same_as).where(saves.c.same_as.is_not(None))
    # A save was always folded into an older one, so this order follows chains.
    for row in db.execute(folded.order_by(saves.c.id)).all():
        deleted_at = db.scalar(sa.select(saves.c.deleted_at).where(saves.c.id == row.same_as))
        _change(db, saves, row.id, same_as=None, deleted_at=deleted_at)


def _give_each_address_a_page(db: sa.Connection, tables: dict[str, sa.Table]) -> None:
    pages, saves, now = tables["pages"], tables["saves"], time.time()
    old_pages = {page.id: page for page in db.execute(sa.select(pages))}
    by_address = defaultdict(list)
    for save in db.execute(sa.select(saves.c.id, saves.c.url, saves.c.page_id)):
        by_address[address_digest(save.url)].append(save)
    for digest, (first, *others) in by_address.items():
        page, url = old_pages[first.page_id], without_tracking(first.url)
        if (final := address_digest(page.url)) == digest:
            _change(db, pages, page.id, digest=digest)
            # Two spellings of an address, such as | and %7C, had a page each.
            for save in others:
                if save.page_id != page.id:
                    _show_own_page(db, saves, save.id, old_pages[save.page_id], page.id)
            continue
        values = {name: value for name, value in page._asdict().items() if name != "id"}
        values |= {"url": url, "host": host_of(url), "digest": digest, "final_digest": final}
        # The next fetch says whether the redirect leads to what was saved.
        values |= {"due_at": now, "urgency": _ROUTINE}
        page_id = db.scalar(sa.insert(pages).values(values).returning(pages.c.id))
        for save in (first, *others):
            _change(db, saves, save.id, page_id=page_id, awaits_version=True)
    op.drop_table("addresses")
    op.execute("DELETE FROM pages WHERE id NOT IN (SELECT page_id FROM saves)")
    op.create_index("ix_pages_digest", "pages", ["digest"], unique=True)


def _show_own_page(db: sa.Connection, saves: sa.Table, save_id: int, own: Any, shared: int) -> None:
    shown = sa.func.coalesce(saves.c.private_revision_id, own.revision_id)
    _change(db, saves, save_id, page_id=shared, private_revision_id=shown)


def _keep_versions(db: sa.Connection) -> None:
    """`private_revision_id` becomes the revision that the save shows."""
    op.execute(
        "INSERT INTO versions SELECT id, private_revision_id, 'copy', saved_at FROM saves"
        " WHERE private_revision_id IS NOT NULL"
    )
    op.execute("UPDATE saves SET awaits_version = false WHERE private_revision_id IS NOT NULL")
    op.execute(
        "INSERT INTO versions SELECT saves.id, revision_id, 'saved', saved_at"
        " FROM saves JOIN pages ON pages.id = page_id"
        " WHERE private_revision_id IS NULL AND revision_id IS NOT NULL"
    )
    op.execute(
        "UPDATE saves SET private_revision_id = (SELECT revision_id FROM pages WHERE id = page_id)"
        " WHERE private_revision_id IS NULL"
    )
    op.execute("UPDATE saves SET awaits_version = true WHERE private_revision_id IS NULL")
    op.execute(
        "UPDATE highlights SET made_in = NULL, anchored_in = NULL WHERE NOT EXISTS (SELECT 1 FROM"
        " versions WHERE versions.save_id = highlights.save_id AND revision_id = made_in)"
    )


def _join_twins(db: sa.Connection, tables: dict[str, sa.Table]) -> None:
    """Deleting, saving again and undeleting left a user two saves of one address."""
    saves = tables["saves"]
    owner = (saves.c.page_id, saves.c.user_id)
    twice = sa.select(*owner).group_by(*owner).having(sa.func.count() > 1)
    for page_id, user_id in db.execute(twice).all():
        query = sa.select(saves).where(saves.c.page_id == page_id, saves.c.user_id == user_id)
        twins = db.execute(query.order_by(saves.c.deleted_at.is_not(None), saves.c.id.desc())).all()
        for other in twins[1:]:
            for name, key in (("tags", "name"), ("versions", "revision_id"), ("highlights", "id")):
                _hand_over(db, tables[name], key, other.id, twins[0].id)
            db.execute(sa.delete(saves).where(saves.c.id == other.id))
        _change(db, saves, twins[0].id, **_joined(list(twins)))


def _hand_over(db: sa.Connection, table: sa.Table, key: str, giver: int, taker: int) -> None:
    held = db.scalars(sa.select(table.c[key]).where(table.c.save_id == taker)).all()
    db.execute(sa.delete(table).where(table.c.save_id == giver, table.c[key].in_(held)))
    db.execute(sa.update(table).where(table.c.save_id == giver).values(save_id=taker))


def _joined(twins: list[Any]) -> dict[str, Any]:
    def distinct(name: str) -> list[Any]:
        return list(dict.fromkeys(filter(None, (getattr(twin, name) for twin in twins))))

    titles = distinct("title")
    last_read = max(twins, key=lambda twin: (twin.progress_at or 0, twin.progress))
    return {
        "title": titles[0] if titles else None,
        "earlier_titles": titles[1:],
        "note": "\n\n".join(distinct("note")) or None,
        "favorite": any(distinct("favorite")),
        "progress": last_read.progress,
        "progress_at": last_read.progress_at,
        "private_revision_id": next(iter(distinct("private_revision_id")), None),
        "subscription_id": min(twin.subscription_id or 0 for twin in twins) or None,
    }


def _drop_columns(db: sa.Connection) -> None:
    # SQLite rebuilds the table, and would forget the ids that it has given out.
    is_sqlite = db.dialect.name == "sqlite"
    last_id = is_sqlite and db.scalar(sa.text("SELECT seq FROM sqlite_sequence WHERE name='saves'"))
    for index in ("ix_saves_same_as", "ix_saves_private_revision_id", "ix_saves_page"):
        op.drop_index(index, "saves")
    with op.batch_alter_table("saves", table_kwargs={"sqlite_autoincrement": True}) as saves:
        saves.drop_column("same_as")
        saves.alter_column("private_revision_id", new_column_name="revision_id")
    op.create_index("ix_saves_revision_id", "saves", ["revision_id"])
    op.create_index("ix_saves_page", "saves", ["page_id", "user_id"], unique=True)
    if last_id:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'saves'")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('saves', {last_id:d})")


def _merge_tags(db: sa.Connection, tables: dict[str, sa.Table]) -> None:
    """Each user keeps the spelling that they used most."""
    tags, saves = tables["tags"], tables["saves"]
    rows = db.execute(sa.select(saves.c.user_id, tags.c.save_id, tags.c.name).join(saves)).all()
    spellings: dict[tuple[int, str], str] = {}
    for (user_id, name), _ in Counter(sorted((user, name) for user, _, name in rows)).most_common():
        spellings.setdefault((user_id, tag_key(name)), name)
    db.execute(sa.delete(tags))
    if merged := {(user_id, save_id, tag_key(name)) for user_id, save_id, name in rows}:
        new = [{"save_id": one, "key": k, "name": spellings[user, k]} for user, one, k in merged]
        db.execute(sa.insert(tags), new)
    op.create_index("ix_tags_key", "tags", ["key", "save_id"], unique=True)


def _index_revisions(db: sa.Connection) -> None:
    op.create_index("ix_revisions_minutes", "revisions", ["id", "reading_minutes"])
    is_sqlite = db.dialect.name == "sqlite"
    if is_sqlite:
        op.execute("DROP TABLE search")
        op.execute("CREATE VIRTUAL TABLE search USING fts5(terms, tokenize=ascii)")
    else:
        op.execute("TRUNCATE search")
        # Not compressed, since a long phrase is looked for in the texts themselves.
        op.execute("ALTER TABLE search ALTER terms SET STORAGE EXTERNAL")
    for number in db.scalars(sa.text("SELECT id FROM revisions")).all():
        stored = db.scalar(sa.text("SELECT article FROM revisions WHERE id = :id"), {"id": number})
        article = Article(**json.loads(stored))
        terms = searchable(article.title, article.byline, article.site_name, article.text_content)
        add = sa.text("INSERT INTO search (rowid, terms) VALUES (:id, :terms)")
        db.execute(add, {"id": number, "terms": terms})
    if not is_sqlite:
        op.execute(
            "CREATE FUNCTION word_pairs(text) RETURNS text[] LANGUAGE sql IMMUTABLE COST 10000 AS"
            " $$ SELECT array_agg(first || ' ' || second) FROM string_to_array($1, ' ') AS words,"
            " unnest(words, words[2:]) AS pair (first, second) $$"
        )
        op.execute(
            "CREATE INDEX ix_search_pairs ON search USING gin"
            ' ((word_pairs(terms) COLLATE "C")) WITH (fastupdate = off)'
        )


def _index_saves(db: sa.Connection, tables: dict[str, sa.Table]) -> None:
    saves, texts = tables["saves"], defaultdict(list)
    for table, column in ((tables["tags"], "name"), (tables["highlights"], "note")):
        for save_id, text in db.execute(sa.select(table.c.save_id, table.c[column])):
            texts[save_id].append(text)
    own = sa.select(saves.c.id, saves.c.earlier_titles, saves.c.url, saves.c.note, saves.c.title)
    for save_id, titles, *others in db.execute(own).all():
        _change(db, saves, save_id, terms=searchable(*others, *(titles or ()), *texts[save_id]))


def _change(db: sa.Connection, table: sa.Table, row_id: int, **values: Any) -> None:
    db.execute(sa.update(table).where(table.c.id == row_id).values(values))
