"""Files that may be out of reach for a while: on a web server, in S3, or on a cluster's disk."""

import os
from functools import partial
from io import BufferedReader
from typing import Any

from readcrawl.model import UsageError
from readcrawl.sources.local.kinds import HEAD_BYTES
from readcrawl.sources.remote.resuming import Opener, Refused, Resuming, Stream
from readcrawl.urls import mask_password

# Each block is a request, which S3 charges for, and is held in memory.
_BLOCK = 16 << 20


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
    from readcrawl.sources.remote import web

    opener: Opener = partial(_open_local, address)
    if is_web(address):
        opener = partial(web.open_at, address)
    elif system or is_remote(address):
        # Resuming asks again itself, and botocore's own attempts would outlast its patience.
        opener = partial(_open_in, system or s3(retries=0), address)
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


def _open_local(path: str, position: int) -> Stream:
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise Refused(error.strerror) from error
    file.seek(position)
    return Stream(file, os.fstat(file.fileno()).st_size)


def _open_in(system: Any, path: str, position: int) -> Stream:
    try:
        details = system.info(path)
        file = system.open(path, "rb", block_size=_BLOCK)
    except FileNotFoundError as error:
        raise Refused("there is no such file") from error
    except Exception as error:
        if isinstance(error, PermissionError) or "Credential" in type(error).__name__:
            raise Refused(str(error)) from error
        raise
    file.seek(position)
    return Stream(file, details["size"], details.get("ETag"))
