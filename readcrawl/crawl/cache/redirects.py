"""A new redirect may lead to a maintenance page, so it replaces nothing until its end is known."""

from scrapy import Request
from scrapy.http import Response

from readcrawl.crawl.cache.freshness import REDIRECTS
from readcrawl.crawl.cache.policy import RefreshPolicy
from readcrawl.crawl.cache.storage import SqliteCacheStorage
from readcrawl.crawl.failures import is_outage
from readcrawl.crawl.meta import HeldRedirect, meta_of
from readcrawl.store.cache import StoredResponse


def hold_redirect(
    storage: SqliteCacheStorage, request: Request, new: StoredResponse, old: StoredResponse | None
) -> None:
    key, meta = storage.key(request), meta_of(request)
    is_known = old is not None and _target(old) == _target(new)
    if old is None or is_known:
        storage.put(key, new)
    if not is_known:
        held = HeldRedirect(key, new, is_first=old is None)
        meta["held_redirects"] = (*meta.get("held_redirects", ()), held)


def conclude_redirects(
    storage: SqliteCacheStorage, policy: RefreshPolicy, request: Request, response: Response
) -> None:
    """They are stored if they end in a page, and forgotten if they end in an outage."""
    meta = meta_of(request)
    if "held_redirects" not in meta or response.status in REDIRECTS:
        return
    if policy.is_an_answer(response, request) and "stale_because" not in meta:
        for held in meta.pop("held_redirects"):
            if held.entry.url != request.url:
                storage.put(held.key, held.entry)
    elif is_outage(response.status):
        for held in meta["held_redirects"]:
            if held.is_first:
                storage.delete(held.key)


def _target(entry: StoredResponse) -> list[str] | None:
    return entry.headers["location"] if entry.status in REDIRECTS else None
