"""The feeds that a user follows."""

from typing import Any

from fastapi import APIRouter

from readcrawl.web.fields import Address, Body
from readcrawl.web.services import Caller, Id, Using

router = APIRouter(prefix="/api/v1/feeds", tags=["feeds"])


class NewFeed(Body):
    url: Address


@router.get("")
def list_feeds(user: Caller, using: Using) -> dict[str, Any]:
    return {"items": using.feeds.of(user.id)}


@router.post("", status_code=201)
def follow_feed(new: NewFeed, user: Caller, using: Using) -> dict[str, Any]:
    """It is fetched in the background. `detail` then says if that failed."""
    (feed_id,), _ = using.feeds.follow(user.id, [new.url])
    return next(feed for feed in using.feeds.of(user.id) if feed["id"] == feed_id)


@router.post("/{feed_id}/refresh", status_code=202)
def refresh_feed(feed_id: Id, user: Caller, using: Using) -> None:
    using.feeds.refresh(user.id, feed_id)


@router.delete("/{feed_id}", status_code=204)
def unfollow_feed(feed_id: Id, user: Caller, using: Using) -> None:
    using.feeds.unfollow(user.id, feed_id)
