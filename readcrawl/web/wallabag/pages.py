"""The web pages that wallabag's apps read or link to. None of them looks at a login."""

from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from readcrawl.web.reader.rendering import page
from readcrawl.web.services import Id
from readcrawl.web.wallabag.protocol import CLIENT, PREFIX

router = APIRouter(prefix=PREFIX)


@router.get("")
@router.get("/")
@router.get("/developer")
def about(request: Request) -> Response:
    return page(request, "wallabag.html", None, client=CLIENT)


@router.get("/view/{save_id}")
def view(save_id: Id) -> Response:
    return RedirectResponse(f"/read/{save_id}", 303)


@router.get("/bookmarklet")
def bookmarklet(url: str = "") -> Response:
    """Any site can link here, so the reader asks before it saves."""
    return RedirectResponse(f"/save?{urlencode({'url': url})}", 303)
