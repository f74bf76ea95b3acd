"""The cookies of one input's redirects, read as leniently as RFC 6265, 5.2 asks.

Python's own jar drops a cookie for an attribute that it cannot read. aiohttp's drops a value that
is not UTF-8, and removes quotes. libcurl's works only inside a transfer, and each redirect is a
request of its own, whose cookies must be known before the cache is asked.
"""

import re
import time
from dataclasses import dataclass
from http.cookiejar import http2time  # type: ignore[attr-defined]
from urllib.parse import urlsplit

_CONTROL = re.compile("[\0-\x08\x0a-\x1f\x7f]")
_LONGEST_COOKIE = 4096
_MOST_COOKIES = 180


@dataclass(frozen=True, slots=True)
class _Scope:
    name: str
    # The domain has a dot in front if its subdomains are included.
    domain: str
    path: str
    is_secure: bool


class CookieJar:
    def __init__(self) -> None:
        self._pairs: dict[_Scope, str] = {}

    def take(self, url: str, set_cookie: str) -> None:
        pair, *rest = set_cookie.split(";")
        name, equals, value = (part.strip(" \t") for part in pair.partition("="))
        given = {
            key.strip().lower(): one.strip() for key, _, one in (a.partition("=") for a in rest)
        }
        parts = urlsplit(url)
        host, domain = parts.hostname or "", given.get("domain", "").lower().lstrip(".")
        is_foreign = domain not in ("", host) and not (
            "." in domain and host.endswith(f".{domain}")
        )
        if (
            is_foreign
            or len(pair) > _LONGEST_COOKIE
            or _CONTROL.search(pair)
            or not (name or value)
        ):
            return
        path = given.get("path", "")
        path = path if path.startswith("/") else parts.path.rpartition("/")[0] or "/"
        scope = _Scope(name, f".{domain}" if domain else host, path, "secure" in given)
        self._pairs.pop(scope, None)
        if not _has_expired(given) and len(self._pairs) < _MOST_COOKIES:
            self._pairs[scope] = name + equals + value

    def pairs_for(self, url: str) -> list[str]:
        parts = urlsplit(url)
        host, folder = parts.hostname or "", f"{parts.path}/"
        return [
            pair
            for scope, pair in sorted(self._pairs.items(), key=lambda item: -len(item[0].path))
            if (
                host == scope.domain
                or (scope.domain[0] == "." and f".{host}".endswith(scope.domain))
            )
            and folder.startswith(f"{scope.path.removesuffix('/')}/")
            and (parts.scheme == "https" or not scope.is_secure)
        ]


def _has_expired(attributes: dict[str, str]) -> bool:
    if re.fullmatch("-?[0-9]{1,18}", age := attributes.get("max-age", "")):
        return int(age) <= 0
    expires = http2time(attributes.get("expires", ""))
    return expires is not None and expires < time.time()
