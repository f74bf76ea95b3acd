"""OPML, the list of feeds that feed readers export."""

import turbohtml


def feed_addresses(text: str) -> list[str]:
    """An outline with an xmlUrl is a feed, at any depth. Read as HTML, which forgives a bare &."""
    outlines = turbohtml.parse(text, positions=False).select("outline[xmlurl]")
    return [address for outline in outlines if (address := (outline.attr("xmlurl") or "").strip())]
