"""What a page's scripts would fill in: embedded listings and charts, and people's names."""

import json
import re

from turbohtml import Document, Element, Text

# The scripts of code hosts, which write a listing where they stand. The group is its own page.
_LISTING_SCRIPT = re.compile(
    r"((?:https?:)?//(?:gist\.[\w.]+/[\w/-]+|[\w.]+/[\w/.-]*snippets/\d+|asciinema\.org/a/\w+))"
    r"\.js(\?.*)?"
)
_CHART_SCRIPT = re.compile(r"((?:https?:)?//datawrapper\.dwcdn\.net/\w+/)(?:\d+/)?embed\.js(\?.*)?")
_FLOURISH_CHART = re.compile(r"(?:visualisation|story)/\d+")
_PLACEHOLDERS = (
    "script:is([src*=gist], [src*=snippets], [src*=asciinema], [src*=datawrapper]),"
    " span[data-attrs], div.flourish-embed"
)


def fill_embeds(document: Document) -> None:
    for element in document.select(_PLACEHOLDERS):
        if element.tag == "span":
            _name_mention(element)
        elif found := _LISTING_SCRIPT.fullmatch(element.attr("src") or ""):
            frame = {"src": found[1], "title": "Code listing", "allowfullscreen": ""}
            element.replace_with(Element("iframe", frame))
        elif found := _CHART_SCRIPT.fullmatch(element.attr("src") or ""):
            element.replace_with(Element("iframe", {"src": found[1], "title": "Chart"}))
        elif (
            found := _FLOURISH_CHART.match(element.attr("data-src") or "")
        ) and not element.select_one("iframe"):
            address = f"https://public.flourish.studio/{found[0]}/"
            element.append(Element("iframe", {"src": address, "title": "Chart"}))


def _name_mention(span: Element) -> None:
    if len(span):
        return
    try:
        described = json.loads(span.attr("data-attrs") or "")
    except (ValueError, RecursionError):
        return
    if isinstance(described, dict) and isinstance(name := described.get("name"), str):
        span.append(Text(name.encode(errors="ignore").decode()))
