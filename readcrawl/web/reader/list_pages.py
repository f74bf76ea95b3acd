"""The list of saves, with its filters and orders, and the lists of tags and feeds."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response

from readcrawl.store.saves import Filter, Order
from readcrawl.web.fields import Limit, Line, Name, Position
from readcrawl.web.reader.rendering import Reader, page
from readcrawl.web.services import Caller, Using

router = APIRouter()

PAGE_SIZE = 50
_MINUTES = {"": (None, None), "short": (None, 5), "medium": (6, 20), "long": (21, None)}

View = Literal["unread", "archive", "favorites", "feeds", "failed", "all"]


@dataclass(slots=True)
class Choice:
    """What the address of a list asks for."""

    view: View | None = None
    q: Line = ""
    tag: Name = ""
    site: Line = ""
    length: Literal["", "short", "medium", "long"] = ""
    sort: Order = "newest"
    feed: Position = 0

    def __post_init__(self) -> None:
        self.q = self.q.strip()
        # By itself, a tag or a search looks through everything.
        self.view = self.view or ("all" if self.tag or self.q else "unread")
        self.feed = self.feed if self.view == "feeds" else 0

    def filter(self) -> Filter:
        view, (least, most) = self.view or "", _MINUTES[self.length]
        return Filter(
            archived={"unread": False, "feeds": False, "archive": True}.get(view),
            favorite=view == "favorites" or None,
            unfetched=view == "failed",
            from_feed={"unread": False, "feeds": True}.get(view),
            feed_id=self.feed or None,
            tag=self.tag,
            query=self.q,
            site=self.site,
            min_minutes=least,
            max_minutes=most,
        )

    def parameters(self, **changes: Any) -> dict[str, Any]:
        """For a link to this list, or to one like it."""
        return asdict(self) | {"sort": self.sort != "newest" and self.sort} | changes

    def for_search(self) -> dict[str, Any]:
        """What a new search keeps. From a list without filters, it looks through everything."""
        kept = {name: value for name, value in self.parameters().items() if value}
        return {} if kept.keys() == {"view"} else {k: v for k, v in kept.items() if k != "q"}


Chosen = Annotated[Choice, Depends()]


@router.get("/")
def listing(
    request: Request,
    user: Reader,
    using: Using,
    choice: Chosen,
    cursor: str | None = None,
    limit: Limit = PAGE_SIZE,
) -> Response:
    found = using.saves.listing(user.id, choice.filter(), cursor, limit, choice.sort)
    has_saved = choice.view == "unread" and (
        found["total"] or using.saves.listing(user.id, Filter(from_feed=False), None, 1)["total"]
    )
    values: dict[str, Any] = {
        "choice": choice,
        "view": choice.view,
        "saves": found["items"],
        "next": found["next"],
        "total": found["total"],
        "is_first_page": not cursor,
        "counts": using.saves.status_counts(user.id),
        "has_saved": has_saved,
        "feeds": using.feeds.of(user.id) if choice.view == "feeds" else [],
        "lookups": using.lookups.counts(user.id) if choice.view == "failed" else None,
    }
    return page(request, "list.html", user, **values)


@router.get("/selection")
def selection(user: Caller, using: Using, choice: Chosen) -> dict[str, Any]:
    """Every save in the list, on all of its pages."""
    return {"items": using.saves.many.matching(user.id, choice.filter())}


@router.get("/counts")
def counts(user: Caller, using: Using, choice: Chosen) -> dict[str, Any]:
    """How many saves each site or tag would show, with the rest of the choice as it is."""
    return {
        "site": list(using.saves.sites(user.id, replace(choice.filter(), site=None)).items()),
        "tag": list(using.saves.tags(user.id, replace(choice.filter(), tag=None)).items()),
    }


@router.get("/tags/saves")
def tagged(user: Caller, using: Using, tag: Name) -> dict[str, Any]:
    """Includes saves in the trash, or a restored one would bring an old tag name back."""
    return {"items": using.saves.many.matching(user.id, Filter(tag=tag, with_trash=True))}


@router.get("/tags")
def tags(request: Request, user: Reader, using: Using) -> Response:
    return page(request, "tags.html", user, tags=using.saves.tags(user.id))


@router.get("/feeds")
def feeds(request: Request, user: Reader, using: Using) -> Response:
    followed = sorted(
        using.feeds.of(user.id),
        key=lambda feed: (not feed["detail"], (feed["title"] or feed["url"]).casefold()),
    )
    return page(request, "feeds.html", user, feeds=followed)
