"""What goes between two lines of a paragraph: a space, a hyphen or nothing."""

import re
from collections import Counter

from readcrawl.extraction.pdf.layout import Line

_WORD = re.compile(r"[^\W\d_]+(?:[-‐][^\W\d_]+)*")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.|doi\.org)\S*$")
_HYPHENS = "-‐"
# As in "pre- and post-war".
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder", "bzw"))


class Hyphens:
    """The document's own words tell "well-known" from "hy-phen", in any language."""

    def __init__(self, lines: list[Line]) -> None:
        self._words: Counter[str] = Counter()
        self._compounds: Counter[tuple[str, str]] = Counter()
        is_broken, breaks = False, 0
        for line in lines:
            words = _WORD.findall(line.text.lower())[is_broken:]
            is_broken = line.text[-1] in _HYPHENS
            breaks += is_broken
            self._words.update(words[: len(words) - is_broken])
        for word, count in list(self._words.items()):
            if not word.isalpha():
                parts = re.split("[-‐]", word)
                self._words.update(parts)
                for index in range(1, len(parts)):
                    self._compounds[parts[index - 1], parts[index]] += count
        # Browsers and word processors break lines only at hyphens that are there already.
        self._hyphenates = breaks > 0.02 * len(lines)

    def joint(self, above: str, below: str) -> tuple[int, str]:
        """How many characters to take from the end of the line above, and what to put there."""
        if above[-1] == "\xad":
            return 1, ""
        if _OPEN_ADDRESS.search(above[-200:]):
            goes_on = above[-1] in "/-_=:" or re.match(r"[a-z\d]\S*[./]", below)
            return 0, "" if goes_on and not below.startswith("http") else " "
        if above[-1] in "–—/" and above[-2:-1] != " ":
            return 0, ""
        if above[-1] not in _HYPHENS or above[-2:-1] == " ":
            return 0, "" if _UNSPACED.match(above[-1]) and _UNSPACED.match(below) else " "
        start, end = _LAST_WORD.search(above[-40:-1]), _FIRST_WORD.match(below)
        if not start or not end:
            return 0, ""
        if end[0] in _CONJUNCTIONS and not self._words[start[0].lower() + end[0]]:
            return 0, " "
        return int(self._is_one_word(start[0], end[0])), ""

    def text(self, lines: list[Line]) -> str:
        text = ""
        for line in lines:
            cut, joint = self.joint(text, line.text) if text else (0, "")
            text = text[: len(text) - cut] + joint + line.text
        return " ".join(text.split())

    def _is_one_word(self, start: str, end: str) -> bool:
        first, second = start.lower(), end.lower()
        whole, compound = self._words[first + second], self._compounds[first, second]
        if whole or compound:
            return whole >= compound
        if end[0].isupper() != start[-1].isupper() or len(start) == 1:
            return False
        known = [part for part in (first, second) if self._words[part]]
        are_words = len(known) == 2 and min(map(len, known)) > 2
        return not known or (self._hyphenates and not are_words)
