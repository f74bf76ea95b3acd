"""The files of a folder and its subfolders, in the order of their names."""

import os
from collections.abc import Iterator

from readcrawl.model import Failure, Outcome
from readcrawl.sources.local.record import SavedFile, shown, unreadable

# A browser saves `Story.html` with its pictures, adverts and frames in such a folder.
_PARTS_ENDINGS = (
    "_files",
    "-Dateien",
    "_fichiers",
    "_archivos",
    "_arquivos",
    "_bestanden",
    ".files",
)


def files_in(folder: str) -> Iterator[SavedFile]:
    """Skips hidden files. A link to a folder is followed, once."""
    seen: set[str] = set()
    waiting: list[tuple[str, Failure | None]] = [(folder, None)]
    while waiting:
        path, refusal = waiting.pop()
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(path) as found:
                entries = sorted((one for one in found if one.name[0] != "."), key=os.fspath)
        except OSError as error:
            yield SavedFile(path, refusal=unreadable(error.strerror or str(error)))
            continue
        folders = [one.path for one in entries if os.path.isdir(one)]
        yield from (_file(one.path, refusal) for one in entries if not os.path.isdir(one))
        waiting += ((one, refusal or _as_parts_of_a_page(one)) for one in reversed(folders))


def _file(path: str, refusal: Failure | None) -> SavedFile:
    # Reading a pipe or a device might never end.
    if os.path.exists(path) and not os.path.isfile(path):
        refusal = Failure(Outcome.UNSUPPORTED_TYPE, "it is not a regular file")
    return SavedFile(path, refusal=refusal)


def _as_parts_of_a_page(folder: str) -> Failure | None:
    stems = (folder.removesuffix(one) for one in _PARTS_ENDINGS if folder.endswith(one))
    for page in (stem + ending for stem in stems for ending in (".html", ".htm")):
        if os.path.isfile(page):
            return Failure(
                Outcome.UNSUPPORTED_TYPE, f"it is a part of the saved page {shown(page)}"
            )
    return None
