"""Which proxy a connection takes: the request's own, or the one that the environment names."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.settings import BaseSettings

from readcrawl.crawl.meta import meta_of


class Proxies:
    """Scrapy's middleware would keep the first address's proxy after a redirect, and knows
    neither `all_proxy` nor ranges in `no_proxy`.
    """

    def __init__(self, settings: BaseSettings) -> None:
        self._named = getproxies() if settings.getbool("HTTPPROXY_ENABLED") else {}
        self._direct_ranges = []
        for entry in self._named.get("no", "").replace(",", " ").split():
            with suppress(ValueError):
                self._direct_ranges.append(
                    ip_network(entry.replace("[", "").replace("]", ""), False)
                )

    def choose(self, request: Request, host: str, *schemes: str) -> str | None:
        """The proxy for a connection to `host`, from the first scheme that has a proxy."""
        if "proxy" in (meta := meta_of(request)):
            proxy = meta["proxy"]
        else:
            proxy = next(filter(None, map(self._named.get, (*schemes, "all"))), None)
            proxy = None if proxy and self._is_direct(host) else proxy
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy

    def _is_direct(self, host: str) -> bool:
        with suppress(ValueError):
            if any(ip_address(host) in one for one in self._direct_ranges):
                return True
        return bool(proxy_bypass(host))
