"""From the sites file and the cookies file to `Sites`."""

import os
import re

from readcrawl.model import UsageError
from readcrawl.sites.rules import SiteRule, Sites
from readcrawl.sites.secrets import Cookie, Header
from readcrawl.sources.decoding import to_text

_LARGEST_SITES_FILE = 1 << 20
_LARGEST_COOKIES_FILE = 10 << 20


def load_sites(sites_file: str | None, cookies_file: str | None = None) -> Sites:
    rules: dict[str, SiteRule] = {}
    secrets: list[Header | Cookie] = []
    # The readers are imported here, because most crawls have neither file.
    if cookies_file:
        from readcrawl.sites.cookies_file import read_cookies

        secrets += read_cookies(_text(cookies_file, _LARGEST_COOKIES_FILE), cookies_file)
    if sites_file:
        from readcrawl.sites.sites_file import read_sites

        rules, given = read_sites(_text(sites_file, _LARGEST_SITES_FILE), sites_file)
        secrets += given
    return Sites.of(rules, secrets)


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
