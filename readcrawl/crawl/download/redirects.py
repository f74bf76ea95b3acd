"""Redirects and refresh tags, each ending in an address that was checked or in an outcome."""

import re

import turbohtml
from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware as ScrapyRedirectMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from w3lib.url import safe_url_string

from readcrawl.crawl.cache.freshness import REDIRECTS
from readcrawl.crawl.failures import Refusal
from readcrawl.crawl.meta import meta_of
from readcrawl.model import Outcome
from readcrawl.urls import normalize, page_key, resolve, without_credentials

_REFRESH_TAG_WITHIN = 64 * 1024
_MENTIONS_REFRESH = re.compile(rb"=\s*[\"']?refresh", re.I)


class RedirectMiddleware(ScrapyRedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if meta_of(request).get("dont_redirect") or "playwright" in response.flags:
            return response
        checked = self.checked_redirect(request, response)
        if checked is None:
            return response
        try:
            result: Request | Response = super().process_response(request, checked)
        except IgnoreRequest:
            detail = f"more than {self.max_redirect_times} redirects"
            raise Refusal(Outcome.HTTP_ERROR, detail) from None
        if isinstance(result, Response):
            return response
        # Scrapy would count the new host's requests against the old host's limits.
        meta_of(result).pop("download_slot", None)
        return result

    def checked_redirect(self, request: Request, response: Response) -> Response | None:
        if response.status not in REDIRECTS or "Location" not in response.headers:
            return None
        headers = {"Location": _location(response)}
        return Response(response.url, status=response.status, headers=headers)


class RefreshTagMiddleware(RedirectMiddleware):
    enabled_setting = "METAREFRESH_ENABLED"

    def checked_redirect(self, request: Request, response: Response) -> Response | None:
        limit = self.crawler.settings.getint("METAREFRESH_MAXDELAY")
        if meta_of(request).get("article") and (target := _refresh_target(response, limit)):
            return Response(response.url, status=303, headers={"Location": target})
        return None


def _location(response: Response) -> str:
    try:
        target = resolve(response.url, safe_url_string(response.headers["Location"] or b"")) or ""
        if target and not target.lower().startswith(("http:", "https:")):
            raise Refusal(Outcome.BLOCKED, f"redirect to {target[:100]}, which is not http(s)")
        return without_credentials(normalize(target))
    except ValueError as error:
        raise Refusal(Outcome.HTTP_ERROR, f"redirect to an invalid address: {error}") from error


def _refresh_target(response: Response, delay_limit: int) -> str | None:
    if response.status != 200 or not isinstance(response, HtmlResponse):
        return None
    head = response.body[:_REFRESH_TAG_WITHIN]
    if b"refresh" not in head.lower() or not _MENTIONS_REFRESH.search(head):
        return None
    try:
        # With scripting, as in a browser, a tag inside <noscript> does not count.
        refresh = turbohtml.parse(head, scripting=True).meta_refresh(response.url)
        if refresh is None or refresh[0] >= delay_limit:
            return None
        target = without_credentials(normalize(refresh[1]))
        return None if page_key(target) == page_key(response.url) else target
    except ValueError:
        return None
