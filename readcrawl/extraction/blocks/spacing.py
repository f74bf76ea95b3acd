"""Inline elements that a browser sets apart, although no space stands between them."""

import re

from turbohtml import Element

_FLEX = re.compile(r"(?<!\S)(d-)?(inline-)?(flex|grid)(?!\S)|display\s*:\s*(flex|grid)")


def is_set_apart(element: Element) -> bool:
    """Whether a browser shows a gap between the element and what precedes it."""
    parent = element.parent
    if type(parent) is not Element or parent.closest("code"):
        return False
    layout = f"{parent.attr('class')} {parent.attr('style')}"
    is_item = ("flex" in layout or "grid" in layout) and _FLEX.search(layout)
    return bool(is_item) or _touches_link(element)


def may_be_set_apart(inner: list[Element]) -> bool:
    return any(is_set_apart(one) for one in inner if type(one.previous_sibling) is Element)


def _touches_link(link: Element) -> bool:
    """Two links that would read as one word are tags or tabs, which a style sheet sets apart."""
    before = link.previous_sibling
    if type(before) is not Element or not before.tag == link.tag == "a":
        return False
    is_other = before.attr("href") != link.attr("href")
    return is_other and before.text[-1:].islower() and link.text[:1].isupper()
