"""What in a request could tell a site who is asking, and so change what it answers."""

import base64
from contextlib import suppress

from scrapy import Request

from readcrawl.crawl.journey import Journey

# Headers that any request may carry. A site that varies by one must say so in Vary.
_IMPERSONAL = (
    *(b"Accept", b"Cache-Control", b"Connection", b"Dnt", b"If-", b"Pragma", b"Priority"),
    *(b"Proxy-", b"Referer", b"Sec-", b"Upgrade-Insecure-Requests", b"User-Agent"),
)


def own_cookies(request: Request) -> list[str]:
    """The cookies that the user gave, without those that this input's redirects have set."""
    added = Journey.of(request).added_cookies
    header = b";".join(request.headers.getlist("Cookie")).decode("latin-1")
    pairs = (pair.strip(" \t") for pair in header.split(";"))
    return [pair for pair in pairs if pair and pair not in added]


def credentials(request: Request) -> bytes:
    """Empty for an anonymous request. Any header that is not known to be impersonal counts."""
    found = request.headers.get("Authorization") or b""
    for name, lines in sorted(request.headers.items()):
        if name == b"Cookie":
            lines = [pair.encode("latin-1") for pair in own_cookies(request)]
        if lines and not name.startswith((b"Authorization", *_IMPERSONAL)):
            found += b"\n%b: %b" % (name, b"; ".join(lines))
    if digests := Journey.of(request).secret_digests:
        found += b"\n\n" + " ".join(sorted(digests)).encode()
    return found


def headers_for(url: str, earlier: Request) -> dict[bytes, list[bytes]]:
    """The user's own headers, for a further request to the origin that they were meant for."""
    # A script may have taken the browser to another site, which must not get them.
    if url.split("/")[:3] != earlier.url.split("/")[:3]:
        return {}
    given = earlier.headers.items()
    headers = {name: lines for name, lines in given if not name.startswith((b"If-", b"Cookie"))}
    # The cookies that the redirects set stay out: the cache would share the page that they open.
    if cookies := own_cookies(earlier):
        headers[b"Cookie"] = ["; ".join(cookies).encode("latin-1")]
    return headers


def basic_login(request: Request, header: str) -> tuple[bytes, bytes] | None:
    kind, _, secret = (request.headers.get(header) or b"").partition(b" ")
    with suppress(ValueError):
        if kind.lower() == b"basic":
            user, _, password = base64.b64decode(secret).partition(b":")
            return user, password
    return None
