"""From whatever stopped a download to the outcome that the report shows."""

import logging
from http import HTTPStatus

from scrapy import exceptions
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from readcrawl.bodies import body_of
from readcrawl.model import CUT_OFF, Failure, Obstacle, Outcome, bug

logger = logging.getLogger(__name__)

CUT_SHORT = "the body was cut short"
_MOST_UNPACKED = 32 << 20

# What Scrapy's handlers raise, in a project that has the add-on. Ours raise a Refusal.
_NETWORK_ERRORS = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
)


class Refusal(Exception):
    """A download that ended in a known way. An `outage` lets a stored copy stand in."""

    def __init__(
        self,
        outcome: Outcome,
        detail: str,
        obstacle: Obstacle | None = None,
        *,
        outage: bool = False,
    ) -> None:
        super().__init__(detail)
        self.failure = Failure(outcome, detail, outage, obstacle=obstacle)


class Unreachable(Refusal):
    """The browser could not load a page. Scrapy does not retry that."""

    def __init__(self, detail: str) -> None:
        super().__init__(Outcome.NETWORK_ERROR, detail, outage=True)


class TransientRefusal(Refusal):
    def __init__(self, outcome: Outcome, detail: str, obstacle: Obstacle | None = None) -> None:
        super().__init__(outcome, detail, obstacle, outage=True)


class BrokenOff(TransientRefusal):
    """A page that seems to be cut off. If the retries do no better, it is given with a mark."""

    def __init__(self, response: Response) -> None:
        super().__init__(Outcome.NETWORK_ERROR, CUT_SHORT, Obstacle.CUT_BODY)
        self.response = response.replace(flags=[CUT_OFF])


class Unreadable(Refusal):
    """An answer that libcurl cannot parse. A browser may."""

    def __init__(self, detail: str) -> None:
        super().__init__(Outcome.NETWORK_ERROR, detail)


class NotCached(Refusal, IgnoreRequest):
    def __init__(self) -> None:
        super().__init__(Outcome.NOT_CACHED, "not in the cache, and HTTPCACHE_IGNORE_MISSING is on")


def is_running(crawler: Crawler) -> bool:
    """`scrapy shell` runs the engine without ever starting a crawl."""
    return crawler.crawling or crawler.engine.running


def is_cut_off(response: Response) -> bool:
    # Under the add-on, Scrapy's own handler marks a body that nothing framed, or that fell short.
    if "partial" in response.flags:
        # The cache sees that body before Scrapy has unpacked it.
        codings = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
        try:
            body = body_of(response.body, _MOST_UNPACKED, codings=codings)
        except ValueError:
            return True
        return bool(body and body.is_cut_off)
    return CUT_OFF in response.flags or "dataloss" in response.flags


def known_failure(error: BaseException) -> Failure | None:
    """None for an error that only a bug explains."""
    if isinstance(error, Refusal):
        return error.failure
    if isinstance(error, IgnoreRequest):
        return Failure(Outcome.BLOCKED, f"a middleware ignored it: {error}".removesuffix(": "))
    if isinstance(error, _NETWORK_ERRORS):
        return Failure(Outcome.NETWORK_ERROR, f"{type(error).__name__}: {error}", outage=True)
    return None


def failure_from(error: BaseException) -> Failure:
    if failure := known_failure(error):
        return failure
    logger.error("A request failed because of a bug", exc_info=error)
    return bug(error)


def http_failure(status: int) -> Failure:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    detail = f"HTTP {status} {phrase}".strip()
    return Failure(Outcome.HTTP_ERROR, detail, is_outage(status), status=status)


def is_outage(status: int) -> bool:
    return status >= 500 or status in (408, 429)
