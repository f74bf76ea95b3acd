"""A CSS selector for each element that matches it alone, by names that other pages may share."""

import re
from collections import Counter

from turbohtml import Document, Element

# A usable name needs no escape. A run of digits is most likely this page's own number.
_USABLE = re.compile(r"(?!.*\d{3})[^\W\d][\w-]{0,79}")


class Naming:
    """Build this before anything is removed, since rules match the page as it was served."""

    def __init__(self, document: Document) -> None:
        names = {element: _names(element) for element in document.select("*")}
        # Without a doctype, classes and ids match in any case.
        on_page = Counter(name for own in names.values() for name in {one.lower() for one in own})
        # Each element's last step, and the parent that must come before it, if any.
        self._steps: dict[Element, tuple[Element | None, str]] = {}
        for parent, own in names.items():
            if alone := _first_unique(own, on_page):
                self._steps[parent] = None, alone
            children = [one for one in parent if isinstance(one, Element) and one in names]
            here = Counter(name.lower() for child in children for name in names[child])
            for number, child in enumerate(children, 1):
                by_place = f"{names[child][-1]}:nth-child({number})"
                self._steps[child] = parent, _first_unique(names[child], here) or by_place

    def selector(self, element: Element) -> str | None:
        """Returns None for an element that extraction has made."""
        steps = []
        outer: Element | None = element
        while outer is not None:
            if outer not in self._steps:
                return None
            outer, step = self._steps[outer]
            steps.append(step)
        return " > ".join(reversed(steps))


def _names(element: Element) -> list[str]:
    """Simple selectors that match the element, best first. The last is its tag."""
    tag = element.tag if _USABLE.fullmatch(element.tag) else "*"
    if tag == "*":
        return [tag]
    given = [("#", element.attr("id") or "")]
    given += ((".", name) for name in (element.attr("class") or "").split())
    return [*(f"{tag}{sign}{name}" for sign, name in given if _USABLE.fullmatch(name)), tag]


def _first_unique(names: list[str], counts: Counter[str]) -> str | None:
    return next((name for name in names if name != "*" and counts[name.lower()] == 1), None)
