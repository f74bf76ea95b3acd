"""Every key of `Request.meta` that readcrawl reads or writes, and who writes it.

All other modules go through `meta_of`, so that mypy checks each key and its type. Under the
add-on the keys lie beside a project's own, so none of ours may be as common a word as `page`.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict, cast

from scrapy import Request
from scrapy.http import Response

from readcrawl.model import Failure

if TYPE_CHECKING:
    from readcrawl.crawl.download.cookie_jar import CookieJar
    from readcrawl.crawl.items import Page
    from readcrawl.crawl.sites.secrets import Secrets
    from readcrawl.store.cache import StoredResponse


@dataclass(frozen=True, slots=True)
class Provenance:
    """Where a response came from, and when its site last vouched for it."""

    # miss, hit, revalidated or stale.
    cache: str
    fetched_at: float


@dataclass(frozen=True, slots=True)
class Shell:
    """What the plain download found, which tells the browser how much more text to wait for."""

    html: bytes
    has_article: bool


@dataclass(slots=True)
class Replacement:
    """A new cache entry that waits until it is known to lead to an article."""

    key: str
    entry: "StoredResponse"
    old: "StoredResponse | None"
    # If not, the old entry only goes.
    may_store: bool = True
    # Its digest and its result, to be stored with it.
    extraction: tuple[str, bytes] | None = None


class Meta(TypedDict, total=False):
    # By whoever makes the request.

    # The response is to be extracted, and may be rendered.
    article: bool
    # A feed or a sitemap is welcome too.
    sources: bool
    # So are the texts that a feed's entries carry.
    wants_entry_texts: bool
    # The page is being followed, so its links are read.
    wants_links: bool
    # A redirect is refused unless it keeps to this site or its subdomains.
    followed_site: str
    # Modes, in place of READCRAWL_REFRESH and READCRAWL_RENDER.
    refresh: str | float | None
    render: str | None
    # In place of READCRAWL_EXTRACTOR and READCRAWL_MIN_LENGTH.
    wanted_extractor: str | None
    wanted_min_length: int | None
    # The fields that the caller reads, if not all.
    wanted_fields: frozenset[str] | None
    # The host that the operator named, which may have a private address.
    trusted_host: str | None
    is_robots_txt: bool
    # Marks the browser retry's own request.
    served_shell: Shell
    # Marks the request for a page that a pager led to.
    is_later_page: bool
    # By `time.monotonic`: when to stop waiting for later pages, and answer with those so far.
    pager_deadline: float
    # Why the plain download failed, on a request that the browser has taken over.
    unreadable_because: Failure
    # On a server: the caller is the one user whom the sites' headers and cookies are for.
    owns_secrets: bool

    # By sites/.

    # `render` as the request's maker gave it, before any site's rule.
    asked_render: str | None
    site_delay: float | None
    # This address, or one that led here, is https.
    came_by_https: bool
    # Those of this address's site.
    site_secrets: "Secrets"
    # Of those and of all on the way here, since what follows a login is as private as the login.
    secret_digests: frozenset[str]

    # By download/.

    crawl_delay: float
    # Those that the site's robots.txt names, on a request that wants links.
    robots_sitemaps: tuple[str, ...]
    # The cookies that this input's redirects have set.
    redirect_cookies: "CookieJar"
    # Those of them that are in the Cookie header, beside the user's own.
    added_cookies: frozenset[str]
    # A digest of the input's login, cookies and headers, which is part of `opened_by`.
    opened_as: str
    # The input's address, if it set cookies and redirected here. No other input shares this page.
    opened_by: str
    # `proxy` came from the environment, and is chosen anew after a redirect.
    is_default_proxy: bool

    # By cache/.

    # For the log. It stays the same across retries, redirects and the browser.
    request_id: int
    # What the cache holds for a request. It is there from the look-up until the reply.
    stored_entry: "StoredResponse | None"
    cache_replacements: tuple[Replacement, ...]
    # The request to make again if the site is down, and why it is being made again.
    stale_fallback: Request
    stale_because: Failure
    cache_provenance: Provenance

    # By extracting/ and browser/.

    extracted_page: "Page"
    # Why the browser's result was not used.
    render_note: str
    # Why pages of the article are missing.
    pager_note: str

    # Scrapy's and scrapy-playwright's own, with the meaning that their manuals give.

    cache_timestamp: float
    dont_cache: bool
    dont_obey_robotstxt: bool
    dont_redirect: bool
    dont_retry: bool
    download_latency: float
    download_maxsize: int
    download_slot: str
    download_timeout: float
    download_warnsize: int
    playwright: bool
    proxy: str | None
    redirect_reasons: list[int | str]
    redirect_urls: list[str]
    verbatim_url: bool


# What a request for the same article must know of the secrets.
SECRETS_SO_FAR = ("owns_secrets", "came_by_https", "secret_digests")


def meta_of(message: Request | Response) -> Meta:
    return cast(Meta, message.meta)


def for_scrapy(meta: Meta) -> dict[str, Any]:
    return dict(meta)


def only(meta: Meta, *names: str) -> Meta:
    return cast(Meta, {name: value for name, value in meta.items() if name in names})
