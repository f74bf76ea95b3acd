"""What a user gives with a save, checked and made uniform."""

import re
from collections.abc import Iterable

from readcrawl.model import UsageError
from readcrawl.store.tags import key as tag_key
from readcrawl.urls import MAX_URL_LENGTH, InvalidUrl, normalize, without_credentials

MOST_TAGS = 100
LONGEST_TAG = 100

_ANOTHER_ADDRESS = re.compile(r"\s(https?://|www\.)|[\r\n]", re.I)


def saveable(typed: str) -> str:
    # Twice, because escaping can take an address past the limit on its length.
    url = normalize(normalize(typed))
    if _ANOTHER_ADDRESS.search(typed.strip()):
        raise InvalidUrl("this is more than one address; give each by itself")
    if url != without_credentials(url):
        raise InvalidUrl("an address with a password cannot be saved, because pages are shared")
    # The fragment is the reader's place in the page, and stays in their own link.
    fragment = typed.strip().partition("#")[2]
    is_usable = fragment.isprintable() and len(url) + len(fragment) < MAX_URL_LENGTH
    return f"{url}#{fragment}" if fragment and is_usable and "#" not in url else url


def tag_names(tags: Iterable[str]) -> list[str]:
    """Drops repeated tags, and keeps the first spelling."""
    names: dict[str, str] = {}
    for name in filter(None, (" ".join(tag.split()) for tag in tags)):
        names.setdefault(tag_key(name), name)
    return list(names.values())


def clean_tags(tags: Iterable[str]) -> list[str]:
    names = tag_names(tags)
    if len(names) > MOST_TAGS or any(len(name) > LONGEST_TAG for name in names):
        raise UsageError(f"a save can have {MOST_TAGS} tags of {LONGEST_TAG} characters")
    return names


def joined_notes(*notes: str | None) -> str | None:
    """Joins notes, skipping any that the joined text already holds."""
    joined = ""
    for note in filter(None, notes):
        if f"\n\n{note}\n\n" not in f"{joined}\n\n":
            joined += f"\n\n{note}"
    return joined[2:] or None
