"""Which addresses are never told to an archive."""

import asyncio
import re
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from readcrawl.crawl.download.guard import Guard
from readcrawl.hosts import is_public
from readcrawl.urls import host_of

_PRIVATE_NAME = re.compile(
    r"^[^.]+$|\.(local|localhost|localdomain|internal|intranet|private|corp|home|lan|arpa|test"
    r"|onion|ts\.net)$"
)
_SECRET = re.compile(
    r"(?:^|[&;?])(?:[\w.-]*(?:password|passwd|secret|token|signature|api[_-]?key|sessionid)"
    r"|pass|pwd?|auth|key|sig|jwt|phpsessid)=",
    re.I,
)
_PRIVATE_HOST = "its host is private"


async def why_withheld(url: str, guard: Guard, service: str) -> str | None:
    parts, host = urlsplit(url), host_of(url).rstrip(".")
    if "@" in parts.netloc or _SECRET.search(f"{parts.path}?{parts.query}&{parts.fragment}"):
        return "it holds a password or a key"
    if (is_open := _is_public_address(host)) is not None:
        return None if is_open else _PRIVATE_HOST
    rule = guard.rule_for_host(host, None)
    # A name is trusted only if the operator has allowed it to be private.
    if rule.trusted or _PRIVATE_NAME.search(host):
        return _PRIVATE_HOST
    if not rule.allowed.public:
        # Look-ups are forbidden, so names are told only to an archive on a private network.
        is_own = _is_public_address(host_of(service)) is False
        return None if is_own else "READCRAWL_ALLOW_PUBLIC is off, so its host may be private"
    return None if all(map(_is_public_address, await _addresses(host))) else _PRIVATE_HOST


def _is_public_address(host: str) -> bool | None:
    """None if the host is a name."""
    try:
        return is_public(ip_address(host))
    except ValueError:
        return None


async def _addresses(host: str) -> list[str]:
    """A dead site's name often has no address."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [str(info[4][0]) for info in found]
