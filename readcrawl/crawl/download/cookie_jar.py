"""The cookies of one input's redirects, read as leniently as RFC 6265, 5.2 asks.

Python's own jar drops a cookie for an attribute that it cannot read, and aiohttp's removes quotes.
libcurl's works only inside a transfer, and each redirect is a request of its own, whose cookies
must be known before the cache is asked.
"""

import re
import time
from dataclasses import replace
from http.cookiejar import http2time  # type: ignore[attr-defined]
from urllib.parse import urlsplit

from readcrawl.sites.secrets import Cookie, Secrets
from readcrawl.urls import host_of

_CONTROL = re.compile("[\0-\x08\x0a-\x1f\x7f]")
_LONGEST_COOKIE = 4096
_MOST_COOKIES = 180


class CookieJar:
    def __init__(self) -> None:
        # Each key is the cookie without its value.
        self._cookies: dict[Cookie, Cookie] = {}

    def take(self, url: str, set_cookie: str) -> None:
        pair, *rest = set_cookie.split(";")
        name, equals, value = (part.strip(" \t") for part in pair.partition("="))
        if len(pair) > _LONGEST_COOKIE or _CONTROL.search(pair) or not (name or value):
            return
        if not equals:
            name, value = "", name
        attributes = (one.partition("=") for one in rest)
        given = {key.strip().lower(): text.strip() for key, _, text in attributes}
        host, domain = host_of(url).removesuffix("."), given.get("domain", "").lower().strip(".")
        if not (path := given.get("path", "")).startswith("/"):
            path = urlsplit(url).path.rpartition("/")[0] or "/"
        key = Cookie(domain or host, name, "", "secure" in given, bool(domain), path)
        if key.domain == host or ("." in domain and key.covers(host)):
            self._cookies.pop(key, None)
            if not _has_expired(given) and len(self._cookies) < _MOST_COOKIES:
                self._cookies[key] = replace(key, value=value)

    def pairs_for(self, url: str) -> list[str]:
        # A Secure cookie replaces a plain one of its name only where it may be sent.
        is_https = url.startswith("https:")
        usable = tuple(one for one in self._cookies.values() if is_https or not one.is_secure)
        return list(map(as_pair, Secrets(usable, allows_http=True).cookies_for(url)))


def as_pair(cookie: Cookie) -> str:
    return f"{cookie.name}={cookie.value}".removeprefix("=")


def _has_expired(attributes: dict[str, str]) -> bool:
    if re.fullmatch("-?[0-9]{1,18}", age := attributes.get("max-age", "")):
        return int(age) <= 0
    expires = http2time(attributes.get("expires", ""))
    return expires is not None and expires < time.time()
