"""The class names that a page uses, so that nothing searches it for one that it lacks."""

import re
from collections.abc import Iterable

from turbohtml import Document, Element

_SAFE_NAME = re.compile(r"[\w:-]+", re.A)
# A search takes time for each name, so a page cannot ask for thousands.
_MOST_NAMES = 40


class Classes:
    def __init__(self, document: Document) -> None:
        self._body = document.select_one("body") or Element("body")
        values = self._body.xpath("descendant::*/@class")
        self._all = " ".join(set(values))  # type: ignore[arg-type]
        self._names = set(self._all.split())

    def containing(self, part: str) -> list[str]:
        return [name for name in self._names if part in name] if part in self._all else []

    def named(self, names: Iterable[str]) -> list[Element]:
        """The elements in the body that have one of these classes, in the page's order."""
        used = sorted(filter(_SAFE_NAME.fullmatch, self._names.intersection(names)))
        selector = ", ".join(f'[class~="{name}"]' for name in used[:_MOST_NAMES])
        return self._body.select(selector) if used else []
