"""Opens a file on a web server at some byte.

One request streams all the rest. fsspec would send one for each 5 MB, for which Common Crawl blocks
an address, and would not notice a file that changes between them.
"""

import io
import os
import re
import socket
import ssl
from functools import cache
from http.client import HTTPResponse
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

import certifi

from readcrawl.hosts import AllowedHosts
from readcrawl.option_values import parse_flag
from readcrawl.sources.local.kinds import ARC, HEAD_BYTES, Kind, kind_by_name
from readcrawl.sources.remote.resuming import CHANGED, Busy, Refused, Stream
from readcrawl.urls import host_of, normalize
from readcrawl.version import VERSION

_SILENT_SECONDS = 60
_NOT_TEXT = re.compile(rb"[\0-\x08\x0e-\x1f\xfd]")
_RANGE = re.compile(r"bytes (?:(\d+)-\d+|\*)/(?:(\d+)|\*)")


def open_at(address: str, position: int) -> Stream:
    address, headers = normalize(address), {"User-Agent": f"readcrawl/{VERSION}"}
    if position:
        headers["Range"] = f"bytes={position}-"
    opener = build_opener(_GuardedRedirects(host_of(address)), HTTPSHandler(context=_tls()))
    try:
        reply: HTTPResponse = opener.open(Request(address, None, headers), timeout=_SILENT_SECONDS)
    except HTTPError as error:
        with error:
            return _after_status(error, position)
    except URLError as error:
        if isinstance(error.reason, ssl.SSLCertVerificationError):
            raise Refused(error.reason.verify_message) from error
        raise OSError(error.reason) from error
    size, start = reply.length, 0
    if span := reply.status == 206 and _RANGE.fullmatch(reply.headers.get("Content-Range", "")):
        size, start = int(span[2]) if span[2] else None, int(span[1] or 0)
    elif reply.status != 200:
        raise Refused(f"HTTP {reply.status} {reply.reason}")
    file = io.BufferedReader(reply, HEAD_BYTES)
    if not start and _is_notice(address.partition("?")[0], file.peek()):
        file.close()
        raise OSError("the server sent a web page or a notice in its place")
    # A server may ignore the range and start again.
    while start < position and (skipped := file.read(min(position - start, 1 << 20))):
        start += len(skipped)
    if start != position:
        file.close()
        raise EOFError("the server did not send the rest")
    return Stream(file, size, reply.headers.get("ETag") or reply.headers.get("Last-Modified"))


def _is_notice(name: str, head: bytes) -> bool:
    """Whether text, or nothing, came in place of an archive. Damage would look like neither."""
    is_text = not _NOT_TEXT.search(head[:100]) and not head.lstrip().startswith((b"WARC/", ARC))
    return is_text and kind_by_name(name) in (Kind.WARC, Kind.WACZ)


def _after_status(error: HTTPError, position: int) -> Stream:
    why, wait = f"HTTP {error.code} {error.reason}", error.headers.get("Retry-After", "")
    if error.code == 416:
        # Nothing lies at or after the position, and a file that ends before it has changed.
        span = _RANGE.fullmatch(error.headers.get("Content-Range", ""))
        if span and span[2] and int(span[2]) != position:
            raise Refused(CHANGED)
        return Stream(io.BytesIO(), position)
    if error.code in (408, 429) or error.code >= 500:
        raise Busy(why, int(wait) if wait.isdecimal() else 0)
    raise Refused(why)


@cache
def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


class _GuardedRedirects(HTTPRedirectHandler):
    """As in a crawl, only the host that the operator named may be private."""

    def __init__(self, named_host: str) -> None:
        self._named_host = named_host

    def redirect_request(self, *arguments: Any) -> Request | None:
        target: str = arguments[-1]
        if not (target.startswith(("http://", "https://")) and self._permits(host_of(target))):
            raise Refused(f"it redirects to {host_of(target)}; see READCRAWL_ALLOW_HOSTS")
        return super().redirect_request(*arguments)

    def _permits(self, host: str) -> bool:
        name = "READCRAWL_ALLOW_PUBLIC"
        public = parse_flag(name, os.environ.get(name) or True)
        hosts = AllowedHosts(os.environ.get("READCRAWL_ALLOW_HOSTS", "").split(","), public=public)
        if host == self._named_host or host in hosts.names:
            return True
        try:
            found = socket.getaddrinfo(host, None, flags=0 if public else socket.AI_NUMERICHOST)
        except socket.gaierror:
            if public:
                raise
            return False
        return all(hosts.permits(str(one[4][0])) for one in found)
