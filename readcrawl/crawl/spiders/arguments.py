"""The spider's arguments, checked before anything is fetched or written."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from scrapy.settings import BaseSettings

from readcrawl.crawl.cache.freshness import parse_refresh
from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.site_settings import load_into
from readcrawl.crawl.unsupported import check_settings
from readcrawl.extraction.pdf_options import checked_languages
from readcrawl.model import UsageError, chosen_fields, hint
from readcrawl.option_values import Parser, parse_choice, parse_count, parse_flag, parse_seconds
from readcrawl.saved.options import COMMON_PARSERS
from readcrawl.sites.rules import RENDER_MODES
from readcrawl.timestamps import parse_iso
from readcrawl.urls import InvalidUrl, normalize


def _delay(name: str, value: object) -> float:
    with suppress(ValueError):
        if 0 <= (seconds := float(str(value))) < math.inf:
            return seconds
    raise UsageError(f"{name} must be a number of seconds, not {value!r}")


def _path(name: str, value: object) -> str:
    return str(Path(_name(name, value)).expanduser().absolute())


def _name(name: str, value: object) -> str:
    if text := str(value).strip():
        return text
    raise UsageError(f"{name} must not be empty")


def _service(name: str, value: object) -> str:
    with suppress(InvalidUrl):
        if not set(url := normalize(str(value))) & set("?#@"):
            return url.rstrip("/")
    raise UsageError(f"{name} must be like https://web.archive.org")


def _moment(name: str, value: object) -> float:
    text = str(value).strip().lower()
    if age := re.fullmatch(r"([0-9]{1,6}) ?([hdw])", text):
        return time.time() - int(age[1]) * {"h": 1, "d": 24, "w": 168}[age[2]] * 3600
    try:
        return parse_iso(text.upper()).timestamp()
    except ValueError:
        raise UsageError(f"{name} must be like 2026-01-31, 12h, 7d or 4w, not {value!r}") from None


def _fields(name: str, value: object) -> list[str]:
    return chosen_fields(value if isinstance(value, list | tuple) else _name(name, value))


def _globs(name: str, value: object) -> list[str]:
    """`-a`, a schedule and scrapyd carry one string, in which commas or spaces part the globs."""
    given = value if isinstance(value, list | tuple) else re.split(r"[,\s]+", _name(name, value))
    globs = [_name(name, one) for one in given]
    for glob in globs:
        if not glob.startswith(("/", "*")):
            raise UsageError(f"{name} is matched with the path, like '/docs/old/*', not {glob!r}")
    return globs


ARGUMENTS: dict[str, Parser] = {
    **COMMON_PARSERS,
    **dict.fromkeys(("reset_cache", "changed", "due", "wayback", "follow"), parse_flag),
    **dict.fromkeys(("cache_dir", "report", "sites", "cookies"), _path),
    **dict.fromkeys(("ocr_languages", "only_new", "save_to"), _name),
    "refresh": lambda _, value: parse_refresh(value),
    "render": partial(parse_choice, RENDER_MODES),
    "since": _moment,
    "per_source": partial(parse_count, 0),
    "depth": partial(parse_count, 0),
    "include": _globs,
    "exclude": _globs,
    "fields": _fields,
}
_OTHER_SETTINGS: dict[str, Parser] = {
    "READCRAWL_MAX_PAGES": partial(parse_count, 1),
    "READCRAWL_WORKERS": partial(parse_count, 0),
    "READCRAWL_RENDER_PAGES": partial(parse_count, 1),
    "READCRAWL_EXTRACT_TIMEOUT": parse_seconds,
    "READCRAWL_OCR_TIMEOUT": parse_seconds,
    "READCRAWL_RENDER_TIMEOUT": parse_seconds,
    "READCRAWL_NODE_TIMEOUT": parse_seconds,
    "READCRAWL_MAX_WAIT": parse_seconds,
    "READCRAWL_WAYBACK_URL": _service,
    "READCRAWL_WAYBACK_DELAY": parse_seconds,
    "READCRAWL_ALLOW_PUBLIC": parse_flag,
    "READCRAWL_BROWSER_SANDBOX": parse_flag,
    # Scrapy reads some of these settings only at the first download, and then fails every page.
    "DOWNLOAD_MAXSIZE": partial(parse_count, 0),
    "DOWNLOAD_TIMEOUT": parse_seconds,
    "DOWNLOAD_DELAY": _delay,
    "RETRY_TIMES": partial(parse_count, 0),
    "REDIRECT_MAX_TIMES": partial(parse_count, 0),
    "METAREFRESH_MAXDELAY": partial(parse_count, 0),
    "DOWNLOAD_WARNSIZE": partial(parse_count, 0),
    "HTTPCACHE_EXPIRATION_SECS": partial(parse_count, 0),
    "HTTPCACHE_IGNORE_MISSING": parse_flag,
    "COMPRESSION_ENABLED": parse_flag,
    "COOKIES_ENABLED": parse_flag,
    "DOWNLOAD_VERIFY_CERTIFICATES": parse_flag,
    "DOWNLOAD_DELAY_JITTER": _delay,
    "HTTPPROXY_ENABLED": parse_flag,
    "CONCURRENT_REQUESTS": partial(parse_count, 0),
    "CONCURRENT_REQUESTS_PER_DOMAIN": partial(parse_count, 1),
}


def setting_of(argument: str) -> str:
    """The setting that an argument overrides."""
    return "HTTPCACHE_DIR" if argument == "cache_dir" else f"READCRAWL_{argument.upper()}"


def parse_own_settings(settings: BaseSettings) -> None:
    """For another project, whose Scrapy settings must stay as it wrote them."""
    parsers = {setting_of(name): parse for name, parse in ARGUMENTS.items()} | _OTHER_SETTINGS
    for setting, parse in parsers.items():
        if setting.startswith("READCRAWL_") and settings[setting] is not None:
            priority = settings.getpriority(setting) or 0
            settings.set(setting, parse(setting, settings[setting]), priority)
    _check_ocr(settings)


def _check_ocr(settings: BaseSettings) -> None:
    if settings["READCRAWL_OCR"]:
        name = "READCRAWL_OCR_LANGUAGES"
        settings.set(name, checked_languages(settings[name]), settings.getpriority(name) or 0)


def apply_arguments(arguments: Mapping[str, object], settings: BaseSettings) -> None:
    """Call it once: it replaces the settings with their parsed values, and reads the sites."""
    check_settings(settings)
    for name in arguments:
        # scrapyd passes arguments of its own, such as _job.
        if name not in ARGUMENTS and not name.startswith("_"):
            raise UsageError(f"unknown argument {name!r}; {hint(name, ['urls', *ARGUMENTS])}")
    for name, parse in ARGUMENTS.items():
        setting = setting_of(name)
        if name in arguments:
            settings.set(setting, parse(name, arguments[name]), "cmdline")
        elif settings[setting] is not None:
            settings.set(setting, parse(setting, settings[setting]), "cmdline")
    for setting, parse in _OTHER_SETTINGS.items():
        settings.set(setting, parse(setting, settings[setting]), "cmdline")
    for name in ("depth", "include", "exclude"):
        if name in arguments and not settings["READCRAWL_FOLLOW"]:
            raise UsageError(f"{name} goes with follow")
    for name in ("due", "follow"):
        if settings["READCRAWL_WAYBACK"] and settings[setting_of(name)]:
            raise UsageError(f"wayback is for the dead links of a list, and takes no {name}")
    _check_ocr(settings)
    Guard.from_settings(settings)
    load_into(settings)
