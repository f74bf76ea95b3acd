"""The environment's proxy, chosen for each address along a redirect."""

from urllib.request import getproxies

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware

from readcrawl.crawl.meta import meta_of


class ProxyMiddleware(HttpProxyMiddleware):
    """Scrapy's would keep the first address's proxy for a host that `no_proxy` names, and
    knows no `all_proxy`.
    """

    def __init__(self, auth_encoding: str | None = "latin-1") -> None:
        super().__init__(auth_encoding)
        for name, given in getproxies().items():
            if name in self.proxies and "://" not in given:
                # `host:3128` is an HTTP proxy. Scrapy gives it the scheme that it is used for.
                login, url = self.proxies[name]
                self.proxies[name] = login, f"http://{url.partition('://')[2]}"
        if "all" in self.proxies:
            self.proxies = dict.fromkeys(("http", "https"), self.proxies["all"]) | self.proxies

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        meta = meta_of(request)
        if meta.pop("is_default_proxy", False):
            meta.pop("proxy", None)
        is_given = "proxy" in meta
        super().process_request(request)
        if "proxy" in meta and not is_given:
            meta["is_default_proxy"] = True
