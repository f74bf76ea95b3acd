"""Superscripts, subscripts and ruby as plain characters, where that keeps their meaning."""

import re

from turbohtml import Element, Text

from readcrawl.extraction.output.markdown.tree import BLOCKS, is_verbatim, prose_nodes

_CHARACTERS = {
    "sup": dict(zip("0123456789+-−=()in", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁱⁿ", strict=True)),
    "sub": dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True)),
}
# Signs such as ® and †, bracketed notes, cents and small print read the same on the line.
_SAME_ON_THE_LINE = re.compile(r"\W*|\[.*\]|TM|SM|[.,]\d\d|(?=.*[^\W\d]{4}).*\s.*", re.S)
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|ème")
_MAX_LENGTH = 200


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
