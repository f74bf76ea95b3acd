"""The cache's one SQLite file. Each write is a transaction, so a kill leaves whole entries."""

import json
import sqlite3
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from readcrawl.model import UsageError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FILE_NAME = "responses.sqlite3"
FORMAT_VERSION = 1

# The body is in a table of its own, so that a revalidation does not rewrite it.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entry (
    key TEXT PRIMARY KEY, url TEXT NOT NULL, rendered INTEGER NOT NULL, status INTEGER NOT NULL,
    headers TEXT NOT NULL, variant TEXT NOT NULL, address TEXT NOT NULL,
    requested_at REAL NOT NULL, received_at REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS body (
    key TEXT PRIMARY KEY REFERENCES entry ON DELETE CASCADE, compressed BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS extraction (
    key TEXT PRIMARY KEY REFERENCES entry ON DELETE CASCADE,
    digest TEXT NOT NULL, compressed BLOB NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# Not REPLACE, which would take the extraction of an unchanged body with it.
_PUT = """
INSERT INTO entry VALUES (?,?,?,?,?,?,?,?,?) ON CONFLICT (key) DO UPDATE
SET url = excluded.url, status = excluded.status, headers = excluded.headers,
    variant = excluded.variant, address = excluded.address,
    requested_at = excluded.requested_at, received_at = excluded.received_at
"""
_SUMMARIES = """
SELECT key, url, rendered, status, received_at,
    length(body.compressed) + coalesce(length(extraction.compressed), 0)
FROM entry JOIN body USING (key) LEFT JOIN extraction USING (key) ORDER BY received_at DESC
"""

DAMAGE = (sqlite3.Error, zstd.ZstdError, ValueError)


@dataclass(frozen=True, slots=True)
class StoredResponse:
    url: str
    rendered: bool
    status: int
    # Lower-case names; every line of a repeated header.
    headers: dict[str, list[str]]
    # A digest of the request headers that the response's Vary names.
    variant: str
    # The site's IP address, so that a private page goes only to callers who may fetch it.
    address: str
    requested_at: float
    received_at: float
    body: bytes


@dataclass(frozen=True, slots=True)
class Summary:
    key: str
    url: str
    rendered: bool
    status: int
    received_at: float
    stored_bytes: int


class CacheStore:
    def __init__(self, folder: Path, *, reset: bool = False) -> None:
        self.path = folder / FILE_NAME
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Pages can be private, and SQLite gives its side files the same mode.
            if not self.path.exists():
                self.path.touch(mode=0o600)
            self._connect(reset)
        except (OSError, sqlite3.Error) as error:
            raise UsageError(
                f"cannot use the cache {self.path}: {error}. If it is damaged, reset the cache"
            ) from error

    def _connect(self, reset: bool) -> None:
        self._db = sqlite3.connect(self.path, timeout=30)
        self._db.row_factory = sqlite3.Row
        try:
            self._prepare()
            if reset:
                self.clear()
        except sqlite3.DatabaseError as error:
            self._db.close()
            damaged = error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
            if not (reset and damaged):
                raise
            for suffix in ("-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
            self.path.write_bytes(b"")
            self._connect(reset=False)

    def _prepare(self) -> None:
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise UsageError(f"the cache {self.path} was written by a newer readcrawl")
        if version == 0:
            # SQLite does not wait for a rival when it changes the journal mode.
            with FileLock(f"{self.path}.lock", timeout=30):
                self._db.execute("PRAGMA auto_vacuum = INCREMENTAL")
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.executescript(_SCHEMA)
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA foreign_keys = ON")

    def get(self, key: str) -> StoredResponse | None:
        row = self._db.execute(
            "SELECT url, rendered, status, headers, variant, address, requested_at, received_at,"
            " compressed AS body FROM entry JOIN body USING (key) WHERE key = ?",
            (key,),
        ).fetchone()
        if row is None:
            return None
        decoded = {"rendered": bool(row["rendered"]), "headers": json.loads(row["headers"])}
        return StoredResponse(**{**row, **decoded, "body": zstd.decompress(row["body"])})

    def put(self, key: str, entry: StoredResponse) -> None:
        compressed = zstd.compress(entry.body, options={zstd.CompressionParameter.checksum_flag: 1})
        head = (key, entry.url, entry.rendered, entry.status, json.dumps(entry.headers))
        origin = (entry.variant, entry.address, entry.requested_at, entry.received_at)
        with self._db:
            self._db.execute(_PUT, head + origin)
            self._db.execute("REPLACE INTO body VALUES (?,?)", (key, compressed))

    def renew(self, key: str, old: StoredResponse, new: StoredResponse) -> None:
        """Record a revalidation, unless another process has stored a newer body meanwhile."""
        values = (json.dumps(new.headers), new.variant, new.requested_at, new.received_at)
        with self._db:
            self._db.execute(
                "UPDATE entry SET headers = ?, variant = ?, requested_at = ?, received_at = ?"
                " WHERE key = ? AND received_at = ?",
                (*values, key, old.received_at),
            )

    def extraction(self, key: str, digest: str | None) -> bytes | None:
        """With no digest, returns whichever result is stored."""
        query = "SELECT compressed FROM extraction WHERE key = ? AND digest = coalesce(?, digest)"
        row = self._db.execute(query, (key, digest)).fetchone()
        return zstd.decompress(row[0]) if row else None

    def put_extraction(self, key: str, digest: str, result: bytes) -> None:
        """Stores nothing unless the response is cached, since some pages may not be stored."""
        query = "REPLACE INTO extraction SELECT key, ?, ? FROM entry WHERE key = ?"
        with self._db:
            self._db.execute(query, (digest, zstd.compress(result), key))

    def delete(self, key: str) -> None:
        with self._db:
            self._db.execute("DELETE FROM entry WHERE key = ?", (key,))

    def summaries(self) -> Iterator[Summary]:
        """Newest first."""
        for key, url, rendered, status, received_at, size in self._db.execute(_SUMMARIES):
            yield Summary(key, url, bool(rendered), status, received_at, size)

    def prune(self, *, received_before: float | None = None, max_bytes: int | None = None) -> int:
        """Remove old entries, oldest first, and say how many."""
        doomed, total = [], 0
        for summary in self.summaries():
            total += summary.stored_bytes
            too_old = received_before is not None and summary.received_at < received_before
            if too_old or (max_bytes is not None and total > max_bytes):
                doomed.append((summary.key,))
        with self._db:
            self._db.executemany("DELETE FROM entry WHERE key = ?", doomed)
        self._release_space()
        return len(doomed)

    def clear(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM entry")
        self._release_space()

    def close(self) -> None:
        self._db.close()

    def _release_space(self) -> None:
        self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")
