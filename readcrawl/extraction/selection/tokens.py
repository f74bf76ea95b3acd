"""The scorer's input tokens, from tags, class names, the address and a block's first words."""

import re
from functools import lru_cache

_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_WORD = re.compile(r"[^\W\d]+|\d|[©|»›→…$€£%@:?]")
_MOST_NAMES = 14
_OPENING = 110


@lru_cache(maxsize=16384)
def box_tokens(tag: str, names: str) -> tuple[str, ...]:
    """`<div class="postBody">` gives <div, .post and .body."""
    parts = dict.fromkeys(_NAME_PART.findall(names[:300]))
    return (f"<{tag}", *[f".{part.lower()}" for part in parts][:_MOST_NAMES])


@lru_cache(maxsize=16384)
def inline_tokens(names: str) -> tuple[str, ...]:
    parts = dict.fromkeys(re.findall("[a-z]+", names[:200].lower()))
    return tuple(f"~{part}" for part in parts)[:_MOST_NAMES]


def page_tokens(kind: str | None, canonical_url: str | None) -> tuple[str, ...]:
    """The Open Graph type and the shape of the address's path. The host is left out."""
    if not canonical_url:
        return (f"/{kind}:",)
    parts = [part for part in canonical_url.lower().partition("?")[0].split("/")[3:] if part]
    sections = [re.sub(r"\d+", "0", part) for part in parts[:3]]
    dashes = min(parts[-1].count("-") // 2, 3) if parts else 0
    return (f"/{kind}:", f"/{min(len(parts), 4)}/", f"/{dashes}-", *(f"/{one}" for one in sections))


def opening_words(text: str) -> list[str]:
    opening = text[:_OPENING].lower()
    # Most menu entries are plain words, and splitting is much faster.
    return opening.split() if opening.replace(" ", "").isalpha() else _WORD.findall(opening)


def words(text: str | None) -> set[str]:
    return set(_WORD.findall(text.lower())) if text else set()
