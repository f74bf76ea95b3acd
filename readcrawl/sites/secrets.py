"""The headers and cookies of one site, and which of them an address is sent.

They are never put into a Scrapy request's headers, which redirects copy and logs may show. The
transport and the browser ask for them as they send. No `repr` here shows a value.
"""

import hashlib
import time
from dataclasses import asdict, dataclass, field
from functools import cached_property
from urllib.parse import urlsplit


def domains_of(host: str) -> list[str]:
    """The host and the domains above it, longest first. An IP address has none above it."""
    labels = host.removesuffix(".").split(".")
    if labels[-1].isdigit():
        return [host]
    return [".".join(labels[start:]) for start in range(len(labels))]


@dataclass(frozen=True, slots=True)
class _Secret:
    domain: str
    name: str
    value: str = field(repr=False)
    # The header is sent over https only.
    is_secure: bool = False
    has_subdomains: bool = True

    def covers(self, host: str) -> bool:
        return self.domain in domains_of(host)[: None if self.has_subdomains else 1]


@dataclass(frozen=True, slots=True)
class Header(_Secret):
    pass


@dataclass(frozen=True, slots=True)
class Cookie(_Secret):
    path: str = "/"
    expires: float | None = None
    is_http_only: bool = True

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    def is_for_path(self, path: str) -> bool:
        """RFC 6265, 5.1.4."""
        return path == self.path or path.startswith(f"{self.path.removesuffix('/')}/")


@dataclass(frozen=True, repr=False)
class Secrets:
    all: tuple[Header | Cookie, ...]
    # False once the way to the page has been by https.
    allows_http: bool

    @property
    def digest(self) -> str:
        """Stands for the secrets in the cache's keys.

        A cookie's new date does not change it. Its expiry does: the site then shows other pages.
        """
        lapsed = (one for one in self.all if isinstance(one, Cookie) and one.has_expired)
        names = sorted((one.domain, one.path, one.name) for one in lapsed)
        return hashlib.sha256(repr((self._values_digest, names)).encode()).hexdigest()

    @cached_property
    def _values_digest(self) -> str:
        parts = sorted(repr({**asdict(one), "expires": None}) for one in self.all)
        return hashlib.sha256(repr((parts, self.allows_http)).encode()).hexdigest()

    def cookies(self) -> list[Cookie]:
        """If two cookies have the same name, domain and path, the later wins."""
        live = (one for one in self.all if isinstance(one, Cookie) and not one.has_expired)
        return list({(c.name, c.domain, c.has_subdomains, c.path): c for c in live}.values())

    def headers_for(self, url: str) -> dict[str, str]:
        """If two headers have the same name, the longer domain wins."""
        found = [one for one in self.all if isinstance(one, Header) and self._may_go(one, url)]
        found.sort(key=lambda one: len(one.domain))
        return dict({one.name.lower(): (one.name, one.value) for one in found}.values())

    def cookies_for(self, url: str) -> list[Cookie]:
        path = urlsplit(url).path or "/"
        found = (one for one in self.cookies() if self._may_go(one, url) and one.is_for_path(path))
        return sorted(found, key=lambda one: (-len(one.path), -len(one.domain)))

    def is_downgrade(self, url: str) -> bool:
        parts = urlsplit(url)
        is_own = any(one.covers(parts.hostname or "") for one in self.all)
        return is_own and parts.scheme == "http" and not self.allows_http

    def _may_go(self, secret: Header | Cookie, url: str) -> bool:
        parts = urlsplit(url)
        may_be_plain = parts.scheme == "http" and self.allows_http and not secret.is_secure
        return (parts.scheme == "https" or may_be_plain) and secret.covers(parts.hostname or "")
