"""Who is sending a body. FastAPI reads one before a route's own check, so the gate asks first."""

import logging
from collections.abc import Hashable

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from sqlalchemy.exc import OperationalError

from readcrawl.web import sessions
from readcrawl.web.services import Services, client_of, is_local, no_token
from readcrawl.web.wallabag.protocol import is_wallabag, token_in

logger = logging.getLogger(__name__)

# Only these take a body from a stranger.
LOGIN_PATHS = ("/login", "/setup", "/api/v1/tokens", "/wallabag/oauth/v2/token")
_EXTRACTION_PATHS = ("/api/v1/article", "/api/v1/articles")
_BEARER = HTTPBearer(auto_error=False)


async def sender_of(using: Services, request: Request) -> Hashable:
    """A user's id, or the client's address where no login is needed. Anyone else is refused."""
    path = request.scope["path"]
    if path in LOGIN_PATHS or (path in _EXTRACTION_PATHS and is_local(request, using)):
        return client_of(request)
    bearer = await _BEARER(request)
    token = bearer.credentials if bearer else request.cookies.get(sessions.COOKIE)
    holder_of = using.accounts.holder_of
    if is_wallabag(path):
        token, holder_of = token_in(request), using.app_logins.holder_of
    try:
        if token and (user := await run_in_threadpool(holder_of, token)):
            return user.id
    except OperationalError as error:
        # FastAPI turns any other exception into a 400 while it reads a body.
        raise database_down(error) from error
    raise no_token()


def database_down(error: OperationalError) -> HTTPException:
    logger.error("Cannot use the library: %s", error.orig)
    return HTTPException(503, "the library's database is not available", {"Retry-After": "5"})
