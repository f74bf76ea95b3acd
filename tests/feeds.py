"""Feeds and sitemaps for a test's site to serve."""

from tests.site import Reply


def rss(*items, **headers):
    """Each item is a link, or a link and more of the item's markup."""
    pairs = [item if isinstance(item, tuple) else (item, "") for item in items]
    body = "".join(f"<item><link>{link}</link>{more}</item>" for link, more in pairs)
    channel = f"<channel><title>Ferry news</title>{body}</channel>"
    feed = f'<?xml version="1.0"?><rss version="2.0">{channel}</rss>'
    return Reply(feed, headers={"Content-Type": "application/rss+xml", **headers})


def sitemap(root, *items):
    tag = {"urlset": "url", "sitemapindex": "sitemap"}[root]
    body = "".join(
        f"<{tag}><loc>{loc}</loc><lastmod>{date}</lastmod></{tag}>" for loc, date in items
    )
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{body}</{root}>'
