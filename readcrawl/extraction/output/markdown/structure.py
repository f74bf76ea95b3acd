"""Definitions, tasks, superscripts and ruby, reshaped into what Markdown can spell."""

import re

from turbohtml import Element, Text

from readcrawl.extraction.elements.tasks import TICKED, UNTICKED
from readcrawl.extraction.output.markdown.tree import BLOCKS, HEADINGS, is_verbatim, prose_nodes

_TITLES = f":is(dt, summary, figure:has(pre) > figcaption):not(:has({HEADINGS}), table *)"
_CHARACTERS = {
    "sup": dict(zip("0123456789+-−=()in", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁱⁿ", strict=True)),
    "sub": dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True)),
}
# Signs such as ® and †, bracketed notes, cents and small print read the same on the line.
_SAME_ON_THE_LINE = re.compile(r"\W*|\[.*\]|TM|SM|[.,]\d\d|(?=.*[^\W\d]{4}).*\s.*", re.S)
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|ème")
_MAX_LENGTH = 200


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
        item.append(part)
    definitions.tag = "ul"


def _mark_task(item: Element) -> None:
    first = item[0] if len(item) else None
    if isinstance(first, Element) and first.tag == "p" and len(first):
        first = first[0]
    if isinstance(first, Text) and first.data.startswith((f"{TICKED} ", f"{UNTICKED} ")):
        state = {"checked": ""} if first.data[0] == TICKED else {}
        first.insert_before(Element("input", {"type": "checkbox", **state}))
        first.data = first.data[1:]


def simplify_scripts(root: Element) -> None:
    for script in reversed(root.select("sub, sup")):
        text = script.text.strip()
        characters = _CHARACTERS[script.tag]
        if len(text) > _MAX_LENGTH or script.select_one(f"br, {BLOCKS}"):
            script.unwrap()
        elif is_verbatim(script) or script.select_one("math, code"):
            continue
        elif set(text) - {",", " "} <= characters.keys():
            for node in prose_nodes(script):
                node.data = "".join(characters.get(it, it) for it in node.data)
            script.unwrap()
        elif _SAME_ON_THE_LINE.fullmatch(text) or _ORDINAL_ENDING.fullmatch(text):
            script.unwrap()


def bracket_readings(root: Element) -> None:
    """Writes ruby readings as a browser without ruby shows them: 川(かわ)."""
    for reading in root.select("rt:not(table[data-as-html] *)"):
        if text := reading.text.strip():
            reading.replace_with(Text(f"({text})"))
    root.strip_tags("ruby:not(table[data-as-html] *)")
