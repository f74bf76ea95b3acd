"""Opening the library on SQLite or PostgreSQL, and its two kinds of transaction."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from readcrawl.home import home
from readcrawl.model import UsageError

SCHEMA_VERSION = "6"
# Any number will do, if every process uses the same one.
_WRITER_LOCK = 3009


def configured_url() -> URL:
    text = os.environ.get("READCRAWL_DATABASE_URL")
    try:
        return make_url(text) if text else sqlite_url(home() / "library.sqlite3")
    except (ArgumentError, ValueError):
        raise UsageError(
            "READCRAWL_DATABASE_URL must look like postgresql://user@host/name"
        ) from None


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


class Database:
    """Writers take turns, across processes too, so that a check and its write cannot be parted.

    Writes are short. Readers see a snapshot and never wait.
    """

    def __init__(self, url: URL) -> None:
        backend = url.get_backend_name()
        if backend not in ("sqlite", "postgresql", "postgres"):
            raise UsageError(f"the library runs on SQLite or PostgreSQL, not {backend}")
        self.name = url.render_as_string(hide_password=True)
        self._is_sqlite = backend == "sqlite"
        self._turn = threading.Lock()
        self._this_thread = threading.local()
        self._is_migrated = False
        try:
            if self._is_sqlite:
                self._open_sqlite(url)
            else:
                url = url.set(drivername="postgresql+psycopg")
                self._engine = create_engine(
                    url, pool_size=10, pool_pre_ping=True, hide_parameters=True
                )
            self._migrate()
            self._is_migrated = True
            if self._is_sqlite:
                self._engine.dispose()
        except ImportError:
            raise UsageError("PostgreSQL needs a driver; run: readcrawl install postgres") from None
        except (DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise UsageError(f"cannot open the library {self.name}: {cause}") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if outer := getattr(self._this_thread, "writer", None):
            yield outer
            return
        with self._engine.connect() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A nested `writing` or `reading` in the same thread joins this transaction."""
        if outer := getattr(self._this_thread, "writer", None):
            yield outer
            return
        with self._turn, self._engine.begin() as connection:
            lock = f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._is_sqlite else lock)
            self._this_thread.writer = connection
            try:
                yield connection
            finally:
                self._this_thread.writer = None

    def close(self) -> None:
        self._engine.dispose()

    def _open_sqlite(self, url: URL) -> None:
        path = Path(url.database or "")
        path.parent.mkdir(parents=True, exist_ok=True)
        options = {"timeout": 60, "isolation_level": None}
        self._engine = create_engine(url, connect_args=options, pool_size=10, hide_parameters=True)

        @event.listens_for(self._engine, "connect")
        def configure(connection: Any, _: Any) -> None:
            # A migration rebuilds tables, and dropping one would delete what refers to it.
            connection.execute(f"PRAGMA foreign_keys = {self._is_migrated:d}")
            # A save that was acknowledged survives a power cut too.
            connection.execute("PRAGMA synchronous = FULL")

        if not (path.exists() and path.stat().st_size):
            path.touch(mode=0o600)
            # SQLite does not wait for a rival when it changes the journal mode.
            with FileLock(f"{path}.lock", timeout=60), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def _migrate(self) -> None:
        with self.reading() as connection:
            if MigrationContext.configure(connection).get_current_revision() == SCHEMA_VERSION:
                return
        # Alembic wants a folder, and inside an egg there is none.
        with tempfile.TemporaryDirectory() as folder, self.writing() as connection:
            scripts = files("readcrawl.store.migrations")
            Path(folder, "env.py").write_bytes(scripts.joinpath("env.py").read_bytes())
            Path(folder, "versions").mkdir()
            for script in scripts.joinpath("versions").iterdir():
                if script.name.startswith("v") and script.name.endswith(".py"):
                    Path(folder, "versions", script.name).write_bytes(script.read_bytes())
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", folder.replace("%", "%%"))
            try:
                command.upgrade(config, SCHEMA_VERSION)
            except CommandError as error:
                raise UsageError(
                    f"the library {self.name} was written by a newer readcrawl"
                ) from error
