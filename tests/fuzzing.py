"""Damages real samples at random and feeds them to the parsers that we wrote."""

import gzip
import json
import random
import re
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from readcrawl.crawl.cache import freshness
from readcrawl.extraction.elements.images import parse_srcset
from readcrawl.extraction.job import Job
from readcrawl.extraction.verdict import judge
from readcrawl.model import Article, UsageError
from readcrawl.sources.feeds.parsing import read_source
from readcrawl.sources.imports.recognition import read_collection, read_listed
from readcrawl.store.cache import StoredResponse
from readcrawl.urls import InvalidUrl, normalize, page_key
from tests.extraction.test_safety import assert_inert

HERE = Path(__file__).parent
URL = "https://example.org/a/b"
ODDITIES = [
    *(b"", b"\0", b"\xff", b"\r", b"\n", b'"', b"'", b",", b";", b"\t", b"\\", b"%", b"[", b"{"),
    *(b"-1", b"0", b"1e999", b"NaN", b"9" * 30, b"9" * 5000, b"null", b"true", b"[]", b"{}"),
    *(b"0001-01-01T00:00:00+23:59", b"9999-12-31T23:59:59-23:59", b"\\ud800", b"&#0;", b"&#xd800;"),
    *(b"http://[", b"//", b"javascript:x", b"<table>", b"<math>", b"<pre>", b"</p>", b"<svg>"),
    *(one.encode() for one in ("²", "٣", "İ", "\u2028", "\u202e", "😀", "：")),
]
_TOKEN = re.compile(rb'"[^"\n]{0,80}"|<[^<>]{0,200}>|\w+|\W')


def damaged(chance, seeds, stretch):
    tokens, donor = (_TOKEN.findall(chance.choice(seeds)) for _ in range(2))
    for _ in range(chance.choice((1, 1, 2, 4, 16))):
        at, taken = chance.randrange(len(tokens) + 1), chance.randrange(len(donor))
        oddity = chance.choice(ODDITIES)
        tokens[at : at + chance.choice((0, 1, 1, 5))] = chance.choice(
            ([oddity], [b'"%b"' % oddity], donor[taken : taken + 9], tokens[at : at + 3] * 200)
        )
    if stretch:
        at = chance.randrange(len(tokens) + 1)
        unit = b"".join(tokens[at : at + chance.choice((1, 2, 3, 9))]) or b" "
        unit = chance.choice((unit, unit, chance.choice(ODDITIES) or unit))
        tokens.insert(at, unit * (stretch // len(unit)))
    return b"".join(tokens)


def _list(data):
    with suppress(UsageError):
        for _, text, _ in read_listed(BytesIO(data), "list.csv" if len(data) % 2 else "list"):
            with suppress(InvalidUrl):
                assert page_key(normalize(text)) == page_key(normalize(normalize(text)))


def _import(data):
    with suppress(UsageError):
        read_collection(BytesIO(data), "export")


def _source(data):
    assert read_source(data, URL, None) == read_source(gzip.compress(data), URL, None)


def _headers(data):
    headers = {}
    for line in data.decode("latin-1").split("\n"):
        name, _, value = line.partition(":")
        headers.setdefault(name, []).append(value.strip())
    entry = StoredResponse(
        URL, False, 200, freshness.storable_headers(headers), "", "", 1e9, 1e9, b""
    )
    freshness.validators(freshness.revalidated(entry, entry, headers))
    # What is stale cannot become fresh by waiting.
    sooner, later = (freshness.is_fresh(entry, "default", now, 0) for now in (1e9, 2e9))
    assert sooner or not later


def _srcset(data):
    text = data.decode("latin-1")
    assert all(address and address in text for address, _ in parse_srcset(text))


def _page(data):
    article = judge(Job(data, URL, "text/html", "auto", 0, markdown=True)).value
    if isinstance(article, Article):
        assert_inert(article.content)
        json.dumps(article.to_dict(), ensure_ascii=False).encode()


def _files(pattern):
    return [path.read_bytes() for path in sorted(HERE.glob(pattern)) if path.is_file()]


_LISTS = [
    b"# mine\nhttps://u:p@example.org:8080/a?b=1&utm_x=2#c\nexample.org/x\n- [a](http://[::1]/)\n",
    b'Links\n\nTitle;URL\n"A; b";https://xn--bcher-kva.example/%7Ea\nC;www.example.org\n',
]
_SOURCES = [
    b'<rss version="2.0"><channel><title>T</title><item><link>/a</link><author>a@b (C)</author>'
    b"<pubDate>Mon, 01 Jan 2024 10:00:00 GMT</pubDate><!-- a --><guid>/a?b&amp;c#d</guid>"
    b"<title><![CDATA[<b>A</b> &#8217;]]></title></item></channel></rss>",
    b'<?xml version="1.0" encoding="utf-8"?><feed xmlns="http://www.w3.org/2005/Atom"><entry>'
    b'<title type="html">A</title><link href="/a"/><updated>2024-01-01T10:00:00Z</updated>'
    b"<author><name>C</name></author></entry></feed>",
    b'{"version": "https://jsonfeed.org/version/1.1", "items": [{"url": "/a", "title": "A",'
    b' "date_published": "2024-01-01T10:00:00Z", "authors": [{"name": "C"}]}]}',
    b"<urlset><url><loc>http://example.org/a</loc><lastmod>2024-01-01</lastmod></url></urlset>",
    b"https://example.org/a?b=1&c=2\nhttps://example.org/d\n",
]
_HEADERS = [
    b'cache-control: private, max-age=60, x="a, b"\nage: 5\nvary: accept\netag: W/"1"',
    b"date: Sun, 09 Sep 2001 01:46:40 GMT\nexpires: Sunday, 09-Sep-01 02:00:00 +0100",
    b"last-modified: Sun Sep  2 01:46:40 2001\ndate: Sun, 09 Sep 2001 01:46:40 GMT",
]
TARGETS = {
    "lists": (_list, _LISTS * 5 + _files("samples/*.*")),
    "imports": (_import, _files("samples/**/*")),
    "RSS and Atom": (_source, _SOURCES[:2]),
    "JSON feeds and sitemaps": (_source, _SOURCES[2:]),
    "cache headers": (_headers, _HEADERS),
    "srcset": (_srcset, [b"a.png 1x, /w_1,h_2/b.png 640w (x, y), data:image/png;base64,AA 2.5x,"]),
    "pages": (_page, _files("cases/*/page.html")),
}


def trial(name, seed, stretch=0):
    """Raises what the parser should not have. `stretch` repeats one piece to that many bytes."""
    read, seeds = TARGETS[name]
    read(damaged(random.Random(seed), seeds, stretch))
