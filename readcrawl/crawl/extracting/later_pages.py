"""Follows an article's pager, and puts the joined article in place of its first page."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from readcrawl.crawl.items import Arrival
from readcrawl.extraction.completeness.continuation import adds_only_comments, continues, repeats
from readcrawl.extraction.job import JoinJob, Result
from readcrawl.model import CUT_OFF, MISSING_PAGES, PAYWALL, Article, Failure, as_failure
from readcrawl.urls import host_of, page_key
from readcrawl.workers.pool import ExtractionPool

FetchPage = Callable[[str], Awaitable[Result]]

# The article's `cache` is the first of these that any of its pages has.
_CACHE_ORDER = ("stale", "miss", "revalidated", "hit")


@dataclass(frozen=True, slots=True)
class _Ending:
    partial: str | None = None
    note: str | None = None


async def join_later_pages(
    arrival: Arrival, fetch: FetchPage, pool: ExtractionPool, limit: int
) -> None:
    page = arrival.page
    page.result = result = page.result and (page.result.for_caller or page.result)
    if not result or not isinstance(first := result.value, Article):
        return
    if first.partial != MISSING_PAGES:
        return
    results = [result]
    if result.missing:
        ending = _Ending(MISSING_PAGES, result.missing)
    elif page.fetch_context.wants_links and result.is_index:
        # An index's later pages are visited as links, and are not joined.
        ending = _Ending(MISSING_PAGES)
    elif result.pager.has_previous:
        ending = _Ending(MISSING_PAGES, "this is not the article's first page")
    else:
        ending = await _follow(results, fetch, limit)
    joined = await _joined(_articles(results), pool)
    if isinstance(joined, Failure):
        ending, joined = _Ending(MISSING_PAGES, f"joining its pages: {joined.detail}"), first
    keep_missed = any(one.keep_missed for one in results)
    page.result = replace(result, value=joined.marked(ending.partial), keep_missed=keep_missed)
    page.is_personal, arrival.pager_note = joined.is_personal, ending.note


async def _follow(results: list[Result], fetch: FetchPage, limit: int) -> _Ending:
    """Adds each page that continues the article to `results`."""
    while url := (before := results[-1].pager).next_url:
        number, articles = len(results) + 1, _articles(results)
        if url == articles[-1].url:
            # A last page may have a "Next" that leads to itself.
            break
        if number > limit:
            return _Ending(MISSING_PAGES, f"READCRAWL_MAX_PAGES is {limit}")
        found = await fetch(url)
        found = found.for_caller or found
        if not isinstance(article := found.value, Article):
            return _Ending(MISSING_PAGES, f"page {number}: {as_failure(article).detail}")
        if _has_strayed(article, articles):
            return _Ending(MISSING_PAGES, f"page {number} redirects elsewhere")
        if adds_only_comments(articles[-1], before, found.pager):
            return _Ending()
        if repeats(articles[-1], article):
            # A site that ignores the page number shows the first page's pager again. With another
            # pager, the article is whole, and something else is paged below it.
            is_ignored = found.pager.next_url == url or found.pager.number == 1
            if number == 2 and not is_ignored:
                return _Ending()
            return _Ending(MISSING_PAGES, f"page {number} repeats the one before")
        if not continues(articles[0], results[0].pager, article, found.pager):
            if before.is_explicit or (before.has_next and found.pager.has_previous):
                return _Ending(MISSING_PAGES, f"page {number} seems to be another article")
            break
        results.append(found)
        if article.partial in (PAYWALL, CUT_OFF):
            return _Ending(article.partial)
    is_stuck = before.has_next and not before.next_url
    if is_stuck or len(results) < max(one.pager.count for one in results):
        return _Ending(MISSING_PAGES, f"no link leads to page {len(results) + 1}")
    return _Ending()


def _articles(results: list[Result]) -> list[Article]:
    return [one.value for one in results if isinstance(one.value, Article)]


async def _joined(articles: list[Article], pool: ExtractionPool) -> Article | Failure:
    if len(articles) == 1:
        return articles[0]
    joined = (await pool.extract(JoinJob(tuple(articles)))).value
    if not isinstance(joined, Article):
        return as_failure(joined)
    decisions = {one.cache for one in articles}
    # Comments may stand under the last page alone, or under every page.
    comments = dict.fromkeys(one.comments for one in articles if one.comments)
    return replace(
        joined,
        comments="\n\n".join(comments) or joined.comments,
        cache=next((one for one in _CACHE_ORDER if one in decisions), None),
        fetched_at=min(filter(None, (one.fetched_at for one in articles)), default=None),
        rendered=any(one.rendered for one in articles),
        is_personal=any(one.is_personal for one in articles),
    )


def _has_strayed(page: Article, earlier: list[Article]) -> bool:
    """Whether a redirect led to another site, or back to a page that is joined already."""
    here, start = (host_of(one.url or "").removeprefix("www.") for one in (page, earlier[0]))
    return here != start or page_key(page.url or "") in {page_key(one.url or "") for one in earlier}
