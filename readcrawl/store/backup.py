"""A backup is a library in one SQLite file, whichever database it was taken from."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, delete, func, insert, select
from sqlalchemy.exc import DBAPIError

from readcrawl.model import UsageError
from readcrawl.store.database import Database, sqlite_url
from readcrawl.store.schema import metadata, users

_ROWS_AT_ONCE = 200


def back_up(library: Database, path: Path) -> None:
    """From one snapshot, so the server can go on writing. The file appears whole or not at all."""
    if path.exists():
        raise UsageError(f"{path} exists already; give the backup a new name")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder, "backup")
            with closing(Database(sqlite_url(partial))) as backup:
                _copy(library, backup)
            partial.replace(path)
    except (OSError, DBAPIError) as error:
        raise UsageError(f"cannot write {path}: {getattr(error, 'orig', error)}") from error


def restore(path: Path, library: Database) -> None:
    log = Path(f"{path}-wal")
    if log.is_file() and log.stat().st_size:
        # The latest changes are in the write-ahead log, so the file alone would lack them.
        raise UsageError(f"{path} is a library in use; take a copy with `readcrawl backup`")
    # From a copy, because opening an older backup migrates it.
    with tempfile.TemporaryDirectory() as folder:
        try:
            copy = Path(shutil.copyfile(path, Path(folder, "backup")))
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from error
        with copy.open("rb") as file:
            if b"alembic_version" not in file.read(1 << 20):
                raise UsageError(f"{path} is not a readcrawl backup")
        with closing(Database(sqlite_url(copy))) as backup:
            try:
                _copy(backup, library)
            except DBAPIError as error:
                raise UsageError(f"cannot restore {path}: {error.orig}") from error


def _copy(source: Database, target: Database) -> None:
    with source.reading() as reader, target.writing() as writer:
        if writer.execute(select(users).limit(1)).first():
            raise UsageError(f"the library {target.name} has users; restore into an empty one")
        for table in metadata.sorted_tables:
            writer.execute(delete(table))
            query = select(table).order_by(*table.primary_key)
            rows = reader.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
            for some in rows.partitions():
                writer.execute(insert(table), [dict(row) for row in some])
            _continue_ids(writer, table)


def _continue_ids(db: Connection, table: Table) -> None:
    if db.dialect.name == "postgresql" and "id" in table.c:
        sequence = func.pg_get_serial_sequence(table.name, "id")
        db.execute(select(func.setval(sequence, func.coalesce(func.max(table.c.id), 0) + 1, False)))
