"""The cache, the extraction pipeline and the browser fallback, for any Scrapy project."""

from scrapy.settings import Settings

from readcrawl import settings as ours
from readcrawl.crawl.items import Page
from readcrawl.crawl.spiders.arguments import parse_own_settings
from readcrawl.crawl.unsupported import check_cache_settings, exiting_on_mistake
from readcrawl.home import home

__all__ = ["Addon", "Page"]

_STOCK_CACHE = "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware"


class Addon:
    """Leaves the project's own downloader, politeness and exports as they are."""

    def update_settings(self, settings: Settings) -> None:
        with exiting_on_mistake():
            self._add_parts(settings)

    def _add_parts(self, settings: Settings) -> None:
        defaults = {
            name: getattr(ours, name) for name in dir(ours) if name.startswith("READCRAWL_")
        }
        # The project's own code names its requests, so they may be private.
        settings.setdict(defaults | {"READCRAWL_TRUST_REQUESTS": True}, "addon")
        if settings.getbool("READCRAWL_ADDON_CACHE", True):
            self._add_cache(settings)
        if settings.getbool("READCRAWL_ADDON_PIPELINE", True):
            for path, position in ours.ITEM_PIPELINES.items():
                settings["ITEM_PIPELINES"].setdefault(path, position)
        if settings.getbool("READCRAWL_ADDON_BROWSER", True):
            self._add_browser(settings)
        parse_own_settings(settings)

    def _add_cache(self, settings: Settings) -> None:
        settings.set("HTTPCACHE_ENABLED", True, "addon")
        for name in ("HTTPCACHE_POLICY", "HTTPCACHE_STORAGE"):
            settings.set(name, getattr(ours, name), "addon")
        check_cache_settings(settings)
        # Apart from readcrawl's own, because the project may fetch pages while logged in.
        settings.set("HTTPCACHE_DIR", str(home() / "projects" / settings["BOT_NAME"]), "addon")
        settings["DOWNLOADER_MIDDLEWARES"][_STOCK_CACHE] = None
        _add_middlewares(settings, "readcrawl.crawl.cache.")

    def _add_browser(self, settings: Settings) -> None:
        _add_middlewares(settings, "readcrawl.crawl.browser.")
        _add_middlewares(settings, "readcrawl.crawl.extracting.")
        handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
        displaced = {scheme: handlers[scheme] for scheme in ("http", "https")}
        settings.set("READCRAWL_DISPLACED_HANDLERS", displaced, "addon")
        for scheme in displaced:
            settings["DOWNLOAD_HANDLERS"].set(
                scheme, "readcrawl.crawl.download.handler.BrowserOnlyHandler", "cmdline"
            )


def _add_middlewares(settings: Settings, prefix: str) -> None:
    for path, position in ours.DOWNLOADER_MIDDLEWARES.items():
        if path.startswith(prefix):
            settings["DOWNLOADER_MIDDLEWARES"].setdefault(path, position)
