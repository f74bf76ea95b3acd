"""What one download gathers on its way through redirects and retries."""

from dataclasses import dataclass, field, replace

from scrapy import Request
from scrapy.http import Headers

from readcrawl.crawl.context import Context
from readcrawl.crawl.download.cookie_jar import CookieJar
from readcrawl.crawl.meta import meta_of
from readcrawl.model import Failure
from readcrawl.sites.secrets import Secrets
from readcrawl.store.cache import StoredResponse


@dataclass(frozen=True, slots=True)
class Replacement:
    """A new cache entry that waits until it is known to lead to an article."""

    key: str
    entry: StoredResponse
    old: StoredResponse | None
    # If False, the old entry is removed and nothing takes its place.
    may_store: bool = True


@dataclass(slots=True)
class Journey:
    # These fields start with the context's values, and grow with each address.
    came_by_https: bool
    secret_digests: frozenset[str]
    request_id: int | None

    # These fields describe the present address, by its site's rules and its robots.txt.
    render: str | None
    secrets: Secrets | None = field(default=None, repr=False)
    site_delay: float | None = None
    crawl_delay: float = 0
    robots_trouble: Failure | None = None
    sitemaps: tuple[str, ...] = ()

    # The redirects have set these cookies, of which `added_cookies` are in the Cookie header.
    cookies: CookieJar | None = None
    added_cookies: frozenset[str] = frozenset()
    # This digest of the input's login, cookies and headers is a part of `opened_by`.
    opened_as: str = ""
    # The input's address, if it set cookies and redirected here. No other input shares this page.
    opened_by: str | None = None

    # From the look-up until the reply, the cache waits for this key, and may hold an entry.
    awaited_key: str | None = None
    stored: StoredResponse | None = None
    replacements: tuple[Replacement, ...] = ()
    # The response is a miss, a hit, revalidated or stale. Its site vouched for it at this time.
    cache: str = "miss"
    fetched_at: float | None = None
    # If the site is down, this request is made again for the stored copy.
    fallback: Request | None = None
    stale_because: Failure | None = None
    # libcurl could not parse the answer, so the browser has taken the request over.
    unreadable_because: Failure | None = None

    @classmethod
    def of(cls, request: Request) -> "Journey":
        """A redirect or a retry copies the request's meta, and so goes on with the same journey."""
        meta = meta_of(request)
        if "readcrawl_journey" not in meta:
            start = Context.of(request)
            meta["readcrawl_journey"] = cls(
                start.came_by_https, start.secret_digests, start.request_id, start.wanted.render
            )
        journey: Journey = meta["readcrawl_journey"]
        return journey

    @property
    def may_render(self) -> bool:
        return self.render in ("auto", "always")

    def keep_as_fallback(self, request: Request, headers: Headers) -> None:
        # JOBDIR could not save a retry or a redirect whose meta held the spider's methods.
        copy = request.replace(headers=headers, callback=None, errback=None, dont_filter=True)
        meta_of(copy)["readcrawl_journey"] = replace(self, fallback=None)
        self.fallback = copy

    def for_stored_copy(self, request: Request, outage: Failure) -> Request | None:
        """Repeats the last request along the redirects for which the cache holds something."""
        if not self.fallback or self.stale_because:
            return None
        Journey.of(self.fallback).stale_because = outage
        return self.fallback.replace(callback=request.callback, errback=request.errback)


def end_journey(request: Request) -> None:
    """A spider may copy the meta to other requests, which must not share this one's state."""
    meta_of(request).pop("readcrawl_journey", None)


def context_after(request: Request) -> Context:
    """The context for further requests, with what this one has learnt."""
    journey = Journey.of(request)
    return replace(
        Context.of(request).like(request),
        came_by_https=journey.came_by_https,
        secret_digests=journey.secret_digests,
        request_id=journey.request_id,
    )
