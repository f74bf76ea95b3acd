"""The app's own files, and articles' images."""

import asyncio
import hashlib
import json
from functools import cache
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

from readcrawl.library.errors import NotFound
from readcrawl.web.reader.rendering import POLICY
from readcrawl.web.services import Caller, Id, Services, Using

router = APIRouter()

# A browser has six connections, and waiting images must not take them from the page for long.
_IMAGE_WAIT = 8
# Even opened on its own, an SVG runs nothing and loads nothing.
_IMAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}


@cache
def _assets() -> dict[str, bytes]:
    found = files(__package__).joinpath("static").iterdir()
    return {one.name: one.read_bytes() for one in sorted(found, key=lambda one: one.name)}


@cache
def assets_version() -> str:
    return hashlib.sha256(b"".join(_assets().values())).hexdigest()[:16]


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _assets():
        raise NotFound("no such file")
    return Response(_assets()[name], media_type=_MEDIA_TYPES[PurePath(name).suffix])


@router.get("/service-worker.js")
async def service_worker() -> Response:
    """Served at the root for its scope. It holds the assets' version, so devices update."""
    names = json.dumps([f"/static/{name}" for name in _assets()])
    constants = f'const VERSION = "{assets_version()}";\nconst ASSETS = {names};\n'.encode()
    headers = {"Content-Security-Policy": POLICY}
    return Response(constants + _assets()["service-worker.js"], 200, headers, "text/javascript")


@router.get("/images/{save_id}/{name}")
async def image(save_id: Id, name: str, user: Caller, using: Using) -> Response:
    return await picture_reply(using, user.id, save_id, name)


async def picture_reply(using: Services, user_id: int, save_id: int, name: str) -> Response:
    if not name.isalnum():
        raise NotFound("no such image")
    try:
        async with asyncio.timeout(_IMAGE_WAIT):
            picture = await asyncio.shield(using.images.get(user_id, save_id, name))
    except TimeoutError:
        raise HTTPException(503, "the image is still being fetched", {"Retry-After": "5"}) from None
    if picture is None:
        raise NotFound("no such image")
    media_type, data = picture
    return Response(data, 200, {"Content-Security-Policy": _IMAGE_POLICY}, media_type)
