"""A reply as libcurl hands it over, turned into a response or a refusal."""

import logging
import re
import time
from ipaddress import IPv4Address, IPv6Address

import pycurl
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings

from readcrawl.bodies import Ending, body_of
from readcrawl.crawl.cache.freshness import REDIRECTS
from readcrawl.crawl.context import Context
from readcrawl.crawl.download.certificates import UnknownIssuer
from readcrawl.crawl.download.media_types import unwanted_type
from readcrawl.crawl.failures import CUT_SHORT, Refusal, TransientRefusal, Unreadable
from readcrawl.crawl.meta import meta_of
from readcrawl.file_types import is_pdf
from readcrawl.model import Obstacle, Outcome
from readcrawl.sources.feeds.parsing import source_kind

logger = logging.getLogger(__name__)

_STATUS_LINE = re.compile(rb"HTTP/(\S+)\s+(\d{3})", re.I)
_WHOLE_RANGE = re.compile(rb"bytes 0-(\d+)/(\d+)")
_NO_GOODBYE = re.compile("unexpected (tls )?eof", re.I)
_OF_THE_TRANSFER = ("Content-Encoding", "Content-Length", "Transfer-Encoding")
# A redirect's short body is read to its end, so that the connection can be used again.
_LONGEST_REDIRECT_BODY = 16 * 1024
# libcurl uses E_FTP_WEIRD_SERVER_REPLY for any protocol, in spite of its name.
_NOT_UNDERSTOOD = (pycurl.E_FTP_WEIRD_SERVER_REPLY, pycurl.E_BAD_CONTENT_ENCODING, pycurl.E_HTTP2)
# Sitemaps and PDFs with pictures may have 50 MB, which is more than a page's limit.
_LARGE_FACTOR = 3
_STOP = 0


