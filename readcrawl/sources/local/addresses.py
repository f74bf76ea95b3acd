"""The address that a saved page gives for itself."""

import re
from collections.abc import Iterator
from contextlib import suppress

import turbohtml
from turbohtml import TokenType

from readcrawl.urls import InvalidUrl, normalize, resolve, without_credentials

# The comments of Chrome, Edge and Internet Explorer, of SingleFile, and of HTTrack.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|(?:Page saved with|Archive processed by) SingleFile\s+url: "
    r"|Mirrored from (?=\S+ by HTTrack))(\S+?)(?:\s|-->)",
    re.I,
)
_NOTED_WITHIN = 4000
_LONGEST_TAG = 4000
_WORDS = ("canonical", "og:url")


def own_address(text: str) -> str | None:
    """Where the browser noted that it came from, or else its canonical link."""
    noted = _SAVED_FROM.search(text, 0, _NOTED_WITHIN)
    if noted and (address := web_address(noted[1])):
        return address
    for word in _WORDS:
        for declared in _declared(text, word):
            if address := web_address(resolve(None, re.sub("^//", "https://", declared.strip()))):
                return address
    return None


def web_address(text: str | None) -> str | None:
    with suppress(InvalidUrl):
        return without_credentials(normalize(text or ""))
    return None


def _declared(text: str, word: str) -> Iterator[str]:
    """Reads tokens and builds no tree: this runs outside the workers, which bound that cost."""
    if (last := text.rfind(word)) < 0:
        return
    for token in turbohtml.tokenize(text[: last + _LONGEST_TAG]):
        if token.type != TokenType.START_TAG:
            continue
        if token.tag == "link" and word in (token.attr("rel") or "").split():
            yield token.attr("href") or ""
        elif token.tag == "meta" and token.attr("property") == word:
            yield token.attr("content") or ""
