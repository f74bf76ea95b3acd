"""Which format and fields each export has, and so which fields a crawl must compute."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from readcrawl.model import ALL_FIELDS, check_chunks_have_size

# A project's own component may read any field of an item.
_COMPONENTS = ("ITEM_PIPELINES", "EXTENSIONS", "SPIDER_MIDDLEWARES", "FEED_EXPORTERS")
_KNOWN_PACKAGES = ("readcrawl.", "scrapy.")


def settle_feeds(settings: BaseSettings) -> None:
    """Gives each feed its format and fields, and turns on Markdown or comments if named."""
    feeds = {
        uri: {"format": Path(uri).suffix.removeprefix("."), **_with_fields(options, settings)}
        for uri, options in settings.getdict("FEEDS").items()
    }
    named = {name for options in feeds.values() for name in options["fields"] or ()}
    for name in named & {"markdown", "comments"}:
        settings.set(f"READCRAWL_{name.upper()}", True, "cmdline")
    if not _has_own_components(settings):
        check_chunks_have_size(named, settings["READCRAWL_CHUNKS"])
    settings.set("FEEDS", feeds, "cmdline")


def needed_fields(settings: BaseSettings) -> frozenset[str]:
    """The fields that the feeds export, and those that the crawl itself reads."""
    feeds = settings.getdict("FEEDS").values()
    if not feeds or keeps_pages(settings) or _has_own_components(settings):
        return ALL_FIELDS
    # The report remarks on a low confidence, and `follow` goes by dates.
    needed = {"confidence", *(["publishedTime"] if settings.getbool("READCRAWL_FOLLOW") else [])}
    for options in feeds:
        needed.update(_read_by(options))
    # Lean Markdown and chunks are made from the HTML, in pipelines.
    return ALL_FIELDS & (needed | {"content"} if needed & {"markdown", "chunks"} else needed)


def keeps_pages(settings: BaseSettings) -> bool:
    """Whether the articles go to the library."""
    return bool(settings["READCRAWL_SAVE_TO"]) or settings.getbool("READCRAWL_DUE")


def markdown_options(settings: BaseSettings) -> dict[str, bool]:
    """Whether Markdown keeps its links and its images."""
    return {one: settings.getbool(f"READCRAWL_{one.upper()}", True) for one in ("links", "images")}


def _read_by(feed: dict[str, Any]) -> Iterable[str]:
    if feed.get("item_filter"):
        return ALL_FIELDS
    if feed["format"] == "text":
        return ("textContent",)
    chosen = feed["fields"] or ALL_FIELDS
    return (*chosen, "markdown") if feed["format"] == "markdown" else chosen


def _has_own_components(settings: BaseSettings) -> bool:
    paths = (
        path if name == "FEED_EXPORTERS" else key
        for name in _COMPONENTS
        for key, path in settings.getdict(name).items()
        if path is not None
    )
    return not all(str(path).startswith(_KNOWN_PACKAGES) for path in paths)


def _with_fields(options: dict[str, Any], settings: BaseSettings) -> dict[str, Any]:
    """A feed's own `fields` come first, then ours, then FEED_EXPORT_FIELDS."""
    if "fields" in options:
        return options
    if ours := settings.getlist("READCRAWL_FIELDS"):
        # Every row then has the same keys, also one without a `feed`.
        arguments = {"export_empty_fields": True, **options.get("item_export_kwargs", {})}
        return {**options, "fields": ours, "item_export_kwargs": arguments}
    return {**options, "fields": settings.getdictorlist("FEED_EXPORT_FIELDS") or None}
