"""Puts the routes together, and gives every error one shape."""

from functools import partial

from fastapi import Depends, FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from fastapi_offline import FastAPIOffline
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from readcrawl.library.errors import NotFound, TooManyAttempts
from readcrawl.model import UsageError
from readcrawl.urls import InvalidUrl
from readcrawl.version import VERSION
from readcrawl.web import (
    batch_routes,
    device_routes,
    extraction_routes,
    feed_routes,
    opds,
    save_routes,
    token_routes,
    trash_routes,
    wayback_routes,
)
from readcrawl.web.fields import described, refuse_unknown_options
from readcrawl.web.gate import Gate
from readcrawl.web.openapi import describe_replies
from readcrawl.web.reader import account_pages, files, list_pages, reading_pages, transfer_pages
from readcrawl.web.reader.error_pages import error_page
from readcrawl.web.senders import database_down, sender_of
from readcrawl.web.services import Services
from readcrawl.web.wallabag import (
    account_routes,
    annotation_routes,
    entry_routes,
    listing_routes,
    tag_routes,
)
from readcrawl.web.wallabag.protocol import error_reply, is_wallabag


def create_app(services: Services) -> FastAPI:
    app = FastAPIOffline(
        title="readcrawl",
        version=VERSION,
        redoc_url=None,
        # Otherwise the page would send its address to swagger.io for a badge.
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.services = services
    app.add_middleware(Gate, exposure=services.exposure, sender_of=partial(sender_of, services))
    app.get("/test", response_class=PlainTextResponse, tags=["extraction"])(ping)
    for routes in (
        extraction_routes,
        batch_routes,
        save_routes,
        trash_routes,
        token_routes,
        device_routes,
        feed_routes,
        wayback_routes,
    ):
        app.include_router(routes.router, dependencies=[Depends(refuse_unknown_options)])
    reader = (account_pages, list_pages, reading_pages, transfer_pages, files)
    # The listing comes first, since `entries/exists` is no entry.
    wallabag = (account_routes, listing_routes, entry_routes, tag_routes, annotation_routes)
    for routes in (*reader, *wallabag, opds):
        app.include_router(routes.router, include_in_schema=False)
    for kind in (
        HTTPException,
        RequestValidationError,
        UsageError,
        InvalidUrl,
        NotFound,
        TooManyAttempts,
        OperationalError,
        Exception,
    ):
        app.add_exception_handler(kind, _error)
    describe_replies(app)
    return app


async def ping() -> str:
    return "pong"


async def _error(request: Request, error: Exception) -> Response:
    headers = None
    match database_down(error) if isinstance(error, OperationalError) else error:
        case HTTPException() as refusal:
            status, message, headers = refusal.status_code, refusal.detail, refusal.headers
        case RequestValidationError() as invalid:
            status, message = 422, described(invalid.errors(), request)
        case TooManyAttempts(seconds=seconds):
            status, message, headers = 429, str(error), {"Retry-After": str(seconds)}
        case NotFound() | UsageError() | InvalidUrl():
            status, message = 404 if isinstance(error, NotFound) else 422, str(error)
        case _:
            status, message = 500, "something went wrong on the server; its log says what"
    if is_wallabag(request.url.path):
        return error_reply(status, message, headers)
    is_for_a_person = "text/html" in request.headers.get("accept", "")
    if is_for_a_person and not request.url.path.startswith(("/api", "/opds")) and status >= 400:
        return await run_in_threadpool(error_page, request, status, message)
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)
