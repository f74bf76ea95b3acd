"""Our formats in a project that has the add-on, beside its own items, exporters and storages."""

import json
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import ItemFilter
from scrapy.settings import BaseSettings
from scrapy.utils.misc import build_from_crawler, load_object

from readcrawl.crawl.exports.destinations import check_appendable, check_feeds
from readcrawl.crawl.exports.storage import LocalFeedStorage
from readcrawl.formats import spreadsheet
from readcrawl.sources.imports.formula_guard import guard

_LOCAL_SCHEMES = ("", "file")


def is_article(item: Any) -> bool:
    return isinstance(item, dict) and {"content", "textContent", "contentHash"} <= item.keys()


def adopt_feeds(settings: BaseSettings) -> None:
    """Checks the feeds that are in our formats, and has our storage write them."""
    exporters = settings.getwithbase("FEED_EXPORTERS")
    feeds, ours = settings.getdict("FEEDS"), {}
    for uri, options in feeds.items():
        kind = options.get("format") or Path(uri).suffix.removeprefix(".")
        if str(exporters.get(kind)).startswith("readcrawl.crawl.exports.exporters."):
            # JSON Lines can hold any item. The rest have an article's fields.
            only = {} if kind.endswith("gz") else {"item_filter": ArticleFilter, "fields": None}
            ours[uri] = {**only, **options, "format": kind, "readcrawl": True}
    if not ours:
        return
    checked = {str(uri): {"fields": None, **one} for uri, one in ours.items()}
    for path, options in check_feeds(checked, settings, {}).items():
        check_appendable(path, options)
    settings.set("FEEDS", feeds | ours, "cmdline")
    storages = settings.getwithbase("FEED_STORAGES")
    settings.set("READCRAWL_DISPLACED_STORAGE", storages["file"], "addon")
    for scheme in _LOCAL_SCHEMES:
        settings["FEED_STORAGES"].set(scheme, StorageByFormat, "cmdline")


class ArticleFilter(ItemFilter):
    def accepts(self, item: Any) -> bool:
        return is_article(item) and super().accepts(item)


class StorageByFormat:
    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Any:
        if feed_options.get("readcrawl"):
            return LocalFeedStorage(uri, feed_options=feed_options)
        theirs = load_object(crawler.settings["READCRAWL_DISPLACED_STORAGE"])
        return build_from_crawler(theirs, crawler, uri, feed_options=feed_options)


class MixedCsvExporter(CsvItemExporter):
    """Scrapy's exporter, with a column for each `extra` value, and formulas disarmed."""

    def export_item(self, item: Any) -> None:
        if is_article(item):
            own = {name: value for name, value in item.items() if name != "extra"}
            for name in own.keys() & {"tags", "chunks"}:
                # Scrapy would join a list with commas, and its first word could be a formula.
                own[name] = own[name] and json.dumps(own[name], ensure_ascii=False)
            item = {
                name: guard(value) if isinstance(value, str) else value
                for name, value in (own | spreadsheet.extra_columns(item)).items()
            }
        super().export_item(item)
