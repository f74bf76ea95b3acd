"""What to do with a page after fetching it. Values and a time in, a decision out."""

import re
from dataclasses import dataclass
from operator import attrgetter
from urllib.parse import urlsplit

from readcrawl.model import Article, Failure, Outcome
from readcrawl.urls import page_key

DAY = 24 * 3600
FIRST_INTERVAL = DAY
LONGEST_INTERVAL = 180 * DAY
# The waits before each further try of a new page. It counts as failed after the first three.
RETRY_WAITS = (5, 30, 120, 3600, 6 * 3600, DAY)
_TRIES_WHILE_PENDING = 3
_SHOWN = attrgetter("title", "byline", "published_time", "content")

_WALL = re.compile(
    r"subscribe|subscription|subscriber|sign in|log ?in|members? only|continue reading|unlock"
    r"|abonn|weiterlesen|anmelden|suscr[ií]b|abbonat|assinante|подписк|会員|订阅|訂閱",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Known:
    url: str
    article: Article | None
    failures: int
    interval: float


@dataclass(frozen=True, slots=True)
class Decision:
    status: str
    due_at: float | None
    failures: int
    interval: float
    # What becomes the page's revision, if anything does.
    article: Article | None = None
    failure: Failure | None = None


def decide(known: Known, fetched: Article | Failure, now: float) -> Decision:
    if isinstance(fetched, Article):
        fetched = _objection(known, fetched) or fetched
    if isinstance(fetched, Failure):
        return _after_failure(known, fetched, now)
    old = known.article
    same_text = old is not None and old.text_content == fetched.text_content
    interval = _longer(known.interval) if same_text else FIRST_INTERVAL
    same = old is not None and _SHOWN(old) == _SHOWN(fetched)
    return Decision("ready", now + interval, 0, interval, None if same else fetched)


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


def _objection(known: Known, new: Article) -> Failure | None:
    """Why an article that was fetched without error is still not this page."""
    moved = page_key(new.url or known.url) != page_key(known.url)
    if moved and _is_front_page_of(new.url or "", known.url):
        return Failure(Outcome.NOT_ARTICLE, "the address now leads to the site's front page")
    if known.article is None:
        return None
    before, after = known.article.text_content, new.text_content
    if new.cache == "stale":
        return Failure(Outcome.NETWORK_ERROR, "the site is down", outage=True)
    if moved and len(_words(before) & _words(after)) < 0.6 * len(_words(before)):
        return Failure(Outcome.NOT_ARTICLE, "the address now leads to another page")
    if _is_stub(before, after):
        return Failure(Outcome.NOT_ARTICLE, "the page now shows only part of its text")
    return None


def _is_front_page_of(final: str, asked: str) -> bool:
    to, start = urlsplit(final), urlsplit(asked)
    same_site = (to.hostname or "").removeprefix("www.") == (start.hostname or "").removeprefix(
        "www."
    )
    is_index = re.fullmatch(r"/(index\.\w+|home/?)?", start.path)
    return same_site and to.path == "/" and not to.query and not is_index


def _is_stub(before: str, after: str) -> bool:
    share = len(after) / max(len(before), 1)
    if share < 0.5 or (share < 0.7 and before.startswith(after.rstrip(".… "))):
        return True
    old_paragraphs = set(before.split("\n\n"))
    added = [one for one in after.split("\n\n") if one not in old_paragraphs]
    kept = len(after) - sum(map(len, added))
    asks = len(_WALL.findall(" ".join(added))) > len(_WALL.findall(before))
    return asks and kept < 0.75 * len(before) and share < 1.2


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
