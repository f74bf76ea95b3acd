"""Tries the browser once for a page that needs it, and keeps the better result."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from readcrawl.crawl.download.credentials import own_cookies
from readcrawl.crawl.failures import Refusal, Unreadable, failure_from, http_failure, known_failure
from readcrawl.crawl.meta import SECRETS_SO_FAR, Meta, Shell, for_scrapy, meta_of, only
from readcrawl.extraction.job import Result
from readcrawl.model import Article, Outcome

RENDER_MODES = ("auto", "never", "always")

# Sites that turn away programs, or set them a task, answer with these.
_MAY_ANSWER_A_BROWSER = (202, 403)
_INHERITED = (
    "refresh",
    "trusted_host",
    "dont_obey_robotstxt",
    "dont_cache",
    "request_id",
    "stale_because",
    "is_later_page",
    "wants_links",
    *SECRETS_SO_FAR,
    "wanted_extractor",
    "wanted_min_length",
)


class RenderMiddleware:
    """The rendered response passes the other middlewares too, and so arrives extracted."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        meta = meta_of(request)
        if meta.get("article"):
            meta["render"] = meta.get("render") or self._crawler.settings["READCRAWL_RENDER"]

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = meta_of(request)
        if (
            not meta.get("article")
            or meta.get("render") == "never"
            or "playwright" in response.flags
        ):
            return response
        plain = _result(meta)
        if plain is None:
            is_wanted = response.status in _MAY_ANSWER_A_BROWSER
        else:
            is_web_article = isinstance(plain.value, Article) and not plain.is_document
            is_wanted = plain.wants_browser or (is_web_article and meta.get("render") == "always")
        return await self._try_browser(request, response, plain) if is_wanted else response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        """The browser takes over a request whose plain answer could not be parsed."""
        meta = meta_of(request)
        if isinstance(exception, Unreadable) and meta.get("render") in ("auto", "always"):
            again = request.replace(dont_filter=True)
            taken_over = meta_of(again)
            taken_over |= {
                "playwright": True,
                "dont_retry": True,
                "unreadable_because": exception.failure,
            }
            return again
        failure = known_failure(exception) if "unreadable_because" in meta else None
        if failure and failure.outcome is Outcome.NETWORK_ERROR:
            raise Refusal(
                failure.outcome, f"{meta['unreadable_because'].detail}; browser: {failure.detail}"
            )
        return None

    async def _try_browser(
        self, request: Request, response: Response, plain: Result | None
    ) -> Response:
        meta, stats = meta_of(request), self._crawler.stats
        asked = _render_request(
            request, Shell(response.body, bool(plain and not plain.wants_browser))
        )
        try:
            rendered = await self._crawler.engine.download_async(asked)
        except Exception as error:
            failure = failure_from(error)
            # Scrapy leaves these two in a reference cycle, and both lead to the page's body.
            error.__traceback__ = None
            del meta_of(asked)["served_shell"]
            if failure.outcome is Outcome.INTERRUPTED:
                raise
            stats.inc_value("render/failed")
            meta["render_note"] = f"browser: {failure.detail}"
            return response
        result = _result(meta_of(rendered))
        if result is None:
            stats.inc_value("render/failed")
            meta["render_note"] = f"browser: {http_failure(rendered.status).detail}"
            return response
        # The browser is not given the request's own cookies, so it may have been shown less.
        is_preferred = meta.get("render") == "always" and not own_cookies(request)
        if plain and not _is_better(result, plain, is_preferred=is_preferred):
            stats.inc_value("render/no_better")
            meta["render_note"] = "the browser found no more"
            return response
        stats.inc_value("render/kept")
        meta.pop("stale_because", None)
        meta.update(only(meta_of(rendered), "extracted_page", "cache_provenance", "stale_because"))
        return rendered.replace(request=request)


def _result(meta: Meta) -> Result | None:
    return meta["extracted_page"].result if "extracted_page" in meta else None


def _render_request(request: Request, shell: Shell) -> Request:
    meta = only(meta_of(request), *_INHERITED)
    meta |= {
        "article": True,
        "playwright": True,
        "dont_retry": True,
        "served_shell": shell,
        "verbatim_url": True,
    }
    login = request.headers.get("Authorization")
    headers = {"Authorization": login} if login else {}
    return Request(request.url, headers=headers, meta=for_scrapy(meta), callback=NO_CALLBACK)


def _is_better(rendered: Result, plain: Result, *, is_preferred: bool) -> bool:
    if rendered.is_index and _link_count(rendered) > _link_count(plain):
        return True
    is_article, was_article = (isinstance(one.value, Article) for one in (rendered, plain))
    if is_article != was_article:
        return is_article
    if is_article and rendered.keep_missed != plain.keep_missed:
        return plain.keep_missed
    if _partial(rendered) != _partial(plain):
        # Of two with the same text, the one that knows it to be partial is right.
        return rendered.length + bool(_partial(rendered)) > plain.length
    # Scripts that put up a paywall take most of the text away.
    return rendered.length > plain.length * (0.5 if is_preferred else 1)


def _link_count(result: Result) -> int:
    return len(result.links.pages) if result.links else 0


def _partial(result: Result) -> str | None:
    return result.value.partial if isinstance(result.value, Article) else None
