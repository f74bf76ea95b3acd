"""A page's JSON-LD, flattened, with its references resolved."""

import json
import re
from collections import deque
from collections.abc import Iterable
from html import unescape
from typing import Any

from readcrawl.extraction.metadata.text import clean_value

Thing = dict[str, Any]

_MAX_THINGS = 300
_MAX_VALUES = 50
# A shorter body is a teaser.
_MIN_BODY, _MAX_BODY = 500, 60_000
_TAG = re.compile("<[^<>]*>")
_WORK_TYPE = re.compile(r"(article|posting|report|recipe|review|question|episode|thesis)$")
_PAGE_TYPE = re.compile(r"page$")
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_DECODER = json.JSONDecoder(strict=False)


class LinkedData:
    """The things that describe the page itself, without its lists, comments and reviews."""

    def __init__(self, scripts: Iterable[str]) -> None:
        things = _top_things([_decode(script) for script in scripts])
        self._typed = [(name, thing) for thing in things for name in types_of(thing)]
        self._by_id: dict[str, Thing] = {}
        for thing in things:
            for described in (thing, *values_of(thing.get("author")), thing.get("publisher")):
                self._remember(described)
        self.types = {name for name, _ in self._typed}
        # Articles, posts, recipes and the like: schema.org's creative works.
        self.works = self._works()
        self.pages = [thing for name, thing in self._typed if _PAGE_TYPE.search(name)]

    def of_type(self, *names: str) -> list[Thing]:
        return [thing for name, thing in self._typed if name in names]

    def article_body(self) -> str:
        bodies = (work.get("articleBody") for work in self.works)
        body = next((one for one in bodies if isinstance(one, str)), "")[:_MAX_BODY]
        return unescape(_TAG.sub(" ", body)) if len(body) > _MIN_BODY else ""

    def resolved(self, thing: Thing, key: str) -> list[Any]:
        """The values of a property, with each reference replaced by what it points to."""
        found = []
        for value in values_of(thing.get(key)):
            reference = value.get("@id") if isinstance(value, dict) else value
            described = self._by_id.get(reference) if isinstance(reference, str) else None
            named = isinstance(value, dict) and "name" in value
            found.append(value if named or described is None else described)
        return found

    def names(self, thing: Thing, key: str) -> list[str]:
        return [name for value in self.resolved(thing, key) if (name := _name_of(value))]

    def _remember(self, thing: object) -> None:
        if isinstance(thing, dict) and isinstance(key := thing.get("@id"), str):
            known = self._by_id.get(key, {})
            if ("name" in thing, len(thing)) > ("name" in known, len(known)):
                self._by_id[key] = thing

    def _works(self) -> list[Thing]:
        works = [(name, thing) for name, thing in self._typed if _WORK_TYPE.search(name)]
        # A review beside an article or a product is a reader's, not the page's.
        unreviewed = [thing for name, thing in works if name != "review"]
        if unreviewed or "product" in self.types or len(works) > 1:
            return unreviewed
        return [thing for _, thing in works]


def values_of(value: object) -> list[Any]:
    if isinstance(value, list):
        return value[:_MAX_VALUES]
    return [] if value is None else [value]


def types_of(thing: Thing) -> list[str]:
    names = (name for name in values_of(thing.get("@type")) if isinstance(name, str))
    return [name[-60:].rpartition("/")[2].rpartition(":")[2].lower() for name in names]


def text_of(thing: Thing, key: str) -> str:
    for value in values_of(thing.get(key)):
        if text := clean_value(value.get("@value") if isinstance(value, dict) else value):
            return text
    return ""


def first_text(things: Iterable[Thing], key: str) -> str:
    return next((text for thing in things if (text := text_of(thing, key))), "")


def _name_of(value: object) -> str:
    if not isinstance(value, dict):
        return clean_value(value)
    parts = (text_of(value, key) for key in ("givenName", "familyName"))
    return text_of(value, "name") or " ".join(filter(None, parts))


def _decode(script: str) -> object:
    # Comment and CDATA wrappers, raw line breaks and trailing commas are all common.
    start = re.search(r"\{|(?<!<!)(?<!CDATA)\[", script)
    if start is None:
        return None
    source = script[start.start() :]
    for _ in range(2):
        try:
            return _DECODER.raw_decode(source)[0]
        except (ValueError, RecursionError):
            source = _TRAILING_COMMA.sub("", source)
    return None


def _top_things(documents: list[object]) -> list[Thing]:
    things: list[Thing] = []
    pending = deque(documents)
    while pending and len(things) < _MAX_THINGS:
        value = pending.popleft()
        if isinstance(value, list):
            pending.extend(value)
        elif isinstance(value, dict):
            things.append(value)
            pending.append(value.get("@graph"))
            if "faqpage" not in types_of(value) and isinstance(value.get("mainEntity"), dict):
                pending.append(value["mainEntity"])
    return things
