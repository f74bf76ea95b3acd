"""Settings of the parts that readcrawl replaces, which ours cannot follow and so refuse."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from readcrawl.crawl.cache.policy import RefreshPolicy
from readcrawl.crawl.cache.storage import SqliteCacheStorage
from readcrawl.crawl.component import Component
from readcrawl.crawl.download.handler import DownloadHandler
from readcrawl.crawl.fetch import FetchMiddleware
from readcrawl.crawl.site_settings import is_loaded, load_into
from readcrawl.model import UsageError

# Each key is the reason that the message gives.
CACHE_SETTINGS = {
    "the cache is one compressed SQLite file": "HTTPCACHE_GZIP HTTPCACHE_DBM_MODULE",
    "every page is stored already, and errors never are": "HTTPCACHE_ALWAYS_STORE",
}
OTHER_SETTINGS = {
    "names are resolved as each connection is checked": (
        "DNSCACHE_ENABLED DNSCACHE_SIZE DNS_TIMEOUT DNS_RESOLVER TWISTED_DNS_RESOLVER"
        " CONCURRENT_REQUESTS_PER_IP"
    ),
    "downloads and the browser make their own connections": (
        "DOWNLOAD_BIND_ADDRESS DOWNLOAD_TLS_MIN_VERSION DOWNLOAD_TLS_MAX_VERSION"
        " DOWNLOADER_CLIENTCONTEXTFACTORY DOWNLOADER_CLIENT_TLS_CIPHERS"
        " DOWNLOADER_CLIENT_TLS_METHOD DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING"
        " HTTP2_MAX_FRAME_SIZE HTTPX_HTTP2_ENABLED HTTPPROXY_AUTH_ENCODING"
    ),
    "a body that was cut short is refused or marked as cut_off": "DOWNLOAD_FAIL_ON_DATALOSS",
    "downloads raise errors of their own; use RETRY_TIMES": "RETRY_EXCEPTIONS",
    "cookies are never logged": "COOKIES_DEBUG",
    "refresh tags are read as a browser reads them": "METAREFRESH_IGNORE_TAGS",
    "the crawl needs the asyncio reactor": "TWISTED_REACTOR TWISTED_REACTOR_ENABLED",
    "the browser is a local Chromium behind the address guard": (
        "PLAYWRIGHT_BROWSER_TYPE PLAYWRIGHT_BROWSER_PROVIDER PLAYWRIGHT_CDP_URL"
        " PLAYWRIGHT_CDP_KWARGS PLAYWRIGHT_CONNECT_URL PLAYWRIGHT_CONNECT_KWARGS"
        " PLAYWRIGHT_PROCESS_REQUEST_HEADERS PLAYWRIGHT_RESTART_DISCONNECTED_BROWSER"
    ),
    "each page has a context of its own; use READCRAWL_RENDER_PAGES": (
        "PLAYWRIGHT_CONTEXTS PLAYWRIGHT_MAX_CONTEXTS PLAYWRIGHT_MAX_PAGES_PER_CONTEXT"
    ),
    "use READCRAWL_RENDER_TIMEOUT": (
        "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT PLAYWRIGHT_DOWNLOAD_TIMEOUT"
    ),
}
# Other spiders than readcrawl's may use these settings.
LIST_SETTINGS = {
    "every input must get its row in the report": (
        "HTTPERROR_ALLOW_ALL HTTPERROR_ALLOWED_CODES URLLENGTH_LIMIT DUPEFILTER_CLASS"
        " DUPEFILTER_DEBUG"
    ),
    "to resume a crawl, run it again": "JOBDIR",
}
_ENDING_SETTINGS = {
    "only a crawl has an end": " ".join(
        name for name in dir(default_settings) if name.startswith("CLOSESPIDER_")
    )
}
# Scrapy's middlewares that ours replace, each with the setting that switches ours.
_SWITCHES = {
    "cookies.CookiesMiddleware": "COOKIES_ENABLED",
    "httpcache.HttpCacheMiddleware": "HTTPCACHE_ENABLED",
    "httpcompression.HttpCompressionMiddleware": "COMPRESSION_ENABLED",
    "httpproxy.HttpProxyMiddleware": "HTTPPROXY_ENABLED",
    "redirect.MetaRefreshMiddleware": "METAREFRESH_ENABLED",
    "redirect.RedirectMiddleware": "REDIRECT_ENABLED",
    "robotstxt.RobotsTxtMiddleware": "ROBOTSTXT_OBEY",
}
# What readcrawl runs with, where Scrapy's defaults do not say it.
_FIXED = {
    "CONCURRENT_REQUESTS_PER_IP": 0,
    "HTTPERROR_ALLOW_ALL": True,
    "PLAYWRIGHT_BROWSER_TYPE": "chromium",
    "PLAYWRIGHT_RESTART_DISCONNECTED_BROWSER": True,
    "RETRY_EXCEPTIONS": ["readcrawl.crawl.failures.TransientRefusal"],
    "URLLENGTH_LIMIT": 0,
}
_ROUTES_TRAFFIC = re.compile("proxy|host-r(esolver-r)?ules|enable-quic")


class SettingsCheck(Component):
    """Checks the settings for `scrapy fetch` and other spiders. Ours check for themselves."""

    def __init__(self, crawler: Crawler) -> None:
        with exiting_on_mistake():
            if crawler.settings.getbool("HTTPCACHE_ENABLED"):
                check_cache_settings(crawler.settings)
            if _has_our_handler(crawler.settings):
                _check_download_settings(crawler.settings)
            if not is_loaded(crawler.settings):
                load_into(crawler.settings)


@contextmanager
def exiting_on_mistake() -> Iterator[None]:
    """Scrapy's commands would print a traceback, and exit as if a crawl had failed."""
    try:
        yield
    except UsageError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from error


