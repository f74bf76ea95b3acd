"""Tokens, what a client asks about the server and its user, and the pages that it links to."""

import re
from dataclasses import asdict
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from readcrawl.library.app_logins import ACCESS_SECONDS
from readcrawl.version import VERSION
from readcrawl.web.reader.rendering import page
from readcrawl.web.services import Id, Using, client_of
from readcrawl.web.sessions import browser_name
from readcrawl.web.wallabag.protocol import (
    API_VERSION,
    CLIENT,
    PREFIX,
    App,
    Values,
    error_reply,
    reply,
    route,
)

router = APIRouter()

_PRODUCT = re.compile(r"[A-Za-z][\w .+-]{0,40}")


@router.api_route(f"{PREFIX}/oauth/v2/token", methods=["GET", "POST"])
def token(request: Request, given: Values, using: Using) -> Response:
    """A refusal is a 400, since only that makes the Android app try its password again."""
    if {given.text(name).strip().lower() for name in ("client_id", "client_secret")} != {CLIENT}:
        why = f"the client id and secret are both {CLIENT}"
        return error_reply(400, why, name="invalid_client")
    logins = using.app_logins
    if given.choice("grant_type", "password", "refresh_token") == "refresh_token":
        grant, why = logins.refreshed(given.text("refresh_token")), "this login has ended"
    else:
        app = _app_name(request.headers.get("user-agent", ""))
        grant = logins.granted(
            given.text("username"), given.text("password"), client_of(request), app
        )
        why = "wrong name or password"
    if not grant:
        return error_reply(400, why, name="invalid_grant")
    return reply(
        asdict(grant) | {"expires_in": ACCESS_SECONDS, "token_type": "bearer", "scope": None}
    )


def _app_name(user_agent: str) -> str:
    """Without its version, so that an update is the same app."""
    if robot := re.search(r"compatible; (.*)", user_agent):
        user_agent = robot[1]
    elif user_agent.startswith("Mozilla/"):
        return f"wallabag app: {browser_name(user_agent)}"
    product = _PRODUCT.match(user_agent)
    return f"wallabag app: {product[0].strip() if product else 'unnamed'}"


@route(router, "GET", "version")
async def version() -> Response:
    return reply(API_VERSION)


@route(router, "GET", "info")
async def info() -> Response:
    names = {"appname": "wallabag", "version": API_VERSION, "readcrawl": VERSION}
    return reply({**names, "allowed_registration": False})


@route(router, "GET", "user")
async def user(app: App) -> Response:
    return reply({"id": app.id, "username": app.name, "name": app.name, "email": ""})


# The apps read or link to these web pages. None of them looks at a login.
@router.get(PREFIX)
@router.get(PREFIX + "/")
@router.get(PREFIX + "/developer")
def about(request: Request) -> Response:
    return page(request, "wallabag.html", None, client=CLIENT)


@router.get(PREFIX + "/view/{save_id}")
def view(save_id: Id) -> Response:
    return RedirectResponse(f"/read/{save_id}", 303)


@router.get(PREFIX + "/bookmarklet")
def bookmarklet(url: str = "") -> Response:
    """Any site can link here, so the reader asks before it saves."""
    return RedirectResponse(f"/save?{urlencode({'url': url})}", 303)
