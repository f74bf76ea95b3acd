"""What is read from a feed or sitemap, without any download."""

import gzip
import json

import pytest

from readcrawl.crawl.run.expansion import Expansion
from readcrawl.model import Entry
from readcrawl.sources.feeds.dates import iso_date
from readcrawl.sources.feeds.parsing import read_source, source_kind
from readcrawl.timestamps import parse_iso
from tests.feeds import sitemap

SITE = "https://example.org"


def read(body, content_type=None):
    data = body if isinstance(body, bytes) else body.encode()
    return read_source(data, f"{SITE}/feed", content_type)


def paths(body):
    return [entry.url.removeprefix(SITE) for entry in read(body).entries]


def rss(*items):
    return f"<rss><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def atom(*entries):
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{body}</feed>'


@pytest.mark.parametrize("before", ["", '\n<?xml version="1.0"?>', '\ufeff\n<?xml version="1.0"?>'])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("/a?b=1&copy=2", "/a?b=1&copy=2"),
        ("/caf&eacute;?a&#38;b&#x26;c", "/caf%C3%A9?a&b&c"),
        ("\n <![CDATA[/a?b&amp;c]]>\n", "/a?b&amp;c"),
        ("/a<!-- </loc> -->b", "/ab"),
    ],
)
def test_an_error_in_xml_changes_no_address(before, written, meant):
    links, expected = (written, "/s?p=1&amp;v=a"), [meant, "/s?p=1&v=a"]
    assert paths(before + sitemap("urlset", *((link, "<b>\x0c") for link in links))) == expected
    items = (f"<description>a < b<br></description><link>{link}</link>" for link in links)
    assert paths(before + rss(*items)) == expected


@pytest.mark.parametrize(
    "whole",
    [
        sitemap("urlset", ("/first", ""), ("/second", "2026-03-04")),
        rss("<link>/first</link>", "<link><![CDATA[/second]]></link>"),
        atom('<link href="/first"/>', '<link href="/second"/>'),
    ],
)
def test_a_source_that_is_cut_off_says_so_and_gives_no_cut_address(whole):
    assert read(whole).note is None
    for end in range(whole.index("/second"), len(whole)):
        source = read(whole[:end])
        assert source.entries in (read(whole).entries[:1], read(whole).entries)
        assert "cut off" in Expansion(None, 0).take(source)[1]
    assert "cut off" in read(whole[: whole.index("/first") + 3]).detail


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "body",
    [
        json.dumps(
            {
                "items": [{"url": "/a", "id": "x" * 9000}],
                "version": "https://jsonfeed.org/version/1",
            }
        ),
        f"<!-- {'<licence> ' * 900}-->{rss('<link>/a</link>')}",
        f"<!--{' ' * 4087}-->{rss('<link>/a</link>')}",
        f"\ufeff{SITE}/a\r\n\r\n",
        '<rdf:RDF><channel><title>T</title></channel><item rdf:about="/a"/></rdf:RDF>',
        '<a:feed xml:base="/b/"><a:entry><a:link href="../a"/></a:entry></a:feed>',
        "<urlset><url><image:loc>/b.png</image:loc><loc>/a</loc></url></urlset>",
    ],
    ids=["late version", "comment", "cut root", "text", "RSS 1.0", "prefix", "image"],
)
def test_legal_sources_are_known(body, pack):
    assert paths(pack(body.encode())) == ["/a"]


def test_a_packed_text_sitemap_that_is_cut_off_fails():
    assert "cut off" in read(gzip.compress(f"{SITE}/a\n{SITE}/second\n".encode())[:-12]).detail


def test_a_text_sitemap_is_known_wherever_its_head_ends():
    for length in range(40):
        assert source_kind(f"{SITE}/{'a' * length}\n".encode() * 300) == "text"


@pytest.mark.parametrize(
    "body", ["", f"{SITE}/a\nis a page", '{"see": "jsonfeed.org/version/1"}', "<!-- <rss> --><p>"]
)
def test_other_text_is_no_source(body):
    assert read(body) is None


def test_the_address_of_an_entry():
    feed = atom(
        '<link rel="self" href="/no"/><link href="/a"/><link hreflang="de" href="/no"/>',
        '<link type="application/pdf" href="/no"/><link type="text/html" href="/b?c&amp;d"/>',
        f'<id>{SITE}/c</id><source><link href="/no"/></source>',
        '<id>tag:example.org,2026:1</id><link rel="enclosure" href="/no"/>',
    )
    assert paths(feed) == ["/a", "/b?c&d", "/c"]
    assert read(feed).note == "1 left out for lack of an address"
    feed = rss(
        f"<guid>{SITE}/a</guid><link></link>",
        f'<link/><guid isPermaLink="true">{SITE}/b</guid>',
        f"<guid>{SITE}/no</guid><link>/c</link>",
        f'<guid isPermaLink="false">{SITE}/no</guid>',
        "<guid>12</guid>",
    )
    assert paths(feed) == ["/a", "/b", "/c"]


@pytest.mark.parametrize(
    "body",
    [
        rss("<link>/a</item>b</link>"),
        f'<!DOCTYPE rss [<!ENTITY site "{SITE}">]>{rss("<link>&site;/a</link>")}',
    ],
)
def test_a_feed_whose_addresses_are_in_doubt_is_called_broken(body):
    assert "a broken feed" in read(body).detail


