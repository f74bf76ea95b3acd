"""A corpus's folder, on a disk or in S3. A file takes its name there only when it is whole."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem

from readcrawl.formats.parquet import Writer
from readcrawl.model import UsageError
from readcrawl.sources.remote import opened, s3

# Hidden, so that programs which load the folder pass over it.
STATE = ".readcrawl"


def numbered(folder: str, task: int, ending: str = ".parquet") -> str:
    """With five digits, as datatrove names a task's marker."""
    return f"{folder}/{task:05d}{ending}"


@dataclass(frozen=True, slots=True)
class Folder:
    # An absolute path, or an s3:// address.
    root: str

    @classmethod
    def named(cls, name: str) -> "Folder":
        if name.startswith("s3://"):
            return cls(name.rstrip("/"))
        if "://" in name:
            raise UsageError("-O takes a folder, or an s3:// address")
        return cls(os.path.realpath(os.path.expanduser(name)))

    @property
    def is_local(self) -> bool:
        return not self.root.startswith("s3://")

    @property
    def system(self) -> Any:
        return LocalFileSystem() if self.is_local else s3()

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def names_in(self, folder: str) -> set[str]:
        try:
            paths = self.system.ls(self.path(folder).rstrip("/"), detail=False)
        except FileNotFoundError:
            return set()
        return {path.rpartition("/")[2] for path in paths} - {""}

    def tasks_in(self, folder: str) -> set[int]:
        stems = (name.partition(".")[0] for name in self.names_in(folder))
        return {int(stem) for stem in stems if stem.isdecimal()}

    def open(self, name: str) -> IO[bytes]:
        return opened(self.path(name))

    def row_groups(self, name: str, columns: list[str] | None = None) -> Iterator[Any]:
        """Avoids pyarrow's threads, which abort the process if they hold our file at exit."""
        with self.open(name) as file:
            table = pq.ParquetFile(file, pre_buffer=False)
            for number in range(table.num_row_groups):
                if len(group := table.read_row_group(number, columns, use_threads=False)):
                    yield group

    def whole_tables_in(self, folder: str) -> set[int]:
        """Copying the folder may have cut a file short. In S3, an object is always whole."""

        def is_whole(task: int) -> bool:
            path = self.path(numbered(folder, task))
            with suppress(OSError), open(path, "rb") as file:
                file.seek(-4, os.SEEK_END)
                return file.read() == b"PAR1"
            return False

        return {task for task in self.tasks_in(folder) if not self.is_local or is_whole(task)}

    def read_json(self, name: str) -> Any:
        """None if the file is gone or cut off."""
        with suppress(FileNotFoundError, ValueError):
            return json.loads(self.system.cat_file(self.path(name)))

    def write_json(self, name: str, value: object) -> None:
        with self.writing(name) as file:
            file.write(json.dumps(value, indent=1).encode())

    def remove(self, name: str) -> None:
        """A file, or a folder with all that it holds. fsspec's `rm` would take it for a glob."""
        path = self.path(name)
        with suppress(FileNotFoundError):
            if not self.is_local:
                for key in self.system.find(path):
                    self.system.rm_file(key)
            elif os.path.isdir(path):
                shutil.rmtree(path)
            else:
                os.remove(path)

    @contextmanager
    def scratch(self) -> Iterator[str]:
        """A temporary folder, on the corpus's disk if any, so that the next run can clear it."""
        parent = self.path(f"{STATE}/scratch") if self.is_local else None
        if parent:
            os.makedirs(parent, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="readcrawl-", dir=parent) as folder:
            yield folder

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        with self.scratch() as scratch:
            with open(draft := f"{scratch}/draft", "wb") as file:
                yield file
                # After a power cut, a task's marker must not stand for an empty file.
                file.flush()
                os.fsync(file.fileno())
            if self.is_local:
                os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
                os.replace(draft, self.path(name))
            else:
                self.system.put_file(draft, self.path(name))

    @contextmanager
    def table(self, name: str, columns: Any) -> Iterator[Writer]:
        with self.writing(name) as file, Writer(file, columns) as writer:
            yield writer
