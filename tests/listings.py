"""Posts, and the pages, feeds and sitemaps that list them."""

from html import escape
from itertools import zip_longest

from tests.stories import story


def links(addresses):
    return "<p>" + " ".join(f'<a href="{escape(one)}">more</a>' for one in addresses) + "</p>"


def post(seed, day="2026-03-01", extra=""):
    date = f'<meta property="article:published_time" content="{day}">' if day else ""
    body = "".join(f"<p>{one}</p>" for one in story(seed, 3))
    return (
        f"<html><head><title>The tide mill</title>{date}</head><body>"
        f"<article><h1>The tide mill</h1>{body}</article><nav>{extra}</nav>"
    )


def listing(addresses, feed=None, extra=""):
    head = f'<link rel="alternate" type="application/rss+xml" href="{feed}">' if feed else ""
    teasers = "".join(
        f'<article><h2><a href="{escape(one)}">Post {number}</a></h2><p>{story(one, 1)[0]}</p>'
        "</article>"
        for number, one in enumerate(addresses)
    )
    return f"<html><head><title>Notes</title>{head}</head><body><main>{teasers}</main>{extra}"


def feed(addresses, days=()):
    items = "".join(
        f"<item><link>{escape(one)}</link><pubDate>{day}</pubDate></item>"
        for one, day in zip_longest(addresses, days, fillvalue="")
    )
    return f'<rss version="2.0"><channel><title>Notes</title>{items}</channel></rss>'


def sitemap(addresses, is_index=False):
    root, item = ("sitemapindex", "sitemap") if is_index else ("urlset", "url")
    items = "".join(f"<{item}><loc>{escape(one)}</loc></{item}>" for one in addresses)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'
