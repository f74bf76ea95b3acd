"""A temporary file in which an export's articles wait until they are imported."""

import io
import pickle
import tempfile
import weakref
from collections.abc import Callable
from functools import partial

from readcrawl.model import UsageError
from readcrawl.sources.imports.bookmark import Version

_IN_MEMORY_BYTES = 1 << 20


class Spool:
    def __init__(self) -> None:
        # Bookmarks load from the file later, so it closes only when the last of them is freed.
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def keep(self, versions: list[Version]) -> Callable[[], list[Version]]:
        """Writes the versions to the spool, and returns a function that loads them again."""
        try:
            offset = self._file.seek(0, io.SEEK_END)
            pickle.dump(versions, self._file)
            self._file.flush()
        except OSError as error:
            raise UsageError(
                f"its articles do not fit in the temporary folder ({error.strerror});"
                " set TMPDIR to a folder with more room"
            ) from error
        return partial(self._load, offset)

    def _load(self, offset: int) -> list[Version]:
        self._file.seek(offset)
        versions: list[Version] = pickle.load(self._file)
        return versions
