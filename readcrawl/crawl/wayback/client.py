"""Asks the Wayback Machine, slowly, and through the same downloader and guard as any page."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from scrapy.crawler import Crawler
from scrapy.http import Response

from readcrawl.crawl.context import Context
from readcrawl.crawl.failures import failure_from, http_failure, is_running
from readcrawl.crawl.items import Arrival
from readcrawl.crawl.meta import Meta
from readcrawl.crawl.shared import Shared
from readcrawl.crawl.wayback import captures
from readcrawl.crawl.wayback.captures import Capture
from readcrawl.crawl.wayback.privacy import why_withheld
from readcrawl.extraction.navigation.addresses import looks_like_index
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.library.fetching.destinations import Destination, Saved
from readcrawl.model import CUT_OFF, Article, Failure, Obstacle, Outcome, as_failure
from readcrawl.urls import InvalidUrl, normalize, site_of, without_tracking

# The first pause, in delays. The service blocks a client that ignores a 429 for a minute.
_FIRST_PAUSE = 15
_NOT_GIVEN = (Outcome.HTTP_ERROR, Outcome.NETWORK_ERROR, Outcome.TIMEOUT, Outcome.INTERNAL_ERROR)
_STOPPED = Failure(Outcome.INTERRUPTED, "the crawl was stopped")
_REDIRECT = Failure(Outcome.NOT_ARTICLE, "it redirects to another page")
_NO_INDEX = Failure(Outcome.HTTP_ERROR, "it sent no list of captures", outage=True)


class Wayback:
    """Serves one look-up at a time."""

    def __init__(self, crawler: Crawler, *, obeys_robots: bool, most_doublings: int = 6) -> None:
        """The pause after a failure doubles with each further one, up to `most_doublings` times."""
        self._most_doublings = most_doublings
        self._crawler, self._obeys_robots = crawler, obeys_robots
        self._service: str = crawler.settings["READCRAWL_WAYBACK_URL"]
        self._delay = crawler.settings.getfloat("READCRAWL_WAYBACK_DELAY")
        self._next_turn = 0.0
        self.failures_in_a_row = 0

    async def copy_of(self, url: str, near: float, titles: Sequence[str]) -> Article | Failure:
        """INVALID_URL if the service was not asked, and NOT_ARTICLE if it has no copy."""
        if why := await why_withheld(normalize(url), Shared.of(self._crawler).guard, self._service):
            return Failure(Outcome.INVALID_URL, f"the address was not sent, because {why}")
        found = await self._best(Saved(without_tracking(url).partition("#")[0], titles), near)
        if isinstance(found, Failure) and found.outage:
            doublings = min(self.failures_in_a_row, self._most_doublings)
            self._next_turn = time.monotonic() + self._delay * _FIRST_PAUSE * 2**doublings
            self.failures_in_a_row += 1
        else:
            self.failures_in_a_row = 0
        return found

    async def turn(self) -> None:
        """Returns when the service may be asked again."""
        # Sleeps in short steps, so that a stop is noticed.
        while (wait := self._next_turn - time.monotonic()) > 0 and is_running(self._crawler):
            await asyncio.sleep(min(wait, 0.5))

    async def _best(self, saved: Saved, near: float) -> Article | Failure:
        if isinstance(candidates := await self._candidates(saved.url, near), Failure):
            return candidates
        cut, failures = None, []
        for capture in candidates:
            found = await self._article(capture, saved)
            if isinstance(found, Article):
                if found.partial != CUT_OFF:
                    return found
                cut = cut or found
            elif _is_busy(found) or found.outcome is Outcome.INTERRUPTED:
                return _trouble(found)
            else:
                failures.append(found)
        return cut or _no_copy(failures)

    async def _candidates(self, url: str, near: float) -> list[Capture] | Failure:
        index = await self._get(captures.index_address(self._service, url))
        if isinstance(index, Failure):
            return _trouble(index)
        found = captures.worth_trying(index.body.decode(errors="replace"), near)
        # The service names an exclusion in the text or in a header, and under any status.
        if not found and b"AccessControlException" in index.body + index.headers.to_string():
            return Failure(Outcome.NOT_ARTICLE, "the Wayback Machine excludes this page")
        if index.status != 200:
            return _trouble(http_failure(index.status))
        return _trouble(_NO_INDEX) if found is None else found

    async def _article(self, asked: Capture, saved: Saved) -> Article | Failure:
        """A failure is an `outage` only if nothing shows that the fault is this capture's."""
        if isinstance(reply := await self._get(asked.address(self._service, "id_")), Failure):
            if reply.obstacle is Obstacle.CUT_BODY:
                return replace(reply, outage=False)
            return _REDIRECT if reply.obstacle is Obstacle.REFUSED_REDIRECT else reply
        # Only a capture has this header. Without it, the page is the service's own.
        is_capture = "Memento-Datetime" in reply.headers
        if reply.status != 200:
            failure = http_failure(reply.status)
            if "X-Archive-Wayback-Runtime-Error" in reply.headers:
                return replace(failure, outage=_is_busy(failure))
            return Failure(Outcome.NOT_ARTICLE, failure.detail) if is_capture else failure
        try:
            if not (is_capture and (capture := captures.played_back(self._service, reply.url))):
                return Failure(Outcome.HTTP_ERROR, "it sent a page of its own")
            is_same = capture.is_of_same_page(asked)
            return await self._extracted(reply, capture, saved) if is_same else _REDIRECT
        except ValueError:
            return Failure(Outcome.NOT_ARTICLE, "its address or time is not valid")

    async def _extracted(
        self, response: Response, capture: Capture, saved: Saved
    ) -> Article | Failure:
        """The page is read under its own address, against which its links were written."""
        page = Arrival.of(response).page
        page.url = normalize(capture.original)
        job = page.job(self._crawler.settings)
        pool = Shared.of(self._crawler).pool
        result = page.take(await pool.extract(replace(job, markdown=False)))
        # Some sites show their front page at every address that they have lost.
        if result.is_index and not looks_like_index(saved.url):
            return Failure(Outcome.NOT_ARTICLE, "the page only lists other pages")
        if not isinstance(article := result.value, Article):
            return replace(as_failure(article), outage=False)
        if gone := Destination(article).why_no_copy(saved):
            return Failure(Outcome.NOT_ARTICLE, gone)
        copy = captures.as_copy(article.marked(article.partial), capture, self._service)
        return replace(copy, markdown=to_markdown(copy.content)) if job.markdown else copy

    async def _get(self, url: str) -> Response | Failure:
        await self.turn()
        options: Meta = {"dont_retry": True, "dont_obey_robotstxt": not self._obeys_robots}
        if self.failures_in_a_row:
            # The cache may hold the error page of the last try.
            options["refresh"] = "force"
        # A captured redirect must not lead out to the live web.
        context = Context(followed_site=site_of(self._service), options=options)
        try:
            request = context.request(normalize(url))
            is_on = is_running(self._crawler)
            return await self._crawler.engine.download_async(request) if is_on else _STOPPED
        except InvalidUrl as error:
            return Failure(Outcome.TOO_LARGE, str(error))
        except Exception as error:
            return failure_from(error) if is_running(self._crawler) else _STOPPED
        finally:
            self._next_turn = time.monotonic() + self._delay


def _no_copy(failures: list[Failure]) -> Failure:
    if not failures:
        return Failure(Outcome.NOT_ARTICLE, "the Wayback Machine has no capture of this page")
    if all(one.outage for one in failures):
        return _trouble(failures[0])
    # A capture that did not arrive may well be the article.
    if lost := [one for one in failures if one.outcome in _NOT_GIVEN]:
        detail = f"the Wayback Machine has a capture, but did not give it ({lost[0].detail})"
        return Failure(Outcome.HTTP_ERROR, detail)
    first = failures[0]
    why = "it has too little text" if first.outcome is Outcome.TOO_SHORT else first.detail
    detail = f"what the Wayback Machine captured is not the article ({why})"
    return Failure(Outcome.NOT_ARTICLE, detail)


def _is_busy(failure: Failure) -> bool:
    return failure.status == 429 or failure.obstacle is Obstacle.ASKED_FOR_PAUSE


def _trouble(failure: Failure) -> Failure:
    how = "is busy" if _is_busy(failure) else "could not be asked"
    return replace(failure, detail=f"the Wayback Machine {how} ({failure.detail})")
