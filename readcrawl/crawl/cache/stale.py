"""Falls back on the stored copy once the retries have shown that the site is down."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from readcrawl.crawl.failures import Refusal, failure_from, http_failure, is_outage
from readcrawl.model import Failure


class StaleMiddleware:
    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not is_outage(response.status):
            return response
        return self._stored_copy(request, http_failure(response.status)) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, IgnoreRequest) or (
            isinstance(exception, Refusal) and not exception.outage
        ):
            return None
        return self._stored_copy(request, failure_from(exception))

    def _stored_copy(self, request: Request, failure: Failure) -> Request | None:
        """The last request along the redirects for which the cache holds something."""
        fallback: Request | None = request.meta.get("stale_fallback")
        if fallback is None or "stale_because" in request.meta:
            return None
        meta = {**fallback.meta, "stale_because": failure}
        return fallback.replace(meta=meta, dont_filter=True)
