"""Uploading another service's export, and downloading our own."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.datastructures import UploadFile

from readcrawl.formats.library_files import SUFFIXES
from readcrawl.library.transfer.importing import import_collection
from readcrawl.model import UsageError
from readcrawl.sources.imports.recognition import read_collection
from readcrawl.store.saves import Filter
from readcrawl.web.fields import Name, Position
from readcrawl.web.reader.account_pages import settings_page
from readcrawl.web.reader.rendering import Form, Reader
from readcrawl.web.services import Using

router = APIRouter()

_MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "markdown": "application/zip",
    "epub": "application/epub+zip",
}


@router.post("/import")
def upload(request: Request, user: Reader, using: Using, form: Form) -> Response:
    file = form.get("file")
    try:
        if not isinstance(file, UploadFile) or not file.filename:
            raise UsageError("choose a file to import")
        with file.file:
            collection = read_collection(file.file, file.filename)
    except UsageError as error:
        return settings_page(
            request, user, using, status=422, error=f"{error}. Nothing was imported"
        )
    return settings_page(
        request, user, using, imported=import_collection(using.database, user.id, collection)
    )


@router.get("/export")
async def download(
    user: Reader,
    using: Using,
    kind: Annotated[Literal["json", "csv", "markdown", "epub"], Query(alias="format")] = "json",
    ids: Annotated[list[Position] | None, Query(alias="id", max_length=1000)] = None,
    tag: Name = "",
    unread: bool = False,
    volume: Annotated[int | None, Query(ge=1)] = None,
) -> Response:
    wanted = Filter(
        archived=False if unread else None, tag=tag or None, ids=tuple(ids) if ids else None
    )
    # The export is finished before it is sent, so that a failure is not a short file.
    with using.admission.place(object()), ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        await using.exports.write(file, kind, user.id, wanted, volume)
        on_failure.pop_all()
    part = f"-{volume}" if volume and kind == "epub" else ""
    name = f"readcrawl-{date.today()}{part}.{SUFFIXES[kind]}"
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(_chunks(file), media_type=_MEDIA_TYPES[kind], headers=headers)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(1 << 20):
            yield chunk
