"""What a page's scripts would fill in: embedded listings and charts, and people's names."""

import json
import re

from turbohtml import Document, Element, Text

from readcrawl.extraction.elements.classes import Classes

# The scripts of code hosts, which write a listing where they stand. The group is its own page.
_LISTING_SCRIPT = re.compile(
    r"((?:https?:)?//(?:gist\.[\w.]+/[\w/-]+|[\w.]+/[\w/.-]*snippets/\d+|asciinema\.org/a/\w+))"
    r"\.js(\?.*)?"
)
_CHART_SCRIPT = re.compile(r"((?:https?:)?//datawrapper\.dwcdn\.net/\w+/)(?:\d+/)?embed\.js(\?.*)?")
_FLOURISH_CHART = re.compile(r"(?:visualisation|story)/\d+")
_SCRIPTS = "script:is([src*=gist], [src*=snippets], [src*=asciinema], [src*=datawrapper])"


def fill_embeds(document: Document, classes: Classes) -> None:
    for span in document.select("span[data-attrs]:empty"):
        _name_mention(span)
    for script in document.select(_SCRIPTS):
        if found := _LISTING_SCRIPT.fullmatch(script.attr("src") or ""):
            frame = {"src": found[1], "title": "Code listing", "allowfullscreen": ""}
            script.replace_with(Element("iframe", frame))
        elif found := _CHART_SCRIPT.fullmatch(script.attr("src") or ""):
            script.replace_with(Element("iframe", {"src": found[1], "title": "Chart"}))
    for box in classes.named(["flourish-embed"]):
        found = _FLOURISH_CHART.match(box.attr("data-src") or "")
        if found and not box.select_one("iframe"):
            address = f"https://public.flourish.studio/{found[0]}/"
            box.append(Element("iframe", {"src": address, "title": "Chart"}))


def _name_mention(span: Element) -> None:
    try:
        described = json.loads(span.attr("data-attrs") or "")
    except (ValueError, RecursionError):
        return
    if isinstance(described, dict) and isinstance(name := described.get("name"), str):
        span.append(Text(name.encode(errors="ignore").decode()))
