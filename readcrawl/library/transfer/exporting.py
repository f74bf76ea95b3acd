"""A user's saves, with all that belongs to them, written as JSON, CSV, Markdown or EPUB."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from html import escape
from typing import Any, BinaryIO

from sqlalchemy import Connection

from readcrawl.formats import library_files
from readcrawl.formats.epub import Chapter, write_epub
from readcrawl.formats.pictures import image_addresses, image_name
from readcrawl.library.images import Images
from readcrawl.library.times import iso
from readcrawl.library.views import titles, why_no_text
from readcrawl.model import Article, UsageError
from readcrawl.store import highlights, revisions, saves, subscriptions, versions
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter
from readcrawl.store.schema import Record

MOST_CHAPTERS = 500
_ROWS_AT_ONCE = 200

Exported = tuple[Record, dict[str, Any], Article | None]
Find = Callable[[tuple[float, int] | None, int], list[Record]]


class Exports:
    def __init__(self, database: Database, images: Images | None = None) -> None:
        self._database = database
        self._images = images

    async def write(
        self, file: BinaryIO, kind: str, user_id: int, wanted: Filter, volume: int | None = None
    ) -> list[str]:
        """Returns a line for each save whose text had to be left out."""
        if kind == "epub":
            loop = asyncio.get_running_loop()
            return await asyncio.to_thread(self._epub, file, user_id, wanted, volume, loop)
        damaged: list[str] = []
        if kind == "json" and wanted == Filter():
            await asyncio.to_thread(self._whole_library, file, user_id, damaged)
        else:
            records = _records(self._saves(user_id, wanted, kind), damaged)
            await asyncio.to_thread(library_files.WRITERS[kind], file, records)
        return [f"{url}: A stored text of it is damaged" for url in damaged]

    def _saves(self, user_id: int, wanted: Filter, kind: str) -> Iterator[Exported]:
        """Newest first, from one snapshot."""
        with self._database.reading() as db:
            own = replace(wanted, only_own=wanted.ids is None)
            yield from _exported(db, partial(saves.listing, db, user_id, own), kind, None)

    def _whole_library(self, file: BinaryIO, user_id: int, damaged: list[str]) -> None:
        """What is not on the user's own list is kept apart from `saves`."""
        with self._database.reading() as db:
            feeds = subscriptions.followed(db, user_id)
            urls = {feed.id: feed.url for feed in feeds}

            def records(find: Find, rank: str = "saved_at") -> Iterator[dict[str, Any]]:
                return _records(_exported(db, find, "json", urls, rank), damaged)

            listed = partial(saves.listing, db, user_id)
            library_files.write_json(
                file,
                records(partial(listed, Filter(only_own=True))),
                urls.values(),
                entries=records(partial(listed, Filter(only_untouched=True))),
                trash=records(partial(saves.in_trash, db, user_id), "deleted_at"),
                subscriptions=(
                    {"url": one.url, "title": one.title, "seen": one.seen} for one in feeds
                ),
            )

    def _volume(self, user_id: int, wanted: Filter, number: int) -> Filter:
        """Volume 1 has the newest saves."""
        after, wanted = None, replace(wanted, only_own=wanted.ids is None)
        with self._database.reading() as db:
            for _ in range(number):
                if not (rows := saves.listing(db, user_id, wanted, after, MOST_CHAPTERS)):
                    raise UsageError(f"there are too few saves for a volume {number}")
                after = rows[-1].saved_at, rows[-1].id
        return replace(wanted, ids=tuple(row.id for row in rows))

    def _epub(
        self,
        file: BinaryIO,
        user_id: int,
        wanted: Filter,
        volume: int | None,
        loop: asyncio.AbstractEventLoop,
    ) -> list[str]:
        wanted = self._volume(user_id, wanted, volume) if volume else wanted
        chapters: list[Chapter] = []
        owners: dict[str, int] = {}
        left_out: list[str] = []
        not_found = set(wanted.ids or ())
        for row, record, article in self._saves(user_id, wanted, "epub"):
            not_found.discard(row.id)
            if article is None:
                why = why_no_text(row)
                left_out.append(f"{f'{row.title} ({row.url})' if row.title else row.url}: {why}")
                continue
            if len(chapters) == MOST_CHAPTERS:
                raise UsageError(
                    f"a book can have {MOST_CHAPTERS} articles; choose fewer, or a volume"
                )
            quotes = tuple((one["quote"], one["note"]) for one in record["highlights"])
            chapters.append(Chapter(replace(article, title=record["title"]), quotes))
            owners |= dict.fromkeys(image_addresses(article), row.id)
        if not chapters:
            raise UsageError("none of these saves has an article to put in a book")
        left_out += (f"save {number}: there is no such save" for number in sorted(not_found))

        def image(url: str) -> bytes | None:
            name = image_name(url)
            if self._images is None or name not in owners:
                return None
            fetching = self._images.get(user_id, owners[name], name)
            picture = asyncio.run_coroutine_threadsafe(fetching, loop).result()
            return picture[1] if picture else None

        alone = chapters[0].article.title if len(chapters) == 1 else None
        if left_out:
            chapters.append(_list_chapter("Not in this book", left_out))
        title = wanted.tag or f"Reading list, {datetime.now():%Y-%m-%d}"
        write_epub(file, f"{title}, volume {volume}" if volume else alone or title, chapters, image)
        return left_out


