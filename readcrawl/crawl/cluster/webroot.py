"""scrapyd's site, closed to web pages: any page could otherwise post it an egg on loopback."""

import os
from typing import Any

from scrapyd.website import Root
from twisted.web.pages import forbidden

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class GuardedRoot(Root):  # type: ignore[misc]
    def __init__(self, config: Any, app: Any) -> None:
        super().__init__(config, app)
        has_password = os.getenv("SCRAPYD_PASSWORD") or config.get("password", "")
        address = os.getenv("SCRAPYD_BIND_ADDRESS") or config.get("bind_address", "127.0.0.1")
        # A page's own name can be made to resolve to loopback. It would not have the password.
        self._checks_host = address in _LOOPBACK and not has_password

    def getChildWithDefault(self, path: bytes, request: Any) -> Any:
        origin = request.getHeader("origin")
        is_foreign = origin is not None and origin.partition("://")[2] != request.getHeader("host")
        name = request.getRequestHostname().decode("latin-1")
        if is_foreign or (self._checks_host and name not in _LOOPBACK):
            return forbidden(message="Requests from other sites' pages are refused.")
        return super().getChildWithDefault(path, request)
