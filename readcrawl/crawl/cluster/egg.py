"""The installed package as the egg that scrapyd runs, made without the source or a build tool."""

import io
import zipfile
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from readcrawl.version import VERSION

_METADATA = {
    "EGG-INFO/PKG-INFO": f"Metadata-Version: 2.1\nName: readcrawl\nVersion: {VERSION}\n",
    "EGG-INFO/entry_points.txt": "[scrapy]\nsettings = readcrawl.settings\n",
    "EGG-INFO/top_level.txt": "readcrawl\n",
    "EGG-INFO/zip-safe": "\n",
}


def build_egg() -> bytes:
    egg = io.BytesIO()
    with zipfile.ZipFile(egg, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in _METADATA.items():
            archive.writestr(name, text)
        for name, file in _files_in(files("readcrawl"), "readcrawl"):
            archive.writestr(name, file.read_bytes())
    return egg.getvalue()


def _files_in(folder: Traversable, path: str) -> Iterator[tuple[str, Traversable]]:
    for one in folder.iterdir():
        if one.is_file():
            yield f"{path}/{one.name}", one
        elif one.name != "__pycache__":
            yield from _files_in(one, f"{path}/{one.name}")
