"""Whatever a page holds, the content is inert, its links are absolute and its text matches."""

import re
from base64 import b64decode
from html import escape
from urllib.parse import urljoin
from xml.etree import ElementTree

import turbohtml
from hypothesis import given
from hypothesis import strategies as st

import readcrawl
from readcrawl.extraction.elements.images import parse_srcset
from readcrawl.extraction.output.sanitizer import sanitize
from tests.site import article

URL = "https://example.org/a/b/page.html"
ACTIVE_TAGS = (
    "script style iframe object embed form input button base meta link svg template"
).split()
PASSIVE_TAGS = (
    "a b p div ul li table tr td pre img video source math mi mtext noscript h2 br"
).split()
ADDRESSES = [
    *("javascript:alert(1)", " JaVa\tScRiPt:alert(1)", "&#106;avascript:alert(1)", "vbscript:x"),
    *("data:text/html,<script>alert(1)</script>", "data:image/svg+xml,<svg onload=alert(1)>"),
    *(
        "file:///etc/hosts",
        "/x.png",
        "x.png 1x, javascript:alert(1) 2x",
        "#top",
        '"><script>',
        "http://[",
    ),
]
attributes = st.builds(
    '{}="{}"'.format,
    st.sampled_from(("href src srcset data-src poster onerror style id name class srcdoc").split()),
    st.sampled_from(ADDRESSES),
)
tags = st.sampled_from(ACTIVE_TAGS + PASSIVE_TAGS * 2)
soup = st.lists(
    st.builds(lambda tag, some: f"<{tag} {' '.join(some)}>", tags, st.lists(attributes, max_size=3))
    | tags.map("</{}>".format)
    | st.sampled_from(
        ["some words", "&lt;script&gt;", "<!--", "-->", "<![CDATA[", "\x01", "\ud800", "&"]
    ),
    max_size=25,
).map("".join)


def assert_inert(html):
    for element in turbohtml.parse_fragment(html).select("*"):
        assert element.tag not in ACTIVE_TAGS
        assert not any(name.startswith("on") or name in ("style", "name") for name in element.attrs)
        assert (element.attr("id") or "rc-").startswith("rc-")
        for address in addresses_of(element):
            if element.tag == "img" and address.startswith("data:image/svg+xml;base64,"):
                assert_only_a_drawing(b64decode(address.partition(",")[2]))
            elif element.tag != "img" or not re.match(
                "data:image/(png|jpeg|gif|webp|avif);", address
            ):
                bare = "".join(address.lower().split())
                assert not bare.startswith(("java", "vb", "data:", "file:"))


def assert_only_a_drawing(svg):
    for element in ElementTree.fromstring(svg).iter():
        assert not re.search("}(script|style|a|use|image|foreignObject|animate|set)$", element.tag)
        assert not any(name.startswith("on") or name.endswith("href") for name in element.attrib)
        assert not re.search(r"url\((?!#)", " ".join(element.attrib.values()))


def addresses_of(element):
    plain = filter(None, map(element.attr, ("href", "src", "poster")))
    return [*plain, *(address for address, _ in parse_srcset(element.attr("srcset") or ""))]


@given(soup)
def test_the_sanitizer_alone(html):
    assert_inert(sanitize(html))


@given(soup)
def test_the_whole_extraction(html):
    found = readcrawl.extract(article(extra=html), url=URL, markdown=True)
    assert_inert(found.content)
    content = turbohtml.parse_fragment(found.content)
    for element in content.select("*"):
        assert all(one.startswith(("http", "#rc-")) for one in addresses_of(element))
    if not content.select("math"):
        assert "".join(content.text.split()) == "".join(found.text_content.split())
    assert len(found.to_dict()["contentHash"]) == 64


references = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "/", "../", "../../../", "./", "//cdn.example.org/"]),
    st.lists(st.text("abc1,_", min_size=1, max_size=4), min_size=1, max_size=3).map("/".join),
    st.sampled_from([".jpg", ".jpg?a=1&b=2", "/x"]),
).filter(lambda reference: not reference.startswith(","))


@given(references, st.sampled_from([None, "/base/", "../", "https://other.example/x/"]))
def test_every_kind_of_address_resolves_against_the_base(reference, base):
    written = escape(reference)
    extra = (
        f'<p>Some more words, with <a href="{written}">a link</a> and a picture to go with it.'
        f'<img src="{written}" srcset="{written} 2x"><video src="{written}" poster="{written}">'
        "</video></p>"
    )
    page = article(extra=extra, head=f'<base href="{base}">' if base else "")
    content = turbohtml.parse_fragment(readcrawl.extract(page, url=URL).content)
    found = [address for element in content.select("*") for address in addresses_of(element)]
    assert found == [urljoin(urljoin(URL, base), reference)] * 5


def test_a_long_text_comes_through_the_sanitizer_unchanged():
    html = "<pre><code>" + "a &amp; b&nbsp;&lt; ©\n" * 20_000 + "</code></pre>"
    assert sanitize(html) == html


def test_a_huge_attribute_is_dropped_unless_it_is_a_picture():
    picture = "data:image/png;base64," + "A" * 50_000
    assert sanitize(f'<img src="{picture}" alt="{"©" * 50_000}">') == f'<img src="{picture}">'
