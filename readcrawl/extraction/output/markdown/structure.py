"""Definition lists, titles and tasks, reshaped into what Markdown can spell."""

from turbohtml import Element, Text

from readcrawl.extraction.elements.tasks import TICKED, UNTICKED
from readcrawl.extraction.output.markdown.tree import HEADINGS

_TITLES = f":is(dt, summary, figure:has(pre) > figcaption):not(:has({HEADINGS}), table *)"


def reshape(root: Element) -> None:
    for title in root.select(_TITLES):
        title.wrap_children(Element("strong"))
    for definitions in root.select("dl:has(> dt):not(table *)"):
        _to_list(definitions)
    if TICKED in (text := root.text) or UNTICKED in text:
        for item in root.select("li:not(table *)"):
            _mark_task(item)


def _to_list(definitions: Element) -> None:
    """Each item holds a term, or several that share a definition, and then the definition."""
    item, previous = None, ""
    for part in definitions.select(":scope > *"):
        if item is None or (part.tag == "dt" and previous != "dt"):
            part.insert_before(item := Element("li"))
        previous = part.tag
        item.append(part.extract())
    definitions.tag = "ul"


def _mark_task(item: Element) -> None:
    first = item[0] if len(item) else None
    if isinstance(first, Element) and first.tag == "p" and len(first):
        first = first[0]
    if isinstance(first, Text) and first.data.startswith((f"{TICKED} ", f"{UNTICKED} ")):
        state = {"checked": ""} if first.data[0] == TICKED else {}
        first.insert_before(Element("input", {"type": "checkbox", **state}))
        first.data = first.data[1:]
