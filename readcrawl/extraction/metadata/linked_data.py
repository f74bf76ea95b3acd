"""A page's JSON-LD, flattened, with its references resolved."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from readcrawl.extraction.metadata.text import clean_value

Thing = dict[str, Any]

_MAX_THINGS = 300
_MAX_VALUES = 50
# A type belongs to a group by the end of its name.
_WORKS = ("article", "posting", "report", "recipe", "question", "episode", "thesis", "claimreview")
_GROUPS = {"work": _WORKS, "page": ("page",)}
_IS_FREE = [
    f"{kind}.isAccessibleForFree" for kind in ("Work", "Page", "Work.hasPart", "Page.hasPart")
]
_START = re.compile(r"\{|(?<!<!)(?<!CDATA)\[")
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_DECODER = json.JSONDecoder(strict=False)


class LinkedData:
    """The things that describe the page itself, without its lists, comments and reviews."""

    def __init__(self, scripts: Iterable[str]) -> None:
        self._by_type: dict[str, list[Thing]] = {}
        self._by_id: dict[str, list[Thing]] = {}
        for thing in islice(_top_things(list(map(_decode, scripts))), _MAX_THINGS):
            if isinstance(identifier := thing.get("@id"), str):
                self._by_id.setdefault(identifier, []).append(thing)
            for name in _types_of(thing):
                groups = (key for key, endings in _GROUPS.items() if name.endswith(endings))
                for key in {name, *groups}:
                    self._by_type.setdefault(key, []).append(thing)
        reviews = self._by_type.get("review", [])
        # A review beside an article, a product or another review is a reader's, not the page's.
        is_review = len(reviews) == 1 and not self.has("product")
        self.works = self._by_type.setdefault("work", reviews if is_review else [])
        bodies = (work.get("articleBody") for work in self.works)
        self.body = next((body for body in bodies if isinstance(body, str)), "")
        free = (value for path in _IS_FREE for value in self.values(path))
        self.is_paid = any(it is False or clean_value(it).lower().endswith("false") for it in free)

    def has(self, *types: str) -> bool:
        return any(name in self._by_type for name in types)

    def values(self, path: str) -> list[Any]:
        """What a path such as Work.publisher.name leads to. A text may stand for a whole thing."""
        kind, *keys = path.split(".")
        found: list[Any] = self._by_type.get(kind.lower(), [])
        for key in keys:
            found = [value for one in found[:_MAX_VALUES] for value in self.values_in(one, key)]
        return found

    def values_in(self, thing: object, key: str) -> list[Any]:
        """The values of `key`. If `thing` is only a reference, its target supplies them."""
        if isinstance(thing, dict) and key in thing:
            return _values_of(thing[key])
        reference = thing.get("@id") if isinstance(thing, dict) else thing
        described = self._by_id.get(reference, []) if isinstance(reference, str) else []
        if not described:
            return [thing] if isinstance(thing, str) else []
        return next((_values_of(one[key]) for one in described if key in one), [])


def _types_of(thing: Thing) -> list[str]:
    names = (name for name in _values_of(thing.get("@type")) if isinstance(name, str))
    return [name[-60:].rpartition("/")[2].rpartition(":")[2].lower() for name in names]


def _values_of(value: object) -> list[Any]:
    values = value[:_MAX_VALUES] if isinstance(value, list) else [value]
    return [one.get("@value", one) if isinstance(one, dict) else one for one in values]


def _decode(script: str) -> object:
    # Comment and CDATA wrappers, raw line breaks and trailing commas are all common.
    start = _START.search(script)
    source = script[start.start() :] if start else ""
    for _ in range(2):
        try:
            return _DECODER.raw_decode(source)[0]
        except (ValueError, RecursionError):
            source = _TRAILING_COMMA.sub("", source)
    return None


def _top_things(pending: list[object]) -> Iterator[Thing]:
    for value in pending:
        if isinstance(value, list):
            pending.extend(value)
        elif isinstance(value, dict):
            yield value
            pending.append(value.get("@graph"))
            if isinstance(value.get("mainEntity"), dict) and "faqpage" not in _types_of(value):
                pending.append(value["mainEntity"])
