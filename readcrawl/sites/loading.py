"""From the sites file and the cookies file to `Sites`."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from readcrawl.model import UsageError
from readcrawl.sites.rules import SiteRule, Sites
from readcrawl.sites.secrets import Cookie, Header
from readcrawl.sources.decoding import to_text

_LARGEST_SITES_FILE = 1 << 20
_LARGEST_COOKIES_FILE = 10 << 20


def load_sites(
    sites: str | os.PathLike[str] | Mapping[str, Any] | None, cookies_file: str | None = None
) -> Sites:
    """`sites` is the file's path, or a mapping in its shape."""
    rules: dict[str, SiteRule] = {}
    secrets: list[Header | Cookie] = []
    # The readers are imported here, because most crawls have neither file.
    if cookies_file:
        from readcrawl.sites.cookies_file import read_cookies

        secrets += read_cookies(_text(cookies_file, _LARGEST_COOKIES_FILE), cookies_file)
    if sites:
        from readcrawl.sites.sites_file import read_sites, read_tables

        if isinstance(sites, Mapping):
            # An entry goes by its number, since a mistaken key may hold a password.
            names: list[object] = list(tables := plain_tables(sites))
            rules, given = read_tables(tables, lambda at: f"sites, entry {names.index(at[0]) + 1}")
        elif isinstance(sites, str | os.PathLike):
            rules, given = read_sites(_text(path := os.fspath(sites), _LARGEST_SITES_FILE), path)
        else:
            raise UsageError(f"sites takes a dict or a file's path, not a {type(sites).__name__}")
        secrets += given
    return Sites.of(rules, secrets)


def plain_tables(sites: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with only the types that a file can hold."""

    def as_dict(value: object) -> dict[str, Any]:
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"it has a value of type {type(value).__name__}")

    try:
        return dict(json.loads(json.dumps(sites, default=as_dict)))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"sites must hold only text, numbers, lists and dicts: {error}") from None


def _text(path: str, limit: int) -> str:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        # As with curl, someone may have given the cookie itself.
        name = "it; give the name of a file, not a cookie" if "=" in path else path
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise UsageError(f"{path} is larger than {limit >> 20} MB")
    return re.sub("\r\n?", "\n", to_text(data))
