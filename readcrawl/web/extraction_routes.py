"""An address or a document in, an article out."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from pydantic import ValidationError

from readcrawl.extraction.documents import document_kind
from readcrawl.extraction.output.markdown import to_markdown
from readcrawl.formats.documents import as_html, as_markdown, as_text
from readcrawl.model import Article, Failure, Outcome, Wanted
from readcrawl.urls import InvalidUrl, mask_password, normalize, without_tracking
from readcrawl.web.fields import Address, Body
from readcrawl.web.services import Services, Using, may_extract

router = APIRouter(tags=["extraction"], dependencies=[Depends(may_extract)])

Format = Annotated[Literal["json", "markdown", "text", "html"], Query(alias="format")]
Refresh = Annotated[
    str | None, Query(pattern=r"^(default|force|once|never|[0-9]{1,10}(\.[0-9]+)?)$")
]

_FAILED = "Failed to fetch and parse content"
_STATUSES = {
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
async def drop_in(using: Using, url: str = "") -> Response:
    """The article, with Readability.js's fields. Any failure is a 500."""
    found = await _fetch(using, url, None, None)
    return _failure(found, 500) if isinstance(found, Failure) else JSONResponse(found.to_dict())


@router.get("/api/v1/article")
async def fetch_article(
    using: Using,
    url: str = "",
    refresh: Refresh = None,
    render: Literal["auto", "never", "always"] | None = None,
    kind: Format = "json",
    markdown: bool = False,
) -> Response:
    """The article, or a status that fits the failure."""
    # A request is a run of its own, and has asked for nothing yet.
    found = await _fetch(using, url, "0" if refresh == "once" else refresh, render)
    return await _reply(found, kind, markdown)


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
    url: str | None = None,
    kind: Format = "json",
    markdown: bool = False,
) -> Response:
    """The article in the HTML, PDF or text that you supply. Nothing is fetched."""
    # Before taking a place, which a client that stops halfway would otherwise hold.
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
            return await _reply(Failure(Outcome.INVALID_URL, str(error)), kind, markdown)
        # Clients label HTML as a form or as plain text when they are not told its type.
        if not document_kind(html, content_type, url):
            content_type = f"text/html;{content_type.partition(';')[2]}"
        found = await using.engine.extract(html, url, content_type)
    return await _reply(found, kind, markdown)


async def _fetch(
    using: Services, url: str, refresh: str | None, render: str | None
) -> Article | Failure:
    try:
        wanted = Wanted(without_tracking(url), refresh, render)
    except InvalidUrl as error:
        return Failure(Outcome.INVALID_URL, str(error) if url else "give the address as ?url=")
    with using.admission.place(wanted):
        found = await using.engine.article(wanted)
    return found if isinstance(found, Failure) else replace(found, input_url=mask_password(url))


async def _reply(found: Article | Failure, kind: str, markdown: bool) -> Response:
    if isinstance(found, Failure):
        return _failure(found, _STATUSES[found.outcome])
    if kind == "html":
        return HTMLResponse(as_html(found))
    if kind == "text":
        return PlainTextResponse(as_text(found))
    if kind == "markdown" or markdown:
        found = replace(found, markdown=await run_in_threadpool(to_markdown, found.content))
    if kind == "markdown":
        return PlainTextResponse(as_markdown(found), media_type="text/markdown")
    return JSONResponse(found.to_dict())


def _failure(failure: Failure, status: int) -> Response:
    detail = failure.detail.encode(errors="replace").decode()
    return JSONResponse({"error": _FAILED, "reason": failure.outcome, "detail": detail}, status)