class Reply:
    def __init__(self, request: Request, settings: BaseSettings) -> None:
        self._request, meta = request, meta_of(request)
        self._limit = meta.get("download_maxsize", settings.getint("DOWNLOAD_MAXSIZE")) or 1 << 40
        self._page_limit = self._limit
        self._warn_size = meta.get("download_warnsize", settings.getint("DOWNLOAD_WARNSIZE"))
        self._is_asked = False
        self.is_http1 = True
        self.status = 0
        self._lines: list[bytes] = []
        # None until the last header line has come.
        self._headers: Headers | None = None
        self._refusal: Refusal | None = None
        self.began_at = time.monotonic()
        self.body = bytearray()
        self.ending = Ending.WHOLE

    def note_connection(self, *_: object) -> int:
        """libcurl starts again by itself when a connection that it kept turns out to be closed."""
        self._is_asked = False
        return int(pycurl.SOCKOPT_OK)

    def note_request(self, *_: object) -> int:
        self._is_asked = True
        return int(pycurl.PREREQFUNC_OK)

    def add_line(self, line: bytes) -> int | None:
        # Before the request comes a proxy's answer to CONNECT, and after the headers a trailer.
        if not self._is_asked or self._headers is not None:
            return None
        if not self.status and (found := _STATUS_LINE.match(line)):
            self.status, self.began_at = int(found[2]), time.monotonic()
            self.is_http1 = found[1].startswith(b"1")
        elif line[:1] in b" \t" and self._lines:
            self._lines[-1] += b" " + line.strip()
        elif line.strip():
            self._lines.append(line.strip())
        elif self.status < 200:
            self.status, self._lines = 0, []
        else:
            self._headers = headers = Headers()
            for name, _, value in (one.partition(b":") for one in self._lines):
                headers.appendlist(name.strip(), value.strip())
            self._refusal = self._objection(headers)
        return _STOP if self._refusal else None

    def add_bytes(self, chunk: bytes) -> int | None:
        self.body += chunk
        if self._is_redirect():
            return _STOP if len(self.body) > _LONGEST_REDIRECT_BODY else None
        if len(self.body) > self._limit:
            self._refusal = self._too_large()
        return _STOP if self._refusal else None

    def response(
        self, error: tuple[int, str] | None, address: IPv4Address | IPv6Address | None
    ) -> Response:
        if self._refusal and self.status < 400:
            raise self._refusal
        if self._headers is None and self.status < 400 and not error:
            if self.body:
                raise Unreadable("the answer is not valid HTTP: it has no final status")
            raise TransientRefusal(Outcome.NETWORK_ERROR, "the headers were cut short")
        headers = self._headers or Headers()
        is_chunked = b"chunked" in b",".join(headers.getlist("Transfer-Encoding")).lower()
        length = "" if is_chunked else (headers.get("Content-Length") or b"").decode("latin-1")
        is_framed = is_chunked or length.isdigit()
        # Many servers end a body by closing the connection without TLS's own goodbye.
        may_just_end = self.is_http1 and not is_framed
        is_abrupt_end = error and self.body and may_just_end and _NO_GOODBYE.search(error[1])
        # As in a browser, nothing that is wrong with its body spoils a redirect or an error.
        if self._is_redirect() or (error and self.status >= 400):
            body = b""
        elif error and not is_abrupt_end:
            raise _refusal(*error)
        else:
            body = self._content(headers, length, is_framed=is_framed)
        for name in _OF_THE_TRANSFER:
            headers.pop(name, None)
        url = self._request.url
        response_class = responsetypes.from_args(headers=headers, url=url, body=body)
        return response_class(url, self.status, headers, body, ip_address=address)

    def _objection(self, headers: Headers) -> Refusal | None:
        whole = _WHOLE_RANGE.fullmatch(headers.get("Content-Range") or b"")
        if self.status == 206 and whole and int(whole[1]) + 1 == int(whole[2]):
            self.status = 200
        content_type = (headers.get("Content-Type") or b"").decode("latin-1")
        if Context.of(self._request).is_article and "html" not in content_type.lower():
            self._limit = _LARGE_FACTOR * self._page_limit
        if kind := unwanted_type(self._request, self.status, content_type):
            detail = f"{kind} is not HTML, a PDF or text"
            return Refusal(Outcome.UNSUPPORTED_TYPE, detail, Obstacle.OTHER_TYPE)
        length = headers.get("Content-Length") or b""
        is_too_long = length.isdigit() and (len(length) > 18 or int(length) > self._limit)
        return self._too_large() if is_too_long and not self._is_redirect() else None

    def _content(self, headers: Headers, length: str, *, is_framed: bool) -> bytes:
        codings = b",".join(headers.getlist("Content-Encoding")).decode("latin-1")
        # The answer to HEAD, and a 304, give the length of a body that they do not have.
        length = "" if self._request.method == "HEAD" or self.status in (204, 304) else length
        try:
            found = body_of(
                bytes(self.body), self._limit, codings=codings, length=length, is_framed=is_framed
            )
        except ValueError:
            if self.status >= 400:
                return b""
            detail = "the body's compression is damaged"
            raise TransientRefusal(Outcome.NETWORK_ERROR, detail) from None
        if found and len(found.content) > self._page_limit and not _may_be_large(found.content):
            self._limit, found = self._page_limit, None
        if found is None:
            raise self._too_large()
        body, self.ending = found.content, found.ending if self.status < 300 else Ending.WHOLE
        if self.ending is Ending.CUT:
            raise TransientRefusal(Outcome.NETWORK_ERROR, CUT_SHORT, Obstacle.CUT_BODY)
        if 0 < self._warn_size < len(body):
            logger.warning("%s is larger than DOWNLOAD_WARNSIZE", self._request.url)
        return body

    def _is_redirect(self) -> bool:
        return self.status in REDIRECTS and "Location" in (self._headers or ())

    def _too_large(self) -> Refusal:
        return Refusal(Outcome.TOO_LARGE, f"the body is larger than {self._limit:,} bytes")


def _may_be_large(body: bytes) -> bool:
    return is_pdf(body) or bool(source_kind(body))


def _refusal(code: int, message: str) -> Refusal:
    message = " ".join(message.split())[:200]
    if code in _NOT_UNDERSTOOD:
        return Unreadable(f"the answer is not valid HTTP: {message}")
    if code == pycurl.E_PEER_FAILED_VERIFICATION:
        detail = f"the TLS certificate is not valid: {message}"
        kind = UnknownIssuer if "unable to get" in message else Refusal
        return kind(Outcome.NETWORK_ERROR, detail, outage=True)
    if code == pycurl.E_PARTIAL_FILE:
        return TransientRefusal(Outcome.NETWORK_ERROR, CUT_SHORT, Obstacle.CUT_BODY)
    return TransientRefusal(Outcome.NETWORK_ERROR, f"the connection failed: {message}")
