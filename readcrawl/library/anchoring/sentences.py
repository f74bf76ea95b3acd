"""A text as sentences and words.

White space is ignored throughout, because browsers, exports and extractors all differ in it.
An offset counts only the other characters, which make up the "solid" text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

SOLID_RUN = re.compile("[^\\s\u200b\xad]+")
# Each character maps to exactly one, so that offsets do not shift.
_PLAIN = str.maketrans("‘’‚“”„–—−", "'''\"\"\"---") | str.maketrans(
    # The text has 10⁶ where a selection in the HTML has 106.
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵇᶜᵈᶠⁱʲᵏˡᵐⁿᵖᵗˣʸᶻ₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₗₘₙₚₜₓ",
    "0123456789+-()bcdfijklmnptxyz0123456789+-ijklmnptx",
)
_INVISIBLE = re.compile("[\u200b\xad]")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces: each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)+|[^\W{_UNSPACED}]+|\S")
# The full stops of "U.S." and "Dr." do not end a sentence.
_SENTENCE_END = re.compile(
    r"""(?:(?<!\b[A-Z])(?<!\b[A-Z][a-z])\.|[!?؟।])["')\]»«]*(?=\s)|[。！？]+["'」』）]*|$"""
)
# In bytes, so that a Chinese character counts for more than a letter.
_DISTINCTIVE_BYTES = 24

Span = tuple[int, int]


@dataclass(frozen=True)
class Sentence:
    """Also a heading, a list item or a table row: no sentence runs past the end of its line."""

    text: str
    solid: str
    start: int
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.solid)

    @cached_property
    def tokens(self) -> list[str]:
        """Words and punctuation marks. Joined, they are the solid text."""
        return _TOKEN.findall(self.text)

    @cached_property
    def words(self) -> list[str]:
        return [token.casefold() for token in self.tokens if is_word(token)]


def is_word(token: str) -> bool:
    return token[0].isalnum()


def solid(text: str) -> str:
    return "".join(SOLID_RUN.findall(text)).translate(_PLAIN)


def is_distinctive(words: str) -> bool:
    """Whether the words are too long to turn up by chance."""
    return len(words.encode(errors="replace")) >= _DISTINCTIVE_BYTES


def occurrences(text: str, words: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    at = text.find(words, start, end)
    while at >= 0:
        yield at
        at = text.find(words, at + 1, end)


def split_sentences(text: str) -> list[Sentence]:
    sentences = []
    offset = 0
    for number, line in enumerate(_INVISIBLE.sub("", text).translate(_PLAIN).splitlines()):
        start = 0
        for ending in _SENTENCE_END.finditer(line):
            piece, start = line[start : ending.end()], ending.end()
            if characters := "".join(piece.split()):
                sentences.append(Sentence(piece, characters, offset, number))
                offset += len(characters)
    return sentences
