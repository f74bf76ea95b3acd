"""Recognising a site's own name, in a title or where an author should be."""

import re
from collections.abc import Iterable

from turbohtml import Document

from readcrawl.extraction.metadata.text import comparison_key, short_text

SEPARATOR = re.compile(
    r"( [-–—·•»«›>/~]{1,2} | ?\|+ ?|[｜ㅣ]| ?:: | : |: |(?<=[\u3000-\u9fff\uff01-\uff1f])[-_])"
)

_SLOGAN = re.compile(r" [-–—|] .{20,}")
_MAX_NAME_LENGTH = 100
_MAX_NAME_WORDS = 5
_MAX_EXTRA_LETTERS = 16


class SiteNames:
    def __init__(self, document: Document, host: str, values: Iterable[str]) -> None:
        declared = (_SLOGAN.sub("", it).strip(" |-–—") for it in values)
        names = [it for it in declared if 0 < len(it) <= _MAX_NAME_LENGTH and "://" not in it]
        self.declared = names[0] if names else None
        if not names:
            links = document.select('a[href="/"]')[:2] + document.select("a[rel=home]")[:1]
            names = [short_text(link, _MAX_NAME_LENGTH) for link in links]
        labels = [comparison_key(label) for label in host.split(".")]
        parts = {part for name in set(names) for part in (name, SEPARATOR.split(name)[0])}
        domains = ("".join(labels), "".join(labels[-2:]))
        self._keys = {*map(comparison_key, parts), *labels[:-1][-2:], *domains} - {""}

    def __contains__(self, text: str) -> bool:
        key = comparison_key(text)
        return key in self._keys or key.removeprefix("the") in self._keys

    def resembles(self, text: str) -> bool:
        """A shortened or lengthened name counts, as does one that the domain abbreviates."""
        key, parts = comparison_key(text), text.split()
        initials = "".join(part[0] for part in parts if part[0].isupper()).lower()
        if text in self or (len(initials) > 2 and initials in self._keys):
            return True
        if len(key) < 3 or len(parts) > _MAX_NAME_WORDS:
            return False
        return any(
            name.startswith(key) or (name in key and len(key) - len(name) <= _MAX_EXTRA_LETTERS)
            for name in self._keys
            if len(name) > 3 or key.startswith(name)
        )
