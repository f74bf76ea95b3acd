"""When to fetch a page again. Values and a time in, a decision out."""

from dataclasses import dataclass

from readcrawl.model import Article, Failure, Outcome

DAY = 24 * 3600
FIRST_INTERVAL = DAY
LONGEST_INTERVAL = 180 * DAY
# The waits before each further try of a new page. It counts as failed after the first three.
RETRY_WAITS = (5, 30, 120, 3600, 6 * 3600, DAY)
_TRIES_WHILE_PENDING = 3


@dataclass(frozen=True, slots=True)
class Known:
    article: Article | None
    failures: int
    interval: float


@dataclass(frozen=True, slots=True)
class Decision:
    status: str
    due_at: float | None
    failures: int
    interval: float
    # One of the two.
    article: Article | None = None
    failure: Failure | None = None


def decide(known: Known, fetched: Article | Failure, now: float) -> Decision:
    if isinstance(fetched, Article) and known.article and fetched.cache == "stale":
        fetched = Failure(Outcome.NETWORK_ERROR, "the site is down", outage=True)
    if isinstance(fetched, Failure):
        return _after_failure(known, fetched, now)
    is_same = known.article is not None and known.article.text_content == fetched.text_content
    interval = _longer(known.interval) if is_same else FIRST_INTERVAL
    return Decision("ready", now + interval, 0, interval, fetched)


def _after_failure(known: Known, failure: Failure, now: float) -> Decision:
    failures = known.failures + 1
    wait = RETRY_WAITS[known.failures] if failure.outage and failures <= len(RETRY_WAITS) else None
    if known.article:
        # The reader has a good copy, so there is no hurry.
        interval = known.interval if wait else _longer(known.interval)
        due_at = now + (max(wait, 3600 * failures) if wait else interval)
        return Decision("ready", due_at, failures, interval, failure=failure)
    status = "pending" if wait and failures <= _TRIES_WHILE_PENDING else "failed"
    return Decision(status, now + wait if wait else None, failures, 0, failure=failure)


def _longer(interval: float) -> float:
    return min(max(2 * interval, FIRST_INTERVAL), LONGEST_INTERVAL)
