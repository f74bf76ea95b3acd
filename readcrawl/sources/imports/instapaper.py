"""Instapaper's folders, which its CSV and its HTML export share."""

from dataclasses import replace

from readcrawl.sources import values
from readcrawl.sources.imports.bookmark import Bookmark

SOURCE = "Instapaper"


def in_folder(bookmark: Bookmark, folder: str) -> Bookmark:
    """Three folders are states. One that the user made becomes a tag."""
    name = folder.strip().lower()
    own_folder = "" if name in ("unread", "archive", "starred") else folder
    return replace(
        bookmark,
        tags=values.tags([*bookmark.tags, own_folder]),
        archived=name == "archive",
        favorite=name == "starred",
    )
