"""What a fetched page means for one save. Values go in and writes come out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from readcrawl.library.fetching.changes import Change, compare_articles
from readcrawl.library.fetching.destinations import Destination, Saved
from readcrawl.library.troubles import reason_for, stored_failure
from readcrawl.model import Article, Failure
from readcrawl.store.saves import titles_of
from readcrawl.store.schema import Record

_AS_FULL = 0.7
# Stands for a text that is missing or cannot be read.
_NOTHING = Article(content="", text_content="")


class Found:
    """A page's row, with the articles that it and its saves refer to, by id."""

    def __init__(self, page: Record, articles: Mapping[int, Article], earlier: int | None) -> None:
        self.page, self.articles = page, defaultdict(lambda: _NOTHING, articles)
        # An older revision that some save still shows in place of the latest.
        self.earlier = earlier if earlier in articles else None
        self.latest = self.articles[page.revision_id]
        self.destination = Destination(self.latest)
        self.change_from = cache(lambda one: compare_articles(self.articles[one], self.latest))

    def looks_like(self, revision_id: int) -> bool:
        """A private copy never has the page's own id or markup, so its words decide."""
        return self.articles[revision_id].content_hash == self.latest.content_hash


@dataclass(frozen=True, slots=True)
class Fetch:
    is_news: bool
    # The fetch began after the user last asked for one.
    is_answer: bool
    failure: Failure | None


@dataclass(frozen=True, slots=True)
class Writes:
    # New values by the save's id. One save can show that its neighbours are gone too.
    saves: dict[int, dict[str, Any]]
    # These revisions become versions of the save.
    kept: list[int]


def decide(
    save: Record, found: Found, fetch: Fetch | None, near: Sequence[Record], kept: Sequence[Record]
) -> Writes:
    """`near` are the user's saves that land where this one does, and `kept` are its versions."""
    page, crowd, writes = found.page, [_saved(one) for one in near], Writes({}, [])
    after = {name: getattr(save, name) for name in ("revision_id", "changed", "gone")}
    is_wanted = save.awaits_version or save.refresh == "pending" or (fetch and fetch.is_news)
    # A redirect's target is in doubt until the user shows that it is what they meant.
    is_in_doubt = save.awaits_version and save.is_unconfirmed and page.landing
    if page.revision_id and (save.revision_id is None or is_in_doubt):
        gone = found.destination.why_gone(_saved(save), crowd) or _still_gone(save, found, kept)
        after = _first(save, found, gone)
        writes.kept.extend(filter(None, [after["revision_id"]]))
        for other in (one for one in near if one.is_unconfirmed and one.id != save.id):
            if why := found.destination.why_gone(_saved(other), crowd):
                writes.saves[other.id] = {"revision_id": None, "gone": why}
    elif page.revision_id and is_wanted:
        after |= _next(save, found, crowd)
    if page.revision_id and save.awaits_version:
        writes.kept.append(page.revision_id)
    if fetch and fetch.is_answer and not fetch.failure:
        after["awaits_version"] = False
    if fetch and save.refresh == "pending":
        report = _report(save, after, found, fetch.failure)
        after |= report if fetch.is_answer or report["refresh"] == "updated" else {}
    writes.saves[save.id] = {name: one for name, one in after.items() if one != getattr(save, name)}
    return writes


def _report(
    save: Record, after: Mapping[str, Any], found: Found, failure: Failure | None
) -> dict[str, Any]:
    if failure:
        return {"refresh": "failed", **stored_failure(failure, "refresh_")}
    if gone := after["gone"]:
        return {"refresh": "failed", "refresh_reason": reason_for(gone), "refresh_detail": gone}
    is_same = save.revision_id and found.looks_like(save.revision_id)
    if after["revision_id"] == save.revision_id:
        return {"refresh": "unchanged" if is_same else "changed"}
    # Some sites put a new token into their links at every visit.
    is_same = is_same and save.found_title == found.latest.title
    return {"refresh": "unchanged" if is_same else "updated"}


def _still_gone(save: Record, found: Found, kept: Sequence[Record]) -> str | None:
    """A save stays gone even if the neighbours that proved it are purged or not yet fetched."""
    if not (save.gone and found.page.landing) or found.destination.has_title_of(_saved(save)):
        return None
    places = (Destination(found.articles[one.revision_id]).landing(save.url) for one in kept)
    return save.gone if found.page.landing in places else None


def _first(save: Record, found: Found, gone: str | None) -> dict[str, Any]:
    """A new save of a page that has lost its text starts with the fuller version, if stored."""
    if save.revision_id is None and found.earlier:
        earlier, change = found.articles[found.earlier], found.change_from(found.earlier)
        is_lost = gone or found.destination.has_other_subject(_saved(save))
        is_worse = is_lost or change is Change.CUT or found.latest.length < earlier.length / 2
        if is_worse and not Destination(earlier).why_no_copy(_saved(save)):
            return {"revision_id": found.earlier, "changed": change.value, "gone": None}
    return {"revision_id": None if gone else found.page.revision_id, "changed": None, "gone": gone}


def _next(save: Record, found: Found, crowd: Sequence[Saved]) -> dict[str, Any]:
    latest = {"revision_id": found.page.revision_id, "changed": None}
    shown = found.articles[save.revision_id]
    is_chosen = save.is_private or save.choice == "older"
    if found.latest is _NOTHING:
        return {}
    if shown is _NOTHING and save.refresh != "pending" and is_chosen:
        # The user must learn that their own text is damaged before another takes its place.
        return {}
    if shown is _NOTHING and not found.destination.why_gone(_saved(save), crowd):
        return latest
    if save.is_private:
        # A feed's text only stood in for the page, unless the user has chosen it or it has more.
        is_as_full = not found.latest.partial and found.latest.length >= _AS_FULL * shown.length
        may_yield = shown.copied_from and not save.choice and is_as_full
        yields = may_yield and not found.destination.why_no_copy(_saved(save), crowd)
        return latest if yields else {"changed": None}
    if save.revision_id == found.page.revision_id:
        return latest
    change = found.change_from(save.revision_id)
    if change is Change.EDITED and save.choice != "older":
        return latest
    return {"changed": None if found.looks_like(save.revision_id) else change.value}


def _saved(save: Record) -> Saved:
    return Saved(save.url, titles_of(save))
