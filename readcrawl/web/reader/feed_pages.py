"""Following and unfollowing feeds."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from readcrawl.web.reader.rendering import Form, Reader, page
from readcrawl.web.services import Id, Using

router = APIRouter(prefix="/feeds")


@router.get("")
def feeds(request: Request, user: Reader, using: Using) -> Response:
    return page(request, "feeds.html", user, feeds=using.feeds.of(user.id))


@router.post("")
def follow(user: Reader, using: Using, form: Form) -> Response:
    using.feeds.follow(user.id, [str(form.get("url", ""))])
    return RedirectResponse("/feeds", 303)


@router.post("/{feed_id}/unfollow")
def unfollow(feed_id: Id, user: Reader, using: Using, _: Form) -> Response:
    using.feeds.unfollow(user.id, feed_id)
    return RedirectResponse("/feeds", 303)
