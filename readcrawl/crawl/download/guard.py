"""Which addresses a request may reach. Trust follows who named the address."""

import asyncio
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self

from scrapy import Request
from scrapy.settings import BaseSettings

from readcrawl.crawl.context import THE_PROJECTS_CHOICE, Context
from readcrawl.crawl.failures import Refusal
from readcrawl.hosts import AllowedHosts
from readcrawl.model import Outcome
from readcrawl.urls import InvalidUrl, host_of, page_key


@dataclass(frozen=True, slots=True)
class Rule:
    """Where one host name may resolve to."""

    trusted: bool
    allowed: AllowedHosts

    def permits(self, text: str) -> bool:
        return self.trusted or bool(text and self.allowed.permits(text))

    def check(self, address: str) -> None:
        if not self.permits(address):
            kind = "a private address" if self.allowed.public else "not an allowed host"
            raise Refusal(Outcome.BLOCKED, f"{address} is {kind}; see READCRAWL_ALLOW_HOSTS")

    async def addresses(self, host: str, port: int) -> list[str]:
        """The addresses of `host` that may be reached. Connect to these, not to the name."""
        # No DNS query is made for a name that cannot be permitted whatever it resolves to.
        if not (self.trusted or self.allowed.public):
            try:
                ip_address(host)
            except ValueError:
                raise Refusal(Outcome.BLOCKED, f"{host} is not an allowed host") from None
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = [str(info[4][0]) for info in found]
        permitted = [address for address in addresses if self.permits(address)]
        if not permitted:
            self.check(addresses[0])
        return permitted


class Guard:
    def __init__(
        self, allowed: list[str], *, public: bool = True, trusts_requests: bool = False
    ) -> None:
        self._trusts_requests = trusts_requests
        # The page keys of the operator's own list.
        self.listed_pages: set[str] = set()
        self._allowed = AllowedHosts(allowed, public=public)

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls(
            settings.getlist("READCRAWL_ALLOW_HOSTS"),
            public=settings.getbool("READCRAWL_ALLOW_PUBLIC"),
            trusts_requests=settings.getbool("READCRAWL_TRUST_REQUESTS"),
        )

    def rule_for(self, request: Request) -> Rule:
        host, trusted_host = host_of(request.url), Context.of(request).trusted_host
        if trusted_host == THE_PROJECTS_CHOICE:
            trusted_host = host if self._trusts_requests else None
        if trusted_host not in (None, host):
            # A redirect to another line of the list goes where the operator pointed.
            with suppress(InvalidUrl):
                if page_key(request.url) in self.listed_pages:
                    trusted_host = host
        return self.rule_for_host(host, trusted_host)

    def rule_for_host(self, host: str, trusted_host: str | None) -> Rule:
        return Rule(host == trusted_host or host in self._allowed.names, self._allowed)
