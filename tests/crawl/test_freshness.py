"""RFC 9111's rules, as pure decisions."""

from email.utils import formatdate

import pytest

from readcrawl.crawl.cache import freshness
from readcrawl.store.cache import StoredResponse

RECEIVED = 1_800_000_000.0
DAY = 86400


def date(offset):
    return formatdate(RECEIVED + offset, usegmt=True)


def entry(headers, status=200):
    lines = {name: value if isinstance(value, list) else [value] for name, value in headers.items()}
    return StoredResponse("url", False, status, lines, "", "", RECEIVED, RECEIVED, b"")


@pytest.mark.parametrize(
    ("headers", "lifetime"),
    [
        ({}, 0),
        ({"cache-control": "max-age=60"}, 60),
        ({"cache-control": 'Private, MAX-AGE="60"'}, 60),
        ({"cache-control": "max-age=60", "age": "45"}, 15),
        ({"cache-control": "max-age=60", "date": date(-20)}, 40),
        ({"cache-control": "max-age=60", "expires": date(900)}, 60),
        ({"cache-control": ["max-age=60", "no-cache"]}, 0),
        ({"cache-control": 'x="no-cache, max-age=1", max-age=60'}, 60),
        ({"cache-control": "s-maxage=60"}, 0),
        ({"cache-control": "max-age", "expires": date(900)}, 0),
        ({"cache-control": "max-age=-5"}, 0),
        ({"cache-control": "max-age=60", "vary": ["Accept", "*"]}, 0),
        ({"expires": date(90), "date": date(0)}, 90),
        ({"expires": "0", "last-modified": date(-DAY)}, 0),
        ({"expires": date(900).replace("GMT", "UTC")}, 0),
        ({"expires": date(900).replace(",", "")}, 0),
        ({"expires": [date(900), date(901)]}, 0),
        ({"expires": "Friday, 15-Jan-27 08:01:30 GMT"}, 90),
        ({"expires": "Fri Jan 15 08:01:30 2027"}, 90),
        ({"last-modified": date(-1000)}, 100),
        ({"last-modified": date(-3000 * DAY)}, DAY),
        ({"last-modified": date(DAY)}, 0),
    ],
)
def test_how_long_a_response_is_fresh(headers, lifetime):
    def fresh(after):
        return freshness.is_fresh(entry(headers), "default", RECEIVED + after, 0)

    assert not fresh(lifetime)
    assert not lifetime or fresh(lifetime - 1)


def test_a_temporary_redirect_gets_no_heuristic():
    stored = entry({"last-modified": date(-DAY)}, status=302)
    assert not freshness.is_fresh(stored, "default", RECEIVED, 0)


def test_vary_compares_the_named_request_headers_only():
    def variant(**request):
        return freshness.variant({"vary": ["Accept"]}, {k: [v] for k, v in request.items()})

    assert variant(accept="a", cookie="1") == variant(accept="a", cookie="2") != variant(accept="b")


def test_a_304_renews_the_headers_but_not_those_of_the_body():
    old = entry({"age": "50", "content-type": "text/html", "etag": "1", "last-modified": date(-9)})
    new = freshness.revalidated(old, entry({"content-type": "text/plain", "etag": "2"}, 304), {})
    assert "age" not in new.headers
    assert new.headers["content-type"] == ["text/html"]
    assert freshness.validators(new) == {"If-None-Match": "2", "If-Modified-Since": date(-9)}


def test_headers_for_one_connection_are_not_stored():
    headers = {"connection": ["close, X-Hop"], "x-hop": ["1"], "upgrade": ["h2"], "etag": ["1"]}
    assert freshness.storable_headers(headers) == {"etag": ["1"]}
