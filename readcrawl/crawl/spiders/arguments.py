"""The spider's arguments, checked before anything is fetched or written."""

import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from scrapy.settings import BaseSettings

from readcrawl.crawl.browser.comparing import RENDER_MODES
from readcrawl.crawl.cache.freshness import parse_refresh
from readcrawl.crawl.download.guard import Guard
from readcrawl.crawl.site_settings import load_into
from readcrawl.crawl.unsupported import check_settings
from readcrawl.extraction.job import EXTRACTORS
from readcrawl.extraction.pdf_options import checked_languages, checked_range
from readcrawl.model import SMALLEST_CHUNK, UsageError, chosen_fields, hint
from readcrawl.option_values import parse_choice, parse_count, parse_flag, parse_seconds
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


_Parser = Callable[[str, object], object]

# Each argument overrides a setting.
ARGUMENTS: dict[str, tuple[str, _Parser]] = {
    "refresh": ("READCRAWL_REFRESH", lambda _, value: parse_refresh(value)),
    "cache_dir": ("HTTPCACHE_DIR", _path),
    "reset_cache": ("READCRAWL_RESET_CACHE", parse_flag),
    "render": ("READCRAWL_RENDER", partial(parse_choice, RENDER_MODES)),
    "min_length": ("READCRAWL_MIN_LENGTH", partial(parse_count, 0)),
    "extractor": ("READCRAWL_EXTRACTOR", partial(parse_choice, EXTRACTORS)),
    "pdf_pages": ("READCRAWL_PDF_PAGES", checked_range),
    "ocr": ("READCRAWL_OCR", parse_flag),
    "ocr_languages": ("READCRAWL_OCR_LANGUAGES", _name),
    "markdown": ("READCRAWL_MARKDOWN", parse_flag),
    "chunks": ("READCRAWL_CHUNKS", partial(parse_count, SMALLEST_CHUNK)),
    "comments": ("READCRAWL_COMMENTS", parse_flag),
    "links": ("READCRAWL_LINKS", parse_flag),
    "images": ("READCRAWL_IMAGES", parse_flag),
    "report": ("READCRAWL_REPORT", _path),
    "only_new": ("READCRAWL_ONLY_NEW", _name),
    "changed": ("READCRAWL_CHANGED", parse_flag),
    "since": ("READCRAWL_SINCE", _moment),
    "per_source": ("READCRAWL_PER_SOURCE", partial(parse_count, 0)),
    "save_to": ("READCRAWL_SAVE_TO", _name),
    "due": ("READCRAWL_DUE", parse_flag),
    "wayback": ("READCRAWL_WAYBACK", parse_flag),
    "follow": ("READCRAWL_FOLLOW", parse_flag),
    "limit": ("READCRAWL_LIMIT", partial(parse_count, 1)),
    "depth": ("READCRAWL_DEPTH", partial(parse_count, 0)),
    "include": ("READCRAWL_INCLUDE", _globs),
    "exclude": ("READCRAWL_EXCLUDE", _globs),
    "fields": ("READCRAWL_FIELDS", _fields),
    "sites": ("READCRAWL_SITES", _path),
    "cookies": ("READCRAWL_COOKIES", _path),
}
_OTHER_SETTINGS: dict[str, _Parser] = {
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


def parse_own_settings(settings: BaseSettings) -> None:
    """For another project, whose Scrapy settings must stay as it wrote them."""
    for setting, parse in (*ARGUMENTS.values(), *_OTHER_SETTINGS.items()):
        if setting.startswith("READCRAWL_") and settings[setting] is not None:
            priority = settings.getpriority(setting) or 0
            settings.set(setting, parse(setting, settings[setting]), priority)
    _check_ocr(settings)


def _check_ocr(settings: BaseSettings) -> None:
    if settings["READCRAWL_OCR"]:
        name = "READCRAWL_OCR_LANGUAGES"
        settings.set(name, checked_languages(settings[name]), settings.getpriority(name) or 0)


def apply_arguments(arguments: Mapping[str, object], settings: BaseSettings) -> None:
    check_settings(settings)
    for name in arguments:
        # scrapyd passes arguments of its own, such as _job.
        if name not in ARGUMENTS and not name.startswith("_"):
            raise UsageError(f"unknown argument {name!r}; {hint(name, ['urls', *ARGUMENTS])}")
    for name, (setting, parse) in ARGUMENTS.items():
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
        if settings["READCRAWL_WAYBACK"] and settings[ARGUMENTS[name][0]]:
            raise UsageError(f"wayback is for the dead links of a list, and takes no {name}")
    _check_ocr(settings)
    Guard.from_settings(settings)
    load_into(settings)
