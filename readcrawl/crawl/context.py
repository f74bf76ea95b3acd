"""What all the requests for one input share. Every request is made here, to miss nothing."""

import base64
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast
from urllib.parse import unquote_to_bytes, urlsplit

from scrapy import Request

from readcrawl.crawl.meta import Meta, meta_of
from readcrawl.model import Wanted
from readcrawl.urls import without_credentials

# As `trusted_host`, this trusts whichever host a project's own code asks for.
THE_PROJECTS_CHOICE = "*"
_OPTIONS = (
    *("refresh", "proxy", "cookiejar", "dont_cache", "dont_obey_robotstxt"),
    *("download_maxsize", "download_timeout"),
)


@dataclass(frozen=True, slots=True)
class Shell:
    """What the plain download found, which tells the browser how much more text to wait for."""

    html: bytes = field(repr=False)
    has_article: bool


@dataclass(frozen=True, slots=True)
class Context:
    # The response is to be extracted, and may be rendered.
    is_article: bool = False
    # A feed or a sitemap is welcome too, and so may be the texts that its entries carry.
    wants_sources: bool = False
    wants_entry_texts: bool = False
    wants_links: bool = False
    # What one caller asks of the article. The rest is left to the site's rule and the settings.
    wanted: Wanted = field(default=Wanted(""), repr=False)
    # By `time.monotonic`: when to stop waiting for later pages, and answer with those so far.
    deadline: float | None = None

    # The operator named this host, so it may have a private address.
    trusted_host: str | None = None
    # A redirect is refused unless it keeps to this site or its subdomains.
    followed_site: str | None = None
    # An address that led here was https, so no secret may be sent in the clear.
    came_by_https: bool = False
    # These secrets were sent on the way here. What follows a login is as private as the login.
    secret_digests: frozenset[str] = frozenset()

    # The proxy, the refresh mode and the other keys of `Request.meta` that every request gets.
    options: Meta = field(default_factory=Meta)
    proxy_login: bytes | None = field(default=None, repr=False)
    # The id in the log. It lasts across retries, redirects, the browser and later pages.
    request_id: int | None = None

    # These say what one request is for, if not for the input itself.
    is_robots_txt: bool = False
    is_later_page: bool = False
    shell: Shell | None = None

    @classmethod
    def of(cls, request: Request) -> "Context":
        """A project's own request has no context, so one is made from its meta keys."""
        meta = meta_of(request)
        return meta.get("readcrawl_context") or cls(
            is_article=bool(meta.get("article")),
            trusted_host=meta.get("trusted_host", THE_PROJECTS_CHOICE),
        )

    def like(self, request: Request) -> Self:
        """A copy with the options of `request`, which any middleware may have set."""
        options = {name: one for name, one in meta_of(request).items() if name in _OPTIONS}
        login = request.headers.get("Proxy-Authorization")
        return replace(self, options=cast(Meta, options), proxy_login=login)

    def for_a_later_page(self, *, is_rendered: bool) -> Self:
        """Where the first page needed the browser, so will the others."""
        wanted = replace(self.wanted, render="always") if is_rendered else self.wanted
        return replace(
            self, is_later_page=True, wanted=wanted, wants_sources=False, wants_links=False
        )

    def request(self, url: str, **arguments: Any) -> Request:
        """`url` must be normalized. The other arguments are those of Scrapy's `Request`."""
        meta = {**self.options, "readcrawl_context": self, "verbatim_url": True}
        if self.is_article:
            meta["article"] = True
        if self.shell:
            meta |= {"playwright": True, "dont_retry": True}
        request = Request(without_credentials(url), meta=meta, dont_filter=True, **arguments)
        if (parts := urlsplit(url)).username is not None:
            # In a header, the password reaches no export, log or cache entry.
            login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
            request.headers["Authorization"] = b"Basic " + base64.b64encode(login)
        if self.proxy_login:
            request.headers["Proxy-Authorization"] = self.proxy_login
        return request