def _exported(
    db: Connection, find: Find, kind: str, feeds: dict[int, str] | None, rank: str = "saved_at"
) -> Iterator[Exported]:
    after, is_whole = None, feeds is not None
    while rows := find(after, _ROWS_AT_ONCE):
        ids = [row.id for row in rows]
        # Only a whole library has a trash to put deleted highlights in.
        tags, quotes = saves.tags_of(db, ids), highlights.of_saves(db, ids, with_trash=is_whole)
        kept = versions.of_saves(db, ids if kind == "json" else [])
        for row in rows:
            article = None if kind == "csv" else _article(db, row, row.revision_id)
            record = _record(row, tags[row.id], quotes[row.id], kept[row.id])
            record["feed"] = (feeds or {}).get(row.subscription_id)
            record["article"] = article and article.to_dict()
            record["versions"] = [_version(db, row, one) for one in kept[row.id]]
            is_missing = kind != "csv" and row.revision_id and not article
            if is_missing or None in record["versions"]:
                record["damaged"] = True
            yield row, record, article
        after = getattr(rows[-1], rank), rows[-1].id


def _records(exported: Iterator[Exported], damaged: list[str]) -> Iterator[dict[str, Any]]:
    """Adds the addresses of the saves that lack a text to `damaged`."""
    for row, record, _ in exported:
        if "damaged" in record:
            damaged.append(row.url)
        yield record


def _list_chapter(title: str, lines: list[str]) -> Chapter:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return Chapter(Article(title=title, content=f"<ul>{items}</ul>", text_content="\n".join(lines)))


def _article(db: Connection, row: Record, revision_id: int | None) -> Article | None:
    article = revisions.find(db, revision_id)
    return article and replace(article, input_url=row.url)


def _version(db: Connection, row: Record, version: Record) -> dict[str, Any] | None:
    """None if it is damaged. The version that is shown is the save's `article`, written once."""
    is_shown = version.revision_id == row.revision_id
    article = None if is_shown else _article(db, row, version.revision_id)
    if not (is_shown or article):
        return None
    kept_at = datetime.fromtimestamp(version.kept_at, UTC).isoformat()
    return {"kind": version.kind, "keptAt": kept_at, "article": article and article.to_dict()}


def _record(
    row: Record, tags: list[str], quotes: Sequence[Record], kept: Sequence[Record]
) -> dict[str, Any]:
    index_of = {version.revision_id: index for index, version in enumerate(kept)}
    return {
        "url": row.url,
        **titles(row),
        "savedAt": datetime.fromtimestamp(row.saved_at, UTC).isoformat(),
        "tags": tags,
        **{name: getattr(row, name) for name in ("archived", "favorite", "progress", "note")},
        "place": row.place,
        "originUrl": row.origin_url,
        "gone": row.gone,
        "deletedAt": row.deleted_at and iso(row.deleted_at),
        "highlights": [_highlight(one, index_of) for one in quotes if not one.deleted_at],
        "deletedHighlights": [
            {**_highlight(one, index_of), "deletedAt": iso(one.deleted_at)}
            for one in quotes
            if one.deleted_at
        ],
    }


def _highlight(row: Record, index_of: dict[int, int]) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in ("quote", "note", "prefix", "suffix", "rival")},
        "start": row.made_start,
        "madeIn": index_of.get(row.made_in),
        "createdAt": iso(row.created_at),
    }
