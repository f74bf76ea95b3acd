"""Plain downloads through libcurl, with the address checked as each socket is made.

Scrapy's own handlers resolve names out of a request's sight, so they cannot apply a rule that
depends on who named the address.
"""

import asyncio
import socket
import time
from contextlib import closing, suppress
from dataclasses import replace
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import pycurl
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.settings import BaseSettings
from scrapy.utils.datatypes import LocalCache

from readcrawl.bodies import ACCEPTED, Ending
from readcrawl.crawl.context import Context
from readcrawl.crawl.download import certificates
from readcrawl.crawl.download.cookie_jar import as_pair
from readcrawl.crawl.download.credentials import basic_login
from readcrawl.crawl.download.guard import Rule
from readcrawl.crawl.download.proxies import Proxies
from readcrawl.crawl.download.reply import Reply
from readcrawl.crawl.failures import BrokenOff, Refusal, TransientRefusal
from readcrawl.crawl.journey import Journey
from readcrawl.crawl.meta import meta_of
from readcrawl.model import Outcome

_NAMES_KEPT_FOR = 300
_REMEMBERED_HOSTS = 10_000
_IDLE_CONNECTIONS = 200
_IDLE_SECONDS = 2

Options = dict[int, Any]


class HttpClient:
    def __init__(self, settings: BaseSettings) -> None:
        self._settings, self._proxies = settings, Proxies(settings)
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._accepted = ACCEPTED if settings.getbool("COMPRESSION_ENABLED") else None
        self._options: Options = {
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            # `Proxies` has read the environment already.
            pycurl.PROXY: "",
            pycurl.NOPROXY: "",
            pycurl.MAXAGE_CONN: _IDLE_SECONDS,
            pycurl.BUFFERSIZE: 128 * 1024,
            **certificates.options(settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")),
        }
        # A pool for each rule, so that nobody inherits a connection they could not have made.
        self._pools: dict[Rule, pycurl.AsyncCurlMulti] = {}
        self._names: LocalCache[tuple[str, Rule], tuple[float, list[str]]]
        self._names = LocalCache(_REMEMBERED_HOSTS)
        # By site, the certificates that its server leaves out of its chain.
        self._issuers: LocalCache[str, bytes] = LocalCache(_REMEMBERED_HOSTS)

    async def fetch(self, request: Request, rule: Rule) -> Response:
        seconds = meta_of(request).get("download_timeout", self._timeout)
        try:
            async with asyncio.timeout(seconds):
                try:
                    return await self._fetch_whole(request, rule)
                except certificates.UnknownIssuer:
                    self._issuers[urlsplit(request.url).netloc] = await self._missing(request, rule)
                    return await self._fetch_whole(request, rule)
        except Refusal as refusal:
            # The traceback would keep the reply and its bytes in memory.
            raise refusal.with_traceback(None) from None
        except TimeoutError:
            detail = f"no complete answer within {seconds:g} s"
            raise TransientRefusal(Outcome.TIMEOUT, detail) from None

    async def close(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _fetch_whole(self, request: Request, rule: Rule) -> Response:
        reply = Reply(request, self._settings)
        response = await self._fetch(request, rule, reply, pycurl.CURL_HTTP_VERSION_NONE)
        if reply.ending is not Ending.WHOLE and not reply.is_http1 and request.method == "GET":
            # libcurl takes an HTTP/2 stream that was reset with NO_ERROR for one that ended.
            # HTTP/1.1 can tell, if the server speaks it. A form must not be sent twice for that.
            again = Reply(request, self._settings)
            try:
                second = await self._fetch(request, rule, again, pycurl.CURL_HTTP_VERSION_1_1)
                if second.status == response.status:
                    response, reply = second, again
            except Refusal:
                if again.status == response.status:
                    raise
        if reply.ending is Ending.BROKEN_OFF:
            raise BrokenOff(response)
        return response

    async def _fetch(self, request: Request, rule: Rule, reply: Reply, version: int) -> Response:
        started = time.monotonic()
        options, address = await self._route(request, rule)
        options[pycurl.HTTP_VERSION] = version
        options |= _message(request, self._accepted)
        options[pycurl.PREREQFUNCTION] = reply.note_request
        options[pycurl.SOCKOPTFUNCTION] = reply.note_connection
        options |= {pycurl.HEADERFUNCTION: reply.add_line, pycurl.WRITEFUNCTION: reply.add_bytes}
        if (issuers := self._issuers.get(urlsplit(request.url).netloc)) is not None:
            options[pycurl.CAINFO_BLOB] = certificates.all_roots() + issuers
        curl = pycurl.Curl()
        try:
            error = await self._perform(curl, options, rule)
            meta_of(request)["download_latency"] = reply.began_at - started
            peer = curl.getinfo(pycurl.PRIMARY_IP) if address is None else address
            return reply.response(error, ip_address(peer) if peer else None)
        finally:
            # Scrapy leaves an error in a reference cycle, and its traceback holds this frame.
            reply.body.clear()
            curl.close()

    async def _route(self, request: Request, rule: Rule) -> tuple[Options, str | None]:
        """How to connect, and behind a proxy the address that was checked, if one had to be."""
        url = urlsplit(request.url)
        host, port = url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
        whole = request.url.partition("#")[0]
        proxy = self._proxies.choose(request, host, url.scheme)
        # libcurl would change the case of escapes. Only an HTTP proxy gets the whole address.
        is_relayed = url.scheme == "http" and proxy and not proxy.startswith("socks")
        target = whole if is_relayed else (url.path or "/") + "".join(whole.partition("?")[1:])
        options = {**self._options, pycurl.URL: whole, pycurl.REQUEST_TARGET: target}
        # libcurl would send its own User-Agent in CONNECT, and if the request has none.
        options[pycurl.USERAGENT] = request.headers.get("User-Agent") or b""
        if proxy:
            options |= _proxy_options(proxy, request)
            # The proxy resolves the name itself, so this is as close as the check can get.
            return options, "" if rule.trusted else (await self._addresses(host, port, rule))[0]
        if not _is_address(host):
            # Not libcurl's resolver: a few dead name servers would take all of its threads.
            found = await self._addresses(host, port, rule)
            listed = ",".join(f"[{one}]" if ":" in one else one for one in found)
            options[pycurl.RESOLVE] = [f"+{host}:{port}:{listed}"]
        return options, None

    async def _addresses(self, host: str, port: int, rule: Rule) -> list[str]:
        expires, found = self._names.get((host, rule), (0, []))
        if expires < time.monotonic():
            try:
                found = await rule.addresses(host, port)
            except OSError:
                detail = f"the host name {host} was not found"
                raise TransientRefusal(Outcome.NETWORK_ERROR, detail) from None
            self._names[host, rule] = time.monotonic() + _NAMES_KEPT_FOR, found
        return found

    async def _perform(
        self, curl: pycurl.Curl, options: Options, rule: Rule
    ) -> tuple[int, str] | None:
        """libcurl's error code and message, if it failed."""
        refused: list[str] = []

        def open_socket(_: int, address: Any) -> socket.socket | int:
            if options[pycurl.PROXY] or rule.permits(address.addr[0]):
                # On a machine without IPv6, libcurl goes on to the next address.
                with suppress(OSError):
                    return socket.socket(address.family, address.socktype, address.protocol)
            else:
                refused.append(address.addr[0])
            return int(pycurl.SOCKET_BAD)

        for option, value in {**options, pycurl.OPENSOCKETFUNCTION: open_socket}.items():
            curl.setopt(option, value)
        if rule not in self._pools:
            self._pools[rule] = pycurl.AsyncCurlMulti()
            self._pools[rule].setopt(pycurl.M_MAXCONNECTS, _IDLE_CONNECTIONS)
        try:
            await self._pools[rule].perform(curl)
        except pycurl.error as error:
            for address in refused:
                rule.check(address)
            return error.args[0], error.args[1]
        return None

    async def _missing(self, request: Request, rule: Rule) -> bytes:
        """Browsers fetch the issuers that a server leaves out, from where its certificate says."""
        options, _ = await self._route(request, rule)
        with closing(pycurl.Curl()) as curl:
            # Only the handshake: nothing is sent to a server that has not been verified.
            options |= {**certificates.options(verifies=False), pycurl.CONNECT_ONLY: True}
            options[pycurl.OPT_CERTINFO] = True
            await self._perform(curl, options, rule)
            chain = [dict(one)["Cert"] for one in curl.getinfo(pycurl.INFO_CERTINFO)]

        async def download(url: str) -> bytes:
            asked = Context().like(request).request(url)
            asked.headers["User-Agent"] = request.headers.get("User-Agent")
            meta_of(asked)["download_maxsize"] = 100_000
            is_same_host = urlsplit(url).hostname == urlsplit(request.url).hostname
            own_rule = replace(rule, trusted=rule.trusted and is_same_host)
            return (await self._fetch_whole(asked, own_rule)).body

        return await certificates.missing_issuers(chain[-1], download) if chain else b""


def _message(request: Request, accepted: str | None) -> Options:
    # A header without a value keeps libcurl from sending its own.
    lines = [b"Accept:", b"Expect:", b"Content-Type:"]
    if accepted and "Accept-Encoding" not in request.headers:
        lines.append(f"Accept-Encoding: {accepted}".encode())
    for name, values in _with_secrets(request).items():
        if name != b"Proxy-Authorization":
            lines += (b" ".join((name + b": " + value).splitlines()) for value in values)
    options: Options = {pycurl.HTTPHEADER: lines}
    if request.method != "GET":
        options[pycurl.CUSTOMREQUEST] = request.method
        is_head = request.method == "HEAD"
        options |= {pycurl.NOBODY: True} if is_head else {pycurl.POSTFIELDS: request.body}
    return options


def _with_secrets(request: Request) -> Headers:
    if (secrets := Journey.of(request).secrets) is None:
        return request.headers
    headers = request.headers.copy()
    for name, value in secrets.headers_for(request.url).items():
        # A login in the address itself overrides the site's rule.
        if name.lower() != "authorization" or name not in headers:
            headers[name] = value
    # A cookie that a redirect has just set replaces the one in the file.
    pairs = [one.strip() for line in headers.getlist("Cookie") for one in line.split(b";")]
    newer = {pair.partition(b"=")[0] for pair in pairs}
    cookies = secrets.cookies_for(request.url)
    given = [as_pair(one).encode() for one in cookies if one.name.encode() not in newer]
    if given:
        headers["Cookie"] = b"; ".join(given + pairs)
    return headers


def _proxy_options(proxy: str, request: Request) -> Options:
    """The login goes apart from the address, which libcurl may quote in an error."""
    scheme, _, rest = proxy.partition("://")
    written, _, address = rest.rpartition("@")
    options: Options = {pycurl.PROXY: f"{scheme}://{address}"}
    user, password = map(unquote_to_bytes, written.partition(":")[::2])
    if login := (user, password) if written else basic_login(request, "Proxy-Authorization"):
        options |= {pycurl.PROXYUSERNAME: login[0], pycurl.PROXYPASSWORD: login[1]}
    elif header := request.headers.get("Proxy-Authorization"):
        options[pycurl.PROXYHEADER] = [b"Proxy-Authorization: " + b" ".join(header.splitlines())]
    return options


def _is_address(host: str) -> bool:
    return ":" in host or host.replace(".", "").isdigit()
