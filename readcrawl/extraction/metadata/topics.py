"""The tags and the section that a page declares."""

import re
from collections.abc import Iterator

from readcrawl.extraction.metadata.declarations import SOURCES, Declarations
from readcrawl.extraction.metadata.surroundings import Surroundings
from readcrawl.extraction.metadata.text import has_words, short_text

_MOST_TAGS = 50
# A longer value is a sentence, or keywords with nothing between them.
_LONGEST_NAME = 100
_SEPARATOR = re.compile(r"[;|\u3001\uff0c\uff1b\u060c]|,(?!\d{3}\b)")


def find_tags(page: Declarations, surroundings: Surroundings) -> list[str] | None:
    names: list[str] = []
    for source in SOURCES["tags"]:
        values = list(page.values([source]))
        # Where each tag has a value of its own, a comma is part of its name.
        names += _SEPARATOR.split(values[0]) if len(set(values)) == 1 else _split_long(values)
    tags: dict[str, str] = {}
    for name in names or _linked(page, surroundings, "a[rel~=tag]:not([rel~=category])"):
        if _is_name(name := name.strip().removeprefix("#")):
            tags.setdefault(name.casefold(), name)
    return list(tags.values())[:_MOST_TAGS] or None


def find_section(page: Declarations, surroundings: Surroundings) -> str | None:
    declared = next(filter(_is_name, page.values(SOURCES["section"])), None)
    return declared or next(filter(_is_name, _linked(page, surroundings, "a[rel~=category]")), None)


def _split_long(values: list[str]) -> list[str]:
    return [part for one in values for part in (one.split(",") if one.count(",") > 1 else [one])]


def _linked(page: Declarations, surroundings: Surroundings, selector: str) -> Iterator[str]:
    # On a page that lists others, such links belong to its entries.
    for link in () if page.is_catalogue else surroundings.select(selector):
        yield short_text(link, _LONGEST_NAME)


def _is_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and has_words(text) and "://" not in text
