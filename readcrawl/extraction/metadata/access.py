"""What a page declares about who may read it, and how much there is to read."""

from readcrawl.extraction.metadata.declarations import Declarations
from readcrawl.extraction.metadata.linked_data import values_of


def is_paid(declarations: Declarations) -> bool:
    if declarations.meta("article:content_tier").lower() in ("locked", "metered"):
        return True
    things = [*declarations.linked.works, *declarations.linked.pages]
    parts = [part for thing in things for part in values_of(thing.get("hasPart"))]
    return any(
        value is False or (isinstance(value, str) and value.lower().endswith("false"))
        for thing in (*things, *parts)
        if isinstance(thing, dict)
        for value in values_of(thing.get("isAccessibleForFree"))
    )


def word_count(declarations: Declarations) -> int | None:
    for work in declarations.linked.works[:1]:
        count = work.get("wordCount")
        if isinstance(count, str) and len(count) < 8 and count.isdecimal():
            return int(count)
        if type(count) is int and 0 < count < 10**7:
            return count
        if isinstance(body := work.get("articleBody"), str) and "<" not in body:
            return len(body.split())
    return None
