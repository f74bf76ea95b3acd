"""The cache, the extraction pipeline and the browser fallback, for any Scrapy project."""

import argparse
import logging

from scrapy.commands import ScrapyCommand
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from readcrawl import settings as ours
from readcrawl.crawl.exports.other_projects import adopt_feeds
from readcrawl.crawl.items import Page
from readcrawl.crawl.site_settings import load_into, sites_of, use_sites
from readcrawl.crawl.spiders.arguments import parse_own_settings
from readcrawl.crawl.unsupported import check_cache_settings, exiting_on_mistake
from readcrawl.home import home
from readcrawl.sites.rules import Sites

__all__ = ["Addon", "Page"]

logger = logging.getLogger(__name__)

_STOCK_CACHE = "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware"
_STOCK_CSV = "scrapy.exporters.CsvItemExporter"
_MIXED_CSV = "readcrawl.crawl.exports.other_projects.MixedCsvExporter"


class Addon:
    """Leaves the project's own downloader, politeness and exports as they are."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """Adds the formats for which the project has no exporter of its own."""
        offered = ours.FEED_EXPORTERS | {"csv": _MIXED_CSV}
        known = settings.getwithbase("FEED_EXPORTERS")
        for kind, path in offered.items():
            if known.get(kind, _STOCK_CSV) == _STOCK_CSV:
                settings["FEED_EXPORTERS"].setdefault(kind, path, "addon")

    @exiting_on_mistake()
    def update_settings(self, settings: Settings) -> None:
        defaults = {
            name: getattr(ours, name) for name in dir(ours) if name.startswith("READCRAWL_")
        }
        # The project's own code names its requests, so they may be private.
        settings.setdict(defaults | {"READCRAWL_TRUST_REQUESTS": True}, "addon")
        settings["EXTENSIONS"].setdefault("readcrawl.crawl.shared.Shared", 0)
        _add_middlewares(settings, "readcrawl.crawl.fetch.")
        if settings.getbool("READCRAWL_ADDON_CACHE", True):
            self._add_cache(settings)
        if settings.getbool("READCRAWL_ADDON_PIPELINE", True):
            for path, position in ours.ITEM_PIPELINES.items():
                settings["ITEM_PIPELINES"].setdefault(path, position)
        if settings.getbool("READCRAWL_ADDON_BROWSER", True):
            self._add_browser(settings)
        parse_own_settings(settings)
        self.update_pre_crawler_settings(settings)
        adopt_feeds(settings)
        self._add_sites(settings)

    def _add_sites(self, settings: Settings) -> None:
        load_into(settings)
        if (sites := sites_of(settings)).has_secrets:
            logger.warning(
                "The sites' headers and cookies are not sent by a project's own downloader"
            )
        use_sites(settings, Sites(sites.rules))
        _add_middlewares(settings, "readcrawl.crawl.site_middleware.")

    def _add_cache(self, settings: Settings) -> None:
        settings.set("HTTPCACHE_ENABLED", True, "addon")
        for name in ("HTTPCACHE_POLICY", "HTTPCACHE_STORAGE"):
            settings.set(name, getattr(ours, name), "addon")
        check_cache_settings(settings)
        # A cache of its own, because the project may fetch pages while logged in.
        settings.set("HTTPCACHE_DIR", str(home() / "projects" / settings["BOT_NAME"]), "addon")
        settings["DOWNLOADER_MIDDLEWARES"][_STOCK_CACHE] = None
        _add_middlewares(settings, "readcrawl.crawl.cache.")

    def _add_browser(self, settings: Settings) -> None:
        handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
        displaced = {scheme: handlers[scheme] for scheme in ("http", "https")}
        settings.set("READCRAWL_DISPLACED_HANDLERS", displaced, "addon")
        for scheme in displaced:
            settings["DOWNLOAD_HANDLERS"].set(
                scheme, "readcrawl.crawl.download.handler.BrowserOnlyHandler", "cmdline"
            )


class KnowsOurFormats(ScrapyCommand):
    """Scrapy checks the format of -O before it reads add-ons.

    As a command's last base class, this runs after -s is applied and before that check. It is not
    in `addon_commands`, where Scrapy would take it for a command.
    """

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        for addon in map(load_object, build_component_list(self.settings["ADDONS"])):
            if isinstance(addon, type) and issubclass(addon, Addon):
                addon.update_pre_crawler_settings(self.settings)


def _add_middlewares(settings: Settings, prefix: str) -> None:
    for path, position in ours.DOWNLOADER_MIDDLEWARES.items():
        if path.startswith(prefix):
            settings["DOWNLOADER_MIDDLEWARES"].setdefault(path, position)
