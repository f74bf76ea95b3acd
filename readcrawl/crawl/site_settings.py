"""The `Sites` that a crawl's settings carry."""

from scrapy.settings import BaseSettings

from readcrawl.sites.loading import load_sites
from readcrawl.sites.rules import Sites

_LOADED = "READCRAWL_SITE_RULES"
_NONE = Sites()


def load_into(settings: BaseSettings) -> None:
    """Reads the files once, at the start, since either may be a pipe from a password store."""
    tables = settings[_LOADED]
    sites = tables if isinstance(tables, dict) else settings["READCRAWL_SITES"]
    use_sites(settings, load_sites(sites, settings["READCRAWL_COOKIES"]))


def use_tables(settings: BaseSettings, tables: dict[str, object]) -> None:
    settings.set(_LOADED, tables, "cmdline")


def use_sites(settings: BaseSettings, sites: Sites) -> None:
    settings.set(_LOADED, sites, "cmdline")


def is_loaded(settings: BaseSettings) -> bool:
    return isinstance(settings[_LOADED], Sites)


def sites_of(settings: BaseSettings) -> Sites:
    return settings[_LOADED] if is_loaded(settings) else _NONE
