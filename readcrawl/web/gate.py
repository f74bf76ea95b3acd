"""What every request passes first: its Host, where it came from, and who sends what body."""

import errno
import re
from collections.abc import Awaitable, Callable, Hashable
from contextlib import ExitStack, closing
from functools import partial
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from readcrawl.web.body_room import Room
from readcrawl.web.request_body import SMALL_BYTES, RequestBody, too_large
from readcrawl.web.senders import LOGIN_PATHS
from readcrawl.web.services import Exposure
from readcrawl.web.spooled_reply import SpooledReply
from readcrawl.web.wallabag.protocol import CROSS_ORIGIN, error_reply, is_wallabag

MAX_BODY = 25 * 1024 * 1024
# Enough for some 500,000 articles. An upload goes to a temporary file.
MAX_UPLOAD = 16 * 1024 * 1024 * 1024

# Names that no DNS answer can give to another site.
_LOOPBACK_HOST = re.compile(r"(localhost|[\w-]+\.localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.I)
_EXTENSION = re.compile(r"(chrome|moz|safari-web)-extension://")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_DOCS_POLICY = "default-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"


class Gate:
    def __init__(
        self, app: ASGIApp, exposure: Exposure, sender_of: Callable[[Request], Awaitable[Hashable]]
    ) -> None:
        self._app = app
        self._exposure = exposure
        self._sender_of = sender_of
        # Each kind of body has a room of its own, so strangers and imports take none from the API.
        self._logins = Room(share=1 << 20, total=16 << 20)
        self._bodies = Room(share=512 << 20, total=2 << 30)
        self._uploads = Room(share=MAX_UPLOAD, total=2 * MAX_UPLOAD)
        # Few bodies are in memory at once, as each is copied several times before extraction.
        self._memory = Room(share=2 * MAX_BODY, total=3 * MAX_BODY)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if is_for_apps := is_wallabag(scope["path"]):
            # The server's address was typed into the app with a slash at its end.
            scope["path"] = re.sub("//+", "/", scope["path"])
        headers, is_upload = Headers(scope=scope), scope["path"] == "/import"
        limit, room = (MAX_UPLOAD, self._uploads) if is_upload else (MAX_BODY, self._bodies)
        if scope["path"] in LOGIN_PATHS:
            limit, room = SMALL_BYTES, self._logins
        declared = int(headers.get("content-length") or 0)
        has_body = declared or "transfer-encoding" in headers
        identify = partial(self._sender_of, Request(scope)) if has_body else None
        body = RequestBody(receive, limit, room, declared, identify)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                body.is_answered = True
                replied = MutableHeaders(scope=message)
                if message["status"] == 307:
                    # The router drops a trailing slash, but knows no proxy's origin.
                    replied["Location"] = re.sub("^https?://[^/]*", "", replied["Location"])
                if scope["path"] == "/docs":
                    replied["Content-Security-Policy"] = _DOCS_POLICY
                for name, value in (_HEADERS | CROSS_ORIGIN if is_for_apps else _HEADERS).items():
                    replied.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope, headers)
        if declared > limit:
            refusal = too_large(limit)
        app: ASGIApp = self._app
        if refusal and is_for_apps:
            app = error_reply(refusal.status_code, refusal.detail)
        elif refusal:
            app = JSONResponse({"error": refusal.detail}, refusal.status_code)
        elif is_for_apps and scope["method"] == "OPTIONS":
            app = Response()
        try:
            if app is not self._app or is_upload:
                await app(scope, body.next_part, send_with_headers)
            else:
                await self._with_whole_body(scope, headers, body, send_with_headers)
        except ClientDisconnect:
            # A client that has hung up needs no answer, and is no error of ours.
            pass
        except OSError as error:
            if error.errno != errno.ENOSPC or body.is_answered:
                raise
            full = JSONResponse({"error": "the server's temporary folder is full"}, 507)
            await full(scope, receive, send_with_headers)
        finally:
            body.close()

    async def _with_whole_body(
        self, scope: Scope, headers: Headers, body: RequestBody, send: Send
    ) -> None:
        is_json = "json" in headers.get("content-type", "").lower()
        with closing(SpooledReply(send)) as reply:
            with ExitStack() as held:
                receive = partial(body.whole, self._memory, held, is_json=is_json)
                # Replies to GET are not spooled, so that reading still works when the disk is full.
                await self._app(scope, receive, send if scope["method"] == "GET" else reply.send)
            await reply.finish()

    def _refusal(self, scope: Scope, headers: Headers) -> HTTPException | None:
        host, public = headers.get("host", "").lower(), self._exposure.public_origin
        is_known = _LOOPBACK_HOST.fullmatch(host) or (public and host == urlsplit(public).netloc)
        if self._exposure.on_loopback and not is_known:
            return HTTPException(403, "unknown Host; behind a proxy, set READCRAWL_PUBLIC_URL")
        # Apps and extensions have origins of their own. No route there reads the reader's cookie.
        if is_wallabag(scope["path"]):
            return None
        # A link to a page is harmless. A GET to the API makes the server fetch.
        if scope["method"] in ("GET", "HEAD") and not scope["path"].startswith("/api"):
            return None
        if self._is_foreign(headers, host):
            return HTTPException(403, "requests from other sites are refused")
        return None

    def _is_foreign(self, headers: Headers, host: str) -> bool:
        source = headers.get("origin") or headers.get("referer")
        if source and _EXTENSION.match(source) and "authorization" in headers:
            return False
        if headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return True
        own = (f"http://{host}", f"https://{host}", self._exposure.public_origin)
        return source is not None and "/".join(source.lower().split("/")[:3]) not in own
