"""The `Sites` that a crawl's settings carry."""

from scrapy.settings import BaseSettings

from readcrawl.sites.loading import load_sites
from readcrawl.sites.rules import Sites

# A Python call gives this in place of the file.
SITE_TABLES = "READCRAWL_SITE_TABLES"
_LOADED = "READCRAWL_SITE_RULES"
_NONE = Sites()


def load_into(settings: BaseSettings) -> None:
    """Once, at the start: a file may be a pipe from a password store."""
    sites = settings.get(SITE_TABLES, settings["READCRAWL_SITES"])
    use_sites(settings, load_sites(sites, settings["READCRAWL_COOKIES"]))


def use_sites(settings: BaseSettings, sites: Sites) -> None:
    settings.set(_LOADED, sites, "cmdline")


def is_loaded(settings: BaseSettings) -> bool:
    return isinstance(settings[_LOADED], Sites)


def sites_of(settings: BaseSettings) -> Sites:
    return settings[_LOADED] if is_loaded(settings) else _NONE
