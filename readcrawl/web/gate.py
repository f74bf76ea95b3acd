"""What every request passes first: its Host, where it came from, and its size."""

import re
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from readcrawl.web.services import Exposure

MAX_BODY = 25 * 1024 * 1024
# Some 500,000 articles. An upload goes to a temporary file, and is read only from a logged-in user.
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
    def __init__(self, app: ASGIApp, exposure: Exposure) -> None:
        self._app = app
        self._exposure = exposure

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        limit = MAX_UPLOAD if scope["path"] == "/import" else MAX_BODY
        too_large = HTTPException(413, f"the body is larger than {limit >> 20} MB")

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                replied = MutableHeaders(scope=message)
                if scope["path"] == "/docs":
                    replied["Content-Security-Policy"] = _DOCS_POLICY
                for name, value in _HEADERS.items():
                    replied.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope, headers)
        if int(headers.get("content-length") or 0) > limit:
            refusal = too_large
        app = JSONResponse({"error": refusal.detail}, refusal.status_code) if refusal else self._app
        return await app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> HTTPException | None:
        host, public = headers.get("host", "").lower(), self._exposure.public_origin
        is_known = _LOOPBACK_HOST.fullmatch(host) or (public and host == urlsplit(public).netloc)
        if self._exposure.on_loopback and not is_known:
            return HTTPException(403, "unknown Host; behind a proxy, set READCRAWL_PUBLIC_URL")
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
