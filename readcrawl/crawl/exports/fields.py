"""Which format and fields each export has."""

from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings


def settle_feeds(settings: BaseSettings) -> None:
    """Gives each feed its format and fields, and turns on Markdown if one of them names it."""
    feeds = {
        uri: {"format": Path(uri).suffix.removeprefix("."), **_with_fields(options, settings)}
        for uri, options in settings.getdict("FEEDS").items()
    }
    if any("markdown" in (options["fields"] or ()) for options in feeds.values()):
        settings.set("READCRAWL_MARKDOWN", True, "cmdline")
    settings.set("FEEDS", feeds, "cmdline")


def _with_fields(options: dict[str, Any], settings: BaseSettings) -> dict[str, Any]:
    """A feed's own `fields` come first, then ours, then FEED_EXPORT_FIELDS."""
    if "fields" in options:
        return options
    if ours := settings.getlist("READCRAWL_FIELDS"):
        # Every row then has the same keys, also one without a `feed`.
        arguments = {"export_empty_fields": True, **options.get("item_export_kwargs", {})}
        return {**options, "fields": ours, "item_export_kwargs": arguments}
    return {**options, "fields": settings.getdictorlist("FEED_EXPORT_FIELDS") or None}
