from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request

from readcrawl.urls import InvalidUrl, host_of, normalize, page_key, resolve

words = st.text("abcXYZ019-_~é語", min_size=1, max_size=6)
paths = st.lists(words, max_size=3).map("/".join)
queries = st.dictionaries(words.map("q{}".format), words, max_size=3)


def address(path, query):
    return f"https://example.org/{path}?" + "&".join(map("=".join, query))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Example.ORG", "https://example.org/"),
        ("example.org:8080/a", "http://example.org:8080/a"),
        ("localhost:3000", "http://localhost:3000/"),
        ("127.0.0.1/a", "http://127.0.0.1/a"),
        ("//example.org/a", "https://example.org/a"),
        ("HTTP://example.org:80/a/../b#top", "http://example.org/b"),
        ("https://straße.example/é x?ü", "https://xn--strae-oqa.example/%C3%A9%20x?%C3%BC"),
        (
            "example.org/a\\b/%2E%2e/c?x=1|2&y=[3]&z={'}",
            "https://example.org/a/c?x=1|2&y=[3]&z={%27}",
        ),
        ("https://example.org/a?", "https://example.org/a?"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://127.0.0.1./", "http://127.0.0.1/"),
        ("http://[0:0::1]:81", "http://[::1]:81/"),
        ("https://example.org/#/post/1", "https://example.org/#/post/1"),
    ],
)
def test_normalize(typed, expected):
    assert normalize(typed) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "word",
        "two words.",
        "3.14",
        "ida@example.org",
        "http://",
        "http://a b/",
        "http://a:99999",
        "javascript:1",
        "http://[",
        "http://1.2.3.999",
        "http://example.1/",
        "http://[::1%é]/",
    ],
)
def test_what_is_no_address(typed):
    with pytest.raises(InvalidUrl):
        normalize(typed)


def test_a_reference_keeps_the_slashes_of_an_address_inside_it():
    inner = "web/2021/https://example.org//a"
    assert resolve("https://archive.example/x", inner) == f"https://archive.example/{inner}"


def test_a_character_is_the_same_page_whether_or_not_it_is_escaped():
    assert page_key("https://example.org/[a]?x=1|2") == "https://example.org/%5Ba%5D?x=1%7C2"


@given(paths, queries, words, st.randoms())
def test_fragments_trackers_case_and_order_do_not_change_the_page(path, query, word, chance):
    pairs = [*query.items(), ("utm_source", word), ("fbclid", word)]
    chance.shuffle(pairs)
    other = address(path, pairs).replace("example.org", "EXAMPLE.org:443").replace("~", "%7e")
    assert page_key(f"{other}#{word}") == page_key(address(path, query.items()))


@given(paths, queries, paths, queries)
def test_another_path_or_query_is_another_page(path, query, other_path, other_query):
    same = page_key(address(path, query.items())) == page_key(
        address(other_path, other_query.items())
    )
    assert same == ((path, query) == (other_path, other_query))


@given(st.sampled_from(["", "http://", "https://a.org/"]), st.text("a.:/?#%2e[]@ \\é\ud800\n&="))
def test_any_text_is_refused_or_becomes_a_stable_address(start, rest):
    try:
        url = normalize(start + rest)
    except InvalidUrl as error:
        assert str(error)
        return
    assert url.isascii() and url.isprintable() and urlsplit(url).scheme in ("http", "https")
    assert normalize(url) == url
    assert host_of(Request(url).url) == host_of(url)
    assert page_key(page_key(url)) == page_key(url)
