"""Text as search terms. Done here, so that SQLite and PostgreSQL find the same things."""

import re
import unicodedata

# Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese: spaces do not mark off their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
# With the vowel signs of the Indic scripts, which \w leaves out.
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+")
_TERM = re.compile(f"([{_UNSPACED}]+)|({_WORD.pattern})")
_ADDRESS_START = re.compile(r"\bhttps?://|\bwww\.", re.I)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_LONGEST_TERM = 40
_MOST_BYTES = 400_000
_SHORTEST_PREFIX = 4
_MOST_QUERY_TERMS = 32


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare)


def without_scheme(text: str) -> str:
    """The scheme and www of an address would match every save."""
    return _ADDRESS_START.sub(" ", text)


def is_inside_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and bool(_WORD.fullmatch(text, at - 1, at + 1))


def index_terms(*texts: str | None) -> str:
    """Each distinct term once, between spaces. Unspaced scripts give characters and their pairs."""
    terms: dict[str, None] = {}
    for run, word in _TERM.findall(fold(" ".join(filter(None, texts)))):
        terms.update(dict.fromkeys([*run, *_pairs(run)] if run else [word[:_LONGEST_TERM]]))
    # PostgreSQL indexes at most a megabyte for one text.
    return " ".join(terms).encode()[:_MOST_BYTES].decode(errors="ignore").strip()


def words_of(text: str) -> list[str]:
    """In order. In an unspaced script, each character counts as a word."""
    return [one for run, word in _TERM.findall(fold(text)) for one in (run or [word])]


def query_terms(query: str) -> list[tuple[str, bool]]:
    """Each term, and whether it may be the start of a longer word. Terms hold no syntax."""
    terms: list[tuple[str, bool]] = []
    for run, word in _TERM.findall(fold(without_scheme(query))):
        if run:
            terms += ((pair, False) for pair in _pairs(run) or [run])
        else:
            terms.append(
                (word[:_LONGEST_TERM], len(word) >= _SHORTEST_PREFIX and not word.isdigit())
            )
    return list(dict.fromkeys(terms))[:_MOST_QUERY_TERMS]


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]
