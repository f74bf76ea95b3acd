"""Whether a news story came out whole and clean. Texts are compared as runs of 12 letters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import turbohtml

from benchmarks.corpora import LabelledPage

_RUN = 12
_FOUND, _NOT_JUNK, _TOLERATED = 0.8, 0.5, 0.02


class Reference:
    def __init__(self, texts: Iterable[str]) -> None:
        self._letters = "".join(map(letters, texts))
        self._runs = set(_runs(self._letters))

    def share(self, text: str) -> float:
        """How much of `text` it holds."""
        own = letters(text)
        if own in self._letters:
            return 1.0
        runs = _runs(own)
        return sum(run in self._runs for run in runs) / len(runs) if runs else 0.0


@dataclass(frozen=True)
class StoryScore:
    lost: list[str]
    junk: list[str]
    is_whole: bool
    is_clean: bool


def score_story(page: LabelledPage, text: str, content: str = "") -> StoryScore:
    """The labels leave out captions and embeds, so what `content` marks as such is not junk."""
    found = Reference([text])
    lost = [paragraph for paragraph in page.paragraphs if found.share(paragraph) < _FOUND]
    set_apart = turbohtml.parse(content).select("figcaption, blockquote, table")
    allowed = Reference(
        [page.metadata["title"] or "", page.text or "", *(one.text for one in set_apart)]
    )
    junk = [line for line in text.splitlines() if allowed.share(line) < _NOT_JUNK]
    return StoryScore(
        lost,
        junk,
        is_whole=_size(lost) < _TOLERATED * _size(page.paragraphs),
        is_clean=_size(junk) < _TOLERATED * _size([text]),
    )


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _size(texts: Iterable[str]) -> int:
    return sum(len(letters(text)) for text in texts)


def _runs(text: str) -> list[str]:
    return [text[at : at + _RUN] for at in range(len(text) - _RUN + 1)]
