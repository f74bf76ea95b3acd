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
    """The feed is fetched in the background. Its `status` then says how that went."""
    (feed_id,), _ = using.feeds.follow(user.id, [new.url])
    return using.feeds.get(user.id, feed_id)


@router.post("/find")
async def find_feeds(page: NewFeed, user: Caller, using: Using) -> dict[str, Any]:
    """The feeds that an address is or leads to. None is followed."""
    with using.admission.place(object()):
        return {"items": await using.feeds.find(user.id, page.url, using.engine.feed)}


@router.get("/{feed_id}")
def get_feed(feed_id: Id, user: Caller, using: Using) -> dict[str, Any]:
    return using.feeds.get(user.id, feed_id)


@router.post("/{feed_id}/refresh", status_code=202)
def refresh_feed(feed_id: Id, user: Caller, using: Using) -> dict[str, Any]:
    return using.feeds.refresh(user.id, feed_id)


@router.delete("/{feed_id}", status_code=204)
def unfollow_feed(feed_id: Id, user: Caller, using: Using) -> None:
    """The feed can be restored for 30 days."""
    using.feeds.unfollow(user.id, feed_id)


@router.post("/{feed_id}/restore")
def restore_feed(feed_id: Id, user: Caller, using: Using) -> dict[str, Any]:
    """Follow the feed again, with the entries that it had."""
    return using.feeds.restore(user.id, feed_id)
