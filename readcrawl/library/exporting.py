"""A user's saves, with all that belongs to them, written as JSON, CSV, Markdown or EPUB."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, BinaryIO

from readcrawl.formats import library_files
from readcrawl.formats.epub import Chapter, write_epub
from readcrawl.formats.pictures import image_addresses, image_name
from readcrawl.library.feeds import Feeds
from readcrawl.library.images import Images
from readcrawl.library.times import iso
from readcrawl.model import Article, UsageError
from readcrawl.store import highlights, revisions, saves
from readcrawl.store.database import Database
from readcrawl.store.saves import Filter
from readcrawl.store.schema import Record

MOST_CHAPTERS = 500
_ROWS_AT_ONCE = 200

Exported = tuple[int, dict[str, Any], Article | None]


class Exports:
    def __init__(self, database: Database, images: Images | None = None) -> None:
        self._database = database
        self._images = images

    async def write(self, file: BinaryIO, kind: str, user_id: int, wanted: Filter) -> None:
        if kind == "epub":
            await asyncio.to_thread(self._epub, file, user_id, wanted, asyncio.get_running_loop())
        else:
            records = (record for _, record, _ in self._saves(user_id, wanted, kind != "csv"))
            write = library_files.WRITERS[kind]
            if kind == "json" and wanted == Filter():
                followed = await asyncio.to_thread(Feeds(self._database).of, user_id)
                write = partial(library_files.write_json, feeds=[feed["url"] for feed in followed])
            await asyncio.to_thread(write, file, records)

    def _saves(self, user_id: int, wanted: Filter, with_articles: bool) -> Iterator[Exported]:
        """Newest first, from one snapshot."""
        after, wanted = None, replace(wanted, only_own=wanted.ids is None)
        with self._database.reading() as db:
            while rows := saves.listing(db, user_id, wanted, after, _ROWS_AT_ONCE):
                ids = [row.id for row in rows]
                tags, quotes = saves.tags_of(db, ids), highlights.of_saves(db, ids)
                for row in rows:
                    article = revisions.find(db, row.revision_id) if with_articles else None
                    article = article and replace(article, input_url=row.url)
                    yield row.id, _record(row, tags[row.id], quotes[row.id], article), article
                after = rows[-1].saved_at, rows[-1].id

    def _epub(
        self, file: BinaryIO, user_id: int, wanted: Filter, loop: asyncio.AbstractEventLoop
    ) -> None:
        chapters: list[Chapter] = []
        owners: dict[str, int] = {}
        for save_id, record, article in self._saves(user_id, replace(wanted, status="ready"), True):
            assert article
            if len(chapters) == MOST_CHAPTERS:
                raise UsageError(f"a book can have {MOST_CHAPTERS} articles; choose fewer")
            quotes = tuple((one["quote"], one["note"]) for one in record["highlights"])
            chapters.append(Chapter(replace(article, title=record["title"]), quotes))
            owners |= dict.fromkeys(image_addresses(article), save_id)
        if not chapters:
            raise UsageError("none of these saves has an article to put in a book")

        def image(url: str) -> bytes | None:
            name = image_name(url)
            if self._images is None or name not in owners:
                return None
            fetching = self._images.get(user_id, owners[name], name)
            picture = asyncio.run_coroutine_threadsafe(fetching, loop).result()
            return picture[1] if picture else None

        alone = chapters[0].article.title if len(chapters) == 1 else None
        write_epub(
            file, alone or wanted.tag or f"Reading list, {datetime.now():%Y-%m-%d}", chapters, image
        )


def _record(
    row: Record, tags: list[str], quotes: Sequence[Record], article: Article | None
) -> dict[str, Any]:
    return {
        "url": row.url,
        "title": row.found_title or row.title,
        "savedAt": datetime.fromtimestamp(row.saved_at, UTC).isoformat(),
        "tags": tags,
        **{name: getattr(row, name) for name in ("archived", "favorite", "progress", "note")},
        "highlights": [
            {
                **{
                    name: getattr(one, name)
                    for name in ("quote", "note", "prefix", "suffix", "rival")
                },
                "start": one.start_at,
                "createdAt": iso(one.created_at),
            }
            for one in quotes
        ],
        "article": article and article.to_dict(),
    }
