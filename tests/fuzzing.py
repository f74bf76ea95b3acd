"""Damages real samples at random and feeds them to the parsers that we wrote."""

import gzip
import json
import random
import re
from contextlib import suppress
from functools import partial
from io import BufferedReader, BytesIO
from pathlib import Path

from readcrawl.crawl.cache import freshness
from readcrawl.extraction.elements.images import parse_srcset
from readcrawl.extraction.job import Job
from readcrawl.extraction.verdict import judge
from readcrawl.model import Article, UsageError
from readcrawl.sites.cookies_file import read_cookies
from readcrawl.sites.sites_file import read_sites
from readcrawl.sources.decoding import to_text
from readcrawl.sources.feeds.parsing import read_source
from readcrawl.sources.imports.recognition import read_collection, read_listed
from readcrawl.sources.local.reading import Reading
from readcrawl.sources.local.record import SavedFile
from readcrawl.store.cache import StoredResponse
from readcrawl.urls import InvalidUrl, normalize, page_key
from tests import archives, pdfs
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


def _saved(data):
    *_, last = Reading(SavedFile("saved", BufferedReader(BytesIO(data))), 1 << 20).records()
    assert last.number is None


def _rules(data):
    for read in (read_sites, read_cookies):
        with suppress(UsageError):
            read(to_text(data), "rules")


def _pdf(data):
    _page(pdfs.pdf(*data.split(b"\f")[:9]), "application/pdf")


def _page(data, content_type="text/html"):
    article = judge(Job(data, URL, content_type, "auto", 0, markdown=True)).value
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
_PAGE = b'<html><head><link rel="canonical" href="https://example.org/a"></head><p>Ferry</p></html>'
_SAVED = [
    archives.record("warcinfo", None, b"software: x")
    + archives.capture("/a", _PAGE, f"Content-Length: {len(_PAGE)}")
    + archives.capture("/b", archives.chunked(_PAGE), "Transfer-Encoding: chunked")
    + archives.record("revisit", "<https://example.org/c>", b"", "WARC-Truncated: length"),
    b"From: <Saved by Blink>\r\nSnapshot-Content-Location: https://example.org/a\r\nDate: Mon, 1"
    b" Jan 2024 10:00:00 +0100\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n"
    b'\ttype="text/html"; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html; charset=utf-8\r\n'
    b"Content-Transfer-Encoding: quoted-printable\r\nContent-Location: https://example.org/a\r\n"
    b"\r\n<p class=3Da>Caf=C3=A9</p>\r\n--b--\r\n",
    b"<!-- saved from url=(0021)https://example.org/a -->" + _PAGE,
]
_RULES = [
    b'["example.org"]\nkeep = ["div.a > p:not(.b)"]\ndrop = [".c"]\nheaders = {X-Key = "k"}\n'
    b'delay = 0.1\n["https://b.example"]\ncookies = "sid=1; a=2"\nrender = "never"\n',
    b"# Netscape HTTP Cookie File\n#HttpOnly_.example.org\tTRUE\t/\tTRUE\t2000000000\tsid\t1\n"
    b"example.org\tFALSE\t/a\tFALSE\t0\tb\t\n",
]
_PDF_PAGES = [
    pdfs.text("Ferries", y=740, size=20, font="B")
    + pdfs.paragraph(width=40)
    + pdfs.paragraph(width=40, x=320)
    + pdfs.lines(["1. Rope", "2. Hull", "Figure 1: A ferry"], y=400)
    + pdfs.text("1", x=300, y=40)
    + b"\f"
    + pdfs.text("2 Methods", y=740, size=14, font="B")
    + pdfs.paragraph()
    + pdfs.lines(["if a:", "    b()"], y=500, font="C")
]
_TEXTS = [
    b"---\ntitle: A\n---\n# Ferries\n\n" + pdfs.STORY.encode() + b"\n\n- [a](/b) ![c](d.png)\n"
    b"  1. *e*\n\n> f\n\n| g | h |\n|---|---|\n| 1 | <b>2</b> |\n\n```py\ni\n```\n"
]
TARGETS = {
    "lists": (_list, _LISTS * 5 + _files("samples/*.*")),
    "imports": (_import, _files("samples/**/*")),
    "RSS and Atom": (_source, _SOURCES[:2]),
    "JSON feeds and sitemaps": (_source, _SOURCES[2:]),
    "cache headers": (_headers, _HEADERS),
    "srcset": (_srcset, [b"a.png 1x, /w_1,h_2/b.png 640w (x, y), data:image/png;base64,AA 2.5x,"]),
    "saved files": (_saved, _SAVED),
    "sites and cookies files": (_rules, _RULES),
    "PDF pages": (_pdf, _PDF_PAGES),
    "plain text": (partial(_page, content_type="text/plain"), _TEXTS),
    "Markdown": (partial(_page, content_type="text/markdown"), _TEXTS),
    "pages": (_page, _files("cases/*/page.html")),
}


def trial(name, seed, stretch=0):
    """Raises what the parser should not have. `stretch` repeats one piece to that many bytes."""
    read, seeds = TARGETS[name]
    read(damaged(random.Random(seed), seeds, stretch))