def test_titles_and_authors():
    feed = rss(
        "<link>/a</link><media:title>No</media:title><title>1 &lt; 2 &gt; 0</title>"
        "<author>Ida Marsh &lt;ida@example.org&gt;</author><dc:creator>Bo</dc:creator>",
        "<link>/b</link><title><![CDATA[<b>Ida</b>&#8217;s]]></title><author>a@b.org</author>",
        f"<link>/c</link><author>{'a' * 1_000_000}@b</author>",
    )
    assert [(one.title, one.author) for one in read(feed).entries] == [
        ("1 < 2 > 0", "Ida Marsh, Bo"),
        ("Ida\u2019s", None),
        (None, "a" * 300),
    ]
    entry = '<link href="/a"/><title type="html">&lt;i>A&lt;/i></title>'
    feed = atom(entry).replace("<entry>", "<author><name>Bo</name><uri>/bo</uri></author><entry>")
    assert read(feed).entries == (Entry(f"{SITE}/a", title="A", author="Bo"),)


@pytest.mark.parametrize(
    ("before", "encoding", "content_type"),
    [
        ('<?xml version="1.0" encoding="koi8-r"?>', "koi8-r", "text/xml"),
        ("", "koi8-r", "text/xml; charset=koi8-r"),
        ("", "utf-16", "text/xml; charset=utf-8"),
        ("", "utf-8", None),
    ],
)
def test_encodings(before, encoding, content_type):
    body = (before + rss("<link>/a</link><title>Паром</title>")).encode(encoding)
    assert read(body, content_type).entries[0].title == "Паром"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Wed, 01 Jul 2026 10:00:00 CEST", "2026-07-01T08:00:00+00:00"),
        ("Mi, 1 Jul 26 10:00 +0200", "2026-07-01T08:00:00+00:00"),
        ("Wed, 01 Jul 2026 10:00:00 GMT+2", "2026-07-01T08:00:00+00:00"),
        ("Wed Jul 01 2026 10:00:00 GMT+0200 (CEST)", "2026-07-01T08:00:00+00:00"),
        ("Wed, 01 Jul 2026 04:00:00 EDT", "2026-07-01T08:00:00+00:00"),
        ("2026-07-01t08:00:00z", "2026-07-01T08:00:00+00:00"),
        ("2026-07-01 08:00", "2026-07-01T08:00:00+00:00"),
        ("Wed, 01 Jul 2026 10:00:00 IST", "2026-07-01"),
        ("Wed, 01 Jul 2026 02:00:00 CST", "2026-07-01T08:00:00+00:00"),
        ("Wed Jul 01 10:00:00 +0200 2026", "2026-07-01T08:00:00+00:00"),
        ("mer., 1 juil. 2026 13:30 +5:30", "2026-07-01T08:00:00+00:00"),
        ("1 Jul 2026 10:00 Europe/Berlin", "2026-07-01"),
        ("10:15 Jul 01, 2026", "2026-07-01"),
        ("Jul/01/26", "2026-07-01"),
        ("2026 07 01", "2026-07-01"),
        ("July 1, 2026 10 PM", "2026-07-01T22:00:00+00:00"),
        ("July 1, 2026 at 4am EDT", "2026-07-01T08:00:00+00:00"),
        ("13/07/26", None),
        ("July 1, 2026", "2026-07-01"),
        ("2026-07-01+02:00", "2026-07-01"),
        ("2026-07", "2026-07"),
        ("01/07/2026", None),
        ("1 July", None),
        ("2026-13", None),
        ("0001-01-01T00:00:00+23:59", None),
    ],
)
def test_dates(written, meant):
    assert iso_date(written) == meant


@pytest.mark.parametrize("root", ["urlset", "sitemapindex"])
def test_a_date_without_a_time_covers_its_whole_day_month_or_year(root):
    new = ["2026-03-04T06:00:00Z", "2026-03-04", "2026-03", "2026", ""]
    old = ["2026-03-04T06:59:59+01:00", "2026-03-03", "2026-02", "2025"]
    expansion = Expansion(parse_iso("2026-03-04T06:00:00").timestamp(), 0)
    taken, _ = expansion.take(read(sitemap(root, *((f"/{date}", date) for date in old + new))))
    taken += iter(expansion.next_sitemap, None)
    assert [entry.url for entry in taken] == [f"{SITE}/{date}" for date in new]


def test_only_fragments_that_tell_entries_apart_count():
    links = ("/a#1", "/a#2", "/b#xtor=RSS", "/b#xtor=RSS", "/#/c", "/#/d")
    feed = read(rss(*(f"<link>{link}</link>" for link in links)))
    assert [entry.fragment for entry in feed.entries] == ["1", "2", None, None, None, None]


def test_a_sitemap_of_several_gzip_members_is_read_whole():
    packed = b"".join(gzip.compress(f"{SITE}/{name}\n".encode()) for name in "ab")
    assert [entry.url for entry in read(packed).entries] == [f"{SITE}/a", f"{SITE}/b"]


def test_a_sitemap_whose_gzip_is_damaged_gives_no_entries():
    packed = gzip.compress("".join(f"{SITE}/{n}\n" for n in range(1000)).encode(), 0)
    assert read(packed.replace(b"/999", b"/xxx")).detail.startswith("a broken feed or sitemap")
