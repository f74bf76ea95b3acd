"""Files that may be out of reach for a while: on a web server, in S3, or on a cluster's disk."""

from functools import partial
from io import BufferedReader
from typing import Any

from readcrawl.model import Unavailable, UsageError
from readcrawl.sources.local.kinds import HEAD_BYTES, Kind, kind_by_name, kind_of
from readcrawl.sources.remote.resuming import Opener, Resuming


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def is_remote(address: str) -> bool:
    return is_web(address) or address.startswith("s3://")


def shown_address(address: str) -> str:
    """Without its query, which may be a signature that lets anyone in."""
    return address.partition("?")[0] if is_web(address) else address


def opened(
    address: str, size: int | None = None, *, system: Any = None, patience: float | None = None
) -> BufferedReader:
    """Every error of the file is Unavailable. `system` is an fsspec file system that holds it."""
    from readcrawl.sources.remote import systems, web

    opener: Opener = partial(systems.open_local, address)
    if is_web(address):
        opener = partial(web.open_at, address)
    elif system or is_remote(address):
        opener = partial(systems.open_at, system or s3(), address)
    name = shown_address(address)
    file: BufferedReader = BufferedReader(Resuming(name, opener, size, patience), HEAD_BYTES)
    head = file.peek(HEAD_BYTES)
    is_archive = kind_by_name(name) in (Kind.WARC, Kind.WACZ)
    if is_web(address) and is_archive and kind_of(name, head) is Kind.HTML:
        file.close()
        raise Unavailable(f"cannot read {name}: the server sent a web page in its place")
    return file


def s3() -> Any:
    """Its keys come from AWS's own variables and files, so no plan or job holds them."""
    try:
        from s3fs import S3FileSystem
    except ImportError:
        raise UsageError("s3:// needs more packages; run: readcrawl install corpus") from None
    retries = {"mode": "standard", "max_attempts": 10}
    return S3FileSystem(use_listings_cache=False, config_kwargs={"retries": retries})
