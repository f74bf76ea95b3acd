"""What in a request could tell a site who is asking, and so change what it answers."""

from scrapy import Request

from readcrawl.crawl.meta import meta_of

# What anybody's request may carry. A site that varies by one of these must say so in Vary.
_IMPERSONAL = (
    *(b"Accept", b"Cache-Control", b"Connection", b"Dnt", b"If-", b"Pragma", b"Priority"),
    *(b"Proxy-", b"Referer", b"Sec-", b"Upgrade-Insecure-Requests", b"User-Agent"),
)


def own_cookies(request: Request) -> list[str]:
    """Those that the user gave, as opposed to those that this input's redirects have set."""
    added = meta_of(request).get("added_cookies", ())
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
    if digests := meta_of(request).get("secret_digests"):
        found += b"\n\n" + " ".join(sorted(digests)).encode()
    return found
