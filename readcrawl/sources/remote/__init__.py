"""Files that may be out of reach for a while: on a web server, in S3, or on a cluster's disk."""

from functools import partial
from io import BufferedReader
from typing import Any

from readcrawl.model import UsageError
from readcrawl.sources.local.kinds import HEAD_BYTES
from readcrawl.sources.remote.resuming import Opener, Resuming
from readcrawl.urls import mask_password


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def is_remote(address: str) -> bool:
    return is_web(address) or address.startswith("s3://")


def shown_address(address: str) -> str:
    """The address without its query, which may be a signature that lets anyone in."""
    return mask_password(address.partition("?")[0]) if is_web(address) else address


def opened(
    address: str, size: int | None = None, *, system: Any = None, patience: float | None = None
) -> BufferedReader:
    """Every error of the file is Unavailable. `system` is an fsspec file system that holds it."""
    from readcrawl.sources.remote import systems, web

    opener: Opener = partial(systems.open_local, address)
    if is_web(address):
        opener = partial(web.open_at, address)
    elif system or is_remote(address):
        # Resuming asks again itself, and botocore's own attempts would outlast its patience.
        opener = partial(systems.open_at, system or s3(retries=0), address)
    name = shown_address(address)
    file: BufferedReader = BufferedReader(Resuming(name, opener, size, patience), HEAD_BYTES)
    # The first read learns the file's size.
    file.peek()
    return file


def s3(retries: int = 10) -> Any:
    """The keys come from AWS's own variables and files, so no plan or job holds them."""
    try:
        from s3fs import S3FileSystem
    except ImportError:
        raise UsageError("s3:// needs more packages; run: readcrawl install corpus") from None
    config = {"retries": {"mode": "standard", "max_attempts": retries}}
    return S3FileSystem(use_listings_cache=False, config_kwargs=config)
