"""Which groups of a robots.txt apply."""

import pytest
from scrapy.utils.misc import load_object

from readcrawl import settings

NAME = settings.ROBOTSTXT_USER_AGENT


def parsed(text):
    body = text.replace("|", "\r\n").encode("utf-8-sig")
    return load_object(settings.ROBOTSTXT_PARSER).from_crawler(None, body)


@pytest.mark.parametrize(
    ("text", "forbidden"),
    [
        ("User-agent: readcrawl/0.1.0|Disallow: /a|User-agent: *|Disallow: /b", "a"),
        (f"User-agent: {settings.USER_AGENT}|Disallow: /a", "a"),
        ("user agent ReadCrawl* # us|Dissallow /a", "a"),
        ("User-agent: read|Disallow: /a|User-agent: *|Disallow: /b", "b"),
        ("User-agent: readcrawler|User-agent: readcrawl-news|Disallow: /", ""),
        ("User-agent: readcrawl|Noindex: /b||User-agent: other|Disallow: /a", "a"),
        ("User-agent: readcrawl|Crawl-delay: 1|User-agent: other|Disallow: /a", "a"),
        ("User-agent: readcrawl|Disallow: /a|Sitemap: /s|Odd: 1|Disallow: /b", "ab"),
        ("User-agent: readcrawl|Disallow:|User-agent: *|Disallow: /", ""),
        ("User-agent: *|Disallow: /|User-agent: readcrawl", ""),
        ("User-agent: readcrawl|Disallow: /|User-agent: readcrawl/2|Allow: /b$", "ac"),
        ("Disallow: /a|User-agent: *|Disallow: /*c", "c"),
    ],
)
def test_the_groups_for_our_product_token_apply(text, forbidden):
    rules = parsed(text)
    for agent in (NAME, settings.USER_AGENT, "Mozilla/5.0 (compatible; readcrawl/1.0)"):
        refused = (path for path in "abc" if not rules.allowed(f"http://a.example/{path}", agent))
        assert "".join(refused) == forbidden


@pytest.mark.parametrize(
    ("text", "delay"),
    [
        ("User-agent: readcrawl/0.1.0|User-agent: other|Disallow: /a|Crawl-delay: 2.5", 2.5),
        ("User-agent: *|Crawl-delay: 1|User-agent: other|Crawl-delay: 60", 1),
        ("User-agent: other|Crawl-delay: 60|User-agent: *|Disallow: /a", None),
    ],
)
def test_a_crawl_delay_is_for_the_agents_above_it(text, delay):
    assert parsed(text).crawl_delay(NAME) == delay
