"""Plain downloads, with the address checked as each socket is made.

Scrapy's own handlers resolve names out of a request's sight, so they cannot apply a rule that
depends on who named the address.
"""

import asyncio
import errno
import logging
import os
import socket
import ssl
import time
from functools import cache, partial
from ipaddress import ip_address

import aiohttp
import certifi
from aiohttp.client_proto import ResponseHandler
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings
from yarl import URL

from readcrawl.crawl.download.guard import Rule
from readcrawl.crawl.download.media_types import unwanted_type
from readcrawl.crawl.failures import Refusal, TransientRefusal
from readcrawl.crawl.meta import meta_of
from readcrawl.model import Outcome

_MAX_HEADER_BYTES = 128 * 1024

logger = logging.getLogger(__name__)


class HttpClient:
    def __init__(self, settings: BaseSettings) -> None:
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._warn_size = settings.getint("DOWNLOAD_WARNSIZE")
        self._unsent = () if settings.getbool("COMPRESSION_ENABLED") else ("Accept-Encoding",)
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._verifies = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        # A pool for each rule, so that nobody inherits a connection they could not have made.
        self._sessions: dict[Rule | None, aiohttp.ClientSession] = {}

    async def fetch(self, request: Request, rule: Rule) -> Response:
        seconds = meta_of(request).get("download_timeout", self._timeout)
        try:
            async with asyncio.timeout(seconds):
                return await self._fetch(request, rule)
        except Refusal as refusal:
            # The traceback would keep the reply and its buffered bytes in memory.
            raise refusal.with_traceback(None) from None
        except TimeoutError:
            detail = f"no complete answer within {seconds:g} s"
            raise TransientRefusal(Outcome.TIMEOUT, detail) from None
        except aiohttp.ClientConnectorCertificateError as error:
            reason = getattr(error.certificate_error, "verify_message", error.certificate_error)
            detail = f"the TLS certificate is not valid: {reason}"
            raise Refusal(Outcome.NETWORK_ERROR, detail, outage=True) from error
        except (aiohttp.ClientError, OSError) as error:
            raise TransientRefusal(Outcome.NETWORK_ERROR, _describe(error)) from error

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _fetch(self, request: Request, rule: Rule) -> Response:
        url = URL(request.url.partition("#")[0], encoded=True)
        host, proxy, address = url.raw_host or "", meta_of(request).get("proxy"), None
        rule.check_name(host)
        if proxy and not rule.trusted:
            # The proxy resolves the name itself, so this is as close as the check can get.
            address = (await rule.addresses(host, url.port or 0))[0]
        headers = Headers(request.headers)
        proxy_login = headers.pop(b"Proxy-Authorization", None)
        started = time.monotonic()
        async with self._session(None if proxy else rule).request(
            request.method,
            url,
            data=request.body or None,
            headers=[
                (name.decode(), line.decode(errors="replace"))
                for name, lines in headers.items()
                for line in lines
            ],
            allow_redirects=False,
            proxy=proxy and _with_login(proxy, proxy_login),
        ) as reply:
            assert isinstance(reply, _Reply)
            meta_of(request)["download_latency"] = time.monotonic() - started
            body = await self._read(request, reply)
        if 0 < meta_of(request).get("download_warnsize", self._warn_size) < len(body):
            logger.warning("%s is larger than DOWNLOAD_WARNSIZE: %d bytes", request.url, len(body))
        return _response(request, reply, body, address if proxy else reply.peer)

    async def _read(self, request: Request, reply: "_Reply") -> bytes:
        if kind := unwanted_type(request, reply.status, reply.headers.get("Content-Type", "")):
            raise Refusal(Outcome.UNSUPPORTED_TYPE, f"{kind} is not HTML")
        limit = meta_of(request).get("download_maxsize", self._max_size) or float("inf")
        too_large = Refusal(Outcome.TOO_LARGE, f"the body is larger than {limit:,} bytes")
        if (reply.content_length or 0) > limit:
            raise too_large
        body = bytearray()
        try:
            # The chunks arrive decompressed, so the limit also stops a compression bomb.
            async for chunk in reply.content.iter_any():
                body += chunk
                if len(body) > limit:
                    raise too_large
            if body and reply.was_cut_short():
                raise aiohttp.ClientPayloadError
            return bytes(body)
        finally:
            # Scrapy leaves an error in a reference cycle, and its traceback holds this frame.
            body.clear()

    def _session(self, rule: Rule | None) -> aiohttp.ClientSession:
        if rule not in self._sessions:
            connector = aiohttp.TCPConnector(
                limit=0,
                ssl=self._verifies and _verifying_context(),
                ttl_dns_cache=300,
                keepalive_timeout=2,
                socket_factory=partial(_checked_socket, rule) if rule else None,
            )
            self._sessions[rule] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None),
                response_class=_Reply,
                skip_auto_headers=self._unsent,
                max_line_size=_MAX_HEADER_BYTES,
                max_field_size=_MAX_HEADER_BYTES,
            )
        return self._sessions[rule]


class _Reply(aiohttp.ClientResponse):
    """Remembers the peer, which aiohttp forgets as soon as a short body has arrived."""

    peer: str | None = None
    _stream: ResponseHandler | None = None

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        if connection.transport and (name := connection.transport.get_extra_info("peername")):
            self.peer = name[0]
        self._stream = connection.protocol
        return await super().start(connection)

    def was_cut_short(self) -> bool:
        """Where only the connection's end marks the body's, aiohttp takes a reset for that end."""
        is_framed = "Content-Length" in self.headers or "Transfer-Encoding" in self.headers
        error = None if self._stream is None else self._stream.exception()
        return not is_framed and getattr(error, "errno", None) == errno.ECONNRESET


def _checked_socket(rule: Rule, info: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = info
    rule.check(address[0])
    return socket.socket(family, kind, protocol)


@cache
def _verifying_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    # Some builds of Python, such as python.org's for macOS, come with no roots.
    context.load_verify_locations(certifi.where())
    return context


def _with_login(proxy: str, login: list[bytes] | None) -> URL:
    if not login:
        return URL(proxy)
    user = aiohttp.BasicAuth.decode(login[0].decode())
    return URL(proxy).with_user(user.login).with_password(user.password)


def _response(request: Request, reply: _Reply, body: bytes, address: str | None) -> Response:
    headers = Headers()
    for name, line in reply.raw_headers:
        if name.lower() not in (b"content-encoding", b"content-length", b"transfer-encoding"):
            headers.appendlist(name, line)
    response_class = responsetypes.from_args(headers=headers, url=request.url, body=body)
    return response_class(
        request.url,
        status=reply.status,
        headers=headers,
        body=body,
        ip_address=ip_address(address) if address else None,
    )


def _describe(error: Exception) -> str:
    match error:
        case aiohttp.ClientConnectorDNSError():
            return f"the host name {error.host} was not found"
        case aiohttp.ClientSSLError():
            return f"TLS failed: {error.os_error}"
        case aiohttp.ClientConnectorError() if (error.errno or 0) > 0:
            return f"cannot connect to {error.host}:{error.port}: {os.strerror(error.errno or 0)}"
        case aiohttp.ClientPayloadError():
            return "the body was cut short or its compression is damaged"
        case aiohttp.ClientResponseError():
            return f"the answer is not valid HTTP: {' '.join(error.message.split())[:200]}"
    return f"the connection failed: {str(error)[:200] or type(error).__name__}"
