"""Text as search terms. Done here, so that SQLite and PostgreSQL find the same things."""

import re
import unicodedata
from dataclasses import dataclass

# Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese: spaces do not mark off their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
# With the vowel signs of the Indic scripts, which \w leaves out.
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+")
_TERM = re.compile(f"([{_UNSPACED}]+)|({_WORD.pattern})")
_ADDRESS_START = re.compile(r"\bhttps?://|\bwww\.", re.I)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
# Letters that Unicode does not take apart into a plain one and a mark.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "æ": "ae", "œ": "oe"}
_PLAIN["\N{LATIN SMALL LETTER DOTLESS I}"] = "i"
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")
_QUOTED = re.compile('["“”„«»]([^"“”„«»]*)["“”„«»]')
# This mark separates texts that no phrase may run across. It is never a word.
_BREAK = "¶"
_LONGEST_TERM = 40
_MOST_BYTES = 400_000
_SHORTEST_PREFIX = 4
_MOST_QUERY_TERMS = 32


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words that must follow one another. They hold no syntax."""

    words: tuple[str, ...]
    # A single word that may be the start of a longer one.
    is_prefix: bool = False

    def __str__(self) -> str:
        return " ".join(self.words)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _NOT_PLAIN.sub(lambda found: _PLAIN[found[0]], bare))


def without_scheme(text: str) -> str:
    """The scheme and www of an address would match every save."""
    return _ADDRESS_START.sub(" ", text)


def is_inside_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and bool(_WORD.fullmatch(text, at - 1, at + 1))


def searchable(*texts: str | None) -> str:
    """The words in order, as they are stored for searching. Each has a space on both sides."""
    words = [word for text in texts if text for word in (*_sequence(text), _BREAK)]
    # PostgreSQL indexes at most a megabyte of distinct words for one text.
    distinct = " ".join(dict.fromkeys(words)).encode()
    if len(distinct) > _MOST_BYTES:
        kept = set(distinct[:_MOST_BYTES].decode(errors="ignore").split())
        words = [word if word in kept else _BREAK for word in words]
    return " ".join([_BREAK, *words])


def phrases_in(query: str) -> list[Phrase]:
    """What is in quotes, each other word, and each run of an unspaced script."""
    phrases = [Phrase(words) for text in _QUOTED.findall(query) if (words := (*_sequence(text),))]
    for run, word in _TERM.findall(fold(without_scheme(_QUOTED.sub(" ", query)))):
        is_prefix = len(word) >= _SHORTEST_PREFIX and not word.isdigit()
        phrases.append(Phrase(tuple(run) or (word[:_LONGEST_TERM],), is_prefix))
    return list(dict.fromkeys(phrases))[:_MOST_QUERY_TERMS]


def phrase_pattern(phrase: Phrase) -> str:
    """A pattern that finds the phrase in folded text."""
    return r"[\W_]*?".join(re.escape(word) for word in phrase.words if word != _BREAK)


def _sequence(text: str) -> list[str]:
    words: list[str] = []
    follows_a_run = False
    for run, word in _TERM.findall(fold(without_scheme(text))):
        if run and follows_a_run:
            words.append(_BREAK)
        words.extend(run or [word[:_LONGEST_TERM]])
        follows_a_run = bool(run)
    return words


def terms_of(*texts: str | None) -> list[str]:
    """Each distinct word once. An unspaced script gives pairs of characters."""
    found = _TERM.findall(fold(" ".join(filter(None, texts))))
    terms = (term for run, word in found for term in (_pairs(run) or [run or word]))
    return list(dict.fromkeys(terms))


def words_of(text: str) -> list[str]:
    """In order. In an unspaced script, each character counts as a word."""
    return [one for run, word in _TERM.findall(fold(text)) for one in (run or [word])]


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]