def check_cache_settings(settings: BaseSettings) -> None:
    _refuse_changes(settings, CACHE_SETTINGS)
    _require_statuses(settings, "HTTPCACHE_IGNORE_HTTP_CODES")
    _require(settings, "HTTPCACHE_POLICY", RefreshPolicy, "use READCRAWL_REFRESH")
    why = "the address guard must know where each stored page came from"
    _require(settings, "HTTPCACHE_STORAGE", SqliteCacheStorage, why)


def check_settings(settings: BaseSettings) -> None:
    check_cache_settings(settings)
    _check_download_settings(settings)
    _refuse_changes(settings, LIST_SETTINGS)
    if not _has_our_handler(settings):
        raise _refusal("DOWNLOAD_HANDLERS", "the handler for http and https is the address guard")
    middlewares = settings.get_component_priority_dict_with_base("DOWNLOADER_MIDDLEWARES")
    if not any(_is_a(one, FetchMiddleware) for one in build_component_list(middlewares)):
        raise _refusal("DOWNLOADER_MIDDLEWARES", "articles come from FetchMiddleware")


def check_stays_open(settings: BaseSettings) -> None:
    _refuse_changes(settings, _ENDING_SETTINGS)


def _has_our_handler(settings: BaseSettings) -> bool:
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    return all(_is_a(handlers[scheme], DownloadHandler) for scheme in ("http", "https"))


def _check_download_settings(settings: BaseSettings) -> None:
    _refuse_changes(settings, OTHER_SETTINGS)
    _require_statuses(settings, "RETRY_HTTP_CODES")
    named = {
        key if isinstance(key, str) else global_object_name(key)
        for key in settings.getdict("DOWNLOADER_MIDDLEWARES")
    }
    for name, switch in _SWITCHES.items():
        if f"scrapy.downloadermiddlewares.{name}" in named and settings.getbool(switch):
            why = f"readcrawl has its own {name.partition('.')[2]}; use {switch}"
            raise _refusal("DOWNLOADER_MIDDLEWARES", why)
    if predicate := settings["PLAYWRIGHT_ABORT_REQUEST"]:
        try:
            load_object(predicate)
        except (ImportError, NameError, TypeError, ValueError) as error:
            raise _refusal("PLAYWRIGHT_ABORT_REQUEST", str(error)) from None
    try:
        options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    except (TypeError, ValueError):
        raise UsageError("PLAYWRIGHT_LAUNCH_OPTIONS must be a JSON object") from None
    if "proxy" in options or _ROUTES_TRAFFIC.search(str(options.get("args"))):
        why = "its traffic must pass the address guard; for a proxy, set https_proxy"
        raise _refusal("PLAYWRIGHT_LAUNCH_OPTIONS", why)


def _refuse_changes(settings: BaseSettings, table: dict[str, str]) -> None:
    for why, names in table.items():
        for name in names.split():
            if settings.getpriority(name) and not _is_unchanged(settings, name):
                raise _refusal(name, why)


def _is_unchanged(settings: BaseSettings, name: str) -> bool:
    fixed = _FIXED[name] if name in _FIXED else getattr(default_settings, name, None)
    read: dict[type, Callable[[str], object]]
    read = {bool: settings.getbool, int: settings.getint, list: settings.getlist}
    read[float] = settings.getfloat
    with suppress(ValueError):
        return bool(read.get(type(fixed), settings.get)(name) == fixed)
    return False


def _require_statuses(settings: BaseSettings, name: str) -> None:
    if not all(str(one).strip().isdecimal() for one in settings.getlist(name)):
        raise _refusal(name, "give numbers, separated by commas")


def _require(settings: BaseSettings, name: str, base: type, why: str) -> None:
    if not _is_a(settings[name], base):
        raise _refusal(name, f"{why}, or name a subclass of {base.__name__}")


def _is_a(path: str | type | None, base: type) -> bool:
    with suppress(ImportError, NameError, TypeError, ValueError):
        return path is not None and issubclass(load_object(path), base)
    return False


def _refusal(name: str, why: str) -> UsageError:
    return UsageError(f"{name} cannot be set like this: {why}")
