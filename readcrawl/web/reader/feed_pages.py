"""The page of the feeds that a user follows."""

from fastapi import APIRouter, Request, Response

from readcrawl.web.reader.rendering import Reader, page
from readcrawl.web.services import Using

router = APIRouter(prefix="/feeds")


@router.get("")
def feeds(request: Request, user: Reader, using: Using) -> Response:
    followed = sorted(
        using.feeds.of(user.id),
        key=lambda feed: (not feed["detail"], (feed["title"] or feed["url"]).casefold()),
    )
    return page(request, "feeds.html", user, feeds=followed)
