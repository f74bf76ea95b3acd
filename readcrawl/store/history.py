"""What each `only_new` name has exported. Not in the cache, so that resetting that keeps it."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from readcrawl.model import UsageError

FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS exported (
    name TEXT, page TEXT, content_hash TEXT NOT NULL, PRIMARY KEY (name, page)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class History:
    def __init__(self, path: Path, name: str) -> None:
        self._name = name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=60)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise UsageError(f"{path} was written by a newer readcrawl")
            if version == 0:
                self._db.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise UsageError(f"cannot use {path}, which only_new needs: {error}") from error

    def content_hash(self, page: str) -> str | None:
        query = "SELECT content_hash FROM exported WHERE name = ? AND page = ?"
        row = self._db.execute(query, (self._name, page)).fetchone()
        return row[0] if row else None

    def add(self, content_hashes: Mapping[str, str]) -> None:
        with self._db:
            rows = (
                (self._name, page, content_hash) for page, content_hash in content_hashes.items()
            )
            self._db.executemany("REPLACE INTO exported VALUES (?, ?, ?)", rows)
