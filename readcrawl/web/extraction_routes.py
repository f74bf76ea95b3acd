"""An address or a document in, an article out."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from pydantic import ValidationError

from readcrawl.extraction.documents import document_kind
from readcrawl.formats.documents import as_html, as_markdown, as_text
from readcrawl.model import Article, Failure, Outcome, Wanted
from readcrawl.urls import InvalidUrl, mask_password, normalize, without_tracking
from readcrawl.web.article_options import Extractor, Fetching, Shape, Shaping
from readcrawl.web.fields import Address, Body
from readcrawl.web.services import OwnsSecrets, Services, Using, may_extract

router = APIRouter(tags=["extraction"], dependencies=[Depends(may_extract)])

Format = Annotated[Literal["json", "markdown", "text", "html"], Query(alias="format")]

_FAILED = "Failed to fetch and parse content"
_NO_ADDRESS = Failure(Outcome.INVALID_URL, "give the address as ?url=")
STATUSES = {
    Outcome.INVALID_URL: 400,
    Outcome.BLOCKED: 403,
    Outcome.ROBOTS: 403,
    Outcome.TOO_LARGE: 413,
    Outcome.UNSUPPORTED_TYPE: 415,
    Outcome.TOO_SHORT: 422,
    Outcome.NOT_ARTICLE: 422,
    Outcome.INTERNAL_ERROR: 500,
    Outcome.HTTP_ERROR: 502,
    Outcome.NETWORK_ERROR: 502,
    Outcome.INTERRUPTED: 503,
    Outcome.TIMEOUT: 504,
    Outcome.NOT_CACHED: 504,
}


class SuppliedPage(Body):
    html: str
    url: Address | None = None


@router.get("/api")
async def drop_in(using: Using, owns_secrets: OwnsSecrets, url: str = "") -> Response:
    """The article, with Readability.js's fields. Any failure is a 500."""
    found = await fetch(using, url, Wanted("", owns_secrets=owns_secrets)) if url else _NO_ADDRESS
    return _failure(found, 500) if isinstance(found, Failure) else JSONResponse(found.to_dict())


@router.get("/api/v1/article")
async def fetch_article(
    using: Using, fetching: Fetching, shape: Shaping, url: str = "", kind: Format = "json"
) -> Response:
    """The article, or a status that fits the failure."""
    shape = shape.for_format(kind)
    found = await fetch(using, url, shape.asked_in(fetching)) if url else _NO_ADDRESS
    return await _reply(found, kind, shape)


_SUPPLIED = {
    "application/json": {"schema": SuppliedPage.model_json_schema()},
    "text/html": {"schema": {"type": "string"}},
    "text/plain": {"schema": {"type": "string"}},
    "text/markdown": {"schema": {"type": "string"}},
    "application/pdf": {"schema": {"type": "string", "format": "binary"}},
}


@router.post("/api/v1/article", openapi_extra={"requestBody": {"content": _SUPPLIED}})
async def extract_article(
    request: Request,
    using: Using,
    shape: Shaping,
    url: str | None = None,
    kind: Format = "json",
    extractor: Extractor = None,
) -> Response:
    """The article in the HTML, PDF or text that you supply. Nothing is fetched."""
    shape = shape.for_format(kind)
    wanted = shape.asked_in(Wanted("", extractor=extractor))
    # Read the body before taking a place, or a client that stalls would hold one.
    html: str | bytes = await request.body()
    with using.admission.place(object()):
        content_type = request.headers.get("content-type", "").lower()
        if content_type.startswith("application/json"):
            try:
                page = SuppliedPage.model_validate_json(html)
            except ValidationError as error:
                raise RequestValidationError(error.errors()) from error
            html, url = page.html, page.url or url
        try:
            url = normalize(url) if url else None
        except InvalidUrl as error:
            return await _reply(Failure(Outcome.INVALID_URL, str(error)), kind, shape)
        # Clients label HTML as a form or as plain text when they are not told its type.
        if not document_kind(html, content_type, url):
            content_type = f"text/html;{content_type.partition(';')[2]}"
        found = await using.engine.extract(html, url, content_type, wanted)
    return await _reply(found, kind, shape)


async def fetch(using: Services, url: str, options: Wanted, wait: float = 0) -> Article | Failure:
    """Without room, it raises a 503 at once, unless it may `wait` some seconds."""
    try:
        wanted = replace(options, url=without_tracking(url))
    except InvalidUrl as error:
        return Failure(Outcome.INVALID_URL, str(error))
    if wait and not await using.admission.wait_for_room(wanted, wait):
        return Failure(Outcome.INTERRUPTED, "the server is busy")
    with using.admission.place(wanted):
        found = await using.engine.article(wanted)
    return found if isinstance(found, Failure) else replace(found, input_url=mask_password(url))


async def _reply(found: Article | Failure, kind: str, shape: Shape) -> Response:
    if isinstance(found, Failure):
        return _failure(found, STATUSES[found.outcome])
    if kind == "html":
        return HTMLResponse(as_html(found))
    if kind == "text":
        return PlainTextResponse(as_text(found))
    if kind == "markdown":
        found = await shape.applied(found)
        return PlainTextResponse(as_markdown(found), media_type="text/markdown")
    return JSONResponse(await shape.as_json(found))


def _failure(failure: Failure, status: int) -> Response:
    detail = failure.detail.encode(errors="replace").decode()
    return JSONResponse({"error": _FAILED, "reason": failure.outcome, "detail": detail}, status)
