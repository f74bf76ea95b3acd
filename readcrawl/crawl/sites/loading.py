"""From the two files to the `Sites` that a crawl's settings carry."""

import os
import re
from typing import TYPE_CHECKING

from readcrawl.crawl.sites.rules import SiteRule, Sites
from readcrawl.crawl.sites.secrets import Cookie, Header
from readcrawl.model import UsageError
from readcrawl.sources.decoding import to_text

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_LOADED = "READCRAWL_SITE_RULES"
_LARGEST_SITES_FILE = 1 << 20
_LARGEST_COOKIES_FILE = 10 << 20
_NONE = Sites()


def load_sites(sites_file: str | None, cookies_file: str | None = None) -> Sites:
    rules: dict[str, SiteRule] = {}
    secrets: list[Header | Cookie] = []
    # The readers are imported here, because most crawls have neither file.
    if cookies_file:
        from readcrawl.crawl.sites.cookies_file import read_cookies

        secrets += read_cookies(_text(cookies_file, _LARGEST_COOKIES_FILE), cookies_file)
    if sites_file:
        from readcrawl.crawl.sites.sites_file import read_sites

        rules, given = read_sites(_text(sites_file, _LARGEST_SITES_FILE), sites_file)
        secrets += given
    return Sites.of(rules, secrets)


def load_into(settings: "BaseSettings") -> None:
    """Once, at the start: a file may be a pipe from a password store."""
    use_sites(settings, load_sites(settings["READCRAWL_SITES"], settings["READCRAWL_COOKIES"]))


def use_sites(settings: "BaseSettings", sites: Sites) -> None:
    settings.set(_LOADED, sites, "cmdline")


def is_loaded(settings: "BaseSettings") -> bool:
    return isinstance(settings[_LOADED], Sites)


def sites_of(settings: "BaseSettings") -> Sites:
    return settings[_LOADED] if is_loaded(settings) else _NONE


def _text(path: str, limit: int) -> str:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        # As with curl, someone may have given the cookie itself.
        name = "it; give the name of a file, not a cookie" if "=" in path else path
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise UsageError(f"{path} is larger than {limit >> 20} MB")
    return re.sub("\r\n?", "\n", to_text(data))
