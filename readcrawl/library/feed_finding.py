"""The feeds that an address leads to, and plain words for why there are none."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import urljoin

from readcrawl.extraction.job import Links
from readcrawl.model import Failure, Obstacle, Outcome, Source

# A web page gives `Links`, which name its feeds.
FetchFeed = Callable[[str], Awaitable[Source | Links | Failure]]

WEB_PAGE = Failure(Outcome.UNSUPPORTED_TYPE, "this is a web page, not a feed")
_NO_FEED = Failure(Outcome.UNSUPPORTED_TYPE, "this is a web page, and no feed was found for it")
_INDEX = Failure(Outcome.UNSUPPORTED_TYPE, "this is an index of sitemaps, not a feed")
_MOST_OFFERED = 10
_USUAL_PLACES = ("/feed", "/rss.xml", "/atom.xml", "/index.xml", "/feed.xml")
_TROUBLES = {
    Outcome.HTTP_ERROR: "the site would not give this feed",
    Outcome.NETWORK_ERROR: "the site could not be reached",
    Outcome.TIMEOUT: "the site took too long",
    Outcome.TOO_LARGE: "the feed is too large",
    Outcome.BLOCKED: "the server may not fetch this address",
}


async def find_feeds(url: str, fetch: FetchFeed) -> dict[str, Source] | Failure:
    """Feeds by address: `url` itself, or those that its page names, or one in a usual place."""
    found = await fetch(url)
    if not isinstance(found, Links):
        found = as_feed(found)
        return found if isinstance(found, Failure) else {url: found}
    named = found.sources[:_MOST_OFFERED]
    fetched = await asyncio.gather(*map(fetch, named))
    if feeds := _distinct_feeds(zip(named, fetched, strict=True)):
        return feeds
    for place in (urljoin(url, path) for path in _USUAL_PLACES):
        if feeds := _distinct_feeds([(place, await fetch(place))]):
            return feeds
    return next((one for one in fetched if isinstance(one, Failure)), _NO_FEED)


def as_feed(fetched: Source | Links | Failure) -> Source | Failure:
    if isinstance(fetched, Links):
        return WEB_PAGE
    return _INDEX if isinstance(fetched, Source) and fetched.is_index else fetched


def in_plain_words(failure: Failure) -> str:
    if failure.status in (404, 410):
        return f"there is nothing at this address ({failure.detail})"
    if failure.outcome is Outcome.NOT_ARTICLE:
        why = failure.detail.removeprefix("a broken feed or sitemap: ")
        return f"the feed is damaged and cannot be read ({why})"
    if failure.obstacle is Obstacle.OTHER_TYPE:
        return "this is neither a feed nor a web page"
    trouble = _TROUBLES.get(failure.outcome)
    return f"{trouble} ({failure.detail})" if trouble else failure.detail


def _distinct_feeds(fetched: Iterable[tuple[str, object]]) -> dict[str, Source]:
    """Sites offer the same entries as RSS and as Atom, which is no choice to put to a reader."""
    by_entries: dict[frozenset[str], tuple[str, Source]] = {}
    for url, found in fetched:
        if isinstance(found, Source) and not found.is_sitemap:
            by_entries.setdefault(frozenset(entry.url for entry in found.entries), (url, found))
    return dict(by_entries.values())
