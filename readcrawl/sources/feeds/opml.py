"""OPML, the list of feeds that feed readers export."""

import turbohtml

from readcrawl.sources.feeds.schemes import web_address

_LONGEST_NAME = 300


def named_feeds(text: str) -> dict[str, str]:
    """Each feed's name, by its address. The file is read as HTML, which forgives a bare &."""
    feeds = {}
    for outline in turbohtml.parse(text, positions=False).select("outline[xmlurl]"):
        if address := (outline.attr("xmlurl") or "").strip():
            name = outline.attr("text") or outline.attr("title") or ""
            feeds[web_address(address)] = " ".join(name.split())[:_LONGEST_NAME]
    return feeds
