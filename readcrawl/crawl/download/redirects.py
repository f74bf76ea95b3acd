"""Redirects and refresh tags, each ending in an address that was checked or in an outcome."""

import re
import string
from html import escape
from urllib.parse import quote

import turbohtml
from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware as ScrapyRedirectMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from readcrawl.crawl.cache.freshness import REDIRECTS
from readcrawl.crawl.context import Context
from readcrawl.crawl.failures import Refusal
from readcrawl.crawl.meta import meta_of
from readcrawl.model import Obstacle, Outcome
from readcrawl.urls import is_under, normalize, page_key, resolve, without_credentials

_REFRESH_TAG_WITHIN = 64 * 1024
_MENTIONS_REFRESH = re.compile(rb"=\s*[\"']?refresh", re.I)


class RedirectMiddleware(ScrapyRedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if meta_of(request).get("dont_redirect") or "playwright" in response.flags:
            return response
        checked = self.checked_redirect(request, response)
        if checked is None:
            return response
        status, target = checked
        if (site := Context.of(request).followed_site) and not is_under(target, site):
            raise _refusal(Outcome.BLOCKED, f"redirect to {target[:100]}, off the followed site")
        try:
            # Scrapy counts hops and drops the old host's headers, but would alter the address.
            stand_in = Response(response.url, status, {"Location": target})
            result: Request | Response = super().process_response(request, stand_in)
        except IgnoreRequest:
            detail = f"more than {self.max_redirect_times} redirects"
            raise _refusal(Outcome.HTTP_ERROR, detail) from None
        if isinstance(result, Response):
            return response
        meta = meta_of(result)
        meta["verbatim_url"] = True
        # Scrapy would count the new host's requests against the old host's limits.
        meta.pop("download_slot", None)
        # As in a browser, a script's route stays unless the redirect names another.
        route = "" if "#" in target else "".join(request.url.partition("#")[1:])
        return result.replace(url=target + route)

    def checked_redirect(self, request: Request, response: Response) -> tuple[int, str] | None:
        if response.status not in REDIRECTS or "Location" not in response.headers:
            return None
        return response.status, _location(response)


class RefreshTagMiddleware(RedirectMiddleware):
    enabled_setting = "METAREFRESH_ENABLED"

    def checked_redirect(self, request: Request, response: Response) -> tuple[int, str] | None:
        limit = self.crawler.settings.getint("METAREFRESH_MAXDELAY")
        if Context.of(request).is_article and (target := _refresh_target(request, response, limit)):
            return 303, target
        return None


def _refusal(outcome: Outcome, detail: str) -> Refusal:
    return Refusal(outcome, detail, Obstacle.REFUSED_REDIRECT)


def _location(response: Response) -> str:
    # Bytes beyond ASCII are sent back as they came, whatever their encoding.
    written = quote(response.headers["Location"] or b"", string.punctuation + " ")
    target = resolve(response.url, written) or ""
    if target and not target.startswith(("http:", "https:")):
        raise _refusal(Outcome.BLOCKED, f"redirect to {target[:100]}, which is not http(s)")
    try:
        return without_credentials(normalize(target))
    except ValueError as error:
        raise _refusal(Outcome.HTTP_ERROR, f"redirect to an invalid address: {error}") from error


def _refresh_target(request: Request, response: Response, delay_limit: int) -> str | None:
    if response.status != 200 or not isinstance(response, HtmlResponse):
        return None
    head = response.body[:_REFRESH_TAG_WITHIN]
    if header := response.headers.get("Refresh"):
        # The header has the tag's syntax, and comes before any tag.
        content = escape(header.decode("latin-1"))
        head = f'<meta http-equiv="refresh" content="{content}">'.encode("latin-1")
    if b"refresh" not in head.lower() or not _MENTIONS_REFRESH.search(head):
        return None
    try:
        # With scripting, as in a browser, a tag inside <noscript> does not count.
        refresh = turbohtml.parse(head, scripting=True).meta_refresh(response.url)
        if refresh is None or refresh[0] >= delay_limit:
            return None
        target = without_credentials(normalize(refresh[1]))
    except ValueError:
        return None
    # A page that reloads itself is there to be read, unless it does so at once to set a cookie.
    is_first = request.url not in meta_of(request).get("redirect_urls", ())
    is_gate = is_first and not refresh[0] and "Set-Cookie" in response.headers
    return target if is_gate or page_key(target) != page_key(response.url) else None
